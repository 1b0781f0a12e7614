"""A part as factors, with an order in which to eliminate their variables."""

from collections.abc import Sequence
from typing import NamedTuple

from cprbn.plan.orders import elimination_order
from cprbn.plan.tables.elimination import HOPELESS, Elimination, Scopes, eliminate
from cprbn.plan.tables.factors import Combination, Factor, Table
from cprbn.plan.tables.parts import Shape, is_fixed

_ENTRIES_PER_FACTOR = 30  # below this, a better order saves less than finding it costs
_BEYOND_SEARCH = 2.0**45
_HOPELESS_WIDTH = 100  # three times what fits in memory


class Decomposition(NamedTuple):
    domains: list[int]  # of the part's variables, then of those that the factors add
    factors: list[Factor]
    elimination: Elimination

    @property
    def entries(self) -> float:
        return self.elimination.entries

    @property
    def is_small(self) -> bool:
        return self.entries <= _ENTRIES_PER_FACTOR * len(self.factors)

    @property
    def is_hopeless(self) -> bool:
        """So wide that no other order would help, while the search for one could take minutes."""
        return self.elimination.width > _HOPELESS_WIDTH

    def scopes(self) -> Scopes:
        return open_scopes(self.factors, self.domains)

    def or_by(self, order: Sequence[int]) -> Decomposition:
        """With another order, if that is cheaper."""
        other = in_order(self.factors, self.domains, order, self.entries)
        return other if other.entries < self.entries else self

    def refined(self) -> Decomposition:
        """After a longer search for an order."""
        if self.is_small or self.entries > _BEYOND_SEARCH:
            return self
        return self.or_by(elimination_order(self.scopes(), thorough=True))


def in_order(
    factors: list[Factor], domains: list[int], order: Sequence[int], enough: float = HOPELESS
) -> Decomposition:
    sizes = [float(domain.bit_count()) for domain in domains]
    sparse = {k: (f.carry, f.child) for k, f in enumerate(factors) if isinstance(f, Combination)}
    order = [variable for variable in order if sizes[variable] > 1]
    elimination = eliminate(order, open_scopes(factors, domains), sizes, sparse, enough)
    return Decomposition(domains, factors, elimination)


def open_scopes(factors: Sequence[Factor], domains: Sequence[int]) -> Scopes:
    """Each factor's variables, but for those that have one value."""
    return [[v for v in factor.variables() if not is_fixed(domains[v])] for factor in factors]


def block_tables(shape: Shape) -> list[Table]:
    """A table for each block, as if it were its node's only one."""
    return [
        Table(variable, None, slot.parents, block, offset)
        for variable, (slot, offset) in enumerate(zip(shape.slots, shape.offsets()))
        for block in (slot.form.blocks if slot.form else ())
    ]


def gates_of(shape: Shape) -> set[int]:
    """The nodes that join several blocks. Where a maximum is known to be 0, each block is too."""
    return {
        variable
        for variable, (form, _, domain) in enumerate(shape.slots)
        if form and form.blocks and (form.sums or (len(form.blocks) > 1 and domain > 1))
    }
