"""Numbers and rows as text, JSON or CSV."""

import csv
import io
import json
from collections.abc import Iterable, Sequence


def probability(value: float) -> str:
    return f"{value:.10g}"


def as_columns(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
    lines = ("  ".join(str(cell).ljust(w) for cell, w in zip(row, widths)) for row in rows)
    return "".join(line.rstrip() + "\n" for line in lines)


def as_json(value: object) -> str:
    return json.dumps(value) + "\n"


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
