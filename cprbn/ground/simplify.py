"""Settle the atoms that have the same value in every world, and drop what the question ignores."""

from collections.abc import Iterable
from functools import reduce

from cprbn.graphs import reachable
from cprbn.ground.theory import FOLDS, Aggregate, Event, Theory, definition, inputs_of


def simplify(theory: Theory, roots: Iterable[int]) -> tuple[Theory, dict[int, bool]]:
    """The events that the open roots depend on, and the values of the settled atoms.

    No settled atom is left in a body, and no outcome has probability 0.
    """
    roots = list(roots)
    theory = _relevant(theory._replace(events=tuple(map(_possible_outcomes, theory.events))), roots)
    events = theory.events
    opaque = [Event(aggregate.heads, (), 1.0, ()) for aggregate in theory.aggregates]
    values = _well_founded(len(theory.names), [*events, *opaque])
    open_events = []
    decided = {s * atom for atom, value in enumerate(values) if value is not None for s in (1, -1)}
    for event in events:
        if not decided.isdisjoint(event.body):
            if any(values[abs(literal)] == (literal < 0) for literal in event.body):
                continue
            body = tuple(literal for literal in event.body if values[abs(literal)] is None)
            event = event._replace(body=body)
        open_events.append(event)
    settled = {root: value for root in roots if (value := values[root]) is not None}
    aggregates = tuple(_without_settled(aggregate, values) for aggregate in theory.aggregates)
    result = Theory(theory.names, tuple(open_events), aggregates)
    if len(open_events) < len(events) or any(values):
        result = _relevant(result, [root for root in roots if root not in settled])
    return result, settled


def _without_settled(aggregate: Aggregate, values: list[bool | None]) -> Aggregate:
    items = list(zip(aggregate.body, aggregate.weights))
    holding = [weight for literal, weight in items if values[abs(literal)] == (literal > 0)]
    start = reduce(FOLDS[aggregate.fold], holding, aggregate.start)
    least = start if aggregate.fold == "max" else 0
    items = [(b, weight) for b, weight in items if values[abs(b)] is None and weight > least]
    body, weights = tuple(b for b, _ in items), tuple(weight for _, weight in items)
    return aggregate._replace(start=start, body=body, weights=weights)


def _possible_outcomes(event: Event) -> Event:
    if all(event.chances) and (len(event.heads) == 1 or len(set(event.heads)) > 1):
        return event
    chances: dict[int, float] = {}
    for head, chance in zip(event.heads, event.chances):
        if chance:
            chances[head] = chances.get(head, 0.0) + chance
    if len(chances) == 1 and not event.rest:
        return definition(next(iter(chances)), event.body, event.rule)
    return event._replace(heads=tuple(chances), chances=tuple(chances.values()))


def _relevant(theory: Theory, roots: list[int]) -> Theory:
    wanted = set(reachable(roots, inputs_of(theory).__getitem__))
    events = [event for event in theory.events if not wanted.isdisjoint(event.heads)]
    aggregates = [aggregate for aggregate in theory.aggregates if aggregate.atom in wanted]
    return Theory(theory.names, tuple(events), tuple(aggregates))


def _well_founded(size: int, events: list[Event]) -> list[bool | None]:
    """The well-founded model in which every uncertain outcome is undefined."""
    users: dict[int, list[int]] = {}
    support = [0] * size  # how many events can still cause each atom
    for number, event in enumerate(events):
        for literal in event.body:
            users.setdefault(literal, []).append(number)
        for head in event.heads:
            support[head] += 1
    values: list[bool | None] = [None] * size
    unmet = [len(event.body) for event in events]
    alive = [True] * len(events)
    found = [event.heads[0] for event in events if not event.body and event.is_certain]
    while True:
        found += _unfounded(events, users, alive, values)
        if not found:
            return values
        for literal in found:
            if values[abs(literal)] is not None:
                continue
            values[abs(literal)] = literal > 0
            for number in users.get(literal, ()):
                unmet[number] -= 1
                if not unmet[number] and events[number].is_certain:
                    found.append(events[number].heads[0])
            for number in users.get(-literal, ()):
                if alive[number]:
                    alive[number] = False
                    for head in events[number].heads:
                        support[head] -= 1
                        if not support[head]:
                            found.append(-head)
        found = []


def _unfounded(
    events: list[Event], users: dict[int, list[int]], alive: list[bool], values: list[bool | None]
) -> list[int]:
    """The negations of the open atoms that nothing can cause, but for each other."""
    missing = [len(event.body) for event in events]  # positive literals that nothing causes yet
    for literal, numbers in users.items():
        if literal < 0:
            for number in numbers:
                missing[number] -= 1
    possible = [False] * len(values)
    ready = [number for number, count in enumerate(missing) if not count]
    for number in ready:
        if alive[number]:
            for head in events[number].heads:
                if not possible[head]:
                    possible[head] = True
                    for user in users.get(head, ()):
                        missing[user] -= 1
                        if not missing[user]:
                            ready.append(user)
    return [-atom for atom in range(1, len(values)) if not possible[atom] and values[atom] is None]
