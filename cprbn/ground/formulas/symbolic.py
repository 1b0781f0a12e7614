"""Lower formulas that hold numbers to be learnt, in a way that is right for all their values.

A table then has a node of the graph in each entry: the formula in that case, which reads no atom.
Entries are alike only if they are the same node, and a wide combination is folded by how often
each node occurs in it.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Number
from cprbn.ground.formulas.graph import Applied, Graph
from cprbn.ground.formulas.lower import Lowering
from cprbn.ground.formulas.tables import Table, joined, values_of
from cprbn.ground.formulas.writer import rows_of
from cprbn.ground.theory import Event, definition
from cprbn.program.formulas import COMPLEMENT, PROBABILITY, Function
from cprbn.program.probabilities import Distribution
from cprbn.program.terms import Atom, Term

# From a node for each head, and one for the rest unless they leave none, to an event's chances.
StandIns = Callable[[tuple[int, ...], int | None], Distribution]


class Doubt(NamedTuple):
    """A node that is a head's chance where an atom holds, and is not known to stay in [0, 1]."""

    node: int
    atom: int
    event: Event


class SymbolicLowering(Lowering):
    def __init__(
        self,
        graph: Graph,
        names: list[Atom | None],
        label: Callable[[Term], str],
        stand_ins: StandIns,
    ) -> None:
        super().__init__(graph, names, label)
        self.doubts: list[Doubt] = []
        self._stand_ins = stand_ins
        self._tables: dict[int, Table] = {}

    def _write(self, event: Event, roots: tuple[int, ...]) -> None:
        if self.graph.unknown.isdisjoint(roots):
            super()._write(event, roots)
            return
        tables, writer = [self._table(root) for root in roots], self.writer
        scope = joined(tables)
        shape = self.folded.shape(scope)
        columns = [np.broadcast_to(self.folded.spread(t, scope).value, shape) for t in tables]
        for literals, entry in writer.cases(rows_of(scope, np.stack(columns, -1).astype(int))):
            case, nodes = event._replace(body=event.body + literals), tuple(entry)
            if self.graph.unknown.isdisjoint(nodes):
                super()._write(case, nodes)
                continue
            # Several heads are the values of one variable, and leave nothing.
            left = None if nodes[1:] else self.graph.apply(COMPLEMENT, nodes)
            chances, rest = self._stand_ins(nodes, left)
            writer.events.append(case._replace(chances=chances, rest=rest))
            if _may_leave_range(event):
                self.doubts.append(Doubt(nodes[0], writer.atom(), event))
                writer.events.append(definition(self.doubts[-1].atom, case.body))

    def _table(self, number: int) -> Table:
        """With nodes for values."""
        if number not in self._tables:
            graph, node = self.graph, self.graph.nodes[number]
            if not graph.atoms[number]:
                table = Table((), Number(float(number), 1.0 - number))
            elif number in graph.unknown and isinstance(node, Applied):
                function = node.function
                builder = Function("", (), partial(self._node, function), function.combines)
                table = self.folded.apply(builder, [self._table(k) for k in node.operands])
            else:
                known = self.folded[number]
                nodes = np.array([graph.number(Number(*x)) for x in values_of(known)], float)
                nodes = nodes.reshape(self.folded.shape(known.scope))
                table = Table(known.scope, Number(nodes, 1 - nodes))
            self._tables[number] = table
        return self._tables[number]

    def _node(self, function: Function, *given: float | list[float]) -> int:
        """A combination function is given one list."""
        operands = given[0] if isinstance(given[0], list) else given
        return self.graph.apply(function, np.array(operands, int).tolist())


def _may_leave_range(event: Event) -> bool:
    assert event.rule and event.rule.annotations
    formula = event.rule.annotations[0]
    return isinstance(formula, tuple) and formula[1] == PROBABILITY
