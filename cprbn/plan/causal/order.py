"""The causal order of a theory's events, chosen so that few atoms are in use at a time."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from cprbn.graphs import membership, postorder
from cprbn.ground.theory import Aggregate, Event, Literals, Theory
from cprbn.plan.orders import sweep_orders

_WIDEST_CLIQUE = 12  # a wider event only ties each of its atoms to the next
_LOOP_BITS = 3  # an atom on a loop also takes its part in who supports whom
_WORTH_POLISHING = range(1 << 19, 1 << 50)
_POLISHED_WITHOUT_LOOPS = 1 << 30  # the bound is nearer the truth there
_MOST_POLISHED = 5_000  # atoms
_POLISHED_PER_SECOND = 200  # at stake, which polishing then takes about a quarter of
_WINDOW, _BEAM = 16, 30


class Term(NamedTuple):
    """Joins a weight to an aggregate's result so far, if its body holds."""

    heads: tuple[int, ...]  # the aggregate's atom
    body: Literals
    aggregate: Aggregate
    weight: int


class Total(NamedTuple):
    """Causes the head that goes with an aggregate's result."""

    heads: tuple[int, ...]
    body: Literals  # the aggregate's atom
    aggregate: Aggregate


Step = Event | Term | Total


def chances_of(step: Step) -> tuple[float, ...]:
    """Of each outcome, the last being "nothing happens" if that can be."""
    if not isinstance(step, Event):
        return (1.0,)
    return (*step.chances, step.rest) if step.rest else step.chances


class CausalOrder(NamedTuple):
    """Each step follows the causes of the atoms that it reads, but for those on loops."""

    steps: list[Step]  # a head that nothing needs is 0
    loop_of: dict[int, int]
    observed: Mapping[int, bool]

    def choices(self) -> list[tuple[float, ...]]:
        return [chances_of(step) for step in self.steps]


def causal_order(
    theory: Theory,
    loops: Sequence[list[int]],
    asked: Sequence[int],
    observed: Mapping[int, bool],
    at_stake: float = math.inf,
) -> CausalOrder:
    """`at_stake` is the most seconds that a good order can save."""
    loop_of = membership(loops)
    known = {atom: value for atom, value in observed.items() if atom not in loop_of}
    steps: list[Step] = list(theory.events)
    sizes = dict.fromkeys(loop_of, _LOOP_BITS)
    for whole in theory.aggregates:
        steps += [Term((whole.atom,), (b,), whole, w) for b, w in zip(whole.body, whole.weights)]
        steps.append(Total(whole.heads, (whole.atom,), whole))
        sizes[whole.atom] = len(whole.body).bit_length()
    events = _needed(steps, known, [*asked, *observed])
    scopes = [[*filter(None, event.heads), *map(abs, event.body)] for event in events]
    caused_by = _causes(events)

    def prerequisites(number: int) -> list[int]:
        atoms = (abs(b) for b in events[number].body if abs(b) not in loop_of)
        return [cause for atom in atoms for cause in caused_by.get(atom, ())]

    cliques = [
        clique
        for scope in scopes
        for clique in ([scope] if len(scope) <= _WIDEST_CLIQUE else pairwise(scope))
    ]

    # A choice that reads nothing waits until it is read.
    read = {abs(literal) for event in events for literal in event.body} - loop_of.keys()
    waits = [
        isinstance(e, Event) and not e.body and e.heads[0] in read and not e.heads[1:]
        for e in events
    ]

    def bits(atom: int) -> int:
        return sizes.get(atom, 1)

    def schedule(atoms: list[int]) -> tuple[int, list[int], list[int]]:
        position = {atom: k for k, atom in enumerate(atoms)}
        times = [sorted(map(position.__getitem__, scope), reverse=True) for scope in scopes]
        order = postorder(
            sorted(range(len(events)), key=lambda k: (waits[k], times[k])), prerequisites
        )
        return _breadth([scopes[number] for number in order], bits), order, atoms

    best = min(map(schedule, sweep_orders(cliques)))
    is_in_reach = loop_of or best[0] < _POLISHED_WITHOUT_LOOPS
    affordable = min(_MOST_POLISHED, at_stake * _POLISHED_PER_SECOND)
    if is_in_reach and best[0] in _WORTH_POLISHING and len(best[2]) <= affordable:
        best = min(best, schedule(_polished(best[2], cliques, bits)))
    return CausalOrder([events[number] for number in best[1]], loop_of, observed)


def _causes(events: Sequence[Step]) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for number, event in enumerate(events):
        for head in event.heads:
            found.setdefault(head, []).append(number)
    return found


def _needed(events: Sequence[Step], known: Mapping[int, bool], roots: list[int]) -> list[Step]:
    """The events that the roots depend on, with what is known put into their bodies."""
    events = [
        event._replace(body=tuple(b for b in event.body if abs(b) not in known))
        for event in events
        if not any(known.get(abs(b)) == (b < 0) for b in event.body)
    ]
    caused_by = _causes(events)
    wanted = set(
        postorder(roots, lambda a: [abs(b) for k in caused_by.get(a, ()) for b in events[k].body])
    )
    return [
        event._replace(heads=tuple(head if head in wanted else 0 for head in event.heads))
        for event in events
        if not wanted.isdisjoint(event.heads)
    ]


def _breadth(scopes: list[list[int]], bits: Callable[[int], int]) -> int:
    """A bound on the states of a sweep, summed over its events."""
    last_use = {atom: k for k, scope in enumerate(scopes) for atom in scope}
    in_use: set[int] = set()
    total = width = 0
    for k, scope in enumerate(map(set, scopes)):
        width += sum(map(bits, scope - in_use))
        total += 1 << min(width, 1000)
        finished = {atom for atom in scope if last_use[atom] == k}
        width -= sum(map(bits, finished))
        in_use |= scope
        in_use -= finished
    return total


def _polished(
    atoms: list[int], cliques: Iterable[Sequence[int]], bits: Callable[[int], int]
) -> list[int]:
    """A narrower order, from a beam search that takes each atom from among the next few."""
    position = {atom: k for k, atom in enumerate(atoms)}
    around = [0] * len(atoms)  # sets of positions are bit masks
    for clique in cliques:
        members = sum({1 << position[atom] for atom in clique})
        for atom in clique:
            around[position[atom]] |= members
    costs = [bits(atom) for atom in atoms]
    # By the set of atoms placed: the cost so far, those still in use, and the order as a chain.
    beam: dict[int, tuple[int, tuple[int, ...], Any]] = {0: (0, (), None)}
    for _ in atoms:
        wider: dict[int, tuple[int, tuple[int, ...], Any]] = {}
        for placed, (cost, in_use, chain) in beam.items():
            width = sum([costs[k] for k in in_use])
            first = (~placed & (placed + 1)).bit_length() - 1
            for k in range(first, min(first + _WINDOW, len(atoms))):
                after, total = placed | 1 << k, cost + (1 << width + costs[k])
                if after != placed and (after not in wider or total < wider[after][0]):
                    live = tuple([j for j in (*in_use, k) if around[j] & ~after])
                    wider[after] = (total, live, (k, chain))
        promise = {
            p: c + (_WINDOW << sum([costs[k] for k in live])) for p, (c, live, _) in wider.items()
        }
        beam = {p: wider[p] for p in sorted(wider, key=promise.__getitem__)[:_BEAM]}
    order, (_, _, chain) = [], beam.popitem()[1]
    while chain:
        k, chain = chain
        order.append(atoms[k])
    return order[::-1]
