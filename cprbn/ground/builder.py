"""Collects what the grounders find into one theory, each event once."""

from cprbn.errors import Error
from cprbn.ground.theory import Aggregate, Event, Fold, Literals, Theory, definition
from cprbn.program.arithmetic import Dialect
from cprbn.program.formulas import READ
from cprbn.program.probabilities import distribution
from cprbn.program.rules import Rule, is_internal
from cprbn.program.terms import Atom, Compound, Predicate, Var, predicate, substitute


class Builder:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.names: list[Atom | None] = [None]
        self.numbers: dict[Atom, int] = {}
        self.read: dict[int, None] = {}  # the atoms that formulas read
        self.has_formulas = False
        self.top_down: list[Rule] = []  # the rules that ran on ProbLog's engine
        # Atoms with the same value exclude each other. It is negative for an aggregate's results.
        self.event_of_outcome: dict[int, int] = {}
        self._definitions: dict[tuple[int, Literals], Rule | None] = {}
        self._events: list[Event] = []
        self._event_numbers: dict[tuple[int, Compound], int] = {}
        self._other_bodies: dict[int, dict[Literals, None]] = {}
        self._references: dict[int, tuple[tuple[Var, ...], list[tuple[str, Atom]]]] = {}
        self._aggregates: dict[Compound, Aggregate] = {}
        self._results: dict[int, dict[int, int]] = {}

    def atom(self, name: Atom) -> int:
        number = self.numbers.get(name)
        if number is None:
            number = self.numbers[name] = len(self.names)
            self.names.append(name)
        return number

    def helper(self, copy_of: Atom | None = None) -> int:
        """A new atom, which no name leads to."""
        self.names.append(copy_of)
        return len(self.names) - 1

    def define(self, head: int, body: Literals, rule: Rule | None = None) -> None:
        """The body causes the head for certain."""
        self._definitions.setdefault((head, body), rule)

    def fire(
        self,
        rule: Rule,
        binding: Compound,
        heads: tuple[Atom, ...],
        body: Literals,
        copies: bool = False,
    ) -> int:
        """Record one way in which the body of an uncertain rule's instance can hold.

        With `copies`, the event causes helper atoms in place of the named ones.
        """
        key = (id(rule), binding)
        number = self._event_numbers.get(key)
        if number is None:
            number = self._event_numbers[key] = len(self._events)
            chances, rest = rule.distribution or self._computed(rule, binding, heads)
            atoms = tuple(map(self.helper if copies else self.atom, heads))
            self._events.append(Event(atoms, chances, rest, body, rule, binding))
        elif body != self._events[number].body:
            self._other_bodies.setdefault(number, {})[body] = None
        return number

    def outcome(self, number: int, position: int) -> int:
        """An atom that holds if this very event causes its head at a position."""
        event = self._events[number]
        heads = list(event.heads)
        if heads[position] not in self.event_of_outcome:
            outcome = self.helper()
            self.event_of_outcome[outcome] = number
            self.define(heads[position], (outcome,), event.rule)
            heads[position] = outcome
            self._events[number] = event._replace(heads=tuple(heads))
        return heads[position]

    def aggregate(self, fold: Fold, start: int, items: list[tuple[int, int]]) -> int:
        """The atom of an aggregate over literals with weights. Equal aggregates are one."""
        key: Compound = (fold, start, *zip(*sorted(items)))
        if key not in self._aggregates:
            atom = self.helper()
            self._aggregates[key] = Aggregate(atom, fold, start, key[2], key[3], (), ())
            self._results[atom] = {}
        return self._aggregates[key].atom

    def result(self, aggregate: int, total: int) -> int:
        """An atom that holds if an aggregate comes to a total."""
        results = self._results[aggregate]
        if total not in results:
            results[total] = self.helper()
            self.event_of_outcome[results[total]] = -aggregate
        return results[total]

    def theory(self, hidden: frozenset[Predicate] = frozenset()) -> Theory:
        events = self._events
        for number, bodies in self._other_bodies.items():
            event, either = events[number], self.helper()
            for body in (event.body, *bodies):
                self.define(either, body, event.rule)
            events[number] = event._replace(body=(either,))
        self._other_bodies = {}
        certain = [definition(head, body, rule) for (head, body), rule in self._definitions.items()]
        aggregates = [
            found._replace(heads=tuple(results.values()), totals=tuple(results))
            for found in self._aggregates.values()
            if (results := self._results[found.atom])
        ]
        names = self.names
        keys = set(map(predicate, filter(None, names)))
        if unnamed := {key for key in keys if key in hidden or is_internal(key[0])}:
            names = [None if name and predicate(name) in unnamed else name for name in names]
        return Theory(tuple(names), (*events, *certain), tuple(aggregates))

    def _computed(
        self, rule: Rule, binding: Compound, heads: tuple[Atom, ...]
    ) -> tuple[tuple[float, ...], float]:
        if rule.role:
            self._meet_references(rule, binding)
            return (1 / (len(heads) + 1),) * len(heads), 1 / (len(heads) + 1)  # until it is lowered
        values = dict(zip(rule.event_variables(), binding))
        annotations = [substitute(term, values) for term in rule.annotations or ()]
        try:
            return distribution(heads, annotations, self.dialect, computed=True)
        except Error as error:
            raise error.at(rule.place) from None

    def _meet_references(self, rule: Rule, binding: Compound) -> None:
        self.has_formulas = True
        if id(rule) not in self._references:
            self._references[id(rule)] = (rule.event_variables(), rule.references())
        variables, references = self._references[id(rule)]
        values = dict(zip(variables, binding))
        for kind, atom in references:
            number = self.atom(substitute(atom, values))
            if kind == READ:
                self.read[number] = None
