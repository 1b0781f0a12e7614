"""Chances that are too faint to be kept count as 0, which only faint evidence can show."""

from typing import NamedTuple

from cprbn.errors import LimitError, Place
from cprbn.limits import FORMULA_DEPTH

_MARGIN = 40.0  # in logarithms: ten digits, with ten million such chances


class FaintEvidence(LimitError):
    """Chances that were cut could help to explain the evidence."""


class Cut(NamedTuple):
    """The largest of them, and the formula that has it."""

    log: float
    subject: str
    place: Place | None

    def check(self, log_evidence: float, evidence: str = "the evidence") -> None:
        """Refuse evidence that such chances could help to explain."""
        if log_evidence < self.log + _MARGIN:
            raise FaintEvidence(
                f"{evidence} is impossible or too improbable: {self.subject} has a chance of "
                f"exp({self.log:,.6g}), and those under exp(-{FORMULA_DEPTH:,}) count as 0",
                self.place,
            )
