"""Tables of text, as CSV files hold them, and the places of their cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cprbn.errors import InputError, Place, Source
from cprbn.files import check_text, read_source

HEADER = -1  # in place of a row's index
TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}

# A code such as 007 is not a number.
NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")

_DECIMAL = re.compile(r"[-+]?(?:0|[1-9][0-9]*)?([.,])[0-9]+(?:[eE][-+]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_COMMA = re.compile(r"[-+]?[0-9][0-9.,]*,[0-9.]+(?:[eE][-+]?[0-9]+)?")
# As a number is shown: in groups, with a minus sign, or in another script's digits.
_FORMATTED = re.compile(r"[-+−]?(?!0\d)(?:\d{1,3}(?:[\s.'’]\d{3})+|\d+)(?:[.,．]\d+)?")
_PLAIN = "Write a number in digits, with a decimal point and nothing between the thousands."
_SEPARATORS = [",", ";", "\t"]
_SAMPLE_LINES, _SAMPLE_LENGTH = 20, 20_000
_TITLE_LINES = 8
_LAYOUT = (
    "The header comes first, under at most a title. "
    'A cell with a comma or a semicolon needs double quotes, as in "edge(a,b)".'
)

Row = tuple[str, ...]
Line = tuple[Row, tuple[int, int]]  # with its span in the source


class Table(NamedTuple):
    """Each row has a cell under each heading, with no space around it."""

    header: Row
    rows: Sequence[Row]
    source: Source | None = None  # None unless it is from a file
    spans: Sequence[tuple[int, int]] = ()  # of the rows in the source, and last of the header
    separator: str = ","

    def place(self, row: int, column: int = 0) -> Place | None:
        if self.source is None:
            return None
        (start, end), found = self.spans[row], 0
        for cell in (self.header if row == HEADER else self.rows[row])[: column + 1]:
            start = max(start, self.source.text.find(cell, start + found, end))
            found = len(cell) + 1
        return Place(self.source, start, end)

    def fault(self, row: int, column: int, cause: str, advice: str = "") -> InputError:
        """Rows are counted from 1, under the header."""
        where = f"row {row + 1}, column {self.header[column][:100] or column + 1}"
        where = f"column {column + 1}" if row == HEADER else where
        return InputError(f"{where}: {cause}", self.place(row, column), advice)


def read_table(path: Path) -> Table:
    """A file with a header, and commas, semicolons or tabs between its cells.

    Empty lines are left out, but for those inside a table of one column, which are empty cells.
    """
    source = read_source(path)
    check_text(source, '"CSV UTF-8"')
    separator = _separator(source.text)
    lines = iter(_without_title(_without_margin(list(_lines(source, separator)))))
    header, top = next((line for line in lines if any(line[0])), ((), (0, 0)))
    if not header:
        raise InputError(f"{path} has no header row")
    width = max(k for k, heading in enumerate(header, 1) if heading)
    rows, spans = [], []
    for cells, span in lines:
        if cells in ((), ("",)) and width > 1:
            continue
        if 0 < len(cells) < width or any(cells[width:]):
            cause = f"this row has {len(cells)} cell{'s' * (len(cells) > 1)}, but the header has"
            raise InputError(f"{cause} {width}", Place(source, *span), _LAYOUT)
        rows.append(cells[:width] or ("",))
        spans.append(span)
    if rows and {";", "\t"}.intersection("".join(header), "".join(rows[0])):
        advice = "Save the file with commas between its cells, or with every cell in double quotes."
        raise InputError("these rows can be split at two separators", Place(source, *top), advice)
    return Table(header[:width], rows, source, [*spans, top], separator)


def _without_margin(lines: list[Line]) -> list[Line]:
    """A sheet's table need not start in its first column."""
    starts = (next(k for k, cell in enumerate(cells) if cell) for cells, _ in lines if any(cells))
    margin = min(starts, default=0) if not any(any(cells[:1]) for cells, _ in lines) else 0
    return [(cells[margin:], span) for cells, span in lines] if margin else lines


def _without_title(lines: list[Line]) -> list[Line]:
    """A title is a few lines of one cell each, above a table of several columns that has rows."""
    filled = [sum(map(bool, cells)) for cells, _ in lines[: _TITLE_LINES + 1]]
    top = next((k for k, count in enumerate(filled) if count > 1), 0)
    is_title = all(not any(cells[1:]) for cells, _ in lines[:top])
    is_table = all(len(cells) >= filled[top] for cells, _ in lines[top + 1 :] if any(cells))
    return lines[top:] if is_title and is_table and lines[top + 1 :] else lines


def read_facts(path: Path) -> Table:
    """A table whose headings say nothing, so that a title or a fact could be taken for them."""
    table = read_table(path)
    for column, heading in enumerate(table.header):
        if NUMBER.fullmatch(heading):
            raise table.fault(HEADER, column, f"{heading:.100} is not a heading", _LAYOUT)
    if len(table.header) <= 2 and _stands_apart(table):  # a title can have a comma
        raise table.fault(HEADER, 0, "with the empty line under it, this may be a title", _LAYOUT)
    if table.header[0].startswith("#") and table.header[0][1:2].isspace():
        raise table.fault(HEADER, 0, "this is a comment", _LAYOUT)
    return table


def _stands_apart(table: Table) -> bool:
    """Whether there is an empty line under the header, but none between the first rows."""
    first = list(islice((span for row, span in zip(table.rows, table.spans) if any(row)), 2))
    return bool(first) and first[0][0] > table.spans[HEADER][1] and first[-1][0] <= first[0][1]


class Cells:
    """The arguments of facts, as text in which a number has a decimal point.

    1,500 and 1.500 are each two numbers. The table's other numbers may show which is meant.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        columns = [set(cells) for cells in zip(*table.rows)]
        self._marks = {
            found[1]
            for cells in columns
            for found in filter(None, map(_DECIMAL.fullmatch, cells))
            if not _MAYBE_THOUSANDS.fullmatch(found[0])
        }
        if not self._marks and table.separator != ";":  # which goes with the decimal comma
            self._marks = {"."}
        self._is_numeric = [
            any(NUMBER.fullmatch(cell) or _DECIMAL.fullmatch(cell) for cell in cells)
            for cells in columns
        ]

    def plain(self, row: int, column: int) -> str:
        text = self._table.rows[row][column]
        if not text:
            raise self._table.fault(row, column, "this cell is empty")
        if text.isascii() and text.isalnum():
            return text
        if found := _DECIMAL.fullmatch(text):
            if self._marks == {found[1]} or not _MAYBE_THOUSANDS.fullmatch(text):
                return text.replace(",", ".")
            cause = f"the {'comma' if ',' in text else 'point'} in {text} is ambiguous"
            advice = f"Write {text.replace(found[1], '')} or {text}0."
            raise self._table.fault(row, column, cause, advice)
        if _WITH_COMMA.fullmatch(text):
            raise self._table.fault(row, column, f"the comma in {text:.100} is ambiguous", _PLAIN)
        if self._is_numeric[column] and _FORMATTED.fullmatch(text) and not NUMBER.fullmatch(text):
            cause = f"{text:.100} stands among numbers, but is not written as one"
            raise self._table.fault(row, column, cause, _PLAIN)
        return text


def _separator(text: str) -> str:
    """CleverCSV's choice. Its guesses at quoting are not used, as atoms have single quotes."""
    from clevercsv import Detector

    sample = "".join(islice(StringIO(text[:_SAMPLE_LENGTH]), _SAMPLE_LINES))
    dialect = Detector().detect(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _lines(source: Source, separator: str) -> Iterator[Line]:
    lines, start = StringIO(source.text.rstrip("\n")), 0
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            yield tuple(map(str.strip, cells)), (start, start := lines.tell())
    except csv.Error as error:
        raise InputError(f"this is not valid CSV: {error}", Place(source, start, start)) from None
