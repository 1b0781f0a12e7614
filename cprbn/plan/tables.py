"""A part as small tables, and an order in which to eliminate their variables.

A node with several blocks, such as a wide OR, becomes a chain of tables, each carrying the value
so far to the next. The chain follows a decomposition of the graph in which that node is only a
hub, so that causes which meet early in the elimination are joined early.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cprbn.graphs import postorder
from cprbn.plan.decompose import elimination_order
from cprbn.plan.forms import NONE, Block, mask_of
from cprbn.plan.parts import Shape, is_fixed

_ENTRIES_PER_TABLE = 30  # below this, a better order saves less than finding it costs
_WORTH_A_SEARCH = 300_000  # table entries
_BEYOND_SEARCH = 2.0**45
_HOPELESS = 2.0**200


class Table(NamedTuple):
    """The child is the carry if that is not 0, else what the cause that applies picks, else 0."""

    child: int
    carry: int | None
    parents: tuple[int, ...]  # of the node, which the block indexes
    block: Block
    offset: int  # of the node's chances

    def variables(self) -> list[int]:
        carried = [] if self.carry is None else [self.carry]
        return [*[self.parents[slot] for slot in self.block.parents], *carried, self.child]


class Bucket(NamedTuple):
    """A step of the elimination: its tables and its children's results, less one variable."""

    variable: int
    tables: list[int]
    children: list[int]
    separator: set[int]


class Elimination(NamedTuple):
    buckets: list[Bucket]  # each after its children; cut short if the cost is hopeless
    entries: float  # in the tables of all steps
    width: int  # the most variables in one step, less one

    @property
    def is_complete(self) -> bool:
        return self.entries < _HOPELESS


class Decomposition(NamedTuple):
    domains: list[int]  # of the part's variables, then of the carries
    tables: list[Table]
    elimination: Elimination


def decompose(shape: Shape) -> Decomposition:
    domains = [slot.domain for slot in shape.slots]
    hubs = [
        Table(variable, None, slot.parents, block, offset)
        for variable, (slot, offset) in enumerate(zip(shape.slots, shape.offsets()))
        for block in (slot.form.blocks if slot.form else ())
    ]
    # A node that is observed to be other than 0 still has to collect its blocks.
    gates = {v for v, s in enumerate(shape.slots) if s.form and s.form.blocks[1:] and s.domain > 1}
    scopes = [
        [v for v in hub.variables() if not is_fixed(domains[v]) or (v == hub.child and v in gates)]
        for hub in hubs
    ]
    first = _eliminate(elimination_order(scopes), scopes, [d | 3 * is_fixed(d) for d in domains])
    tables, best = hubs, first
    if gates and first.is_complete:
        tables, order = _chain(hubs, gates, first.buckets, domains)
        scopes = _scopes(tables, domains)
        best = _eliminate(order, scopes, domains)
        if best.entries > _ENTRIES_PER_TABLE * len(tables):
            best = _better(best, elimination_order(scopes), scopes, domains)
    if _ENTRIES_PER_TABLE * len(tables) < best.entries < _HOPELESS:
        depth = shape.depths()
        best = _better(
            best, _by_last_use([depth[hub.child] for hub in hubs], scopes), scopes, domains
        )
    return Decomposition(domains, tables, best)


def refine(plan: Decomposition) -> Decomposition:
    """Search longer for an order, where that can pay."""
    domains, tables, best = plan
    if not _WORTH_A_SEARCH + _ENTRIES_PER_TABLE * len(tables) < best.entries < _BEYOND_SEARCH:
        return plan
    scopes = _scopes(tables, domains)
    order = elimination_order(scopes, thorough=True)
    return plan._replace(elimination=_better(best, order, scopes, domains))


def _scopes(tables: list[Table], domains: list[int]) -> list[list[int]]:
    return [[v for v in table.variables() if not is_fixed(domains[v])] for table in tables]


def _better(
    best: Elimination, order: list[int], scopes: list[list[int]], domains: list[int]
) -> Elimination:
    other = _eliminate(order, scopes, domains, best.entries)
    return other if other.entries < best.entries else best


def _eliminate(
    order: Sequence[int], scopes: list[list[int]], domains: list[int], enough: float = _HOPELESS
) -> Elimination:
    position = {variable: k for k, variable in enumerate(order)}
    buckets = [Bucket(variable, [], [], set()) for variable in order]
    for number, scope in enumerate(scopes):
        if scope:
            bucket = buckets[min(map(position.__getitem__, scope))]
            bucket.tables.append(number)
            bucket.separator.update(scope)
    sizes = [float(domain.bit_count()) for domain in domains]
    entries, width = 0.0, 0
    for k, (variable, _, _, separator) in enumerate(buckets):
        entries += math.prod(map(sizes.__getitem__, separator))
        separator.discard(variable)
        width = max(width, len(separator))
        if entries >= enough:
            return Elimination([], enough, width)
        if separator:
            parent = buckets[min(map(position.__getitem__, separator))]
            parent.children.append(k)
            parent.separator.update(separator)
    return Elimination(buckets, entries, width)


def heavy_first(buckets: list[Bucket]) -> list[list[int]]:
    """Each bucket's children, those with the most below them first."""
    sizes: list[int] = []
    for bucket in buckets:
        sizes.append(1 + sum([sizes[child] for child in bucket.children]))
    return [sorted(bucket.children, key=lambda child: -sizes[child]) for bucket in buckets]


def _chain(
    hubs: list[Table], gates: set[int], buckets: list[Bucket], domains: list[int]
) -> tuple[list[Table], list[int]]:
    """Link the blocks of each gate, depth first along the elimination. Adds to the domains."""
    left = dict.fromkeys(gates, 0)
    for hub in hubs:
        if hub.child in gates:
            left[hub.child] += 1
    tables = list(hubs)
    carries: dict[int, int] = {}
    order: list[int] = []
    roots = [k for k, bucket in enumerate(buckets) if not bucket.separator]
    for k in postorder(roots, heavy_first(buckets).__getitem__):
        for number in buckets[k].tables:
            gate = hubs[number].child
            if gate in gates:
                carry, child = carries.get(gate), gate
                left[gate] -= 1
                if left[gate]:
                    caused = mask_of(v for c in hubs[number].block.causes for v in c.values)
                    before = NONE if carry is None else domains[carry]
                    child = carries[gate] = len(domains)
                    domains.append(before | (caused & domains[gate]))
                tables[number] = hubs[number]._replace(child=child, carry=carry)
                if carry is not None:
                    order.append(carry)
        order.append(buckets[k].variable)
    return tables, [variable for variable in order if not is_fixed(domains[variable])]


def _by_last_use(depths: list[int], scopes: list[list[int]]) -> list[int]:
    """A sweep from causes to effects, which suits lattices better than a greedy order does."""
    in_turn = sorted(range(len(scopes)), key=depths.__getitem__)
    last_use = {variable: now for now, k in enumerate(in_turn) for variable in scopes[k]}
    return sorted(last_use, key=last_use.__getitem__)
