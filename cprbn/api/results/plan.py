"""The result of `plan`."""

import math
from collections.abc import Sequence

from cprbn.api.results.tabular import Rows, Tabular
from cprbn.limits import GIGABYTE
from cprbn.plan.costs import Cost
from cprbn.tasks import plan


class Plan(Tabular, plan.Plan):
    """A question's sizes and predicted costs."""

    def _columns(self) -> Sequence[str]:
        return ("item", "value")

    def _rows(self) -> Rows:
        loops = f"{self.loops:,}, the largest of {self.largest_loop:,} atoms" if self.loops else 0
        fit = "" if self.fits else ", over the memory limit"
        trial = "a bounded trial of formulas, and if that fails " * self.trial
        rows = [
            ("rules", f"{self.rules:,}"),
            ("question", f"{self.queries:,} asked, {self.observations:,} observed"),
            ("ground theory", f"{self.atoms:,} uncertain atoms, {self.events:,} events"),
            ("loops", loops),
            ("parts", f"{self.parts:,}, compiled as {self.circuits:,}"),
            ("width", self.width),
            *((f"tables, {split}", _entries(size)) for split, size in self.entries.items()),
            *((name, _cost(cost)) for name, cost in self.costs.items()),
            ("choice", trial + self.choice + fit),
        ]
        rows += [("" if k else "lifting", text) for k, text in enumerate(self.lifting)]
        rows += [("" if k else "parent formulas", text) for k, text in enumerate(self.parents)]
        return rows


def _entries(count: float) -> str:
    return f"{count:,.0f} entries" if count < 1e12 else f"{count:.1e} entries"


def _cost(cost: Cost | None) -> str:
    if cost is None:
        return "not needed"
    if math.isinf(cost.seconds):
        return "given up"
    return f"{max(cost.seconds, 0.01):.2g} s, {max(cost.memory / GIGABYTE, 0.01):.2g} GB"
