"""A CSV file as facts: its name is the relation, and each row under the header a tuple."""

import csv
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from cprbn.errors import InputError, Place, Source
from cprbn.files import read_source
from cprbn.rbn.read.data import Data
from cprbn.rbn.read.facts import Usage, data_of
from cprbn.rbn.read.syntax import Word


def read_table(path: Path, usage: Usage) -> Data:
    source, name = read_source(path), path.stem
    rows = _rows(source)
    header = next(rows, None)
    if header is None:
        raise InputError(f"{path} has no header row")
    _check_header(name, header, usage.arities.get(name))
    facts = []
    for row in rows:
        if len(row) != len(header) or not all(word.text for word in row):
            raise InputError("this row must have one value under each heading", row[0].place)
        facts.append(usage.literal(Word(name, row[0].place), row))
    return data_of(facts, [(name, len(header))], usage)


def _check_header(name: str, header: tuple[Word, ...], arity: int | None) -> None:
    place = header[0].place
    if len(header) == 1 and not {";", "\t"}.isdisjoint(header[0].text):
        raise InputError("the columns must be separated by commas", place)
    if header[-1].text.lower() == "probability":  # as in a CP-theory's tables
        advice = f"For a number that a formula reads as {name}(...), rename the column."
        raise InputError("a network's input relations cannot be uncertain", place, advice)
    if len(header) not in ((1,) if arity is None else (arity, arity + 1)):
        use = "reads no relation of that name" if arity is None else f"gives it arity {arity}"
        raise InputError(
            f"{name} has {len(header)} column{'s' * (len(header) > 1)}, but the model {use}",
            place,
            "The file's name is the relation. Its columns are the arguments, and then any value.",
        )


def _rows(source: Source) -> Iterator[tuple[Word, ...]]:
    """Those that are not blank."""
    lines, start = StringIO(source.text), 0
    try:
        for cells in csv.reader(lines, skipinitialspace=True, strict=True):
            place, start = Place(source, start, start), lines.tell()
            if any("\udc80" <= c <= "\udcff" for c in source.text[place.start : start]):
                raise InputError("this row is not UTF-8", place)
            if any(map(str.strip, cells)):
                yield tuple(Word(cell.strip(), place, quoted=True) for cell in cells)
    except csv.Error as error:
        raise InputError(f"this is not valid CSV: {error}", Place(source, start, start)) from None
