"""The node of the graph for each ground instance of a formula."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cprbn.errors import Error
from cprbn.ground.formulas.graph import Graph
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Event, Theory
from cprbn.program.formulas import EACH, READ, Function
from cprbn.program.rules import CHANCE, ELEMENT
from cprbn.program.terms import Atom, Term, Var, substitute


class Formula(NamedTuple):
    """An event whose chances are nodes of the graph."""

    event: Event
    nodes: tuple[int, ...]


def role_of(event: Event) -> str | None:
    return event.rule.role if event.rule else None


class Instances:
    def __init__(
        self,
        theory: Theory,
        numbers: Mapping[Atom, int],
        watched: Sequence[int],
        graph: Graph | None = None,
    ) -> None:
        """`watched` has the atoms that the formulas read, and any others that should be settled."""
        self.graph = graph or Graph()
        elements = [event for event in theory.events if role_of(event) == ELEMENT]
        others = tuple(event for event in theory.events if role_of(event) != ELEMENT)
        guards = [abs(literal) for event in elements for literal in event.body]
        # Until a formula is evaluated, its event can go either way.
        self.theory, self.settled = simplify(theory._replace(events=others), [*watched, *guards])
        self._numbers = numbers
        self._elements: dict[int, list[Event]] = {}
        for event in elements:
            if all(self.settled.get(abs(b), b > 0) == (b > 0) for b in event.body):
                self._elements.setdefault(event.heads[0], []).append(event)
        self._combined: dict[tuple[Function, int], int] = {}
        self._variables: dict[int, tuple[Var, ...]] = {}

    def plain_events(self) -> list[Event]:
        return [event for event in self.theory.events if not role_of(event)]

    def formulas(self) -> list[Formula]:
        return [Formula(e, self.nodes(e)) for e in self.theory.events if role_of(e) == CHANCE]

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

    def combine(self, function: Function, multiset: int, elements: Sequence[Event]) -> int:
        return self.graph.apply(function, [self.nodes(event)[0] for event in elements])

    def _node(self, term: Any, values: Mapping[Var, Term]) -> int:
        if not isinstance(term, tuple):
            return self.graph.constant(float(substitute(term, values)))
        if term[0] == READ:
            atom = self._numbers[substitute(term[1], values)]
            if atom in self.settled:
                return self.graph.constant(self.settled[atom])
            return self.graph.indicator(atom)
        match term[1:]:
            case (function, (kind, multiset)) if kind == EACH:
                key = function, self._numbers[substitute(multiset, values)]
                if key not in self._combined:
                    self._combined[key] = self.combine(*key, self._elements.get(key[1], ()))
                return self._combined[key]
        return self.graph.apply(term[1], [self._node(operand, values) for operand in term[2:]])
