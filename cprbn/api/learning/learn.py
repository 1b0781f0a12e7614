"""Fit a model's unknown numbers to cases."""

from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from cprbn.api.asking import Asking
from cprbn.api.cases import CaseData, Cases, read_cases
from cprbn.api.isolation.parent import isolated
from cprbn.api.languages.reading import Reading
from cprbn.api.languages.theory import CPTheory
from cprbn.api.results.learned import Learned
from cprbn.errors import InputError
from cprbn.files import check_destination, composed, write_whole
from cprbn.limits import Limits
from cprbn.tasks.learning.problem import Case, Rows, Search

Destination = str | PathLike[str] | None


def learn(
    reading: Reading,
    asking: Asking,
    cases: CaseData | None,
    inputs: str | Iterable[str],
    outputs: tuple[Destination, Destination],
    search: Search,
    limits: Limits,
) -> Learned:
    """`inputs` names numeric inputs of an .rdef to learn too. `outputs` take the result's texts."""
    for name, value in search._asdict().items():
        if not isinstance(value, int) or value < 0:
            raise InputError(f"{name} must be a whole number of 0 or more, not {value!r}")
    paths = [None if name is None else Path(name) for name in outputs]
    _check_destinations(paths, reading, cases)
    rows = Rows() if cases is None else rows_of(read_cases(cases, reading))
    names = list(map(composed, [inputs] if isinstance(inputs, str) else inputs))
    learned = isolated(partial(_learn, reading, asking, rows, names, paths, search, limits), limits)
    for path, text in zip(paths, (learned.text, learned.data_text)):
        if path and text is not None:
            write_whole(path, text, "surrogateescape")  # a comment keeps its bytes
    return learned


def _check_destinations(paths: Sequence[Path | None], reading: Reading, cases: object) -> None:
    given = [path for path in paths if path]
    table = Path(cases) if isinstance(cases, str | PathLike) else None
    for path in given:
        check_destination(path, reading.files())
        if table and table.exists() and path.exists() and path.samefile(table):
            raise InputError(f"{path} holds the cases, and will not be overwritten")
    if len({path.resolve() for path in given}) < len(given):
        raise InputError(f"{given[0]} cannot take both the model and its data")


def rows_of(cases: Cases) -> Rows:
    if not cases.rows:
        raise InputError("there are no cases to learn from: the table has no rows")
    found = [
        Case(
            tuple([k if value else -k for k, value in enumerate(row, 1) if value is not None]),
            f"row {number + 1}",
            cases.table.place(number),
        )
        for number, row in enumerate(cases.rows)
    ]
    return Rows(cases.literals, found)


# This imports its task in the child process, so that numpy starts there with one thread.
def _learn(
    reading: Reading,
    asking: Asking,
    rows: Rows,
    inputs: Sequence[str],
    paths: Sequence[Path | None],
    search: Search,
    limits: Limits,
) -> Learned:
    from cprbn.tasks.learning.fit import fit

    if isinstance(reading, CPTheory):
        from cprbn.api.learning.theory import theory_study

        if inputs:
            raise InputError("only a relational Bayesian network has numeric inputs to learn")
        problem, texts = theory_study(reading, asking, rows)
    else:
        from cprbn.api.languages.rbn import RelationalNetwork
        from cprbn.api.learning.rbn import network_study

        assert isinstance(reading, RelationalNetwork)
        problem, texts = network_study(reading, asking, rows, inputs)
    if paths[1] and len(texts([None] * len(problem.unknowns))) < 2:
        raise InputError(f"only one file has unknowns, so there is nothing to write to {paths[1]}")
    found = fit(problem, search, limits)
    return Learned(problem, found, texts(found.values))
