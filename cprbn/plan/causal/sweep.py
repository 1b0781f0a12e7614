"""Follow the events in causal order, keeping each state that the atoms still in use can be in.

The states make a layered graph whose paths are the worlds that agree with the evidence. It is
small wherever few states can occur, however wide the theory: under near determinism, and on loops.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count, islice
from typing import NamedTuple

from cprbn import progress
from cprbn.ground.theory import FOLDS
from cprbn.plan.causal import support
from cprbn.plan.causal.order import CausalOrder, Step, Term, Total, chances_of
from cprbn.plan.causal.support import Support
from cprbn.plan.rewrites.totals import ceiling

DEAD = -1
_MOST_STATES = 100_000

State = tuple[int, Support]  # the atoms that are true, as bits
Move = Callable[[int, Support], Sequence[State | None]]


class Layer(NamedTuple):
    """A choice among a step's outcomes, or else an atom's value."""

    chances: tuple[float, ...] | None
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
    for done, (chances, atom, move) in enumerate(steps):
        foreseen = size + size / (done + 1) * (len(steps) - done) / 2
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
        layers.append(Layer(chances, atom, moves))
    return Sweep(layers, size)


class _Stepper:
    """Gives each atom a bit while it is in use, and makes the moves."""

    def __init__(self, order: CausalOrder, asked: set[int]) -> None:
        self._order, self._asked = order, asked
        self._bits: dict[int, int] = {}
        self._spare: list[int] = []
        self._fresh = (1 << k for k in count())
        self._caused, self._closed = cache(support.caused), cache(support.closed)
        totals = (step.aggregate for step in order.steps if isinstance(step, Total))
        self._ceilings = {whole.atom: ceiling(whole) for whole in totals}

    def steps(self) -> Iterator[tuple[tuple[float, ...] | None, int, Move]]:
        events, loop_of, observed = self._order
        scopes = [dict.fromkeys(filter(None, (*e.heads, *map(abs, e.body)))) for e in events]
        last_use = {atom: k for k, scope in enumerate(scopes) for atom in scope}
        # An aggregate's result so far, less the start of a sum, takes a field of bits.
        widths = {
            step.aggregate.atom: (sum(step.aggregate.weights) or 1).bit_length()
            for step in events
            if isinstance(step, Total)
        }
        for atom in {*self._asked, *observed} - last_use.keys():  # nothing can cause these
            yield None, atom, _constant([None if observed.get(atom) else True, None])
        for k, (event, scope) in enumerate(zip(events, scopes)):
            for atom in scope:
                if atom not in self._bits and atom in widths:
                    self._bits[atom] = sum(islice(self._fresh, widths[atom]))
                elif atom not in self._bits:
                    self._bits[atom] = self._spare.pop() if self._spare else next(self._fresh)
                    if atom in loop_of or atom in observed:
                        yield None, atom, self._guess(atom)
            finished = [atom for atom in scope if last_use[atom] == k]
            shown = [a for a in finished if a in self._asked and not self._is_guessed(a)]
            yield chances_of(event), 0, self._fire(event, [a for a in finished if a not in shown])
            for atom in shown:
                yield None, atom, _show(self._bits[atom])
            self._spare += [self._bits.pop(atom) for atom in finished if atom not in widths]

    def _is_guessed(self, atom: int) -> bool:
        return atom in self._order.loop_of or atom in self._order.observed

    def _guess(self, atom: int) -> Move:
        bit, seen = self._bits[atom], self._order.observed.get(atom)
        return lambda true, known: [
            None if seen else (true, known),
            None if seen is False else (true | bit, Support(known.unfounded | bit, known.rules)),
        ]

    def _fire(self, step: Step, finished: list[int]) -> Move:
        bits, caused, closed = self._bits, self._caused, self._closed
        keep = ~sum(bits[atom] for atom in finished)
        closing = [bits[atom] for atom in finished if self._is_guessed(atom)]

        def settle(true: int, known: Support, bit: int = 0, by: int | None = None) -> State | None:
            """After causing an atom. For a guessed one, `by` are the body's atoms on its loop."""
            if by is not None:
                if not true & bit:
                    return None
                known = caused(known, bit, by)
            for ending in closing:
                if (after := closed(known, ending)) is None:
                    return None
                known = after
            return (true | bit) & keep, known

        if isinstance(step, Total):
            field, fold = bits[step.aggregate.atom], FOLDS[step.aggregate.fold]
            unit, start = field & -field, step.aggregate.start
            effects = dict(zip(step.aggregate.totals, self._effects(step, step.heads)))
            return lambda true, known: [
                settle(true, known, *effects.get(fold(start, (true & field) // unit), (0, None)))
            ]
        needed = sum({bits[b] for b in step.body if b > 0})
        barred = sum({bits[-b] for b in step.body if b < 0})
        if isinstance(step, Term):
            field, fold = bits[step.aggregate.atom], FOLDS[step.aggregate.fold]
            weight, most = step.weight * (field & -field), field
            if step.aggregate.fold == "sum":
                most = self._ceilings[step.aggregate.atom] * (field & -field)
            return lambda true, known: [
                settle(true & ~field | min(fold(true & field, weight), most), known)
                if true & needed == needed and not true & barred
                else settle(true, known)
            ]
        outcomes = self._effects(step, (*step.heads, 0) if step.rest else step.heads)

        def move(true: int, known: Support) -> list[State | None]:
            if true & needed != needed or true & barred:
                return [settle(true, known)]
            return [settle(true, known, bit, by) for bit, by in outcomes]

        return move

    def _effects(self, step: Step, heads: Sequence[int]) -> list[tuple[int, int | None]]:
        bits, loop_of = self._bits, self._order.loop_of

        def on_loop(head: int) -> int:
            return sum({bits[b] for b in step.body if loop_of.get(b, -1) == loop_of.get(head)})

        return [(bits.get(h, 0), on_loop(h) if self._is_guessed(h) else None) for h in heads]


def _show(bit: int) -> Move:
    return lambda true, known: [None, (true ^ bit, known)] if true & bit else [(true, known), None]


def _constant(allowed: list[bool | None]) -> Move:
    return lambda true, known: [(true, known) if value else None for value in allowed]
