"""A ground theory as a process, in which one event after another happens."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from cprbn.errors import InputError
from cprbn.ground.theory import FOLDS, Event, Theory
from cprbn.program.terms import standard_order


class State(NamedTuple):
    true: tuple[int, ...]  # in the order in which they were caused
    happened: frozenset[int]  # the events, by their numbers in the process
    next: int | None  # the event that happens now, or None at the end


class Process:
    """An event can happen once its atoms are true and nothing can cause its negated atoms any more.

    Certain events and aggregates take effect as soon as they can. Of the others, one that the
    latest atom has set off goes first, and else the first in the model.
    """

    def __init__(self, theory: Theory) -> None:
        self.events = sorted(theory.events, key=_position)
        self._aggregates = theory.aggregates
        self._readers: dict[int, list[int]] = {}
        for number, event in enumerate(self.events):
            for atom in {literal for literal in event.body if literal > 0}:
                self._readers.setdefault(atom, []).append(number)

    def start(self) -> State:
        return self._settled((), frozenset())

    def after(self, state: State, head: int | None) -> State:
        """Once the next event has caused one of its heads, or nothing."""
        assert state.next is not None
        return self._settled([*state.true, *filter(None, [head])], state.happened | {state.next})

    def _settled(self, atoms: Iterable[int], happened: frozenset[int]) -> State:
        true = dict.fromkeys(atoms)
        while True:
            live = [
                number
                for number, event in enumerate(self.events)
                if number not in happened and not any(-b in true for b in event.body)
            ]
            undecided = self._possible(live, true) - true.keys()
            before = len(true)
            true.update(dict.fromkeys(self._results(true, undecided)))
            pending = [number for number in live if self.events[number].is_certain]
            for event in map(self.events.__getitem__, pending):  # which grows meanwhile
                if event.heads[0] not in true and _is_ready(event, true, undecided):
                    true[event.heads[0]] = None
                    readers = self._readers.get(event.heads[0], ())
                    pending += [number for number in readers if self.events[number].is_certain]
            if len(true) == before:
                break
        ready = [number for number in live if _is_ready(self.events[number], true, undecided)]
        time = {atom: k for k, atom in enumerate(true, 1)}
        chosen = max(
            (number for number in ready if not self.events[number].is_certain),
            key=lambda number: max([time.get(b, 0) for b in self.events[number].body], default=0),
            default=None,
        )
        if chosen is None and undecided:
            raise self._deadlock(live, true)
        return State(tuple(true), happened, chosen)

    def _possible(self, live: list[int], true: dict[int, None]) -> set[int]:
        """The atoms that are true or may yet be caused."""
        missing = {n: len({b for b in self.events[n].body if b > 0}) for n in live}
        found = [*true, *(h for n in live if not missing[n] for h in self.events[n].heads)]
        for whole in self._aggregates:  # one that has no result yet may have any
            found += () if whole.atom in true else (whole.atom, *whole.heads)
        possible: set[int] = set()
        for atom in found:
            if atom not in possible:
                possible.add(atom)
                for number in self._readers.get(atom, ()):
                    if number in missing:
                        missing[number] -= 1
                        found += () if missing[number] else self.events[number].heads
        return possible

    def _results(self, true: dict[int, None], undecided: set[int]) -> list[int]:
        """The atom of each aggregate whose items are all settled, and the head for its total."""
        found = []
        for atom, fold, start, body, weights, heads, totals in self._aggregates:
            if undecided.isdisjoint(map(abs, body)):
                counted = [w for b, w in zip(body, weights) if (abs(b) in true) == (b > 0)]
                total = reduce(FOLDS[fold], counted, start)
                found += [atom, *(head for head, own in zip(heads, totals) if own == total)]
        return found

    def _deadlock(self, live: list[int], true: dict[int, None]) -> InputError:
        waiting = (self.events[number] for number in live)
        stuck = next((e for e in waiting if all(b in true or b < 0 for b in e.body)), None)
        return InputError(
            "the theory has no execution model: this rule waits for a negated atom to be settled, "
            "which waits for the rule in turn",
            stuck.rule.place if stuck and stuck.rule else None,
            "The other commands read such a loop by the well-founded semantics.",
        )


def _is_ready(event: Event, true: dict[int, None], undecided: set[int]) -> bool:
    return all(b in true if b > 0 else -b not in true and -b not in undecided for b in event.body)


def _position(event: Event) -> tuple[object, ...]:
    place = event.rule and event.rule.place
    where = (place.source.name, place.start) if place else ("", 0)
    return (*where, [standard_order(value) for value in event.binding])
