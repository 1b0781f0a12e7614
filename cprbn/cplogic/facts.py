"""A CSV table as facts: its name is the predicate, and each row under the header a fact."""

import re
from collections.abc import Iterator

from cprbn.cplogic.parser import Parser
from cprbn.errors import Error, Place, Source
from cprbn.program.terms import Term, make_atom
from cprbn.tables import HEADER, NUMBER, Table, check_plain

_PROBABILITY = "probability"


def facts_in(table: Table, name: str) -> Iterator[tuple[Term, Place]]:
    """Each as the clause that a user would write. A cell is a number, or else a constant."""
    chance = probability_column(table)
    for number, row in enumerate(table.rows):
        if not any(row):
            continue
        values = [_value(table, number, column) for column in range(len(row))]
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


def _value(table: Table, row: int, column: int) -> Term:
    text = check_plain(table, row, column)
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
