"""Fit a model's unknown numbers to cases."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from cprbn.api.asking import Asking, Options, asking_of, limits_of
from cprbn.api.cases import CaseData, Cases, read_cases
from cprbn.api.languages import Reading, Theory
from cprbn.api.worker import isolated
from cprbn.errors import InputError
from cprbn.files import check_destination, write_whole
from cprbn.limits import Limits
from cprbn.tasks.learning.problem import Case, Fit, Problem, Rows, Search

if TYPE_CHECKING:
    from typing_extensions import Unpack

Destination = str | PathLike[str] | None


class Learned(Mapping[str, float]):
    """The value of each unknown, but for those in `uninformed`, of which the data says nothing.

    `text` is the user's file with these numbers filled in. Where a network's parameters and its
    inputs are both learnt, that is the model, and `data_text` is its .rdef.
    """

    def __init__(self, problem: Problem, fit: Fit, texts: Sequence[str]) -> None:
        values = {unknown.name: x for unknown, x in zip(problem.unknowns, fit.values)}
        self.parameters = {name: x for name, x in values.items() if x is not None}
        self.uninformed = [name for name, x in values.items() if x is None]
        self.log_likelihood, self.converged, self.iterations = fit[1:]
        self.cases = sum(len(dataset.cases) for dataset in problem.datasets)
        self.text, self.data_text = texts[0], texts[1] if texts[1:] else None

    def __getitem__(self, name: str) -> float:
        return self.parameters[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parameters)

    def __len__(self) -> int:
        return len(self.parameters)

    def __repr__(self) -> str:
        return repr(self.parameters)


def learn(
    reading: Reading,
    cases: "CaseData | None" = None,
    *,
    inputs: str | Iterable[str] = (),
    output: Destination = None,
    data_output: Destination = None,
    seed: int = 0,
    restarts: int = 0,
    max_iterations: int = Search().max_iterations,
    **options: "Unpack[Options]",
) -> Learned:
    """The values that make the cases most likely.

    `inputs` names numeric inputs of an .rdef to learn too. The result's `text` is written to
    `output`, and its `data_text` to `data_output`.
    """
    asking, limits = asking_of((), options), limits_of(options)
    if asking.counterfactual:
        raise InputError("learn is about one world, and cannot take a counterfactual")
    search = Search(seed, restarts, max_iterations)
    for name, value in search._asdict().items():
        if not isinstance(value, int) or value < 0:
            raise InputError(f"{name} must be a whole number of 0 or more, not {value!r}")
    paths = [None if name is None else Path(name) for name in (output, data_output)]
    _check_destinations(paths, reading, cases)
    rows = Rows() if cases is None else rows_of(read_cases(cases, reading))
    names = [inputs] if isinstance(inputs, str) else list(inputs)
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

    if isinstance(reading, Theory):
        from cprbn.api.learning_theory import theory_study

        if inputs:
            raise InputError("only a relational Bayesian network has numeric inputs to learn")
        problem, texts = theory_study(reading, asking, rows)
    else:
        from cprbn.api.learning_network import network_study

        problem, texts = network_study(cast(Any, reading), asking, rows, inputs)
    if paths[1] and len(texts([None] * len(problem.unknowns))) < 2:
        raise InputError(f"only one file has unknowns, so there is nothing to write to {paths[1]}")
    found = fit(problem, search, limits)
    return Learned(problem, found, texts(found.values))
