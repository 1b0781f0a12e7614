"""Rank-one decomposition: a gate becomes a sum of terms, each a product over its blocks.

A hub variable picks the term, so the gate's parents are no longer tied to each other. For an OR
this is Quickscore, and for a noisy-MAX the factorisation of Díez and Galán. AND and MIN are an OR
and a MAX of other values, and a count is a sum. The terms are signed, and can cancel.
"""

from cprbn.plan.forms import NONE
from cprbn.plan.orders import elimination_order
from cprbn.plan.tables.decomposition import (
    Decomposition,
    block_tables,
    gates_of,
    in_order,
    open_scopes,
)
from cprbn.plan.tables.divorce import picks_of
from cprbn.plan.tables.factors import Basis, Combination, Factor
from cprbn.plan.tables.parts import Shape

_MOST_TERMS = 4096  # for a sum, which needs one for each integer up to its largest total


def rank_one(shape: Shape) -> Decomposition | None:
    """None if there is no gate, or one that has no decomposition of modest rank."""
    domains = [slot.domain for slot in shape.slots]
    factors: list[Factor] = []
    sides: dict[int, Basis] = {}
    for gate in sorted(gates_of(shape)):
        form, _, domain = shape.slots[gate]
        assert form is not None
        if not form.sums:
            domains.append(domain | domain >> 1)
            values = range(form.domain.bit_length())
            sides[gate] = Basis(len(domains) - 1, gate, False, "max", values)
            factors.append(sides[gate]._replace(is_result=True))
            continue
        weights, totals, ceiling = form.sums
        most = sum([form.sums.picks(block)[-1] for block in form.blocks])
        if most >= _MOST_TERMS:
            return None
        hub = len(domains)
        domains.append((2 << most) - 1)
        sides[gate] = Basis(hub, gate, False, "sum", weights)
        if most <= ceiling:
            factors.append(Basis(hub, gate, True, "sum", totals))
        else:  # the transform gives the whole total, which one more factor cuts off
            whole, nothing = hub + 1, hub + 2
            domains += [domains[hub], NONE]
            numbers = (range(most + 1), (0,), totals)
            factors.append(Basis(hub, whole, True, "sum", numbers[0]))
            factors.append(Combination(gate, whole, nothing, "sum", numbers, ceiling))
    if not sides:
        return None
    first_pick = len(domains)
    for table in block_tables(shape):
        if table.child in sides:
            domains.append(picks_of(table.block))
            factors.append(sides[table.child]._replace(variable=len(domains) - 1))
            table = table._replace(child=len(domains) - 1)
        factors.append(table)
    scopes = open_scopes(factors, domains)
    best = in_order(factors, domains, elimination_order(scopes))
    if best.is_small:
        return best
    # For two layers: all the causes first, and a greedy order on the hubs that they tie together.
    causes = [v for v, slot in enumerate(shape.slots) if not slot.parents]
    first = [*range(first_pick, len(domains)), *causes]
    rest = _after(first, scopes)
    if max(map(len, rest)) > 2 * best.elimination.width:
        return best
    return best.or_by(first + elimination_order(rest))


def _after(eliminated: list[int], scopes: list[list[int]]) -> list[list[int]]:
    """The scopes that are left when some variables have been eliminated."""
    live = dict(enumerate(map(set, scopes)))
    homes: dict[int, set[int]] = {}
    for number, scope in live.items():
        for variable in scope:
            homes.setdefault(variable, set()).add(number)
    for number, variable in enumerate(eliminated, len(scopes)):
        joined = [live.pop(home) for home in homes.get(variable, ()) if home in live]
        live[number] = set().union(*joined) - {variable}
        for other in live[number]:
            homes[other].add(number)
    return [sorted(scope) for scope in live.values()]
