"""Loading a model from files or from text."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from cprbn.api.languages import Reading, read_files, read_text
from cprbn.api.model import Model
from cprbn.errors import Source
from cprbn.limits import deep_terms
from cprbn.program.formulas import Functions

ProbLogProgram = Iterable[object]  # ProbLog has no types of its own to name


def load(
    path: str | PathLike[str],
    *data: str | PathLike[str],
    functions: Functions | None = None,
    reuse: bool = True,
) -> Model:
    """Read a model from a file, whose suffix picks the language.

    Data files add clauses to a theory, or give a network its domain. `functions` are combination
    functions of the caller's own, by name. Without `reuse`, nothing is kept between queries.
    """
    with deep_terms():
        reading = read_files(Path(path), [Path(name) for name in data], functions or {})
    return _model(reading, functions, reuse)


def parse(
    text: str | ProbLogProgram,
    language: str = "cpl",
    *,
    functions: Functions | None = None,
    reuse: bool = True,
) -> Model:
    """Read a model from text, or from one of ProbLog's `LogicProgram` objects."""
    with deep_terms():
        if isinstance(text, str):
            source = Source("<text>", text.removeprefix("\ufeff"))
        else:
            from cprbn.cplogic.problog_objects import source_of

            source = source_of(text)
        return _model(read_text(source, language, functions or {}), functions, reuse)


def _model(reading: Reading, functions: Functions | None, reuse: bool) -> Model:
    """A process that is kept would not see a change in what a caller's function reads."""
    return Model(reading, reuse and not functions)
