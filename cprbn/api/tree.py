"""The checks on what `Model.tree` is asked for, and its work."""

from pathlib import Path
from typing import TYPE_CHECKING

from cprbn.errors import InputError
from cprbn.limits import PICTURE_NODES, Limits
from cprbn.program.rules import Program

if TYPE_CHECKING:
    from cprbn.export.tree import Tree

DEFAULT_NODES, MOST_NODES = 100, 10_000
SUFFIXES = (".dot", ".svg")


def check_tree(max_nodes: int, path: Path | None) -> None:
    if path and path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a tree's file must end in {' or '.join(SUFFIXES)}")
    kind, most = ("picture", PICTURE_NODES) if path else ("tree", MOST_NODES)
    if not isinstance(max_nodes, int) or not 1 <= max_nodes <= most:
        raise InputError(f"a {kind} has from 1 to {most:,} nodes, not {max_nodes!r}")


def drawn_tree(
    program: Program,
    limits: Limits,
    path: Path | None,
    max_nodes: int,
    relevant: bool,
    marked: bool,
) -> tuple["Tree", str]:
    """The tree, and the text for the file if there is one."""
    from cprbn.tasks.tree import execution_tree, picture

    tree = execution_tree(program, limits, max_nodes, relevant, marked)
    return tree, picture(tree, path.suffix.lower()) if path else ""
