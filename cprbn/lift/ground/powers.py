"""The joint effect of many independent copies, by squaring. Every term is positive."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array, log_sum
from cprbn.lift.members import Obstacle, TooManyTies
from cprbn.limits import LIFTED_CASES

LINEAR_DEPTH = 345.0  # two numbers within this of 1, in logs, have a product that a double holds
_IN_LOGS = 2e6  # products of terms, up to which a convolution stays in logarithms
_MOST_PRODUCTS = 5e9
_MOST_STATES = 1 << 10


class Wave(NamedTuple):
    start: int
    logs: Array  # the log probability of each total from the start


Outcomes = dict[int, Wave]  # by state


def grouped(keys: Array, logs: Array) -> tuple[Array, Array]:
    """Each distinct key, and the sum of its terms."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[starts], np.logaddexp.reduceat(logs[order], starts)


def outcomes_of(terms: Iterable[tuple[int, Wave]]) -> Outcomes:
    by_state: dict[int, list[Wave]] = {}
    for state, wave in terms:
        by_state.setdefault(state, []).append(wave)
    found = {}
    for state, waves in by_state.items():
        start = min(wave.start for wave in waves)
        logs = np.full(_checked(max(w.start + len(w.logs) for w in waves) - start), -np.inf)
        for first, more in waves:
            part = logs[first - start : first - start + len(more)]
            np.logaddexp(part, more, out=part)
        found[state] = Wave(start, logs)
    return found


def _checked(length: float, most: float = LIFTED_CASES) -> int:
    if length > most:
        raise Obstacle("the totals over a class have too many values together")
    return int(length)


class Powers:
    """Works on distributions, and leaves out what is less likely than exp(-depth)."""

    def __init__(self, join: Callable[[Array, Array], Array], depth: float) -> None:
        self._join, self._depth = join, depth
        self.cut = -math.inf  # the log probability of the likeliest single thing left out

    def power(self, one: Outcomes, times: int) -> Outcomes:
        points = [
            (state, wave.start + int(k), float(wave.logs[k]))
            for state, wave in one.items()
            for k in np.flatnonzero(wave.logs > -np.inf)
        ]
        if len(points) == 2 and points[0][1] != points[1][1] and times > 2:
            low, high = sorted(points, key=lambda point: point[1])
            return self._binomial(low, high, times)
        result = one
        for digit in bin(times)[3:]:
            result = self.product(result, result)
            result = self.product(result, one) if digit == "1" else result
        return result

    def product(self, a: Outcomes, b: Outcomes) -> Outcomes:
        if max(len(a), len(b)) > _MOST_STATES:
            raise TooManyTies("the atoms that a class causes have too many cases together")
        if all(wave.start == 0 and len(wave.logs) == 1 for wave in (*a.values(), *b.values())):
            states = self._join(np.array(list(a))[:, None], np.array(list(b)))
            logs = np.add.outer(*([wave.logs[0] for wave in side.values()] for side in (a, b)))
            pairs = zip(*grouped(states.ravel(), logs.ravel()))
            return self._tidy({int(state): Wave(0, np.array([log])) for state, log in pairs})
        lengths = [sum(len(wave.logs) + 100 for wave in side.values()) for side in (a, b)]
        _checked(min(lengths) > 101 and lengths[0] * lengths[1], _MOST_PRODUCTS)
        terms = ((int(self._join(s, t)), self._convolved(a[s], b[t])) for s in a for t in b)
        return self._tidy(outcomes_of(terms))

    def _convolved(self, a: Wave, b: Wave) -> Wave:
        short, long = sorted((a.logs, b.logs), key=len)
        steps = np.flatnonzero(short > -np.inf)
        if len(steps) <= 4 or (self._depth > LINEAR_DEPTH and len(steps) * len(long) <= _IN_LOGS):
            parts = ((0, Wave(a.start + b.start + int(k), long + short[k])) for k in steps)
            return outcomes_of(parts)[0]
        tops = [float(wave.logs.max()) for wave in (a, b)]
        a, b = (self._trimmed(w, top - LINEAR_DEPTH) for w, top in zip((a, b), tops))
        with np.errstate(divide="ignore"):
            logs = np.log(np.convolve(np.exp(a.logs - tops[0]), np.exp(b.logs - tops[1])))
        return Wave(a.start + b.start, logs + sum(tops))

    def _trimmed(self, wave: Wave, floor: float) -> Wave:
        low = wave.logs < floor
        self.cut = max(self.cut, float(np.max(wave.logs, where=low, initial=-np.inf)))
        kept = np.flatnonzero(~low)
        if not len(kept):
            return Wave(0, kept)
        logs = np.where(low, -np.inf, wave.logs)[kept[0] : kept[-1] + 1]
        return Wave(wave.start + int(kept[0]), logs)

    def _tidy(self, outcomes: Outcomes) -> Outcomes:
        """Rescaling to a sum of 1 keeps the rounding of a number near 1 from being squared."""
        total = log_sum([log_sum(wave.logs) for wave in outcomes.values()])
        waves = {
            s: self._trimmed(Wave(w.start, w.logs - total), -self._depth)
            for s, w in outcomes.items()
        }
        return {state: wave for state, wave in waves.items() if len(wave.logs)}

    def _binomial(
        self, low: tuple[int, int, float], high: tuple[int, int, float], times: int
    ) -> Outcomes:
        """Each term from its neighbour, outwards from the likeliest, so that none loses digits."""
        chance, odds = math.exp(high[2]), high[2] - low[2]
        mode, spread = min(times, int((times + 1) * chance)), times * math.exp(high[2] + low[2])
        reach = int(self._depth + math.sqrt(2 * self._depth * spread)) + 1  # Bernstein's bound
        first, last, step = max(0, mode - reach), min(times, mode + reach), high[1] - low[1]
        if (first, last) != (0, times):
            self.cut = max(self.cut, -self._depth)
        counts = first + np.arange(_checked((last - first) * step) // step, dtype=float)
        ratios = np.log((times - counts) / (counts + 1)) + odds
        below, above = ratios[: mode - first], ratios[mode - first :]
        logs = np.concatenate([-np.cumsum(below[::-1])[::-1], [0.0], np.cumsum(above)])
        spaced = np.full((last - first) * step + 1, -np.inf)
        spaced[::step] = logs
        start, terms = low[1] * times + first * step, []
        if first == 0:
            terms.append((low[0], Wave(start, logs[:1])))
            spaced[0] = -np.inf
        if last == times:
            terms.append((high[0], Wave(high[1] * times, logs[-1:])))
            spaced[-1] = -np.inf
        both = int(self._join(low[0], high[0]))
        return self._tidy(outcomes_of([*terms, (both, Wave(start, spaced))]))
