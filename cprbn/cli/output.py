"""Numbers and rows as text, JSON or CSV."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

from cprbn.export.spreadsheet import SEPARATOR, guarded


def probability(value: float) -> str:
    return f"{value:.10g}"


def as_columns(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
    lines = ("  ".join(str(cell).ljust(w) for cell, w in zip(row, widths)) for row in rows)
    return "".join(line.rstrip() + "\n" for line in lines)


def as_json(value: object) -> str:
    return json.dumps(value) + "\n"


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """A row that has another separator in it gets all its text in quotes."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoting = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        splits = any(isinstance(cell, str) and SEPARATOR.search(cell) for cell in row)
        cells = [guarded(cell) if isinstance(cell, str) else cell for cell in row]
        (quoting if splits else plain).writerow(cells)
    return text.getvalue()
