"""Estimate one part: choose the findings to keep, fit a rank-one term for the rest, and draw."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from cprbn import progress
from cprbn.engines.approximate.budget import Budget
from cprbn.engines.approximate.findings import (
    Draws,
    Family,
    Findings,
    Proposal,
    log_chances,
    read_findings,
    tiltable,
)
from cprbn.engines.approximate.fitting import LARGEST_TILT, STEADY, Verdict, judge
from cprbn.engines.approximate.junctions import Junctions
from cprbn.engines.approximate.subsets import Subsets, independent_causes
from cprbn.engines.native.tensors import Array, Underflow
from cprbn.engines.result import Estimate
from cprbn.engines.sampling.tally import ENOUGH, TOO_FEW, Tally, merged, tally
from cprbn.plan.tables.parts import Shape

_PILOT = 1_000
_BATCHES = 20  # that the budget's seconds would pay for
_LARGEST_BATCH = 60_000
_FINDING_SECONDS = 1.2e-8  # to weigh one draw by one finding
_FITTING_SHARE = 0.45
_MOST_ROUNDS = 16
_GOOD_YIELD = 0.3  # effective draws for each draw, above which fitting gains little

Keeping = Callable[[list[int]], Family]  # from the findings, in the order in which to keep them


_IMPOSSIBLE = Estimate((-math.inf, []), (0.0, []))


def estimate(
    shape: Shape, chances: Sequence[float], budget: Budget, deviations: float, seed: int
) -> Estimate:
    """Each interval is so many standard deviations wide on either side."""
    progress.report("approximating")
    findings = read_findings(shape, chances)
    run = partial(_estimate, findings, len(shape.slots), budget, deviations, seed)
    if causes := independent_causes(shape, chances, findings):
        with suppress(Underflow):
            return run(partial(Subsets, causes, findings, shape.asked, budget=budget))
    return run(partial(Junctions, shape, chances, findings, budget=budget))


def _estimate(
    findings: Findings, size: int, budget: Budget, deviations: float, seed: int, keeping: Keeping
) -> Estimate:
    random = np.random.default_rng(seed)
    ranked = _most_surprising_first(findings, keeping([]), random)
    if ranked is None:
        return _IMPOSSIBLE
    sampler = _Sampler(findings, keeping(ranked), size, budget, random)
    if sampler.log_total == -math.inf:
        return _IMPOSSIBLE
    sampler.fit()
    found = sampler.measure()
    if found.effective < TOO_FEW:
        kept = f"{len(sampler.family.kept):,} of {len(ranked):,}"
        raise found.too_few(
            f"with {kept} noisy-or findings kept exact",
            "A higher --time-limit or --memory-limit keeps more findings exact.",
        )
    return found.estimate(deviations, sampler.log_total)


def _most_surprising_first(
    findings: Findings, none_kept: Family, random: np.random.Generator
) -> list[int] | None:
    """None if the other evidence is impossible."""
    proposal = none_kept.tilted(np.zeros(len(findings.triggers)))
    if proposal.log_total == -math.inf:
        return None
    columns = list(range(len(findings.variables)))
    chances = np.exp(log_chances(findings, columns, proposal.draw(_PILOT, random), _PILOT))
    return sorted(columns, key=chances.sum(axis=0).__getitem__)


class _Sampler:
    def __init__(
        self,
        findings: Findings,
        family: Family,
        size: int,
        budget: Budget,
        random: np.random.Generator,
    ) -> None:
        self._findings, self.family, self._budget, self._random = findings, family, budget, random
        self._dropped = sorted(set(range(len(findings.variables))) - set(family.kept))
        each = family.draw_seconds + _FINDING_SECONDS * (1 + len(self._dropped))
        in_memory = budget.most_draws(4 * size + 16 * len(self._dropped) + 100)
        in_time = int(budget.seconds / _BATCHES / each)
        self._count = max(_PILOT, min(_LARGEST_BATCH, in_memory, in_time))
        self._batch_seconds = family.pass_seconds + each * self._count
        self._spent = 0.0  # in predicted seconds
        self._slowest = 0.0  # the longest that a batch has really taken
        self._proposal: Proposal | None = None
        self._tilt(np.zeros(len(findings.triggers)))

    def _tilt(self, tilts: Array) -> None:
        self._proposal = None  # its tables make room for the next
        self._tilts, self._proposal = tilts, self.family.tilted(tilts)
        self.log_total = self._proposal.log_total
        self._spent += self.family.pass_seconds

    def _batch(self) -> tuple[Draws, Array]:
        """Draws, and the logs of their weights."""
        assert self._proposal is not None
        start = time.monotonic()
        draws = self._proposal.draw(self._count, self._random)
        logs = log_chances(self._findings, self._dropped, draws, self._count).sum(axis=1)
        for rows, tilt in zip(draws.triggers, self._tilts):
            logs[rows] -= tilt
        self._spent += self._batch_seconds
        self._slowest = max(self._slowest, time.monotonic() - start)
        progress.report("drawing", min(1.0, self._spent / self._budget.seconds))
        return draws, logs

    def _may_go_on(self, share: float, batches: float) -> bool:
        """Whether this share of the budget is unspent, and there is time for so many batches."""
        unspent = self._spent + self._batch_seconds <= share * self._budget.seconds
        return unspent and self._budget.time_left() > batches * self._slowest

    def _judged(self, draws: Draws, logs: Array) -> Verdict:
        return judge(self._findings, self._dropped, self._tilts, draws, logs, self._random)

    def fit(self) -> None:
        """Tilt until each trigger holds as often in the draws as in the weighted draws."""
        free = np.zeros(len(self._tilts))
        free[tiltable(self._findings)] = 1
        best, most = self._tilts, 0.0
        for _ in range(_MOST_ROUNDS):
            steps, found = self._judged(*self._batch())
            worth = found.effective
            if worth >= most or most < STEADY:
                best, most = self._tilts, worth
            if not self._may_go_on(math.inf, 3):
                return
            if worth < most / 2:
                self._tilt(best)
                return
            if not worth or worth > _GOOD_YIELD * self._count:
                return
            # Findings only speak for their triggers, so no tilt is below 0 and no weight above 1.
            self._tilt(np.clip(self._tilts + free * steps, 0, LARGEST_TILT))
            if not self._may_go_on(_FITTING_SHARE, 6):
                return

    def measure(self) -> Tally:
        """On fresh draws, as those that the tilts were fitted to would flatter them."""
        draws, logs = self._batch()
        found = tally(logs, draws.asked)._replace(unseen=self._judged(draws, logs).found.unseen)
        while found.effective < ENOUGH and self._may_go_on(1.0, 1.5):
            draws, logs = self._batch()
            found = merged(found, tally(logs, draws.asked))
        return found
