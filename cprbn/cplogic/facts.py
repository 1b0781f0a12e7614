"""A CSV table as facts: its name is the predicate, and each row under the header a fact."""

import re
from collections.abc import Iterator

from cprbn.cplogic.parser import Parser
from cprbn.errors import Error, Place, Source
from cprbn.program.terms import Term, make_atom
from cprbn.tables import HEADER, NUMBER, Cells, Table

_PROBABILITY = "probability"


def facts_in(table: Table, name: str) -> Iterator[tuple[Term, Place]]:
    """Each as the clause that a user would write. A cell is a number, or else a constant."""
    chance, cells = probability_column(table), Cells(table)
    for number, row in enumerate(table.rows):
        if not any(row):
            continue
        texts = (
            _probability(cell) if column == chance else cells.plain(number, column)
            for column, cell in enumerate(row)
        )
        values = [_value(text, table, number, column) for column, text in enumerate(texts)]
        fact: Term = make_atom(name, [v for column, v in enumerate(values) if column != chance])
        if chance is not None:
            value = values[chance]
            if not isinstance(value, int | float) or not 0 <= value <= 1:
                cause = f"{row[chance]!r:.100} is not a number from 0 to 1"
                raise table.fault(number, chance, cause)
            fact = ("::", value, fact)
        assert table.source
        yield fact, Place(table.source, *table.spans[number])


def probability_column(table: Table) -> int | None:
    found = [k for k, heading in enumerate(table.header) if heading.lower() == _PROBABILITY]
    if found[1:]:
        raise table.fault(HEADER, found[1], "there can be only one probability column")
    return found[0] if found else None


def _probability(cell: str) -> str:
    """It has no thousands, and a spreadsheet may show it as a percentage."""
    return re.sub(r"\s?%$", "e-2", cell.replace(",", "."))


def _value(text: str, table: Table, row: int, column: int) -> Term:
    if not NUMBER.fullmatch(text):
        return text
    if text.isdigit() and len(text) < 19:
        return int(text)
    # As in a clause, so that a probability keeps all its digits.
    text = re.sub(r"^(-?)\.", r"\g<1>0.", text.removeprefix("+"))
    try:
        return Parser(Source("", text)).only_term()
    except Error as error:
        raise table.fault(row, column, error.message) from None
