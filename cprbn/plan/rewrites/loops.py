"""Rewrite a theory with positive loops so that no atom depends on itself, in polynomial size.

A loop is solved like a linear system, by eliminating one atom at a time along a decomposition.
Where a rule has several of the loop's atoms in its body, all but one take their values from the
round before, and there is a round for each atom so read.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cprbn.errors import LimitError
from cprbn.graphs import membership
from cprbn.ground.theory import Literals, Theory, definition
from cprbn.limits import LOOP_RULES
from cprbn.plan.orders import elimination_order
from cprbn.plan.rewrites.systems import Extension, System, describe, extract

Value = Literals | None  # a conjunction, or None for false


def remove_loops(theory: Theory, loops: Sequence[list[int]]) -> Theory:
    if not loops:
        return theory
    gates = _Gates(theory)
    for system in extract(theory.events, loops, gates):
        try:
            _solve(system, gates)
        except LimitError:
            raise LimitError(
                f"{describe(system, theory)} is too dense: removing it would take more than "
                f"{LOOP_RULES:,} rules"
            ) from None
    return gates.theory()


def unrolled_rules(theory: Theory, loops: Sequence[list[int]]) -> int:
    """About how many rules the rounds would take."""
    loop_of = membership(loops)
    rules, lagging = [0] * len(loops), [set[int]() for _ in loops]
    for event in theory.events if loops else ():
        for number in {loop_of[head] for head in event.heads if head in loop_of}:
            rules[number] += 1
            lagging[number].update(sorted(b for b in event.body if loop_of.get(b) == number)[1:])
    return sum([count * len(atoms) for count, atoms in zip(rules, lagging)])


class _Gates(Extension):
    """Defines new atoms as disjunctions, each disjunction once."""

    def __init__(self, theory: Theory) -> None:
        super().__init__(theory)
        self._known: dict[frozenset[Literals], int] = {}
        self._work = 0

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


class _Rule(NamedTuple):
    head: int
    source: int | None  # the one atom of the loop that is solved for exactly
    earlier: Literals  # the loop's other atoms
    outside: Literals


def _solve(system: System, gates: _Gates) -> None:
    rules: list[_Rule] = []
    lagging: set[int] = set()
    for head, bodies in system.items():
        for body in bodies:
            if head not in body:
                inside = sorted(system.keys() & body, key=lambda atom: (atom in lagging, atom))
                lagging.update(inside[1:])
                outside = tuple(set(body).difference(inside))
                rules.append(_Rule(head, next(iter(inside), None), tuple(inside[1:]), outside))
    gates.spend(len(lagging) * len(rules))
    links = [(rule.head, rule.source) for rule in rules if rule.source]
    order = elimination_order([*links, *((atom,) for atom in system)])
    model: dict[int, Value] = dict.fromkeys(system)
    for _ in range(len(lagging) + 1):
        model = _linear(rules, order, model, gates)
    gates.events += [definition(atom, body) for atom, body in model.items() if body is not None]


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
