"""An aggregate as a chain of nodes, each the result over the items so far."""

from collections.abc import Sequence
from typing import NamedTuple

from cprbn.export.bayes.gates import Conjunction, Gates, Test
from cprbn.export.bayes.nodes import Row
from cprbn.ground.theory import FOLDS, Aggregate


class Total(NamedTuple):
    values: list[int]  # by state
    node: int | None = None  # None while there is only one value

    def ways_to(self, total: int) -> list[Conjunction]:
        if total not in self.values:
            return []
        states = frozenset([self.values.index(total)])
        return [()] if self.node is None else [(Test(self.node, states),)]


def running_total(gates: Gates, aggregate: Aggregate, items: Sequence[Test], owner: str) -> Total:
    total = Total([aggregate.start])
    for item, weight in zip(items, aggregate.weights):
        folded = [FOLDS[aggregate.fold](value, weight) for value in total.values]
        if folded != total.values:
            total = _step(gates, total, item, folded, owner, aggregate.fold)
    return total


def _step(
    gates: Gates, total: Total, item: Test, folded: list[int], owner: str, role: str
) -> Total:
    """The total after one more item, which turns each value into its `folded` one if it holds."""
    values = sorted({*total.values, *folded})
    state_of = {value: state for state, value in enumerate(values)}

    def row(item_state: int, before: int = 0) -> Row:
        state = state_of[(folded if item_state in item.states else total.values)[before]]
        return (0.0,) * state + (1.0,) + (0.0,) * (len(values) - state - 1)

    parents = (item.node,) if total.node is None else (item.node, total.node)
    node = gates.helper(owner, role)._replace(states=tuple(map(str, values)), parents=parents)
    return Total(values, gates.add(node, row))
