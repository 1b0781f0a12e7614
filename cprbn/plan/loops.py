"""Rewrite a theory so that no atom depends on itself, in polynomial size.

The choices of a loop's events are first taken out of it, which leaves a system of certain rules.
That is solved like a linear system, by eliminating one atom at a time along a decomposition. Where
a rule has several of the loop's atoms in its body, all but one take their values from the round
before, and negated ones take theirs from the alternating fixpoint of the well-founded semantics.
"""

from collections.abc import Iterable
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import LimitError
from cprbn.graphs import components
from cprbn.ground.theory import Event, Literals, Theory, causes, definition
from cprbn.limits import LOOP_RULES
from cprbn.plan.decompose import elimination_order
from cprbn.program.writer import show

Value = Literals | None  # a conjunction, or None for false
System = dict[int, list[Literals]]  # each atom of a loop, and the bodies that cause it


class Unrolled(NamedTuple):
    theory: Theory
    # For each atom on a loop through negation, an atom that holds where it is undefined.
    doubts: dict[int, int]
    undefined: int  # holds where any of those does
    loop_sizes: list[int]


def remove_loops(theory: Theory) -> Unrolled:
    caused_by = causes(len(theory.names), theory.events)
    inputs = [[abs(b) for event in events for b in event.body] for events in caused_by]
    loops = [
        members
        for members in components(range(1, len(inputs)), inputs.__getitem__)
        if len(members) > 1 or members[0] in inputs[members[0]]
    ]
    if not loops:
        return Unrolled(theory, {}, 0, [])
    progress.report("removing loops")
    gates = _Gates(len(theory.names))
    doubts: dict[int, int] = {}
    for system in _systems(theory.events, loops, gates):
        try:
            doubts.update(_solve(system, gates))
        except LimitError:
            names = [show(name) for atom in system if (name := theory.names[atom])]
            raise LimitError(
                f"the loop through {', '.join(names[:3])} has {len(system):,} atoms, and is too "
                f"dense to remove: that would take more than {LOOP_RULES:,} rules"
            ) from None
    undefined = gates.atom()
    gates.events += [definition(undefined, (doubt,)) for doubt in doubts.values()]
    names_after = theory.names + (None,) * (gates.size - len(theory.names))
    return Unrolled(
        Theory(names_after, tuple(gates.events)), doubts, undefined, list(map(len, loops))
    )


class _Gates:
    """Defines new atoms as disjunctions, each disjunction once."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.events: list[Event] = []
        self._known: dict[frozenset[Literals], int] = {}
        self._work = 0

    def atom(self) -> int:
        self.size += 1
        return self.size - 1

    def any_of(self, bodies: Iterable[Value]) -> Value:
        """A conjunction of at most one literal."""
        distinct = dict.fromkeys(body for body in bodies if body is not None)
        self.spend(1 + len(distinct))
        if not distinct or () in distinct:
            return () if distinct else None
        if len(distinct) == 1 and len(only := next(iter(distinct))) == 1:
            return only
        key = frozenset(distinct)
        if key not in self._known:
            head = self._known[key] = self.atom()
            self.events += [definition(head, body) for body in distinct]
        return (self._known[key],)

    def spend(self, rules: int) -> None:
        self._work += rules
        if self._work > LOOP_RULES:
            raise LimitError("too many rules")


def _all_of(*values: Value) -> Value:
    literals: set[int] = set()
    for value in values:
        if value is None:
            return None
        literals.update(value)
    return tuple(sorted(literals))


def _negation(value: Value) -> Value:
    return () if value is None else (-value[0],) if value else None


def _systems(events: Iterable[Event], loops: list[list[int]], gates: _Gates) -> list[System]:
    """Each loop as certain rules. The events, now free of loops, go to the gates."""
    systems: list[System] = [{atom: [] for atom in members} for members in loops]
    system_of = {atom: system for system in systems for atom in system}
    for event in events:
        entered = [system_of[head] for head in event.heads if head in system_of]
        if not entered:
            gates.events.append(event)
        elif event.is_certain:
            entered[0][event.heads[0]].append(event.body)
        else:
            inside = tuple(b for b in event.body if any(abs(b) in system for system in entered))
            outcomes = tuple(gates.atom() for _ in event.heads)
            outside = tuple(b for b in event.body if b not in inside)
            gates.events.append(event._replace(heads=outcomes, body=outside))
            for head, outcome in zip(event.heads, outcomes):
                if head in system_of:
                    system_of[head][head].append((outcome, *inside))
                else:
                    gates.events.append(definition(head, (outcome, *inside)))
    return systems


class _Rule(NamedTuple):
    head: int
    source: int | None  # the one atom of the loop that is solved for exactly
    earlier: Literals  # the loop's other literals
    outside: Literals


def _solve(system: System, gates: _Gates) -> dict[int, int]:
    """Define a loop's atoms without the loop. Gives its doubts."""
    rules: list[_Rule] = []
    lagging: set[int] = set()
    for head, bodies in system.items():
        for body in bodies:
            if head not in body:
                inside = sorted({b for b in body if abs(b) in system}, key=lagging.__contains__)
                source = next((b for b in inside if b > 0), None)
                earlier = tuple(b for b in inside if b != source)
                lagging.update(earlier)
                rules.append(_Rule(head, source, earlier, tuple(set(body).difference(inside))))
    links = [(rule.head, rule.source) for rule in rules if rule.source]
    order = elimination_order([*links, *((atom,) for atom in system)])
    negated = [-literal for literal in lagging if literal < 0]

    def least_model(assumed: dict[int, Value]) -> dict[int, Value]:
        denials = {-atom: _negation(assumed[atom]) for atom in negated}
        model: dict[int, Value] = dict.fromkeys(system)
        for _ in range(len(lagging) - len(negated) + 1):
            model = _linear(rules, order, model | denials, gates)
        return model

    true = possible = least_model(dict.fromkeys(system))
    if negated:
        true = least_model(possible)
        for _ in negated:
            possible = least_model(true)
            true = least_model(possible)
    doubts = {}
    for atom in system:
        if (holds := true[atom]) is not None:
            gates.events.append(definition(atom, holds))
        if negated and (gap := _all_of(possible[atom], _negation(true[atom]))) is not None:
            doubts[atom] = gates.atom()
            gates.events.append(definition(doubts[atom], gap))
    return doubts


def _linear(
    rules: list[_Rule], order: list[int], earlier: dict[int, Value], gates: _Gates
) -> dict[int, Value]:
    """The least model of rules that each read one unknown atom at most."""
    direct: dict[int, list[Value]] = {atom: [] for atom in order}
    into: dict[int, dict[int, list[Value]]] = {atom: {} for atom in order}
    targets: dict[int, dict[int, None]] = {atom: {} for atom in order}

    def link(source: int, target: int, condition: Value) -> None:
        if source != target and condition is not None:
            into[target].setdefault(source, []).append(condition)
            targets[source][target] = None

    for head, source, lagging, outside in rules:
        condition = _all_of(outside, *(earlier[literal] for literal in lagging))
        if source is None:
            direct[head].append(condition)
        else:
            link(source, head, condition)
    equations = []
    for atom in order:
        base = gates.any_of(direct[atom])
        sources = {source: gates.any_of(ways) for source, ways in into.pop(atom).items()}
        onward = [target for target in targets[atom] if target in into]
        gates.spend(len(sources) * len(onward))
        for target in onward:
            step = gates.any_of(into[target].pop(atom))
            direct[target].append(_all_of(base, step))
            for source, condition in sources.items():
                link(source, target, _all_of(condition, step))
        equations.append((atom, base, sources))
    model: dict[int, Value] = {}
    for atom, base, sources in reversed(equations):
        model[atom] = gates.any_of([base, *(_all_of(c, model[s]) for s, c in sources.items())])
    return model
