"""The checks on what `Model.network` is asked to write."""

from pathlib import Path

from cprbn.errors import InputError
from cprbn.program.rules import Program

FORMS = ("original", "modified")
SUFFIXES = (".net", ".bif", ".dot", ".svg")


def network_suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a network's file must end in one of {', '.join(SUFFIXES)}")
    return suffix


def check_form(form: str) -> None:
    if form not in FORMS:
        raise InputError(f"the form must be one of {', '.join(FORMS)}, not {form!r}")


def clause_files(program: Program) -> set[Path]:
    """Where the clauses were read from. A consulted file may have any suffix."""
    clauses = (program.rules, program.queries, program.evidence)
    names = {clause.place.source.name for some in clauses for clause in some if clause.place}
    return set(map(Path, names))
