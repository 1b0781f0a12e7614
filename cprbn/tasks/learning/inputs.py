"""The numbers of an .rdef's numeric inputs as unknowns, and the file with them filled in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.rbn.read.data import Input, Row
from cprbn.rbn.read.rdef import Domain
from cprbn.rbn.read.records import Entry, bounds, entries
from cprbn.tasks.learning.filling import numeral
from cprbn.tasks.learning.problem import Unknown


class FittedInput(NamedTuple):
    """One relation on one domain, with an unknown for each tuple that it lists."""

    given: Input
    entries: list[Entry]
    positions: dict[Row, int]
    bounds: tuple[float, float]

    def unknowns(self, suffix: str) -> list[Unknown]:
        name, rows = self.given.name, self.given.rows
        return [
            Unknown(f"{name}{_tuple(row)}{suffix}", *self.bounds, float(rows[row]))
            for row in self.positions
        ]

    def numbered(self) -> Input:
        return replace(self.given, rows={row: float(k) for row, k in self.positions.items()})

    def changes(self, values: Sequence[float | None]) -> Iterator[tuple[Place, str]]:
        """An element that lists several tuples becomes one for each."""
        for rows, place in self.entries:
            line = place.source.text[place.start - place.column + 1 : place.start]
            gap = f"\n{line}" if not line.strip() else " "
            yield place, gap.join(self._element(row, values[self.positions[row]]) for row in rows)

    def _element(self, row: Row, value: float | None) -> str:
        number = numeral(float(self.given.rows[row]) if value is None else value)
        return f'<d rel="{escape(self.given.name)}" args="{escape(_tuple(row))}" val="{number}"/>'


def fitted_input(given: Input, domain: Domain, first: int) -> FittedInput:
    """Its unknowns take the positions from `first` on."""
    found = list(entries(domain, given.name))
    if given.rows.keys() != {row for entry in found for row in entry.rows}:
        message = f"{given.name} cannot be learnt, as it has tuples from outside the .rdef"
        raise InputError(message, given.place)
    positions = {row: k for k, row in enumerate(given.rows, first)}
    return FittedInput(given, found, positions, bounds(domain, given.name))


def _tuple(row: Row) -> str:
    return f"({','.join(map(str, row))})"
