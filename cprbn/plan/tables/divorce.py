"""Parent divorcing: a gate becomes a chain of small factors, each carrying the result so far.

The chain follows a decomposition of the graph in which the gate is only a hub, so that causes which
meet early in the elimination are joined early. In a two-layer noisy-or network this takes the
causes one at a time, and sums over which effects are explained so far, in positive terms alone.
"""

from collections import Counter

from cprbn.graphs import postorder
from cprbn.plan.forms import BOOLEAN, NONE, Block, mask_of
from cprbn.plan.orders import elimination_order
from cprbn.plan.tables.decomposition import Decomposition, block_tables, gates_of, in_order
from cprbn.plan.tables.elimination import eliminate, heavy_first
from cprbn.plan.tables.factors import Combination, Factor, Numbers, Table
from cprbn.plan.tables.parts import Shape, is_fixed


def divorce(shape: Shape) -> Decomposition:
    domains = [slot.domain for slot in shape.slots]
    tables, gates = block_tables(shape), gates_of(shape)
    scopes = [
        [v for v in table.variables() if not is_fixed(domains[v]) or v == table.child in gates]
        for table in tables
    ]
    sizes = [max(2.0, domain.bit_count()) for domain in domains]
    with_hubs = eliminate(elimination_order(scopes), scopes, sizes, {})
    best = Decomposition(domains, list(tables), with_hubs)
    if not with_hubs.is_complete:
        return best
    owners = [table.child for table in tables]
    is_in_reach = not best.is_hopeless  # the chains can only add to the hubs' width
    if gates:
        chains = _Chains(shape, domains, Counter(table.child for table in tables))
        buckets = with_hubs.buckets
        roots = [k for k, bucket in enumerate(buckets) if not bucket.separator]
        for k in postorder(roots, heavy_first(buckets).__getitem__):
            for table in map(tables.__getitem__, buckets[k].factors):
                chains.add(table, table.child in gates)
            chains.order.append(buckets[k].variable)
        for table, scope in zip(tables, scopes):
            if not scope:
                chains.add(table, False)
        best, owners = in_order(chains.factors, domains, chains.order), chains.owners
        if is_in_reach and not best.is_small:
            best = best.or_by(elimination_order(best.scopes()))
    if not best.is_small:
        # From causes to effects, which suits lattices better than a greedy order does.
        depths, scopes = shape.depths(), best.scopes()
        in_turn = sorted(range(len(owners)), key=lambda k: depths[owners[k]])
        last_use = {variable: now for now, k in enumerate(in_turn) for variable in scopes[k]}
        best = best.or_by(sorted(last_use, key=last_use.__getitem__))
    return best


def picks_of(block: Block) -> int:
    """The values that a block can give its gate."""
    return NONE | mask_of(value for cause in block.causes for value in cause.values)


class _Chains:
    def __init__(self, shape: Shape, domains: list[int], blocks_left: Counter[int]) -> None:
        self.factors: list[Factor] = []
        self.owners: list[int] = []  # the node that each factor is for
        self.order: list[int] = []
        self._slots, self._domains, self._left = shape.slots, domains, blocks_left
        self._carries: dict[int, int] = {}
        self._totals: dict[int, Numbers] = {}  # what the values of a sum's carry stand for

    def add(self, table: Table, is_gate: bool) -> None:
        made = self._link(table) if is_gate else [table]
        self.factors += made
        self.owners += [table.child] * len(made)

    def _variable(self, domain: int) -> int:
        self._domains.append(domain)
        return len(self._domains) - 1

    def _link(self, table: Table) -> list[Factor]:
        gate, picks = table.child, picks_of(table.block)
        form, _, domain = self._slots[gate]
        assert form is not None
        self._left[gate] -= 1
        carry = self._carries[gate] if gate in self._carries else self._variable(NONE)
        self.order.append(carry)
        numbers: tuple[Numbers, Numbers, Numbers] = (range(form.domain.bit_length()),) * 3
        ceiling = form.domain.bit_length()
        if form.sums:
            weights, totals, ceiling = form.sums
            before = self._totals.get(gate, (0,))
            if self._left[gate]:
                totals = self._totals[gate] = form.sums.extended(before, table.block)
            numbers, so_far = (before, weights, totals), (1 << len(totals)) - 1
        else:  # nothing on the way can exceed the result
            so_far = (self._domains[carry] | picks) & (1 << domain.bit_length()) - 1
        child = self._carries[gate] = self._variable(so_far) if self._left[gate] else gate
        if not form.sums and form.domain <= BOOLEAN:
            return [
                table._replace(child=child, carry=None if is_fixed(self._domains[carry]) else carry)
            ]
        picked = self._variable(picks)
        self.order.append(picked)
        fold = Combination(child, carry, picked, "sum" if form.sums else "max", numbers, ceiling)
        return [table._replace(child=picked), fold]
