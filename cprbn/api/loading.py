"""Loading a model from files or from text."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from cprbn.api.languages.reading import Reading
from cprbn.api.languages.theory import read_theory
from cprbn.api.model import Model
from cprbn.cplogic.reader import SUFFIXES
from cprbn.errors import InputError, Source
from cprbn.files import composed, read_source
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
        reading = _read_files(Path(path), [Path(name) for name in data], functions or {})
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
        source = source._replace(text=composed(source.text))
        return _model(read_text(source, language, functions or {}), functions, reuse)


def _model(reading: Reading, functions: Functions | None, reuse: bool) -> Model:
    """A process that is kept would not see a change in what a caller's function reads."""
    return Model(reading, reuse and not functions)


def _read_files(model: Path, data: Sequence[Path], functions: Functions) -> Reading:
    paths = [model, *data]
    whole = [file.absolute() for file in paths]
    if model.suffix.lower() == ".rbn":
        from cprbn.api.languages.rbn import read_rbn

        return read_rbn(read_source(model), whole, data, functions)
    if model.suffix.lower() not in SUFFIXES:
        raise InputError(f"{model}: a model's file must end in {', '.join(SUFFIXES)} or .rbn")
    tables = [file for file in data if file.suffix.lower() == ".csv"]
    texts = [file for file in paths if file not in tables]
    for file in texts:
        if file.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"{file}: a theory's data file must end in {', '.join(SUFFIXES)} or .csv"
            )
    return read_theory([(read_source(file), file) for file in texts], whole, functions, tables)


def read_text(source: Source, language: str, functions: Functions) -> Reading:
    if language == "rbn":
        from cprbn.api.languages.rbn import read_rbn

        return read_rbn(source, (), (), functions)
    if f".{language}" not in SUFFIXES:
        raise InputError(f"the language must be 'cpl' or 'rbn', not {language!r}")
    return read_theory([(source, None)], (), functions)
