"""What an .rdef holds for learning: the cases' weights, and numeric inputs' bounds and places."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.rbn.read.data import Data, Row, number_in
from cprbn.rbn.read.objects import object_named
from cprbn.rbn.read.rdef import Domain

_ENTRY = re.compile(r"""<d(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*(?:/>|>\s*</d\s*>)""")


class Record(NamedTuple):
    """One observed case."""

    data: Data
    weight: float
    place: Place


class Entry(NamedTuple):
    """A whole `<d>` element that gives some tuples of an input a value."""

    rows: list[Row]
    place: Place


def records(domain: Domain) -> Iterator[Record]:
    for element, data in zip(domain.element.all("ProbabilisticRelsCase"), domain.cases()):
        weight = number_in(element.word("weight", "1"), "a case's weight")
        if weight <= 0:
            raise InputError(f"a case's weight must be above 0, not {weight:g}", element.place)
        yield Record(data, weight, element.place)


def bounds(domain: Domain, name: str) -> tuple[float, float]:
    relation = domain.relations[name]
    low, high = (
        number_in(relation.word(side), side) if side in relation.attributes else absent
        for side, absent in (("min", -math.inf), ("max", math.inf))
    )
    if low > high:
        raise InputError(f"the min of {name} is above its max", relation.place)
    return low, high


def entries(domain: Domain, name: str) -> Iterator[Entry]:
    for element in domain.element.all("PredefinedRels", "d"):
        if element.word("rel").text == name:
            source, start, _ = element.place
            if not (match := _ENTRY.match(source.text, start)):
                message = "this element cannot be rewritten: it must be empty"
                raise InputError(message, element.place)
            rows = [tuple(object_named(w.text) for w in words) for words in domain.tuples(element)]
            yield Entry(rows, Place(source, *match.span()))
