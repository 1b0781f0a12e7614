"""Eliminate variables in an order, on paper: the steps, and the size of their tables."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

HOPELESS = 2.0**200

Scopes = list[list[int]]


class Bucket(NamedTuple):
    """A step of the elimination: its factors and its children's results, less one variable."""

    variable: int
    factors: list[int]
    children: list[int]
    separator: set[int]


class Elimination(NamedTuple):
    buckets: list[Bucket]  # each after its children; none if it was given up
    entries: float  # in the tables of all steps
    width: int  # the most variables in one step, less one
    products: float = HOPELESS  # as `entries`, but once for each product of two tables in a step

    @property
    def is_complete(self) -> bool:
        return self.entries < HOPELESS


def eliminate(
    order: Sequence[int],
    scopes: Scopes,
    sizes: Sequence[float],
    sparse: Mapping[int, tuple[int, int]],
    enough: float = HOPELESS,
) -> Elimination:
    """`sparse` has the factors in which either of two variables nearly fixes the other."""
    position = {variable: k for k, variable in enumerate(order)}
    buckets = [Bucket(variable, [], [], set()) for variable in order]
    saving: dict[int, float] = {}
    for number, scope in enumerate(scopes):
        if scope:
            bucket = buckets[min(map(position.__getitem__, scope))]
            bucket.factors.append(number)
            bucket.separator.update(scope)
            if number in sparse and bucket.variable in sparse[number]:
                saving[bucket.variable] = min(sizes[variable] for variable in sparse[number])
    entries, products, width = 0.0, 0.0, 0
    for k, (variable, factors, children, separator) in enumerate(buckets):
        table = math.prod(map(sizes.__getitem__, separator)) / saving.get(variable, 1)
        entries += table
        products += table * (len(factors) + len(children) - 1 or 1)
        separator.discard(variable)
        width = max(width, len(separator))
        if entries >= enough:
            return Elimination([], enough, width)
        if separator:
            parent = buckets[min(map(position.__getitem__, separator))]
            parent.children.append(k)
            parent.separator.update(separator)
    return Elimination(buckets, entries, width, products)


def heavy_first(buckets: list[Bucket]) -> list[list[int]]:
    """Each bucket's children, those with the most below them first."""
    sizes: list[int] = []
    for bucket in buckets:
        sizes.append(1 + sum([sizes[child] for child in bucket.children]))
    return [sorted(bucket.children, key=lambda child: -sizes[child]) for bucket in buckets]
