"""What a file says about a domain: its objects, its input relations and what was observed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.rbn.read.objects import Object, Objects
from cprbn.rbn.read.syntax import Literal, Word

Row = tuple[Object, ...]
BOOLEAN, NUMERIC, CATEGORICAL = "Boolean", "numeric", "categorical"
ORDER = "order"  # the built-in `less`, which has no rows
_NUMBER = re.compile(r"[-+]?([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


@dataclass(frozen=True, eq=False)
class Input:
    """A relation that is the same in every world."""

    name: str
    arity: int
    kind: str
    rows: Mapping[Row, float | str]  # a Boolean relation lists its true tuples, with the value 1
    place: Place | None
    spans: tuple[range, ...] = ()  # more members of a Boolean relation of one argument
    default: float | None = 0.0  # of a numeric relation
    values: tuple[str, ...] = ()  # of a categorical one
    is_numbered: bool = True  # the order of those values was declared
    ascends: bool = False  # the built-in `less` or `pred`

    @cached_property
    def columns(self) -> list[Objects]:
        """The objects that occur as each argument."""
        return [Objects([*self.spans, *(row[k] for row in self.rows)]) for k in range(self.arity)]

    @cached_property
    def bounds(self) -> tuple[float, float]:
        numbers = [float(value) for value in (*self.rows.values(), self.default or 0)]
        return min(numbers), max(numbers)


class Signature(NamedTuple):
    """What is declared of a probabilistic relation."""

    name: Word
    types: tuple[Word, ...] | None = None
    values: tuple[str, ...] = ()
    is_closed: bool = False  # its atoms that the data does not list are observed to be false


class Data(NamedTuple):
    objects: Sequence[Object | range] = ()
    inputs: Sequence[Input] = ()
    signatures: Sequence[Signature] = ()
    observed: Sequence[Literal] = ()
    queries: Sequence[Literal] = ()


def is_number(word: Word) -> bool:
    return _NUMBER.fullmatch(word.text) is not None


def number_in(word: Word, purpose: str) -> float:
    match = _NUMBER.fullmatch(word.text)
    if not match:
        raise InputError(f"{purpose} must be a number, not {word.text}", word.place)
    value = float(word.text)
    if not isfinite(value) or (not value and match[1].strip("0.")):
        raise InputError(f"{word.text:.40} is outside the range of a double", word.place)
    return value


def truth_in(word: Word) -> bool | None:
    return {"true": True, "false": False}.get(word.text.lower())


def add_row(
    rows: dict[Row, float | str], row: Row, value: float | str, name: str, at: Place
) -> None:
    if rows.setdefault(row, value) != value:
        atom = f"{name}({','.join(map(str, row))})"
        raise InputError(f"{atom} is given two values, {rows[row]} and {value}", at)


def unknown(message: str, word: Word, known: Sequence[str], advice: str = "") -> InputError:
    """An error for a name, with the one that was likely meant."""
    from difflib import get_close_matches

    same_letters = [name for name in known if name.lower() == word.text.lower()]
    close = same_letters or get_close_matches(word.text, known, n=1, cutoff=0.6)
    return InputError(message, word.place, f"Did you mean {close[0]}?" if close else advice)
