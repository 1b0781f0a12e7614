"""Find a theory's loops, and take the choices out of them to leave systems of certain rules."""

from collections.abc import Iterable, Sequence
from itertools import count

from cprbn.graphs import components
from cprbn.ground.theory import Event, Literals, Theory, definition, inputs_of
from cprbn.program.writer import show

System = dict[int, list[Literals]]  # each atom of a loop, and the bodies that cause it


def find_loops(theory: Theory) -> list[list[int]]:
    """The sets of atoms that depend on each other."""
    inputs = inputs_of(theory)
    derived = [atom for atom, atoms in enumerate(inputs) if atoms]
    return [
        members
        for members in components(derived, inputs.__getitem__)
        if len(members) > 1 or members[0] in inputs[members[0]]
    ]


def describe(loop: Iterable[int], theory: Theory) -> str:
    names = [theory.names[atom] for atom in loop]
    shown = [show(name) for name in filter(None, names)][:3]
    return f"a loop of {len(names):,} atoms" + (f" ({', '.join(shown)}, ...)" if shown else "")


class Extension:
    """A theory that is being rewritten, with helper atoms added."""

    def __init__(self, theory: Theory) -> None:
        self.events: list[Event] = []
        self._before = theory
        self._numbers = count(len(theory.names))

    def atom(self) -> int:
        return next(self._numbers)

    def theory(self) -> Theory:
        names = self._before.names
        names += (None,) * (self.atom() - len(names))
        return self._before._replace(names=names, events=tuple(self.events))


def extract(events: Iterable[Event], loops: Sequence[list[int]], rest: Extension) -> list[System]:
    """Each loop as certain rules. All else, the choices included, goes to `rest`."""
    systems: list[System] = [{atom: [] for atom in members} for members in loops]
    system_of = {atom: system for system in systems for atom in system}
    for event in events:
        entered = [system_of[head] for head in event.heads if head in system_of]
        if not entered:
            rest.events.append(event)
        elif event.is_certain:
            entered[0][event.heads[0]].append(event.body)
        else:
            inside = tuple(b for b in event.body if any(abs(b) in system for system in entered))
            outcomes = tuple(rest.atom() for _ in event.heads)
            outside = tuple(b for b in event.body if b not in inside)
            rest.events.append(event._replace(heads=outcomes, body=outside))
            for head, outcome in zip(event.heads, outcomes):
                if head in system_of:
                    system_of[head][head].append((outcome, *inside))
                else:
                    rest.events.append(definition(head, (outcome, *inside)))
    return systems
