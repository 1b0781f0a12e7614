"""The ground theory. Atoms are numbered from 1, and a negative number is an atom's negation."""

from collections.abc import Iterable
from typing import NamedTuple

from cprbn.program.rules import Rule
from cprbn.program.terms import Atom, Compound

Literals = tuple[int, ...]


class Event(NamedTuple):
    """If the body holds, the event causes one head, or with probability `rest` none."""

    heads: tuple[int, ...]
    chances: tuple[float, ...]
    rest: float
    body: Literals
    rule: Rule | None = None
    binding: Compound = ()  # of an uncertain rule's `event_variables`

    @property
    def is_certain(self) -> bool:
        return len(self.heads) == 1 and not self.rest


class Theory(NamedTuple):
    names: tuple[Atom | None, ...]  # by number; None for a helper, and at 0. Modal atoms repeat
    events: tuple[Event, ...]


def definition(head: int, body: Literals, rule: Rule | None = None) -> Event:
    return Event((head,), (1.0,), 0.0, body, rule)


def causes(size: int, events: Iterable[Event]) -> list[list[Event]]:
    """For each atom below a size, the events that can cause it."""
    found: list[list[Event]] = [[] for _ in range(size)]
    for event in events:
        heads = event.heads
        for head in heads if len(heads) == 1 else dict.fromkeys(heads):
            found[head].append(event)
    return found
