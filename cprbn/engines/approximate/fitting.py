"""Judge a batch of weighted draws: how to tilt each trigger, and what the draws may have missed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cprbn.engines.approximate.findings import Draws, Findings
from cprbn.engines.native.tensors import Array
from cprbn.engines.sampling.tally import Tally, resampled, scaled, tally

STEADY = 300  # effective draws that a round of fitting learns from
LARGEST_TILT = 50.0
_DAMPING = 0.8
_SEEN = 10  # draws, in fewer of which a trigger's weights tell nothing
_PROBES = 200


class Verdict(NamedTuple):
    steps: Array  # to add to the tilts
    found: Tally  # with no tests


def judge(
    findings: Findings,
    dropped: Sequence[int],
    tilts: Array,
    draws: Draws,
    log_weights: Array,
    random: np.random.Generator,
) -> Verdict:
    """A trigger that hardly ever changes is switched by hand, to see what its draws would weigh."""
    found, count = tally(log_weights), len(log_weights)
    if not found.total:
        return Verdict(np.zeros(len(tilts)), found)
    steps, log_unseen = _DAMPING * _shortfalls(draws, log_weights), -math.inf
    probes = resampled(log_weights, _PROBES, random)
    held = np.array([np.isin(probes, rows) for rows in draws.triggers], float).reshape(-1, _PROBES)
    misses = findings.log_misses[:, dropped]
    logs = findings.log_leak_misses[dropped] + held.T @ misses
    for k, rows in enumerate(draws.triggers):
        seen, is_on = min(len(rows), count - len(rows)), 2 * len(rows) > count
        if seen < _SEEN:
            own, change = np.flatnonzero(misses[k]), float(not is_on) - held[k]
            switched = logs[:, own] + np.outer(change, misses[k, own])
            ratios = _log_on(switched) - _log_on(logs[:, own]) - change * tilts[k]
            gain = float(np.logaddexp.reduce(ratios)) - math.log(_PROBES)
            log_unseen = max(log_unseen, gain)
            # No further than would make it common, as several triggers may explain the same.
            step = min(gain, math.log(count / (seen + 1) / _SEEN))
            steps[k] = min(steps[k], -step) if is_on else max(steps[k], step)
    return Verdict(steps, found._replace(unseen=math.exp(min(log_unseen, LARGEST_TILT))))


def _log_on(log_misses: Array) -> Array:
    """For each draw, the log of the chance that all of some findings are on."""
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(-np.expm1(log_misses), 0.0)).sum(axis=1)


def _shortfalls(draws: Draws, log_weights: Array) -> Array:
    """By how much each trigger's log odds are higher under the weights, tempered to be steady."""
    for _ in range(20):
        if tally(log_weights).effective >= min(STEADY, len(log_weights) / 10):
            break
        log_weights = 0.8 * log_weights
    weighted = tally(log_weights, draws.triggers)
    plain = np.array([len(rows) for rows in draws.triggers]) / len(log_weights)
    doubt = 1 / weighted.effective

    def log_odds(shares: Array) -> Array:
        return np.log((shares + doubt) / (1 - shares + doubt))

    steps = log_odds(weighted.shares()) - log_odds(plain)
    return steps + _common_shift(draws, steps, float(weighted.shares().sum()), len(log_weights))


def _common_shift(draws: Draws, steps: Array, wanted: float, count: int) -> float:
    """What makes as many triggers hold as are wanted. Rare ones show this only together."""
    holding, logs = np.zeros(count), np.zeros(count)
    for rows, step in zip(draws.triggers, steps):
        holding[rows] += 1
        logs[rows] += step
    shift = 0.0
    for halvings in range(8):
        weights = scaled(logs + shift * holding)[1]
        shift += math.copysign(0.5**halvings, wanted - weights @ holding / weights.sum())
    return shift
