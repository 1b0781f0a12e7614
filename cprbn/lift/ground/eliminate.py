"""Eliminate the members, from the items about most of them to those about one."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cprbn.graphs import Partition
from cprbn.lift.ground.block import Written, write_block
from cprbn.lift.ground.coupling import Twin, couple
from cprbn.lift.ground.effect import effect_of
from cprbn.lift.ground.items import NOBODY, Ground, Item, Share
from cprbn.lift.ground.template import Component, Solve, template_of
from cprbn.lift.members import Class, Members, Obstacle, copies


class Elimination(NamedTuple):
    scale: float  # is to be added to log P(evidence)
    lost: float  # a bound on the log probability of what was left out, with the evidence
    in_pairs: set[Class]  # whose members depend on each other


def eliminate(ground: Ground, twin: Twin, solve: Solve, depth: float) -> Elimination:
    """Afterwards no item is about a member."""
    scale, lost, inner_lost = 0.0, -math.inf, -math.inf
    coupled: list[Component] = []
    blocks: dict[Members, list[Component]] = {NOBODY: []}  # by the members that they share
    observed = (ground.members([seen.atom]) for seen in ground.evidence)
    deepest = max(map(len, [NOBODY, *observed, *(item.members for item in ground.items)]))
    for level in range(deepest, 0, -1):
        _take_components(ground, level, blocks, coupled)
        for beside in [members for members in blocks if len(members) == level - 1]:
            for group in _groups(blocks.pop(beside), [] if beside else coupled, ground, twin):
                try:
                    written = _replace(group, beside, ground, twin, solve, depth)
                except Obstacle as obstacle:
                    members = (m for part in group.components() for m in part.members - beside)
                    raise type(obstacle)(obstacle.reason, members) from None
                if beside:
                    repeats = sum(math.log(member.of.size) for member in beside)
                    inner_lost = max(inner_lost, written.lost + repeats)
                else:
                    scale, lost = scale + written.scale, max(lost, written.lost)
    in_pairs = {member.of for component in coupled for member in component.members}
    return Elimination(scale, max(lost + scale, inner_lost), in_pairs)


def _take_components(
    ground: Ground, level: int, blocks: dict[Members, list[Component]], coupled: list[Component]
) -> None:
    """Those that are kept stay among the items for now, so that feedback through them shows."""
    spare: set[int] = set()
    for component in _components(ground, level):
        beside = _boundary(component, ground)
        if not (copies(beside, ()) and copies(component.members - beside, beside)):
            spare.update(map(id, component.items))
        elif beside != component.members:
            blocks.setdefault(beside, []).append(component)
        elif level > 2:
            name = ground.describe(head for item in component.items for head in item.heads)
            raise Obstacle(f"{name} ties {level} objects together", beside)
        elif any(isinstance(item.what, Share) for item in component.items):
            raise Obstacle("a total ranges over pairs that depend on both objects", beside)
        else:
            coupled.append(component)
    ground.items = [item for item in ground.items if id(item) not in spare]
    ground.evidence = [seen for seen in ground.evidence if len(ground.members([seen.atom])) < level]


class _Group(NamedTuple):
    """Components whose effects are only known jointly."""

    independent: list[Component]
    singles: list[Component]
    pairs: list[Component]
    reading: list[Item]

    def components(self) -> list[Component]:
        return [*self.independent, *self.singles, *self.pairs]


def _replace(
    group: _Group, beside: Members, ground: Ground, twin: Twin, solve: Solve, depth: float
) -> Written:
    for component in group.components():
        crowds = {head for item in component.items for head in item.heads if head in ground.crowds}
        if any(ground.members([crowd]) != beside for crowd in crowds):
            raise Obstacle("a total ranges over several objects at once, and its terms share atoms")
    independent = [
        (template_of(component, ground, solve), copies(component.members - beside, beside))
        for component in group.independent
    ]
    coupling = couple(group.singles, group.pairs, ground, twin, solve) if group.pairs else None
    effect = effect_of(independent, coupling, ground, beside, depth)
    gone = {id(item) for c in group.components() for item in c.items} | set(map(id, group.reading))
    ground.items = [item for item in ground.items if id(item) not in gone]
    evidence = [seen for component in group.components() for seen in component.evidence]
    return write_block(effect, group.reading, evidence, beside, ground, depth)


def _connected(links: Sequence[Iterable[object]]) -> list[list[int]]:
    """The positions that share links, directly or not."""
    partition, first = Partition(len(links)), dict[object, int]()
    for position, own in enumerate(links):
        for link in own:
            partition.join(first.setdefault(link, position), position)
    return partition.groups()


def _components(ground: Ground, level: int) -> list[Component]:
    items = [item for item in ground.items if len(item.members) == level]
    evidence = [seen for seen in ground.evidence if len(ground.members([seen.atom])) == level]
    links = [[a for a in (*i.heads, *i.reads) if ground.members([a]) == i.members] for i in items]
    found = []
    for group in _connected([*links, *([seen.atom] for seen in evidence)]):
        own = [items[k] for k in group if k < len(items)]
        observed = [evidence[k - len(items)] for k in group if k >= len(items)]
        members = own[0].members if own else ground.members([observed[0].atom])
        found.append(Component(members, own, observed))
    return found


def _atoms(component: Component) -> set[int]:
    atoms = {atom for item in component.items for atom in (*item.heads, *item.reads)}
    return atoms.union(seen.atom for seen in component.evidence)


def _boundary(component: Component, ground: Ground) -> Members:
    """The members that it shares with the rest of the theory."""
    return ground.members(a for a in _atoms(component) if ground.members([a]) != component.members)


def _groups(
    components: list[Component], coupled: list[Component], ground: Ground, twin: Twin
) -> list[_Group]:
    shared = {twin(a) for pair in coupled for a in _atoms(pair) if len(ground.members([a])) == 1}
    is_single = [not shared.isdisjoint(_atoms(component)) for component in components]
    crowds = [
        ground.crowds.keys() & {h for item in c.items for h in item.heads} for c in components
    ]
    filled = set().union(*crowds)
    reading = [item for item in ground.items if not filled.isdisjoint(item.reads)]
    links: list[set[object]] = [
        {*own, *["pairs"] * single} for own, single in zip(crowds, is_single)
    ]
    links += [{*ground.crowds.keys() & item.reads} for item in reading]
    groups = []
    for group in _connected([*links, *([{"pairs"}] if coupled else [])]):
        own = [k for k in group if k < len(components)]
        groups.append(
            _Group(
                [components[k] for k in own if not is_single[k]],
                [components[k] for k in own if is_single[k]],
                coupled if len(links) in group else [],
                [reading[k - len(components)] for k in group if len(components) <= k < len(links)],
            )
        )
    return groups
