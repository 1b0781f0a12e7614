"""A sufficient statistic for each combination function, as a sum or a maximum of integers.

A sum is scaled to integers, and a maximum or a minimum is ranked. Any other function of a multiset
depends only on how often each value occurs, and those counts are the digits of one integer.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Number, combine
from cprbn.ground.theory import Fold
from cprbn.program.formulas import MAX, MIN, SUM, Function

Value = tuple[float, float]  # a number and its distance from 1


class Statistic(NamedTuple):
    fold: Fold
    codes: dict[Value, int]
    results: Callable[[Sequence[int]], Number]  # the function's value at each of some totals


def statistic(function: Function, counts: Counter[Value]) -> Statistic | None:
    """`counts` says how many operands can take each value. None if one of those is not finite."""
    if not all(math.isfinite(value) for value, _ in counts):
        return None
    if function == SUM:
        return _scaled(counts)
    if function in (MAX, MIN):
        ranked = sorted(counts, key=lambda x: (x[0], -x[1]), reverse=function == MIN)
        codes = {value: rank for rank, value in enumerate(ranked)}
        return Statistic("max", codes, lambda totals: _numbers([ranked[k] for k in totals]))
    return _histogram(function, counts)


def _numbers(values: Sequence[Value]) -> Number:
    return Number(*np.array(values).T)


def _scaled(counts: Counter[Value]) -> Statistic:
    """Terms are added as decimals of 15 digits, so that sums coincide whatever their order."""
    exact = {value: Fraction(f"{value[0]:.15g}") for value in counts}
    scale = math.lcm(*(term.denominator for term in exact.values()))
    slack = 2 * sum(abs(float(exact[value]) - value[0]) * n for value, n in counts.items())
    cancels = min(exact.values()) < 0 < max(exact.values())

    def result(total: int) -> Value:
        value, rest = total / scale, (scale - total) / scale
        if abs(rest) <= slack:
            return 1.0, 0.0
        return (0.0, 1.0) if cancels and abs(value) <= slack else (value, rest)

    codes = {value: int(term * scale) for value, term in exact.items()}
    return Statistic("sum", codes, lambda totals: _numbers(list(map(result, totals))))


def _histogram(function: Function, counts: Counter[Value]) -> Statistic:
    codes, weight = {}, 1
    for value in sorted(counts):
        codes[value] = weight
        weight *= counts[value] + 1

    def results(totals: Sequence[int]) -> Number:
        digits = {v: [total // codes[v] % (counts[v] + 1) for total in totals] for v in codes}
        found = combine(function, [(Number(*v), np.array(digits[v])) for v in codes])
        return Number(*(np.broadcast_to(part, len(totals)) for part in found))

    return Statistic("sum", codes, results)
