"""The nodes of a network: many-valued variables, each with the causes of its values.

A set of a variable's values is a bit mask. Value 0 is "none": what it takes if nothing causes
another. Structure is kept apart from numbers, so that nodes of equal form are planned alike.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import prod
from typing import NamedTuple

NONE = 1  # the mask of value 0
BOOLEAN = 0b11
_FEW = 16  # conditions, which are compared with each other at once

Test = tuple[int, int]  # a variable, and the values of it that pass
Condition = tuple[Test, ...]


class Cause(NamedTuple):
    condition: Condition  # on the node's parents, by their positions
    values: tuple[int, ...]  # it picks one of these
    first: int  # where their chances start among the node's


class Block(NamedTuple):
    """Causes that exclude each other and read few enough parents to make one table."""

    parents: tuple[int, ...]
    causes: tuple[Cause, ...]


class Sums(NamedTuple):
    """What the values of a node that adds up its causes stand for."""

    weights: tuple[int, ...]  # those that its causes pick
    totals: Sequence[int]  # its own, in ascending order
    ceiling: int  # stands for every total from there up

    def picks(self, block: Block) -> list[int]:
        """What a block can add, in ascending order."""
        return sorted({0, *[self.weights[value] for c in block.causes for value in c.values]})

    def extended(self, totals: Sequence[int], block: Block) -> Sequence[int]:
        """The totals that there can be after one more block."""
        picks = self.picks(block)
        if totals[-1] == len(totals) - 1 and all(b - a <= len(totals) for a, b in pairwise(picks)):
            return range(min(totals[-1] + picks[-1], self.ceiling) + 1)
        found = sorted([total + pick for pick in picks for total in totals])
        below = bisect_left(found, self.ceiling)
        return tuple(dict.fromkeys(found[:below] + [self.ceiling] * (below < len(found))))


@dataclass(frozen=True, eq=False, slots=True)
class Form:
    """The node takes the highest value that its causes pick, or else their sum."""

    domain: int  # the values that it can take
    blocks: tuple[Block, ...]
    chance_count: int
    sums: Sums | None = None

    def causes(self) -> list[Cause]:
        return [cause for block in self.blocks for cause in block.causes]


class Node(NamedTuple):
    form: Form
    parents: tuple[int, ...]
    chances: tuple[float, ...]


def values_in(mask: int) -> list[int]:
    if not mask & (mask + 1):
        return list(range(mask.bit_length()))
    if mask.bit_count() == 1:
        return [mask.bit_length() - 1]
    return [value for value, digit in enumerate(bin(mask)[:1:-1]) if digit == "1"]


def mask_of(values: Iterable[int]) -> int:
    return sum({1 << value for value in values})


def are_exclusive(conditions: Sequence[Condition]) -> bool:
    """Whether no two of the conditions can hold together."""
    if len(conditions) < 2:
        return True
    if len(conditions) <= _FEW:
        return _are_exclusive(conditions)
    # A variable that all conditions test, by masks that are equal or apart, sorts them into groups.
    masks: dict[int, list[int]] = {}
    testers: Counter[int] = Counter()
    for (variable, mask), count in Counter(chain.from_iterable(conditions)).items():
        masks.setdefault(variable, []).append(mask)
        testers[variable] += count
    sorting = {v for v, own in masks.items() if testers[v] == len(conditions) and _are_apart(own)}
    if len(sorting) == len(masks):
        return len({tuple(sorted(condition)) for condition in conditions}) == len(conditions)
    if not sorting:
        return _are_exclusive(conditions)
    groups: dict[frozenset[Test], list[Condition]] = {}
    for condition in conditions:
        key = frozenset([test for test in condition if test[0] in sorting])
        groups.setdefault(key, []).append(tuple([test for test in condition if test not in key]))
    return all(map(are_exclusive, groups.values()))


def _are_apart(masks: Iterable[int]) -> bool:
    seen = 0
    for mask in masks:
        if seen & mask:
            return False
        seen |= mask
    return True


def _are_exclusive(conditions: Sequence[Condition]) -> bool:
    by_test: dict[int, dict[int, int]] = {}  # for each variable and mask, a bit per condition
    for number, condition in enumerate(conditions):
        for variable, mask in condition:
            tests = by_test.setdefault(variable, {})
            tests[mask] = tests.get(mask, 0) | 1 << number
    clashes = {
        (variable, mask): sum(bits for other, bits in tests.items() if not other & mask)
        for variable, tests in by_test.items()
        for mask in tests
    }
    for condition in conditions:
        excluded = 0
        for test in condition:
            excluded |= clashes[test]
        if excluded.bit_count() < len(conditions) - 1:
            return False
    return True


def combinations(variables: Iterable[int], domains: Sequence[int]) -> int:
    return prod([domains[variable].bit_count() for variable in variables])


def are_exhaustive(conditions: Sequence[Condition], domains: Sequence[int]) -> bool:
    """Whether one of some exclusive conditions always holds."""
    tests = set(chain.from_iterable(conditions))
    sizes = {test: domains[test[0]].bit_count() for test in tests}.__getitem__
    passing = {test: test[1].bit_count() for test in tests}.__getitem__
    total = combinations({variable for variable, _ in tests}, domains)
    covered = sum([total // prod(map(sizes, c)) * prod(map(passing, c)) for c in conditions])
    return covered == total
