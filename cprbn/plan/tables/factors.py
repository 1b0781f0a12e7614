"""The factors that a part is multiplied out of. Each is small, or sparse."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cprbn.ground.theory import FOLDS, Fold
from cprbn.plan.forms import Block, values_in

Numbers = Sequence[int]  # what each value of a variable stands for, ascending from 0


class Table(NamedTuple):
    """The child is 1 if the carry is, else what the cause that applies picks, else 0."""

    child: int
    carry: int | None  # only in an OR
    parents: tuple[int, ...]  # of the node, which the block indexes
    block: Block
    offset: int  # of the node's chances

    def variables(self) -> list[int]:
        carried = [] if self.carry is None else [self.carry]
        return [*[self.parents[slot] for slot in self.block.parents], *carried, self.child]


class Combination(NamedTuple):
    """The child is the sum or the maximum of the carry and what one block has picked."""

    child: int
    carry: int
    picked: int
    fold: Fold
    numbers: tuple[Numbers, Numbers, Numbers]  # in the order of `variables`
    ceiling: int  # which no result exceeds

    def variables(self) -> list[int]:
        return [self.carry, self.picked, self.child]

    def rows(self, domains: Sequence[int]) -> Iterator[tuple[int, int, int]]:
        """The values that go together."""
        before, weights, after = self.numbers
        fold, picks = FOLDS[self.fold], values_in(domains[self.picked])
        value_of = {after[value]: value for value in values_in(domains[self.child])}
        for carried in values_in(domains[self.carry]):
            for picked in picks:
                result = min(fold(before[carried], weights[picked]), self.ceiling)
                if (child := value_of.get(result)) is not None:
                    yield carried, picked, child


class Basis(NamedTuple):
    """One side of a rank-one decomposition, in which each value of the hub is one term.

    For a maximum, the term for a point h is the product of [picked <= h] over the blocks, and the
    result is y by the term for y less that for y - 1. For a sum, the terms are those of a discrete
    Fourier transform, with as many points as the hub has values.
    """

    hub: int
    variable: int  # what a block has picked, or the result
    is_result: bool
    fold: Fold
    numbers: Numbers

    def variables(self) -> list[int]:
        return [self.hub, self.variable]


Factor = Table | Combination | Basis
