"""The checks on what `Model.network` is asked to write."""

from pathlib import Path

from cprbn.errors import InputError

FORMS = ("original", "modified")
SUFFIXES = (".net", ".bif", ".dot", ".svg")


def network_suffix(path: Path, drawn: bool = False) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a network's file must end in one of {', '.join(SUFFIXES)}")
    if drawn and suffix not in (".dot", ".svg"):
        raise InputError(f"{path}: the graph of relations is a picture, so it needs .dot or .svg")
    return suffix


def check_form(form: str) -> None:
    if form not in FORMS:
        raise InputError(f"the form must be one of {', '.join(FORMS)}, not {form!r}")
