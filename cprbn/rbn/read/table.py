"""A CSV file as facts: its name is the relation, and each row under the header a tuple."""

from pathlib import Path

from cprbn.errors import InputError, Place
from cprbn.files import composed
from cprbn.rbn.read.data import Data
from cprbn.rbn.read.facts import Usage, data_of
from cprbn.rbn.read.syntax import Word
from cprbn.tables import HEADER, TRUTHS, Cells, Table, read_facts


def read_table(path: Path, usage: Usage) -> Data:
    table, name = read_facts(path), composed(path.stem)
    arity = usage.arities.get(name)
    _check_header(name, table, arity)
    numbers = [number for number, row in enumerate(table.rows) if any(row)]
    cells, columns = Cells(table), range(len(table.header))
    rows = [[cells.plain(number, column) for column in columns] for number in numbers]
    if arity == len(columns) - 1 and name not in usage.values:
        _spell_truths(rows, name in usage.defined)
    facts = []
    for number, row in zip(numbers, rows):
        words = tuple(Word(cell, _place(table, number, k), True) for k, cell in enumerate(row))
        facts.append(usage.literal(Word(name, words[0].place), words))
    return data_of(facts, [(name, len(columns))], usage)


def _place(table: Table, row: int, column: int) -> Place:
    place = table.place(row, column)
    assert place
    return place


def _spell_truths(rows: list[list[str]], is_observed: bool) -> None:
    """An input's column of 1 and 0 stays numeric, and one with other words too is categorical."""
    cells = {row[-1].lower() for row in rows}
    words = cells & TRUTHS.keys()
    if is_observed or (cells == words and any(map(str.isalpha, words))):
        for row in rows:
            row[-1] = str(TRUTHS.get(row[-1].lower(), row[-1]))


def _check_header(name: str, table: Table, arity: int | None) -> None:
    header, place = table.header, table.place(HEADER)
    if header[-1].lower() == "probability":  # as in a CP-theory's tables
        advice = f"For a number that a formula reads as {name}(...), rename the column."
        raise InputError("a network's input relations cannot be uncertain", place, advice)
    if len(header) not in ((1,) if arity is None else (arity, arity + 1)):
        use = "reads no relation of that name" if arity is None else f"gives it arity {arity}"
        raise InputError(
            f"{name} has {len(header)} column{'s' * (len(header) > 1)}, but the model {use}",
            place,
            "The file's name is the relation. Its columns are the arguments, and then any value.",
        )
