"""What `mpe` and `explain` give back. A caller can read these without loading numpy."""

from typing import NamedTuple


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
