"""Follow the events in causal order, keeping each state that the atoms still in use can be in.

The states make a layered graph whose paths are the worlds that agree with the evidence. It is
small wherever few states can occur, however wide the theory: under near determinism, and on loops.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from cprbn import progress
from cprbn.ground.theory import Event
from cprbn.plan import support
from cprbn.plan.causal import CausalOrder
from cprbn.plan.support import Support

DEAD = -1
_MOST_STATES = 100_000

State = tuple[int, Support]  # the atoms that are true, as bits
Move = Callable[[int, Support], Sequence[State | None]]


class Layer(NamedTuple):
    """An event's choice of outcome, the last being "nothing happens", or else an atom's value."""

    event: Event | None
    atom: int
    # For each state, the next under each outcome, or under false and true. Just one if all agree.
    moves: list[tuple[int, ...]]


class Sweep(NamedTuple):
    layers: list[Layer] | None  # None if it was given up
    size: float  # in moves; then only what was foreseen at that point


def sweep(order: CausalOrder, asked: Sequence[int], budget: float) -> Sweep:
    states: dict[State, int] = {(0, Support()): 0}
    layers, size = [], 0
    steps = list(_Stepper(order, set(asked)).steps())
    for done, (event, atom, move) in enumerate(steps):
        foreseen = size + len(states) * (len(steps) - done) / 4
        if foreseen > budget or len(states) > _MOST_STATES:
            return Sweep(None, foreseen)
        if len(states) > 100 or not done % 100:
            progress.report("planning", done / len(steps))
        after: dict[State, int] = {}
        moves = [
            tuple([DEAD if s is None else after.setdefault(s, len(after)) for s in move(*state)])
            for state in states
        ]
        size += sum(map(len, moves))
        states = after
        layers.append(Layer(event, atom, moves))
    return Sweep(layers, size)


class _Stepper:
    """Gives each atom a bit while it is in use, and makes the moves."""

    def __init__(self, order: CausalOrder, asked: set[int]) -> None:
        self._order, self._asked = order, asked
        self._bits: dict[int, int] = {}
        self._spare: list[int] = []
        self._fresh = (1 << k for k in count())
        self._caused, self._closed = cache(support.caused), cache(support.closed)

    def steps(self) -> Iterator[tuple[Event | None, int, Move]]:
        events, loop_of, observed = self._order
        scopes = [dict.fromkeys(filter(None, (*e.heads, *map(abs, e.body)))) for e in events]
        last_use = {atom: k for k, scope in enumerate(scopes) for atom in scope}
        for atom in {*self._asked, *observed} - last_use.keys():  # nothing can cause these
            yield None, atom, _constant([None if observed.get(atom) else True, None])
        for k, (event, scope) in enumerate(zip(events, scopes)):
            for atom in scope:
                if atom not in self._bits:
                    self._bits[atom] = self._spare.pop() if self._spare else next(self._fresh)
                    if atom in loop_of or atom in observed:
                        yield None, atom, self._guess(atom)
            finished = [atom for atom in scope if last_use[atom] == k]
            shown = [a for a in finished if a in self._asked and not self._is_guessed(a)]
            yield event, 0, self._fire(event, [atom for atom in finished if atom not in shown])
            for atom in shown:
                yield None, atom, _show(self._bits[atom])
            self._spare += map(self._bits.pop, finished)

    def _is_guessed(self, atom: int) -> bool:
        return atom in self._order.loop_of or atom in self._order.observed

    def _guess(self, atom: int) -> Move:
        bit, seen = self._bits[atom], self._order.observed.get(atom)
        return lambda true, known: [
            None if seen else (true, known),
            None if seen is False else (true | bit, Support(known.unfounded | bit, known.rules)),
        ]

    def _fire(self, event: Event, finished: list[int]) -> Move:
        bits, loop_of, caused, closed = self._bits, self._order.loop_of, self._caused, self._closed
        needed = sum({bits[b] for b in event.body if b > 0})
        barred = sum({bits[-b] for b in event.body if b < 0})
        outcomes = []  # a head's bit, and for a guessed one the body's atoms on its loop
        for head in (*event.heads, 0) if event.rest else event.heads:
            on_loop = {bits[b] for b in event.body if loop_of.get(b, -1) == loop_of.get(head)}
            outcomes.append((bits.get(head, 0), sum(on_loop) if self._is_guessed(head) else None))
        keep = ~sum(bits[atom] for atom in finished)
        closing = [bits[atom] for atom in finished if self._is_guessed(atom)]

        def settle(true: int, known: Support) -> State | None:
            for bit in closing:
                if (after := closed(known, bit)) is None:
                    return None
                known = after
            return true & keep, known

        def move(true: int, known: Support) -> list[State | None]:
            if true & needed != needed or true & barred:
                return [settle(true, known)]
            return [
                settle(true | bit, known)
                if by is None
                else settle(true, caused(known, bit, by))
                if true & bit
                else None
                for bit, by in outcomes
            ]

        return move


def _show(bit: int) -> Move:
    return lambda true, known: [None, (true ^ bit, known)] if true & bit else [(true, known), None]


def _constant(allowed: list[bool | None]) -> Move:
    return lambda true, known: [(true, known) if value else None for value in allowed]
