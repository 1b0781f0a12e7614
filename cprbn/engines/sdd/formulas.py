"""Compile each atom to a formula over the choices alone, in causal order.

Nothing predicts the size of these, but they find structure that no plan sees, so they are worth
a trial on hard theories. Selector variables on top, weighted 0, each pick a query: one pass then
gives P(evidence) as the count, and each query's joint with it as a derivative.
"""

from collections.abc import Sequence
from operator import and_, or_

from cprbn.engines.result import Result
from cprbn.engines.sdd.choices import coin_weights
from cprbn.engines.sdd.circuit import (
    Counter,
    OverBudget,
    Sdd,
    VtreeBuilder,
    Watch,
    balanced,
    nested,
)
from cprbn.graphs import components
from cprbn.ground.theory import FOLDS, Literals
from cprbn.plan.causal.order import CausalOrder, Term, Total

_MOST_LEVELS = 5_000  # PySDD takes 48 kB of stack for each


def solve_by_formulas(order: CausalOrder, asked: Sequence[int], budget: float) -> Result:
    vtree = VtreeBuilder()
    selectors, choosing = vtree.variables(len(asked))
    trees: list[int] = []
    coins: list[range] = []
    for chances in order.choices():
        own, leaves = vtree.variables(len(chances) - 1)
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
    terms: dict[int, list[Term]] = {}
    totals: dict[int, Total] = {}
    for step, own in zip(order.steps, coins):
        if isinstance(step, Term):
            terms.setdefault(step.aggregate.atom, []).append(step)
        elif isinstance(step, Total):
            totals[step.aggregate.atom] = step
        else:
            for head, pick in zip(step.heads, _picks(manager, own)):
                ways.setdefault(head, []).append((pick, step.body))
    formulas: dict[int, Sdd] = {}

    def watched(result: Sdd) -> Sdd:
        watch.step()
        return result

    def holds(literals: Literals) -> Sdd:
        parts = [formulas[b] if b > 0 else ~formulas[-b] for b in literals]
        return balanced([true, *parts], lambda a, b: watched(and_(a, b)))

    def add_up(total: Total) -> None:
        aggregate = total.aggregate
        results = {aggregate.start: true}
        for term in terms.get(aggregate.atom, ()):
            counts, before, results = holds(term.body), results, {}
            for so_far, when in before.items():
                joined = FOLDS[aggregate.fold](so_far, term.weight)
                for result, case in ((so_far, ~counts), (joined, counts)):
                    results[result] = watched(results.get(result, false) | (when & case))
        for head, result in zip(total.heads, aggregate.totals):
            ways[head] = [(results.get(result, false), ())]

    def close(loop: list[int]) -> None:
        """The least fixpoint. A cause joins the whole formula at once, which absorbs most of it."""
        formulas.update(dict.fromkeys(loop, false))
        causes = [(atom, pick, body) for atom in loop for pick, body in ways.get(atom, ())]
        last_read: list[list[int] | None] = [None] * len(causes)
        is_settled = False
        while not is_settled:
            is_settled = True
            for k, (atom, pick, body) in enumerate(causes):
                if (read := [formulas[abs(b)].id for b in body]) != last_read[k]:
                    last_read[k], is_settled = read, False
                    formulas[atom] = watched(formulas[atom] | (pick & holds(body)))

    inputs: dict[int, list[int]] = {}
    for step in order.steps:
        for head in step.heads:
            inputs.setdefault(head, []).extend(map(abs, step.body))
    groups = list(components([*asked, *order.observed], lambda atom: inputs.get(atom, ())))
    begun, atoms = 0, sum(map(len, groups))
    for members in groups:
        begun += len(members)
        watch.share = begun / atoms
        if members[0] in totals:
            add_up(totals[members[0]])
        if members[0] in order.loop_of:
            close(members)
            continue
        (atom,) = members
        causes = [watched(pick & holds(body)) for pick, body in ways.get(atom, ())]
        formulas[atom] = balanced([false, *causes], lambda a, b: watched(or_(a, b)))
    root = evidence = holds(
        tuple(atom if value else -atom for atom, value in order.observed.items())
    )
    for selector, atom in zip(reversed(selectors), reversed(asked)):
        chosen = manager.literal(selector)
        root = watched((chosen & (evidence & formulas[atom])) | (~chosen & root))

    weights = dict.fromkeys(selectors, 0.0) | coin_weights(zip(order.choices(), coins))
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
