"""The node of the graph for each ground instance of a formula."""

from collections.abc import Iterable, Mapping
from typing import Any

from cprbn.errors import Error
from cprbn.ground.formulas.graph import Graph
from cprbn.ground.theory import Event
from cprbn.program.formulas import APPLY, EACH, READ
from cprbn.program.terms import Atom, Term, Var, substitute


class Instances:
    def __init__(
        self,
        graph: Graph,
        elements: Iterable[Event],
        numbers: Mapping[Atom, int],
        settled: Mapping[int, bool],
    ) -> None:
        self._graph, self._numbers, self._settled = graph, numbers, settled
        self._elements: dict[int, list[Event]] = {}
        for event in elements:
            self._elements.setdefault(event.heads[0], []).append(event)
        self._multisets: dict[Atom, list[int]] = {}
        self._variables: dict[int, tuple[Var, ...]] = {}

    def nodes(self, event: Event) -> tuple[int, ...]:
        """One for each of the event's heads."""
        rule = event.rule
        assert rule and rule.annotations
        if id(rule) not in self._variables:
            self._variables[id(rule)] = rule.event_variables()
        values = dict(zip(self._variables[id(rule)], event.binding))
        try:
            return tuple([self._node(term, values) for term in rule.annotations])
        except Error as error:
            raise error.at(rule.place) from None

    def multiset(self, atom: Atom) -> list[int]:
        if atom not in self._multisets:
            events = self._elements.get(self._numbers[atom], ())
            self._multisets[atom] = [self.nodes(event)[0] for event in events]
        return self._multisets[atom]

    def _node(self, term: Any, values: Mapping[Var, Term]) -> int:
        if not isinstance(term, tuple):
            return self._graph.constant(float(substitute(term, values)))
        if term[0] == READ:
            atom = self._numbers[substitute(term[1], values)]
            if atom in self._settled:
                return self._graph.constant(self._settled[atom])
            return self._graph.indicator(atom)
        assert term[0] == APPLY
        operands: list[int] = []
        for operand in term[2:]:
            if isinstance(operand, tuple) and operand[0] == EACH:
                operands += self.multiset(substitute(operand[1], values))
            else:
                operands.append(self._node(operand, values))
        return self._graph.apply(term[1], operands)
