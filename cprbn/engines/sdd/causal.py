"""Compile a part over its choices alone, in causal order.

Each value of each variable becomes a formula. Selector variables above them all, weighted 0, pick
a query, so that one pass gives P(evidence) as the count and each joint as a derivative.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from operator import or_

from cprbn.engines.sdd.circuit import Circuit, Counter, Sdd, VtreeBuilder, Watch, balanced, nested
from cprbn.plan.causal import CausalOrder
from cprbn.plan.forms import NONE
from cprbn.plan.parts import Shape


def compile_causal(shape: Shape, order: CausalOrder, budget: float) -> Circuit:
    vtree = VtreeBuilder()
    selectors, trees = vtree.variables(len(shape.asked))
    coins = {}  # a cause picks the first of its values whose coin lands true, or else the last
    for step in order.steps:
        coins[step], leaves = vtree.variables(len(step[1].values) - 1)
        if leaves:
            trees.append(nested(leaves, vtree.join))
    if trees:
        nested(trees, vtree.join)
    manager = vtree.manager()

    formulas = _Formulas(shape, manager)
    watch = Watch(manager, budget, len(order.steps) + len(shape.slots) + len(shape.asked))
    for variable, cause in order.steps:
        applies = manager.true()
        for slot, mask in cause.condition:
            applies &= formulas.given(shape.slots[variable].parents[slot], mask)
        passed = manager.true()
        for value, coin in zip(cause.values, [*coins[variable, cause], 0]):
            if value:
                formulas.cause(
                    variable, value, applies & (passed & manager.literal(coin) if coin else passed)
                )
            passed &= manager.literal(-coin) if coin else passed
        watch.step()
    evidence = manager.true()
    for variable, (form, _, domain) in enumerate(shape.slots):
        if form and domain != form.domain:
            evidence &= formulas.test(variable, domain)
        watch.step()
    root = evidence
    for selector, test in zip(reversed(selectors), reversed(shape.asked)):
        chosen = manager.literal(selector)
        root = (chosen & (evidence & formulas.given(*test))) | (~chosen & root)
        watch.step()

    offsets = shape.offsets()
    spans = [(offsets[v] + cause.first, len(cause.values)) for v, cause in coins]
    literals = [sign * coin for numbers in coins.values() for coin in numbers for sign in (1, -1)]
    counter = Counter(root, vtree.variable_count, [*selectors, *literals])

    def run(chances: Sequence[float]) -> tuple[float, list[float]]:
        weights = [0.0] * len(selectors)
        for first, count in spans:
            weights += _coin_weights(chances[first : first + count])
        total = counter.count(weights)
        if total == -math.inf:
            return total, []
        return total, [math.exp(counter.log_derivative(s) - total) for s in selectors]

    return run


def _coin_weights(chances: Sequence[float]) -> list[float]:
    """Both weights of each coin, from sums alone, so that small chances keep their digits."""
    remaining = list(accumulate(reversed(chances)))[::-1]
    return [
        w / left for p, left, after in zip(chances, remaining, remaining[1:]) for w in (p, after)
    ]


class _Formulas:
    def __init__(self, shape: Shape, manager: Sdd) -> None:
        self._slots, self._manager = shape.slots, manager
        self._ways: dict[int, dict[int, list[Sdd]]] = {}  # by variable and value
        self._tests: dict[tuple[int, int], Sdd] = {}

    def cause(self, variable: int, value: int, when: Sdd) -> None:
        self._ways.setdefault(variable, {}).setdefault(value, []).append(when)

    def given(self, variable: int, mask: int) -> Sdd:
        """A test, in the worlds where the evidence holds."""
        domain = self._slots[variable].domain
        if domain & mask in (0, domain):
            return self._manager.true() if domain & mask else self._manager.false()
        return self.test(variable, mask)

    def test(self, variable: int, mask: int) -> Sdd:
        """To be asked only once all causes of the variable are in."""
        if (variable, mask) not in self._tests:
            ways = self._ways.get(variable, {})
            negate = bool(mask & NONE)
            values = [value for value in ways if bool(mask >> value & 1) != negate]
            for value in values:
                ways[value] = [balanced(ways[value], or_)]
            some = balanced([self._manager.false(), *(ways[value][0] for value in values)], or_)
            self._tests[variable, mask] = ~some if negate else some
        return self._tests[variable, mask]
