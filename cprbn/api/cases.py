"""Cases: a row of evidence each, from a CSV file, a DataFrame or mappings.

`read_cases(given, reading)` gives `Cases`. Its `literals` are texts for `Asking.evidence` or
`Asking.queries`, and each of its `rows` has True, False or None (unobserved) for each literal.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from cprbn.api.languages.reading import Reading
from cprbn.cplogic.headings import ONLY_ATOMS, Heading
from cprbn.errors import InputError, Place
from cprbn.export.spreadsheet import unguarded
from cprbn.files import composed
from cprbn.tables import HEADER, TRUTHS, Table, read_table

if TYPE_CHECKING:
    from pandas import DataFrame

type CaseData = str | PathLike[str] | DataFrame | Iterable[Mapping[str, object]]
Case = tuple[bool | None, ...]


class Cases(NamedTuple):
    """A Boolean column is one literal. A categorical one is a literal for each value that occurs,
    such as `colour(a)=red`, which is True in the rows with that value and None in the others.
    """

    literals: tuple[Place, ...]
    rows: Sequence[Case]
    table: Table  # as it was written, for `table.place(row, column)` and `table.fault`
    columns: tuple[int, ...]  # of each literal in the table

    def evidence(self, row: int) -> tuple[tuple[Place, bool], ...]:
        return tuple((at, v) for at, v in zip(self.literals, self.rows[row]) if v is not None)


def read_cases(given: CaseData, reading: Reading) -> Cases:
    table = _table(given)
    _check_header(table)
    name = table.source.name if table.source else "cases"
    literals, values, columns = [], [], []
    for column, heading in enumerate(map(unguarded, table.header)):
        cells = [row[column] for row in table.rows]
        origin = f"<{name}, column {column + 1}>"
        if spellings := reading.lexicon().spellings(_whole(origin, heading)):
            found = list(_categorical(table, column, cells, spellings))
        else:
            found = [(heading, _truths(table, column, cells))]
        for text, some in found:
            literals.append(_whole(origin, text))
            values.append(some)
            columns.append(column)
    rows = list(zip(*values)) if values else [()] * len(table.rows)
    return Cases(tuple(literals), rows, table, tuple(columns))


def is_frame(given: object) -> TypeGuard[DataFrame]:
    return "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame)


def _whole(origin: str, text: str) -> Place:
    return Place(Heading(origin, text), 0, len(text))


def _table(given: Any) -> Table:
    if isinstance(given, str | PathLike):
        return read_table(Path(given))
    if is_frame(given):
        header, rows = list(given.columns), given.to_numpy(object).tolist()
    else:
        cases = list(given) if isinstance(given, Iterable) else [given]
        if not all(isinstance(case, Mapping) for case in cases):
            raise InputError("cases are a CSV file, a DataFrame, or a mapping for each case")
        header = list({atom: None for case in cases for atom in case})
        rows = [list(map(case.get, header)) for case in cases]
    return Table(tuple(map(_text, header)), [tuple(map(_text, row)) for row in rows])


def _text(cell: object) -> str:
    """As in a CSV file. pandas turns a column of integers with gaps into floats."""
    if isinstance(cell, str):
        return composed(cell.strip())
    text = str(cell)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text.removesuffix(".0")


def _check_header(table: Table) -> None:
    first: dict[str, int] = {}
    for column, heading in enumerate(table.header):
        if not heading:
            raise table.fault(HEADER, column, "the heading must be an atom, but it is empty")
        if first.setdefault(heading, column) != column:
            raise table.fault(HEADER, column, f"{heading} is also column {first[heading] + 1}")


def _truths(table: Table, column: int, cells: list[str]) -> list[bool | None]:
    meanings = {cell: TRUTHS.get(cell.lower()) for cell in dict.fromkeys(cells)}
    for cell, meaning in meanings.items():
        if cell and meaning is None:
            advice = "Write true or false, yes or no, 1 or 0. An empty cell is unobserved."
            advice += f"\n{ONLY_ATOMS}"
            cause = f"{cell!r:.100} is neither true nor false"
            raise table.fault(cells.index(cell), column, cause, advice)
    return list(map(meanings.__getitem__, cells))


def _categorical(
    table: Table, column: int, cells: list[str], spellings: Mapping[str, str]
) -> Iterator[tuple[str, list[bool | None]]]:
    for value in filter(None, dict.fromkeys(cells)):
        if value not in spellings:
            cause = f"{value!r:.100} is not one of its values"
            advice = f"They are {', '.join(spellings):.500}."
            raise table.fault(cells.index(value), column, cause, advice)
        yield spellings[value], [cell == value or None for cell in cells]
