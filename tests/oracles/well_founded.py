"""The worlds of a theory: every rule on every value of the domain, and the well-founded model."""

from fractions import Fraction
from itertools import product
from typing import NamedTuple

from tests.oracles.terms import (
    COMPARISONS,
    IDENTITIES,
    NOT,
    applied,
    event_variables,
    fill,
    functor,
    value,
    variables,
)


class World(NamedTuple):
    """Stands for all the worlds that differ only in events whose bodies are false."""

    chance: Fraction
    true: set
    undefined: set


class GroundRule(NamedTuple):
    head: object
    positive: frozenset
    negative: frozenset
    event: object = None  # the rule counts only in worlds where this event has this outcome
    outcome: int | None = None


def alternatives(goal):
    """A goal as conjunctions that have no `;` outside a negation."""
    if functor(goal) == ";":
        return [way for branch in goal[1:] for way in alternatives(branch)]
    if functor(goal) == ",":
        return [sum(ways, ()) for ways in product(*map(alternatives, goal[1:]))]
    return alternatives(applied(goal[1], goal[2:])) if functor(goal) == "call" else [(goal,)]


class Grounding:
    def __init__(self, case):
        self.domain, self.forced = case.domain, dict(case.do)
        self.rules = [GroundRule(atom, frozenset(), frozenset()) for atom, on in case.do if on]
        self.events = {}  # the chance of each outcome, "nothing happens" last
        self.negations = set()
        for number, clause in enumerate(case.clauses):
            self._add(number, clause)
        heads = dict.fromkeys(rule.head for rule in self.rules)
        for atom in [head[1] for head in heads if functor(head) == "caused"]:
            caused, inhibited = frozenset([("caused", atom)]), frozenset([(NOT, atom)])
            self.rules.append(GroundRule(atom, caused, inhibited))

    def _add(self, number, clause):
        outer = variables(clause.heads + (clause.chances or ()))
        for values, positive, negative in self._instances((",", *clause.body), outer):
            event = (number, frozenset(values.items())) if clause.chances else None
            if event:
                chances = [value(fill(chance, values)) for chance in clause.chances]
                self.events[event] = [*chances, 1 - sum(chances)]
            for outcome, head in enumerate(fill(clause.heads, values)):
                if head not in self.forced:
                    effect = head if functor(head) == NOT else ("caused", head)
                    self.rules.append(GroundRule(effect, positive, negative, event, outcome))

    def _instances(self, body, outer):
        for goals in alternatives(body):
            names = list(dict.fromkeys([*outer, *event_variables((",", *goals))]))
            for row in product(self.domain, repeat=len(names)):
                values = dict(zip(names, row))
                filled = fill(goals, values)
                if all(_holds(goal) for goal in filled if _is_test(goal)):
                    positive = [g for g in filled if functor(g) != NOT and not _is_test(g)]
                    negative = [self._some(g[1]) for g in filled if functor(g) == NOT]
                    yield values, frozenset(positive), frozenset(negative)

    def _some(self, goal):
        """An atom that holds if the goal does, for some values of its remaining variables."""
        atom = ("some", goal)
        if atom not in self.negations:
            self.negations.add(atom)
            for _, positive, negative in self._instances(goal, []):
                self.rules.append(GroundRule(atom, positive, negative))
        return atom

    def ancestors(self, atoms):
        found = set(atoms)
        while True:
            more = {a for r in self.rules if r.head in found for a in r.positive | r.negative}
            if more <= found:
                return found
            found |= more


def _is_test(goal):
    return functor(goal) in ("is", *COMPARISONS, *IDENTITIES)


def _holds(test):
    name, left, right = test
    if name in IDENTITIES:
        return IDENTITIES[name](left, right)
    return left == value(right) if name == "is" else COMPARISONS[name](value(left), value(right))


def _least_model(rules, assumed):
    """What follows from some rules if negation is judged by the assumed atoms."""
    rules, model = [rule for rule in rules if assumed.isdisjoint(rule.negative)], set()
    while new := {rule.head for rule in rules if rule.positive <= model}:
        model |= new
        rules = [rule for rule in rules if rule.head not in model]
    return model


def worlds(rules, events, chosen, chance=Fraction(1)):
    """Choose an outcome for one event after another, until no other event's body can hold."""
    rules = [rule for rule in rules if chosen.get(rule.event, rule.outcome) == rule.outcome]
    decided = [rule for rule in rules if rule.event is None or rule.event in chosen]
    true, before = set(), None
    while true != before:  # the alternating fixpoint
        possible = _least_model(rules, true)
        before, true = true, _least_model(decided, possible)
    rules = [r for r in rules if r.positive <= possible and true.isdisjoint(r.negative)]
    waiting = [r for r in rules if r.event and r.event not in chosen and r.head not in true]
    if not waiting:
        yield World(chance, true, possible - true)
        return
    event = max(waiting, key=lambda r: r.positive <= true and not r.negative & possible).event
    for outcome, share in enumerate(events[event]):
        if share:
            yield from worlds(rules, events, {**chosen, event: outcome}, chance * share)
