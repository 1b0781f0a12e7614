"""What the API needs of a model's language."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from cprbn.api.asking import Asking
from cprbn.api.goals import read_question
from cprbn.cplogic.reader import SUFFIXES, read_program
from cprbn.errors import InputError, Source
from cprbn.files import read_source
from cprbn.program.formulas import Functions
from cprbn.program.rules import Program
from cprbn.tasks.question import Question


class Reading(Protocol):
    """A model that has been read."""

    def files(self) -> set[Path]:
        """Those that it was read from, which no command may overwrite."""

    def program(self, asking: Asking) -> tuple[Program, Question]:
        """The core program, and a caller's question in its terms."""


class Theory(NamedTuple):
    core: Program
    paths: Sequence[Path] = ()

    def files(self) -> set[Path]:
        clauses = (self.core.rules, self.core.queries, self.core.evidence)
        consulted = {
            clause.place.source.name for some in clauses for clause in some if clause.place
        }
        return {*self.paths, *map(Path, consulted)}

    def program(self, asking: Asking) -> tuple[Program, Question]:
        return self.core, read_question(asking)


def read_files(model: Path, data: Sequence[Path], functions: Functions) -> Reading:
    paths = [model, *data]
    whole = [file.absolute() for file in paths]
    if model.suffix.lower() == ".rbn":
        from cprbn.api.rbn import read_rbn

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
    return _theory([(read_source(file), file) for file in texts], whole, functions, tables)


def read_text(source: Source, language: str, functions: Functions) -> Reading:
    if language == "rbn":
        from cprbn.api.rbn import read_rbn

        return read_rbn(source, (), (), functions)
    if f".{language}" not in SUFFIXES:
        raise InputError(f"the language must be 'cpl' or 'rbn', not {language!r}")
    return _theory([(source, None)], (), functions)


def _theory(
    sources: Sequence[tuple[Source, Path | None]],
    paths: Sequence[Path],
    functions: Functions,
    tables: Sequence[Path] = (),
) -> Theory:
    if functions:
        raise InputError("only a relational Bayesian network has combination functions")
    return Theory(read_program(sources, tables), paths)
