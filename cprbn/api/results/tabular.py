"""Results as tables: for pandas, and in HTML for Jupyter."""

from __future__ import annotations  # or `inspect.signature` needs the names that load lazily

import math
from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import TYPE_CHECKING

from cprbn.errors import Error

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = Iterable[Sequence[object]]

_MOST_ROWS, _MOST_COLUMNS = 60, 30
_BARRED = ("probability", "happened")
_BAR = "background:linear-gradient(to right,#4c9be855 {0:.1%},transparent {0:.1%});min-width:8em"


class Tabular:
    """A result that is a table."""

    def _columns(self) -> Sequence[str]:
        raise NotImplementedError

    def _rows(self) -> Rows:
        raise NotImplementedError

    def _caption(self) -> str:
        return ""

    def to_rows(self) -> list[Sequence[object]]:
        """The header, and then the rows."""
        return [self._columns(), *self._rows()]

    def to_dataframe(self) -> DataFrame:
        try:
            import pandas
        except ImportError:
            raise Error("a DataFrame needs pandas", advice="Install it with pip.") from None
        return pandas.DataFrame(list(map(tuple, self._rows())), columns=list(self._columns()))

    def _repr_html_(self) -> str:
        names, rows = self._columns(), list(islice(self._rows(), _MOST_ROWS + 1))
        notes = [self._caption()]
        if len(rows) > _MOST_ROWS or len(names) > _MOST_COLUMNS:
            notes.append("The table is cut: to_dataframe() has all of it.")
        names = names[:_MOST_COLUMNS]
        lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
        lines += ["".join(map(_cell, names, row)) for row in rows[:_MOST_ROWS]]
        caption = escape(" ".join(filter(None, notes)))
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        # The classes keep MathJax from reading the user's dollar signs.
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f'<caption style="caption-side:bottom">{caption}</caption>{body}</table>'
        )


def _cell(column: str, value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "<td></td>"
    if isinstance(value, float):
        style = f' style="{_BAR.format(value)}"' if column in _BARRED else ""
        return f"<td{style}>{value:.6g}</td>"
    return f'<td style="text-align:left">{escape(str(value))}</td>'
