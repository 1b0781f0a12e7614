"""Exact draws from a sweep: weigh what lies ahead of each state, then walk from the first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cprbn import progress
from cprbn.engines.native.tensors import Array
from cprbn.engines.sampling.bits import Bits, pack
from cprbn.plan.causal.sweep import Layer

DRAW_SECONDS = 2e-8  # for one draw on one layer


class _Fork(NamedTuple):
    atom: int  # whose value the outcome is, or 0
    moves: Array  # by outcome and state
    thresholds: Array  # the chance of each outcome but the last, or of an earlier one


class Paths(NamedTuple):
    forks: list[_Fork]
    log_total: float

    def draw(self, count: int, random: np.random.Generator) -> dict[int, Bits]:
        states, values = np.zeros(count, np.intp), {}
        for atom, moves, thresholds in self.forks:
            outcomes = (thresholds.take(states, axis=1) <= random.random(count)).sum(axis=0)
            states = moves[outcomes, states]
            if atom:
                values[atom] = pack(outcomes == 1)
        return values


def paths_of(layers: Sequence[Layer]) -> Paths:
    if not all(layer.moves for layer in layers):
        return Paths([], -math.inf)
    forks: list[_Fork] = []
    ahead = np.array([0.0, -math.inf])  # in logarithms; a dead move indexes the last
    for chances, atom, listed in reversed(layers):
        progress.report("summing", len(forks) / len(layers))
        weights = chances or (1.0, 1.0)
        moves = np.array([some * (len(weights) // len(some)) for some in listed], np.int32).T
        with np.errstate(divide="ignore", invalid="ignore"):  # no draw comes to a dead end
            sums = np.logaddexp.accumulate(np.log(weights)[:, None] + ahead[moves], axis=0)
            forks.append(_Fork(atom, moves, np.exp(sums[:-1] - sums[-1])))
        ahead = np.append(sums[-1], -math.inf)
    return Paths(forks[::-1], float(ahead[0]))
