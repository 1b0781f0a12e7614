"""Sum over how many members there are of each kind, where each pair has a weight by its kinds.

Weights may be negative, and their terms cancel, so all is in decimals of the current precision.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from math import comb, prod
from typing import Any, NamedTuple

import numpy as np

ZERO, ONE = Decimal(0), Decimal(1)


class Polynomial:
    """In one variable, whose power is a total. A plain decimal is a constant."""

    def __init__(self, coefficients: Sequence[Decimal]) -> None:
        self.coefficients: Any = np.array(coefficients, dtype=object)

    def __add__(self, other: Weight) -> Polynomial:
        short, long = sorted((self.coefficients, coefficients_of(other)), key=len)
        return Polynomial([*(short + long[: len(short)]), *long[len(short) :]])

    def __mul__(self, other: Weight) -> Polynomial:
        return Polynomial(np.convolve(self.coefficients, coefficients_of(other)))  # type: ignore[arg-type]

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, times: int) -> Polynomial:
        if len(self.coefficients) == 2:
            low, high = self.coefficients
            if not low:
                return Polynomial([*[ZERO] * times, _power(high, times)])
            terms, ratio = [_power(low, times)], high / low
            for k in range(times):
                terms.append(terms[-1] * ratio * (times - k) / (k + 1))
            return Polynomial(terms)
        half = self ** (times // 2) if times > 1 else Polynomial([ONE])
        return half * half * (self if times % 2 else ONE)


Weight = Decimal | Polynomial


def coefficients_of(weight: Weight) -> Any:
    return weight.coefficients if isinstance(weight, Polynomial) else np.array([weight], object)


def _power(weight: Any, times: int) -> Any:
    return weight**times if times else ONE


class Kinds(NamedTuple):
    sizes: Sequence[int]  # of each class
    classes: list[int]  # of each kind
    weights: list[Weight]
    pairs: list[list[Decimal]]


def merged(kinds: Kinds) -> Kinds:
    """Kinds of weight 0 are left out, and those that no other can tell apart are one."""
    live = [k for k, weight in enumerate(kinds.weights) if any(coefficients_of(weight))]
    groups: dict[object, list[int]] = {}
    for k in live:
        groups.setdefault((kinds.classes[k], *(kinds.pairs[k][j] for j in live)), []).append(k)
    firsts = [group[0] for group in groups.values()]
    if len(firsts) == len(kinds.weights):
        return kinds
    weights = [sum((kinds.weights[k] for k in group), ZERO) for group in groups.values()]
    pairs = [[kinds.pairs[k][j] for j in firsts] for k in firsts]
    return merged(Kinds(kinds.sizes, [kinds.classes[k] for k in firsts], weights, pairs))


def _free(kinds: Kinds) -> list[int]:
    """Kinds whose pairs among themselves all weigh 1, so that their counts need not be listed."""
    order = sorted(range(len(kinds.pairs)), key=lambda k: -kinds.pairs[k].count(ONE))

    def favouring(own: int) -> list[int]:
        found: list[int] = []
        for k in sorted(order, key=lambda k: kinds.classes[k] != own):
            if all(kinds.pairs[k][j] == ONE for j in (k, *found)):
                found.append(k)
        return found

    return min(map(favouring, range(len(kinds.sizes))), key=partial(_terms, kinds))


def number_of_terms(kinds: Kinds) -> int:
    return _terms(kinds, _free(kinds))


def _terms(kinds: Kinds, free: list[int]) -> int:
    terms = []
    for own, size in enumerate(kinds.sizes):
        members = [k for k, of in enumerate(kinds.classes) if of == own]
        listed = len(set(members) - set(free)) - set(members).isdisjoint(free)
        terms.append(comb(size + listed, listed) if members else 0)
    return prod(terms)


def total_weight(kinds: Kinds) -> Weight:
    _, classes, weights, pairs = kinds
    free = _free(kinds)
    listed = [k for k in range(len(weights)) if k not in free]

    def terms(at: int, left: list[int], factors: list[Decimal]) -> Iterator[Any]:
        """`factors` has what the members so far do to one more of each kind."""
        if at == len(listed):
            each = [
                [weights[k] * factors[k] for k in free if classes[k] == c] for c in range(len(left))
            ]
            yield prod((_power(sum(own, ZERO), n) for own, n in zip(each, left)), start=ONE)
            return
        k = listed[at]
        own, size = classes[k], left[classes[k]]
        is_last = all(classes[j] != own for j in (*listed[at + 1 :], *free))
        weight: Any = ONE
        for n in range(size + 1):
            if n == size or not is_last:
                rest = [*left[:own], size - n, *left[own + 1 :]]
                yield weight * sum(terms(at + 1, rest, factors), ZERO)
            weight = weight * (weights[k] * (factors[k] * (size - n) / (n + 1)))
            factors = [factor * pair for factor, pair in zip(factors, pairs[k])]

    total: Weight = sum(terms(0, list(kinds.sizes), [ONE] * len(weights)), ZERO)
    return total
