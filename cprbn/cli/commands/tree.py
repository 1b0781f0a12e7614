"""`cprbn tree`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import cprbn
from cprbn.api.arguments import DEFAULT_NODES, PICTURE_SUFFIXES, check_tree
from cprbn.cli.options import FORMAT, takes_question
from cprbn.cli.output import as_csv, as_json, probability
from cprbn.cli.running import ask, checking_usage, emit
from cprbn.export.tree import Node, Tree, latest, remarks


@click.command()
@takes_question
@click.option(
    *("-o", "--output"),
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help=f"Draw the tree in a {' or '.join(PICTURE_SUFFIXES)} file instead.",
)
@click.option(
    "--max-nodes",
    type=int,
    default=DEFAULT_NODES,
    show_default=True,
    metavar="N",
    help="Cut the tree at this size, keeping its most probable part.",
)
@click.option("--relevant", is_flag=True, help="Only the events that the question depends on.")
@FORMAT
def tree(form: str, **question: Any) -> None:
    """Print a CP-theory's execution model. -q marks the leaves in which an atom holds."""
    with checking_usage():
        check_tree(question["max_nodes"], question["output"])
    if question["output"] and form != "text":
        raise click.UsageError("--format is for standard output, and cannot go with -o")
    found = ask(cprbn.Model.tree, **question)
    if question["output"]:
        if found.is_cut:
            click.echo(f"note: the tree is cut at {len(found.nodes):,} nodes", err=True)
    elif form == "json":
        nodes = [node._asdict() for node in found.nodes]
        emit(as_json(found._asdict() | {"nodes": nodes, "cut": found.is_cut}))
    elif form == "csv":
        rows = [(k, *map(_cell, node)) for k, node in enumerate(found.nodes)]
        emit(as_csv([("node", *Node._fields), *rows]))
    else:
        lines = [*_lines(found), *(f"% {remark}" for remark in remarks(found, 10))]
        emit("".join(f"{line}\n" for line in lines))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return "; ".join(value) if isinstance(value, tuple) else value


def _lines(found: Tree) -> Iterator[str]:
    last_child = {node.parent: number for number, node in enumerate(found.nodes)}
    margins: list[str] = []
    for number, node in enumerate(found.nodes):
        line, margin = "", ""
        if node.parent is not None:
            fork, below = ("└─ ", "   ") if last_child[node.parent] == number else ("├─ ", "│  ")
            outcome = f"{probability(node.chance)} {node.outcome or 'nothing'}"
            line, margin = f"{margins[node.parent]}{fork}{outcome} → ", margins[node.parent] + below
        margins.append(margin)
        yield f"{line}{{{', '.join(latest(node.state))}}}{_ending(node)}"
        if node.kind == "event":
            yield f"{margin}│ {node.event}  ({node.source})"


def _ending(node: Node) -> str:
    if node.kind == "event":
        return ""
    marks = f"  * {', '.join(node.holds)}" if node.holds else ""
    note = "  (cut)" if node.kind == "cut" else "  (against the evidence)" * node.excluded
    return f"  P = {probability(node.probability)}{marks}{note}"
