"""Compile each atom to a formula over the choices alone, in causal order.

Nothing predicts the size of these, but they find structure that no plan sees, so they are worth
a trial on hard theories. Selector variables on top, weighted 0, each pick a query: one pass then
gives P(evidence) as the count, and each query's joint with it as a derivative.
"""

from collections.abc import Sequence
from operator import and_, or_

from cprbn.engines.sdd.choices import chances_of, coin_weights
from cprbn.engines.sdd.circuit import (
    Counter,
    OverBudget,
    Result,
    Sdd,
    VtreeBuilder,
    Watch,
    balanced,
    nested,
)
from cprbn.graphs import components
from cprbn.ground.theory import Literals
from cprbn.plan.causal import CausalOrder

_MOST_LEVELS = 5_000  # PySDD takes 48 kB of stack for each


def solve_by_formulas(order: CausalOrder, asked: Sequence[int], budget: float) -> Result:
    vtree = VtreeBuilder()
    selectors, choosing = vtree.variables(len(asked))
    trees: list[int] = []
    coins: list[range] = []
    for event in order.events:
        own, leaves = vtree.variables(len(chances_of(event)) - 1)
        coins.append(own)
        trees += [nested(leaves, vtree.join)] if leaves else []
    if len(trees) + max(map(len, coins), default=0) > _MOST_LEVELS:
        raise OverBudget
    if choosing or trees:
        nested(choosing + trees, vtree.join)
    manager = vtree.manager()
    watch = Watch(manager, budget, None)
    true, false = manager.true(), manager.false()

    ways: dict[int, list[tuple[Sdd, Literals]]] = {}
    for event, own in zip(order.events, coins):
        for head, pick in zip(event.heads, _picks(manager, own)):
            ways.setdefault(head, []).append((pick, event.body))
    formulas: dict[int, Sdd] = {}

    def watched(result: Sdd) -> Sdd:
        watch.step()
        return result

    def holds(literals: Literals) -> Sdd:
        parts = [formulas[b] if b > 0 else ~formulas[-b] for b in literals]
        return balanced([true, *parts], lambda a, b: watched(and_(a, b)))

    def inputs(atom: int) -> list[int]:
        return [abs(b) for _, body in ways.get(atom, ()) for b in body]

    for members in components([*asked, *order.observed], inputs):
        formulas.update(dict.fromkeys(members, false))
        changed = True
        while changed:  # up to the least fixpoint, on a loop
            changed = False
            for atom in reversed(members):
                causes = [watched(pick & holds(body)) for pick, body in ways.get(atom, ())]
                formula = balanced([false, *causes], lambda a, b: watched(or_(a, b)))
                changed |= atom in order.loop_of and formula.id != formulas[atom].id
                formulas[atom] = formula
    root = evidence = holds(
        tuple(atom if value else -atom for atom, value in order.observed.items())
    )
    for selector, atom in zip(reversed(selectors), reversed(asked)):
        chosen = manager.literal(selector)
        root = watched((chosen & (evidence & formulas[atom])) | (~chosen & root))

    weights = dict.fromkeys(selectors, 0.0) | coin_weights(zip(order.events, coins))
    counter = Counter(root, vtree.variable_count, list(weights))
    total = counter.count(list(weights.values()))
    return total, counter.shares([[selector] for selector in selectors], total)


def _picks(manager: Sdd, coins: range) -> list[Sdd]:
    """When each outcome is taken."""
    found, passed = [], manager.true()
    for coin in coins:
        found.append(passed & manager.literal(coin))
        passed &= manager.literal(-coin)
    return [*found, passed]
