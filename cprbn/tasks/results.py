"""The results of the tasks that are slow to import, for a caller who only reads them."""

from typing import NamedTuple

from cprbn.errors import Error


class MostProbable(NamedTuple):
    assignment: dict[str, bool]  # in natural order
    probability: float  # given the evidence; 0 if a double cannot hold it
    log_probability: float


class Failure(NamedTuple):
    atom: str  # what cannot hold
    source: str  # file:line of a rule for it, or empty
    literal: str | None  # the goal of that rule that fails, if one does and has a name
    reason: str


class Outcome(NamedTuple):
    """One event causing one of its heads."""

    atom: str  # `for a` or `against a` if it is a generated helper that feeds the atom `a`
    happened: float  # given the evidence, and that the query holds
    derivative: float | None  # of the answer in `chance`; None if it is withheld
    chance: float
    source: str  # file:line
    event: str  # the rule, and the values of its variables


class Explanation(NamedTuple):
    probability: float
    outcomes: list[Outcome]  # those most likely to have happened first
    withheld: list[str]  # lines with a chance of exactly 0 or 1 that is left out of the outcomes
    failures: list[Failure]  # if the probability is 0


class Sample(NamedTuple):
    atoms: tuple[str, ...]  # in natural order
    size: int
    values: bytes  # a 0 or a 1 for each atom, world after world
    seed: int
    engine: str
    effective: float  # the exact worlds that the draws behind these are worth
    errors: dict[str, float] | None  # of each atom's chance of being drawn true; None if exact


class Compared(NamedTuple):
    atom: str
    ours: float
    problog: float | None
    agrees: bool


class Comparison(NamedTuple):
    rows: list[Compared]
    source: str  # what ProbLog ran: "file" or "translation"; "model" if it was cut off
    failure: Error | None  # why ProbLog gave no answer

    @property
    def agrees(self) -> bool:
        return self.failure is None and all(row.agrees for row in self.rows)
