"""Weighted draws, summed up into probabilities and their intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cprbn.engines.native.tensors import Array
from cprbn.engines.result import Estimate
from cprbn.engines.sampling.bits import unpack
from cprbn.engines.sampling.forward import Weighted
from cprbn.errors import LimitError

ENOUGH = 200_000  # effective draws, which give errors of about 0.004
TOO_FEW = 200  # effective draws, to tell how far they may be off
_RISK = 0.05
_BLOCK = 1 << 19  # bits that are unpacked at once


class Tally(NamedTuple):
    """Sums of weights that are scaled to make the largest 1."""

    draws: int
    log_scale: float
    total: float
    squares: float
    passing: Array  # for each test, the same two sums over the draws in which it holds
    passing_squares: Array
    unseen: float = 0.0  # how many mean weights a draw of a kind that is hardly seen would have

    @property
    def effective(self) -> float:
        """The number of exact draws that these are worth."""
        return 1 / (self.squares / self.total**2 + self.unseen / self.draws) if self.total else 0.0

    @property
    def log_mean(self) -> float:
        return self.log_scale + math.log(self.total / self.draws)

    def shares(self) -> Array:
        return np.minimum(1.0, self.passing / self.total)

    def errors(self, deviations: float) -> Array:
        """Bernstein's form: the usual standard errors, and room for what few draws would show."""
        shares = self.shares()
        spread = self.passing_squares * (1 - 2 * shares) + self.squares * shares**2
        usual = deviations * np.sqrt(np.maximum(spread, 0)) / self.total
        return np.minimum(usual + self._room(deviations), np.maximum(shares, 1 - shares))

    def log_mean_error(self, deviations: float) -> float:
        variance = max(0.0, 1 / self.effective - 1 / self.draws)
        return deviations * math.sqrt(variance) + self._room(deviations)

    def estimate(self, deviations: float, log_factor: float = 0.0) -> Estimate:
        return Estimate(
            (log_factor + self.log_mean, self.shares().tolist()),
            (self.log_mean_error(deviations), self.errors(deviations).tolist()),
        )

    def too_few(self, how: str, advice: str, needed: int = TOO_FEW) -> LimitError:
        return LimitError(
            f"--approximate has too small a sample to trust: {how}, {self.draws:,} weighted draws "
            f"are worth {int(self.effective):,}, and {needed:,} are needed",
            advice=advice + ("" if self.total else " The evidence may also be impossible."),
        )

    def _room(self, deviations: float) -> float:
        return deviations**2 * max(1 / self.effective, 1 / (3 * self.total))


def deviations_for(intervals: int) -> float:
    """How wide each must be for all to hold together, 95 times in 100."""
    return -NormalDist().inv_cdf(_RISK / 2 / intervals)


def scaled(log_weights: Array) -> tuple[float, Array]:
    """The log of the largest weight, and all weights over that."""
    scale = float(log_weights.max())
    return scale, np.exp(log_weights - scale) if scale > -math.inf else np.zeros(len(log_weights))


def tally(log_weights: Array, tests: Sequence[Array] = ()) -> Tally:
    """Each test lists the draws in which it holds."""
    scale, weights = scaled(log_weights)
    sums = [(some.sum(), some @ some) for some in map(weights.take, tests)]
    return _tally(scale, weights, np.array(sums).reshape(-1, 2))


def tally_worlds(worlds: Weighted) -> Tally:
    scale, weights = scaled(worlds.log_weights)
    powers, rows = np.stack([weights, weights**2], axis=1), max(1, _BLOCK // len(weights))
    blocks = [worlds.bits[k : k + rows] for k in range(0, len(worlds.bits) + 1, rows)]
    sums = [unpack(block, len(weights)).astype(float) @ powers for block in blocks]
    return _tally(scale, weights, np.concatenate(sums))


def _tally(scale: float, weights: Array, sums: Array) -> Tally:
    total, squares = float(weights.sum()), float(weights @ weights)
    return Tally(len(weights), scale, total, squares, sums[:, 0], sums[:, 1])


def merged(first: Tally | None, second: Tally) -> Tally:
    if first is None:
        return second
    small, large = sorted((first, second), key=lambda some: some.log_scale)
    ratio = math.exp(small.log_scale - large.log_scale) if small.total else 0.0
    return Tally(
        large.draws + small.draws,
        large.log_scale,
        large.total + ratio * small.total,
        large.squares + ratio**2 * small.squares,
        large.passing + ratio * small.passing,
        large.passing_squares + ratio**2 * small.passing_squares,
        max(large.unseen, small.unseen),
    )


def resampled(log_weights: Array, count: int, random: np.random.Generator) -> Array:
    """The positions of some draws, each picked in proportion to the weights."""
    sums = np.cumsum(scaled(log_weights)[1])
    return np.searchsorted(sums, random.random(count) * sums[-1], side="right")
