"""Derivatives on a sweep, whose layers are a decision diagram already: one pass each way."""

import math
from collections.abc import Sequence

from cprbn import progress
from cprbn.plan.causal.sweep import Layer

_LARGEST_LOG = 709


def differentiate_swept(
    layers: Sequence[Layer], chances: Sequence[Sequence[float]]
) -> tuple[float, list[list[float]]]:
    """Log P(evidence), and its derivative in the weight of each outcome of each layer.

    A layer for an atom has the weights 1 and 1, so its second derivative is the atom's marginal.
    """
    weights = [[math.log(p) if p else -math.inf for p in some] for some in chances]
    ahead = [[0.0, -math.inf]]  # for each state, in logarithms; a dead move indexes the last
    for layer, own in zip(reversed(layers), reversed(weights)):
        after = ahead[-1]
        here = [
            _log_sum([w + after[state] for w, state in zip(own, moves)])
            if moves[1:]
            else after[moves[0]]
            for moves in layer.moves
        ]
        ahead.append([*here, -math.inf])
    total = ahead.pop()[0]
    if total == -math.inf:
        return total, []
    behind, slopes = [0.0], []
    for done, (layer, own) in enumerate(zip(layers, weights)):
        after = ahead.pop()
        arriving: list[list[float]] = [[] for _ in after]
        through: list[list[float]] = [[] for _ in own]
        for so_far, moves in zip(behind, layer.moves):
            if not moves[1:]:
                arriving[moves[0]].append(so_far)
                continue
            for weight, state, paths in zip(own, moves, through):
                arriving[state].append(so_far + weight)
                paths.append(so_far + after[state])
        behind = list(map(_log_sum, arriving))
        logs = [_log_sum(paths) - total for paths in through]
        slopes.append([math.exp(log) if log < _LARGEST_LOG else math.inf for log in logs])
        progress.report("spreading", done / len(layers))
    return total, slopes


def _log_sum(logs: Sequence[float]) -> float:
    largest = max(logs, default=-math.inf)
    if largest == -math.inf:
        return largest
    return largest + math.log(sum([math.exp(log - largest) for log in logs]))
