"""Checks on the arguments that only some methods of a model take."""

from pathlib import Path

from cprbn.api.asking import Options
from cprbn.errors import InputError
from cprbn.limits import PICTURE_NODES
from cprbn.plan.jobs import ENGINES, SPLITS, Method

DEFAULT_NODES, MOST_NODES = 100, 10_000
FORMS = ("original", "modified")
PICTURE_SUFFIXES = (".dot", ".svg")
NETWORK_SUFFIXES = (".net", ".bif", *PICTURE_SUFFIXES)


def method_of(engine: str, split: str, approximate: bool = False) -> Method:
    for name, value, options in (("engine", engine, ENGINES), ("split", split, SPLITS)):
        if value not in options:
            raise InputError(f"the {name} must be one of {', '.join(options)}, not {value!r}")
    if split == "rank-one" and engine not in ("auto", "native", "lifted"):
        raise InputError(f"the {engine} engine cannot take the signed terms of a rank-one split")
    return Method(engine, split, approximate)


def refuse_counterfactual(command: str, options: Options) -> None:
    if options.get("counterfactual"):
        raise InputError(f"{command} is about one world, and cannot take a counterfactual")


def check_tree(max_nodes: int, path: Path | None) -> None:
    if path and path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{path}: a tree's file must end in {' or '.join(PICTURE_SUFFIXES)}")
    kind, most = ("picture", PICTURE_NODES) if path else ("tree", MOST_NODES)
    if not isinstance(max_nodes, int) or not 1 <= max_nodes <= most:
        raise InputError(f"a {kind} has from 1 to {most:,} nodes, not {max_nodes!r}")


def network_suffix(path: Path, drawn: bool = False) -> str:
    suffix = path.suffix.lower()
    if suffix not in NETWORK_SUFFIXES:
        raise InputError(
            f"{path}: a network's file must end in one of {', '.join(NETWORK_SUFFIXES)}"
        )
    if drawn and suffix not in PICTURE_SUFFIXES:
        raise InputError(f"{path}: the graph of relations is a picture, so it needs .dot or .svg")
    return suffix


def check_form(form: str) -> None:
    if form not in FORMS:
        raise InputError(f"the form must be one of {', '.join(FORMS)}, not {form!r}")
