"""The ground theory. Atoms are numbered from 1, and a negative number is an atom's negation."""

import operator
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from cprbn.program.rules import Rule
from cprbn.program.terms import Atom, Compound

Literals = tuple[int, ...]
Fold = Literal["sum", "max"]
FOLDS: dict[Fold, Callable[[int, int], int]] = {"sum": operator.add, "max": max}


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


class Aggregate(NamedTuple):
    """The sum or the maximum of `start` and the weights of the literals in the body that hold."""

    atom: int  # stands for the result among dependencies, and has no truth value
    fold: Fold
    start: int  # of a maximum, 0 or more, and below every weight
    body: Literals
    weights: tuple[int, ...]  # above 0
    heads: tuple[int, ...]  # each holds if the result is its total, and has no other cause
    totals: tuple[int, ...]


class Theory(NamedTuple):
    names: tuple[Atom | None, ...]  # by number; None for a helper, and at 0. Modal atoms repeat
    events: tuple[Event, ...]
    aggregates: tuple[Aggregate, ...] = ()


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


def inputs_of(theory: Theory) -> list[list[int]]:
    """For each atom, the atoms in the bodies of its causes."""
    inputs: list[list[int]] = [[] for _ in theory.names]
    for event in theory.events:
        if event.body:
            atoms = list(map(abs, event.body))
            for head in event.heads:
                inputs[head] += atoms
    for aggregate in theory.aggregates:
        inputs[aggregate.atom] += map(abs, aggregate.body)
        for head in aggregate.heads:
            inputs[head].append(aggregate.atom)
    return inputs
