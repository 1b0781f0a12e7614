"""Put the components about two members together with those about each of the two."""

from collections.abc import Callable, Sequence

from cprbn.ground.theory import definition
from cprbn.lift.ground.items import NOBODY, Ground
from cprbn.lift.ground.pairs import Coupling, Pair, Side, Single
from cprbn.lift.ground.template import Component, Solve, template_of
from cprbn.lift.members import Member, Members, copies

Twin = Callable[[int], int]  # from an atom about one member, to the same about its class's first


def joined(components: Sequence[Component]) -> Component:
    items = [item for component in components for item in component.items]
    evidence = [seen for component in components for seen in component.evidence]
    return Component(components[0].members, items, evidence)


def couple(
    singles: Sequence[Component],
    pairs: Sequence[Component],
    ground: Ground,
    twin: Twin,
    solve: Solve,
) -> Coupling:
    by_members: dict[Members, list[Component]] = {}
    for component in (*singles, *pairs):
        by_members.setdefault(component.members, []).append(component)
    whole = {members: joined(some) for members, some in by_members.items()}
    classes = list(dict.fromkeys(m.of for pair in pairs for m in _in_order(pair.members)))
    watched: dict[object, list[int]] = {of: [] for of in classes}
    gates: dict[object, list[int]] = {of: [] for of in classes}
    for item in (item for pair in pairs for item in pair.items):
        for atoms, lists in ((item.reads, watched), (item.heads, gates)):
            for atom in atoms:
                if len(about := ground.members([atom])) == 1:
                    own = lists[next(iter(about)).of]
                    own += [twin(atom)] * (twin(atom) not in own)
    found = Coupling([], {})
    for of in classes:
        first = frozenset([Member(of, 0)])
        guesses = [ground.atom(NOBODY) for _ in gates[of]]
        fired = [ground.item(definition(h, (g,)), first) for h, g in zip(gates[of], guesses)]
        component = whole.get(first, Component(first, [], []))
        component = component._replace(items=component.items + fired)
        template = template_of(component, ground, solve, watched[of])
        found.singles.append(Single(template, copies(first, ()), guesses))
    for members in dict.fromkeys(pair.members for pair in pairs):
        ends = sorted(members, key=lambda member: (classes.index(member.of), member.number))
        used = {atom for item in whole[members].items for atom in (*item.reads, *item.heads)}
        sides = []
        for end in ends:
            own_atoms = {twin(a): a for a in used if ground.members([a]) == {end}}
            sides.append(
                Side(*([own_atoms.get(a) for a in some[end.of]] for some in (watched, gates)))
            )
        template = template_of(whole[members], ground, solve, factoring=False)
        found.pairs[classes.index(ends[0].of), classes.index(ends[1].of)] = Pair(template, *sides)
    return found


def _in_order(members: Members) -> list[Member]:
    return sorted(members, key=lambda member: (member.of.sort, str(member.of), member.number))
