"""Loading a model from files or from text."""

from os import PathLike
from pathlib import Path

from cprbn.api.languages import read_files, read_text
from cprbn.api.model import Model
from cprbn.errors import Source
from cprbn.limits import deep_terms


def load(path: str | PathLike[str], *data: str | PathLike[str]) -> Model:
    """Read a model from a file. Data files add clauses to it."""
    with deep_terms():
        return Model(read_files(Path(path), [Path(name) for name in data]))


def parse(text: str, language: str = "cpl") -> Model:
    """Read a model from text."""
    with deep_terms():
        return Model(read_text(Source("<text>", text.removeprefix("\ufeff")), language))
