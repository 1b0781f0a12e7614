"""Fold each coin that only one event reads into that event's own chances.

An atom whose causes all read nothing is such a coin itself, so this repeats upwards, and
any tree of independent causes costs the engines nothing.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from cprbn.graphs import postorder
from cprbn.ground.theory import Event, Theory, inputs_of

_SMALLEST = 1e-100  # a product is left to the engines before it can underflow


def absorb(theory: Theory, roots: Iterable[int]) -> Theory:
    roots = list(roots)
    reads = Counter(map(abs, chain.from_iterable([event.body for event in theory.events])))
    reads.update([abs(literal) for whole in theory.aggregates for literal in whole.body] * 2)
    reads.update(roots * 2)
    if not any(not event.body and reads[event.heads[0]] == 1 for event in theory.events):
        return theory
    own: dict[int, list[Event]] = {}  # the causes that have no other head
    shared = [event for event in theory.events if len(event.heads) > 1]
    entangled = {head for event in shared for head in event.heads}
    for event in theory.events:
        if len(event.heads) == 1:
            own.setdefault(event.heads[0], []).append(event)
    coins: dict[int, Event] = {}
    for atom in postorder(roots, inputs_of(theory).__getitem__):
        if (events := own.get(atom)) is None:
            continue
        if len(events) > 1 or events[0].body:
            events = own[atom] = _merged([_absorbed(event, coins) for event in events])
        if reads[atom] == 1 and len(events) == 1 and not (events[0].body or atom in entangled):
            coins[atom] = own.pop(atom)[0]
    shared = [_absorbed(event, coins) for event in shared]
    events = [*shared, *(event for events in own.values() for event in events), *coins.values()]
    return theory._replace(events=tuple(events))


def _absorbed(event: Event, coins: dict[int, Event]) -> Event:
    """Takes the coins that it uses out of the dictionary."""
    heads, chances, rest, body, rule, _ = event
    passes, fails, left = 1.0, 0.0, []
    for literal in body:
        if coin := coins.get(abs(literal)):
            yes, no = (coin.chances[0], coin.rest) if literal > 0 else (coin.rest, coin.chances[0])
            if min(chances) * passes * yes >= _SMALLEST:
                del coins[abs(literal)]
                passes, fails = passes * yes, fails + passes * no
                continue
        left.append(literal)
    if len(left) == len(body):
        return event
    chances = tuple([chance * passes for chance in chances])
    return Event(heads, chances, fails + passes * rest, tuple(left), rule)


def _merged(events: list[Event]) -> list[Event]:
    """The causes of one atom, those that read nothing being joined."""
    if len(events) < 2:
        return events
    result = [event for event in events if event.body]
    chance, rest = 0.0, 1.0
    for event in events:
        if not event.body:
            if chance and event.rest and rest * event.rest < _SMALLEST:
                result.append(Event(event.heads, (chance,), rest, ()))
                chance, rest = 0.0, 1.0
            chance, rest = chance + rest * event.chances[0], rest * event.rest
    return [*result, Event(events[0].heads, (chance,), rest, ())] if chance else result
