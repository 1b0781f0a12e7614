"""The nodes of a network: many-valued variables, each with the causes of its values.

A set of a variable's values is a bit mask. Value 0 is "none": what it takes if nothing causes
another. Structure is kept apart from numbers, so that nodes of equal form are planned alike.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

NONE = 1  # the mask of value 0
BOOLEAN = 0b11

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
    totals: tuple[int, ...]  # its own, in ascending order

    def extended(self, totals: Iterable[int], block: Block) -> tuple[int, ...]:
        """The totals that there can be after one more block."""
        picks = {0} | {self.weights[value] for cause in block.causes for value in cause.values}
        return tuple(sorted({total + pick for total in totals for pick in picks}))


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
    return [value for value, digit in enumerate(bin(mask)[:1:-1]) if digit == "1"]


def mask_of(values: Iterable[int]) -> int:
    return sum({1 << value for value in values})


def are_exclusive(conditions: Sequence[Condition]) -> bool:
    """Whether no two of the conditions can hold together."""
    if len(conditions) < 2:
        return True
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
    total = combinations({v for condition in conditions for v, _ in condition}, domains)
    covered = sum(
        total
        // combinations([variable for variable, _ in condition], domains)
        * prod([mask.bit_count() for _, mask in condition])
        for condition in conditions
    )
    return covered == total
