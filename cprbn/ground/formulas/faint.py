"""Write a table in which some chances are too small for a double.

Such a chance is the product of two that are not. One is that of a rare level, which is drawn once
for the table. The table reads it through one small variable, and so stays a dense table.
"""

import math
from collections.abc import Iterator, Sequence

from cprbn.ground.formulas.functions import FAINT
from cprbn.ground.formulas.writer import Writer
from cprbn.ground.theory import Event, definition
from cprbn.program.terms import Atom

_STEP = 460.0  # the log by which each level is rarer. It leaves a chance that no sum can notice
_RANK = "$rank"

Levels = tuple[int, ...]


def is_rank(name: Atom | None) -> bool:
    """Whether an atom in the body of a case says only which level is drawn."""
    return isinstance(name, str) and name.startswith(_RANK)


def write_cases(cases: Sequence[Event], writer: Writer) -> None:
    """Their bodies are exclusive, and their faint chances are logarithms."""
    if all(min(case.rest, *case.chances) >= 0 for case in cases):
        writer.events += cases
        return
    needs = [tuple(sorted(set(map(_level, (*c.chances, c.rest))) - {0})) for c in cases]
    needed = dict(zip(dict.fromkeys(needs), writer.exclusive_atoms(len(set(needs)))))
    drawn = _drawn_levels(max(max(levels, default=0) for levels in needed), writer)
    # Which of the levels that the case needs is drawn, if any.
    none, *ranks = writer.exclusive_atoms(1 + max(map(len, needed)), _RANK)
    for levels, atom in needed.items():
        writer.events.append(definition(none, (atom, *(-drawn[k] for k in levels))))
        writer.events += [definition(rank, (atom, drawn[k])) for rank, k in zip(ranks, levels)]
    for case, levels in zip(cases, needs):
        writer.events.append(definition(needed[levels], case.body))
        writer.events += _at_levels(case, levels, (none, *ranks)) if levels else [case]


def _at_levels(case: Event, levels: Levels, atoms: Sequence[int]) -> Iterator[Event]:
    # The numbers at a rare level are not the formula's own, so no explanation may show them.
    unwritten = case.rule and case.rule._replace(annotations=None)
    for level, atom in zip((0, *levels), atoms):
        *chances, rest = (_at_level(chance, level) for chance in (*case.chances, case.rest))
        rule = unwritten if level else case.rule
        yield case._replace(chances=tuple(chances), rest=rest, body=(*case.body, atom), rule=rule)


def _drawn_levels(count: int, writer: Writer) -> dict[int, int]:
    """Exclusive atoms, of which the one for level k has the chance exp(-k * `_STEP`)."""
    atoms, rare = [writer.atom()], math.exp(-_STEP)
    writer.events.append(Event((atoms[0],), (rare,), 1.0, ()))
    while len(atoms) < count:
        old, atoms = atoms, writer.exclusive_atoms(len(atoms) + 1)
        writer.events += [definition(same, (atom,)) for atom, same in zip(old[:-1], atoms)]
        writer.events.append(Event((atoms[-2], atoms[-1]), (1.0, rare), 0.0, (old[-1],)))
    return dict(enumerate(atoms, 1))


def _level(chance: float) -> int:
    return math.ceil((-chance - FAINT) / _STEP) if chance < 0 else 0


def _at_level(chance: float, level: int) -> float:
    if chance >= 0:
        return chance
    return math.exp(chance + level * _STEP) if _level(chance) == level else 0.0
