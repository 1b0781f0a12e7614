"""What is to be learnt and from what, in the core's terms, and what comes of it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.program.rules import Program


class Unknown(NamedTuple):
    name: str
    low: float
    high: float
    start: float | None = None


class Head(NamedTuple):
    """Unknowns of 0 or more that share what the other probabilities of one head leave."""

    members: tuple[int, ...]
    total: float


class Case(NamedTuple):
    literals: tuple[int, ...]  # the program's queries that hold, from 1; negated if they fail
    name: str  # for messages, as in "row 3"
    place: Place | None = None
    weight: float = 1.0


class Rows(NamedTuple):
    """Cases from a table, whose literals count its texts."""

    texts: Sequence[Place] = ()
    cases: Sequence[Case] = ()

    def renumbered(self, literals: Sequence[int]) -> list[Case]:
        """With a literal for each text."""
        meaning = {s * k: s * x for k, x in enumerate(literals, 1) for s in (1, -1)}
        return [c._replace(literals=tuple([meaning[k] for k in c.literals])) for c in self.cases]


class Dataset(NamedTuple):
    """The program's queries are ground, and its evidence belongs to every case."""

    program: Program
    cases: Sequence[Case]


class Problem(NamedTuple):
    unknowns: Sequence[Unknown]  # `formulas.unknown` is applied to their positions
    heads: Sequence[Head]
    datasets: Sequence[Dataset]


class Study(NamedTuple):
    """A problem, and the way from its solution back to the user's files."""

    problem: Problem
    texts: Callable[[Sequence[float | None]], list[str]]  # of the files that have unknowns


class Search(NamedTuple):
    seed: int = 0
    restarts: int = 0
    max_iterations: int = 1000  # from each start


class Fit(NamedTuple):
    values: Sequence[float | None]  # None where the data says nothing
    log_likelihood: float
    converged: bool
    iterations: int


def with_cases(datasets: Sequence[Dataset]) -> list[Dataset]:
    """If there is no case at all, the evidence is the only one."""
    if some := [dataset for dataset in datasets if dataset.cases]:
        return some
    if not datasets[0].program.evidence:
        advice = "Give them with --cases FILE.csv, or for a network in its .rdef."
        raise InputError("there are no cases to learn from", advice=advice)
    return [datasets[0]._replace(cases=[Case((), "the evidence")])]
