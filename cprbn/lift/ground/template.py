"""What one copy of some items does to the rest of the theory, by ordinary inference."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import inf, log, prod
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.instances import Formula
from cprbn.ground.formulas.lower import Lowering
from cprbn.ground.formulas.statistics import Value
from cprbn.ground.formulas.tables import TooManyCases, values_of
from cprbn.ground.formulas.writer import rows_of
from cprbn.ground.question import Observed
from cprbn.ground.theory import Aggregate, Event, Literals, Theory, definition
from cprbn.lift.ground.items import NOBODY, Ground, Item, Share
from cprbn.lift.members import Members, Obstacle, TooManyTies

UNDERFLOW = -690.0  # the log of a chance that is near the smallest double
# The probabilities of some atoms, and whether one that can hold is too unlikely for a double.
Solve = Callable[[Theory, Sequence[int]], tuple[list[float], bool]]


class Gate(NamedTuple):
    """An atom that holds if some literals do, and any copy fires the gate."""

    head: int
    body: Literals = ()


class Component(NamedTuple):
    """Items about the same members, which share no such atom with any other."""

    members: Members
    items: list[Item]
    evidence: list[Observed]


class Case(NamedTuple):
    chance: float
    agrees: bool  # with the evidence
    fired: frozenset[Gate]
    watched: tuple[bool, ...]
    shares: tuple[tuple[int, Value], ...]  # a crowd, and a value that is added to it


class Template(NamedTuple):
    inputs: tuple[int, ...]
    cases: dict[tuple[bool, ...], list[Case]]  # for each value of the inputs
    lost: float  # bounds the log probability of the cases that are too unlikely to be kept

    def given(self, values: Mapping[int, bool]) -> list[Case]:
        return self.cases[tuple(values[atom] for atom in self.inputs)]


def template_of(
    component: Component,
    ground: Ground,
    solve: Solve,
    watched: Sequence[int] = (),
    *,
    factoring: bool = True,
) -> Template:
    """With `factoring`, an outer literal that all of a gate's causes share moves to the gate."""

    def is_outer(atom: int) -> bool:
        return ground.members([atom]) != component.members

    lowering = Lowering(ground.graph, list(ground.names), ground.label)
    writer, known = lowering.writer, len(ground.names)
    gates = _gates(component.items, is_outer, factoring)
    fires = {head: writer.atom() for head in gates}

    def inward(event: Event) -> Event:
        moved = gates[event.heads[0]].body if event.heads[0] in gates else ()
        body = tuple(literal for literal in event.body if literal not in moved)
        return event._replace(heads=tuple(fires.get(h, h) for h in event.heads), body=body)

    parts = [item.what for item in component.items]
    writer.events += [inward(part) for part in parts if isinstance(part, Event)]
    lowering.lower([Formula(inward(p.event), p.nodes) for p in parts if isinstance(p, Formula)], {})
    outputs = {gates[head]: atom for head, atom in fires.items()}
    for atom, fault in lowering.faults.items():
        ground.faults[outer := ground.atom(NOBODY)] = fault
        outputs[Gate(outer)] = atom
    shares = [part for part in parts if isinstance(part, Share)]
    values = [_value_atoms(share, lowering, component) for share in shares]
    disagrees = writer.atom()
    writer.events += [definition(disagrees, (-seen.literal,)) for seen in component.evidence]
    aggregates = (*(p for p in parts if isinstance(p, Aggregate)), *writer.aggregates())
    bodies = [*(event.body for event in writer.events), *(whole.body for whole in aggregates)]
    read = {abs(literal): None for body in bodies for literal in body}
    inputs = tuple(atom for atom in read if atom < known and is_outer(atom))
    writer.events += [Event((atom,), (0.5,), 0.5, ()) for atom in inputs]
    bits = (*inputs, *outputs.values(), *watched)
    axes = [[-disagrees, disagrees][: 1 + bool(component.evidence)], *([-a, a] for a in bits)]
    axes += [list(atoms) for atoms in values]
    if prod(map(len, axes)) > ground.most_cases:
        raise TooManyTies(
            f"one member meets the rest through {len(bits) + len(shares)} atoms and totals, "
            f"which have more than {ground.most_cases:,} cases",
            component.members,
        )
    rows = list(product(*axes))
    asked = writer.exclusive_atoms(len(rows))
    writer.events += list(map(definition, asked, rows))
    theory = Theory(tuple(writer.names), tuple(writer.events), aggregates)
    chances, underflows = solve(theory, asked)
    cases: dict[tuple[bool, ...], list[Case]] = {}
    for (clash, *row), chance in zip(rows, chances):
        holds = [literal > 0 for literal in row[: len(bits)]]
        found = cases.setdefault(tuple(holds[: len(inputs)]), [])
        if chance:
            fired = frozenset(gate for gate, on in zip(outputs, holds[len(inputs) :]) if on)
            added = [(s.crowd, own[atom]) for s, own, atom in zip(shares, values, row[len(bits) :])]
            seen = tuple(holds[len(bits) - len(watched) :])
            found.append(Case(chance * 2 ** len(inputs), clash < 0, fired, seen, tuple(added)))
    lost = UNDERFLOW if underflows else lowering.cut.log if lowering.cut else -inf
    return Template(inputs, cases, lost + log(ground.most_cases))


def _gates(
    items: Sequence[Item], is_outer: Callable[[int], bool], factoring: bool
) -> dict[int, Gate]:
    common: dict[int, set[int]] = {}
    for what, *_ in items:
        event = what.event if isinstance(what, Formula) else what
        for head in filter(is_outer, event.heads if isinstance(event, Event) else ()):
            assert isinstance(event, Event)
            body = event.body if factoring and len(event.heads) == 1 else ()
            outer = {literal for literal in body if is_outer(abs(literal))}
            common[head] = common.get(head, outer) & outer
    return {head: Gate(head, tuple(sorted(body))) for head, body in common.items()}


def _value_atoms(share: Share, lowering: Lowering, component: Component) -> dict[int, Value]:
    """An atom for each value that a share can have."""
    try:
        table = lowering.folded[share.node]
    except TooManyCases:
        raise Obstacle("an element of a multiset has too many cases", component.members) from None
    cases = values_of(table)
    if not np.isfinite(cases).all():
        raise Obstacle("an element of a multiset can be undefined", component.members)
    position = {value: k for k, value in enumerate(dict.fromkeys(cases))}
    atoms = lowering.writer.exclusive_atoms(len(position))
    shape = (*lowering.folded.shape(table.scope), 1)
    rows = rows_of(table.scope, np.reshape([position[value] for value in cases], shape))
    for body, (k,) in list(lowering.writer.cases(rows)):
        lowering.writer.events.append(definition(atoms[k], body))
    return dict(zip(atoms, position))
