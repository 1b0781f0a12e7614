"""Loading a model from files or from text."""

from os import PathLike
from pathlib import Path

from cprbn.api.languages import read_files, read_text
from cprbn.api.model import Model
from cprbn.errors import Source
from cprbn.limits import deep_terms
from cprbn.program.formulas import Functions


def load(
    path: str | PathLike[str], *data: str | PathLike[str], functions: Functions | None = None
) -> Model:
    """Read a model from a file, whose suffix picks the language.

    Data files add clauses to a theory, or give a network its domain. `functions` are combination
    functions of the caller's own, by name.
    """
    with deep_terms():
        return Model(read_files(Path(path), [Path(name) for name in data], functions or {}))


def parse(text: str, language: str = "cpl", *, functions: Functions | None = None) -> Model:
    """Read a model from text."""
    with deep_terms():
        return Model(
            read_text(Source("<text>", text.removeprefix("\ufeff")), language, functions or {})
        )
