"""Proposals on any part: contract it with the findings kept, and draw on the way back down."""

from collections.abc import Sequence

import numpy as np

from cprbn import progress
from cprbn.engines.approximate.budget import Budget
from cprbn.engines.approximate.findings import Draws, Findings, tiltable, with_tilts, without
from cprbn.engines.native.tensors import Array
from cprbn.engines.result import TooHard
from cprbn.engines.sampling.backward import Contracted, Tree, tree_of
from cprbn.plan.forms import Condition
from cprbn.plan.tables.divorce import divorce
from cprbn.plan.tables.parts import Shape

_PLANNING_SHARE = 0.2


class Junctions:
    """Keeps as many of the first findings as the budget allows."""

    def __init__(
        self,
        shape: Shape,
        chances: Sequence[float],
        findings: Findings,
        ranked: list[int],
        budget: Budget,
    ) -> None:
        self.shape, self.chances, self.findings = shape, chances, findings
        self.kept: list[int] = []
        enough = budget.time_left() - _PLANNING_SHARE * budget.seconds
        tree = self._tree([])
        if tree is None or not budget.allows(tree.pass_seconds, tree.memory):
            raise TooHard("the part is too wide even without its noisy-or findings")
        while len(self.kept) < len(ranked) and budget.time_left() >= enough:
            progress.report("choosing the findings to keep")
            more = ranked[: len(self.kept) + max(2, len(self.kept) // 4)]
            wider = self._tree(more)
            if not wider or not budget.affords(wider.pass_seconds, wider.memory):
                break
            self.kept, tree = more, wider
        self.tree = tree
        self.pass_seconds, self.draw_seconds = tree.pass_seconds, tree.draw_seconds

    def _tree(self, kept: list[int]) -> Tree | None:
        dropped = set(self.findings.variables) - {self.findings.variables[k] for k in kept}
        return tree_of(divorce(with_tilts(without(self.shape, dropped), self.findings)))

    def tilted(self, tilts: Array) -> _Tilted:
        return _Tilted(self, tilts)


class _Tilted:
    def __init__(self, family: Junctions, tilts: Array) -> None:
        self._family = family
        factors = np.exp(tilts[tiltable(family.findings)])
        self._contracted = Contracted(family.tree, np.concatenate([family.chances, factors]))
        self.log_total = self._contracted.log_total

    def draw(self, count: int, random: np.random.Generator) -> Draws:
        holds = self._contracted.draw(count, random)

        def passing(condition: Condition) -> Array:
            return np.flatnonzero(holds(condition)).astype(np.int32)

        asked = [passing((test,)) for test in self._family.shape.asked]
        return Draws(list(map(passing, self._family.findings.triggers)), asked)
