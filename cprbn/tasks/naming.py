"""What to call a ground theory's atoms and events in front of the modeller."""

import re
from bisect import bisect_right
from collections.abc import Mapping

from cprbn.errors import Place
from cprbn.ground.theory import Theory
from cprbn.program.rules import Program
from cprbn.program.terms import predicate


def listed_atoms(program: Program, theory: Theory) -> dict[int, str]:
    """The modeller's own atoms, among those that can be caused."""
    heads = {head for event in theory.events for head in event.heads}
    heads.update(head for whole in theory.aggregates for head in whole.heads)
    return {
        atom: program.label(name)
        for atom in sorted(heads)
        if (name := theory.names[atom]) is not None
        and predicate(name) not in program.unlisted
        and not predicate(name)[0].startswith("$")
    }


def with_helpers(labels: Mapping[int, str], theory: Theory) -> dict[int, str]:
    """Also each helper that feeds a labelled atom: it is `for` or `against` the nearest one.

    A helper of which an atom is a mere copy has that atom's own label.
    """
    reads: dict[int, list[int]] = {}
    is_copy: dict[int, bool] = {}
    for event in theory.events:
        for head in event.heads:
            is_copy[head] = head not in reads and event.is_certain and len(event.body) == 1
            reads.setdefault(head, []).extend(event.body)
    for whole in theory.aggregates:
        reads.update({head: list(whole.body) for head in whole.heads})
    named = dict(labels)
    found = [(atom, label, True) for atom, label in labels.items()]
    for atom, label, favours in found:
        for literal in reads.get(atom, ()):
            if abs(literal) not in named:
                helps = favours == (literal > 0)
                side = f"{'for' if helps else 'against'} {label}"
                named[abs(literal)] = named[atom] if is_copy.get(atom) and literal > 0 else side
                found.append((abs(literal), label, helps))
    return named


class Lines:
    """`file:line` for places. Each file is scanned once, as a table can have 100,000 rules."""

    def __init__(self) -> None:
        self._starts: dict[int, list[int]] = {}

    def __call__(self, place: Place | None) -> str:
        if place is None:
            return ""
        source = place.source
        if id(source) not in self._starts:
            self._starts[id(source)] = [0, *(end.end() for end in re.finditer("\n", source.text))]
        return f"{source.name}:{bisect_right(self._starts[id(source)], place.start)}"
