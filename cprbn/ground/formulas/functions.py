"""The functions of formulas, on whole tables of cases at once.

Each number carries its distance from 1, so that a probability near 1 keeps its small complement.
A value that is undefined is NaN.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cprbn.errors import InputError
from cprbn.program.formulas import Function
from cprbn.program.probabilities import ROUNDING_EXCESS

Array = Any  # a numpy array of floats, or one float

_RESIDUE = 1e-15  # what rounding leaves of terms that cancel, as a share of their size
FAINT = 660.0  # beyond this log odds, the lesser chance nears the smallest double
_EXACT = Context(prec=400)


class Number(NamedTuple):
    value: Array
    rest: Array  # 1 - value


Multiset = Sequence[tuple[Number, Array]]  # each element, and how often it occurs


def written(value: float) -> Number:
    """A number that is exactly the decimal that it prints as."""
    return Number(float(value), float(_EXACT.subtract(1, Decimal(repr(float(value))))))


def evaluate(function: Function, operands: Sequence[Number]) -> Number:
    if function.combines:
        return combine(function, [(operand, 1) for operand in operands])
    with np.errstate(all="ignore"):
        if function.code:
            return _by_case(function, [operand.value for operand in operands], tuple)
        return _SCALAR[function.name](*function.arguments, *operands)


def faint_odds(function: Function, operands: Sequence[Number]) -> Array | None:
    """The log odds of a function that saturates, if they pass `FAINT`. They hold only there."""
    if function.code or function.name not in ("l-reg", "esum", "softmax"):
        return None
    scores = [operand.value for operand in operands]
    with np.errstate(all="ignore"):
        if function.name == "softmax":
            own = scores.pop(int(function.arguments[0]))
            odds = own - reduce(np.logaddexp, scores, -np.inf)
        else:
            odds = scores[0] if function.name == "l-reg" else np.minimum(-scores[0], 0)
    return odds if np.any(np.abs(odds) > FAINT) else None


def combine(function: Function, elements: Multiset) -> Number:
    with np.errstate(all="ignore"):
        if not function.code:
            return _COMBINING[function.name](*function.arguments, elements)
        columns = [part for element, times in elements for part in (element.value, times)]

        def multiset(row: list[float]) -> tuple[list[float]]:
            return (sorted(x for x, times in zip(row[::2], row[1::2]) for _ in range(int(times))),)

        return _by_case(function, columns, multiset)


def _by_case(
    function: Function, columns: list[Array], arguments: Callable[[list[float]], tuple[Any, ...]]
) -> Number:
    """A caller's function, one case at a time."""
    assert function.code
    cases = np.stack(np.broadcast_arrays(0.0, *columns), axis=-1)
    values = []
    for row in cases.reshape(-1, len(columns) + 1).tolist():
        given = arguments(row[1:])
        try:
            values.append(float(function.code(*given)))
        except Exception as error:
            shown = ", ".join(map(str, given))[:200]
            cause = error.message if isinstance(error, InputError) else repr(error)
            raise InputError(f"the function {function.name} fails on {shown}: {cause}") from None
    value = np.reshape(values, cases.shape[:-1])
    return Number(value, 1 - value)


def total(terms: Sequence[Array]) -> Array:
    """A sum in which terms that cancel leave nothing."""
    result, size = sum(terms, 0.0), sum(map(abs, terms), 0.0)
    return np.where(np.isfinite(result) & (abs(result) <= _RESIDUE * size), 0.0, result)


def log_sum(logs: Array) -> float:
    top = float(np.max(logs, initial=-np.inf))
    return top if top == -math.inf else top + math.log(np.exp(np.asarray(logs) - top).sum())


def _complement(x: Number) -> Number:
    return Number(x.rest, x.value)


def _sum(elements: Multiset) -> Number:
    terms = [np.where(times, element.value * times, 0.0) for element, times in elements]
    first = np.where(elements[0][1] == 1, elements[0][0].rest, 1 - terms[0]) if terms else 1.0
    return Number(total(terms), total([first, *(-term for term in terms[1:])]))


def _power(x: Number, times: Array) -> Number:
    if np.all(times == 1):
        return x
    near_one = (abs(x.rest) < 0.5) & (times > 0)
    log = times * np.log1p(-x.rest)
    value = np.where(near_one, np.exp(log), np.power(x.value, times))
    return Number(value, np.where(near_one, -np.expm1(log), 1 - value))


def _product(elements: Multiset) -> Number:
    def times(a: Number, b: Number) -> Number:
        return Number(a.value * b.value, total([a.rest, a.value * b.rest]))

    return reduce(times, [_power(*element) for element in elements], Number(1.0, 0.0))


def _dual(function: Callable[[Multiset], Number]) -> Callable[[Multiset], Number]:
    return lambda elements: _complement(function([(_complement(x), n) for x, n in elements]))


def _max(elements: Multiset) -> Number:
    value: Array = -np.inf
    rest: Array = np.inf
    for x, times in elements:
        value = np.maximum(value, np.where(times, x.value, -np.inf))
        rest = np.minimum(rest, np.where(times, x.rest, np.inf))
    return Number(value, rest) if elements else Number(0.0, 1.0)


def _chances_of_counts(most: int, elements: Multiset) -> list[Array]:
    """That 0, 1 and so on of the coins land true. The last is for `most` or more."""
    chances: list[Array] = [1.0, *[0.0] * most]
    for coin, times in elements:
        is_coin = (coin.value >= 0) & (coin.rest >= -ROUNDING_EXCESS)
        coin = Number(*(np.where(is_coin, part, np.nan) for part in coin))
        for k in range(int(np.max(times))):
            yes, no = np.where(k < times, coin.value, 0.0), np.where(k < times, coin.rest, 1.0)
            moved = [0.0, *[chance * yes for chance in chances[:-1]]]
            kept = [*[chance * no for chance in chances[:-1]], chances[-1]]
            chances = [a + b for a, b in zip(moved, kept)]
    return chances


def _at_least(count: float, elements: Multiset) -> Number:
    *fewer, enough = _chances_of_counts(_reachable(count, elements), elements)
    return Number(enough, sum(fewer, 0.0))


def _exactly(count: float, elements: Multiset) -> Number:
    *fewer, exact, more = _chances_of_counts(_reachable(count, elements) + 1, elements)
    return Number(exact, sum(fewer, more))


def _reachable(count: float, elements: Multiset) -> int:
    return int(min(count, 1 + sum(np.max(times) for _, times in elements)))


def _weighed(f: Number, g: Number, h: Number) -> Number:
    def mixed(a: Array, b: Array) -> Array:
        return total([np.where(f.value, f.value * a, 0.0), np.where(f.rest, f.rest * b, 0.0)])

    return Number(mixed(g.value, h.value), mixed(g.rest, h.rest))


def _odds(yes: Array, no: Array) -> Number:
    return Number(1 / (1 + np.divide(no, yes)), 1 / (1 + np.divide(yes, no)))


def _softmax(position: float, *scores: Number) -> Number:
    top = reduce(np.maximum, [score.value for score in scores])
    weights = [np.exp(score.value - top) for score in scores]
    own = weights.pop(int(position))
    return _odds(own, sum(weights, 0.0))


def _truth(holds: Array, x: Number) -> Number:
    value = np.where(np.isnan(x.value), np.nan, holds)
    return Number(value, 1 - value)


def _counts(*given: Any) -> Number:
    *chances, count = given
    table = np.array([*map(written, chances), (np.nan, np.nan)])
    rows = np.nan_to_num(np.minimum(count.value, len(chances) - 1), nan=-1).astype(int)
    return Number(table[rows, 0], table[rows, 1])


def _inverse(x: Number) -> Number:
    return _odds(1.0, np.maximum(0.0, -x.rest))


_COMBINING: dict[str, Callable[..., Number]] = {
    "sum": _sum,
    "prod": _product,
    "n-or": _dual(_product),
    "max": _max,
    "min": _dual(_max),
    "atleast": _at_least,
    "exactly": _exactly,
}
_SCALAR: dict[str, Callable[..., Number]] = {
    "complement": _complement,
    "weighed": _weighed,
    "power": lambda n, x: _power(x, n),
    "over": lambda n, x: Number(x.value / n, total([n - 1, x.rest]) / n),
    "nonzero": lambda x: _truth(x.value != 0, x),
    "reaches": lambda k, x: _truth(x.value >= k, x),
    "equals": lambda k, x: _truth(x.value == k, x),
    "counts": _counts,
    "esum": lambda x: Number(np.exp(-x.value), -np.expm1(-x.value)),
    "invsum": _inverse,
    "l-reg": lambda x: _odds(np.exp(np.minimum(x.value, 0)), np.exp(np.minimum(-x.value, 0))),
    "ll-reg": lambda x: _odds(np.where(x.value < 0, np.nan, abs(x.value)), 1.0),
    "softmax": _softmax,
}
