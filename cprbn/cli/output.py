"""Results as text, JSON or CSV."""

import csv
import io
import json
import math
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TYPE_CHECKING

from cprbn.api.results.marginals import Marginals
from cprbn.api.results.plan import Plan
from cprbn.api.results.worlds import Worlds
from cprbn.limits import GIGABYTE
from cprbn.plan.costs import Cost

if TYPE_CHECKING:
    from cprbn.api.results.comparison import Comparison

FORMATS = ("text", "json", "csv")

_WIDEST_BAR, _NARROWEST_BAR = 30, 8
_EIGHTHS = " ▏▎▍▌▋▊▉"


def marginal_fields(result: Marginals) -> dict[str, object]:
    fields = {
        "marginals": dict(result),
        "log_evidence": result.log_evidence,
        "engine": result.engine,
        "exact": result.exact,
    }
    if not result.exact:
        fields["errors"] = dict(result.errors)
        fields["log_evidence_error"] = result.log_evidence_error
        fields["error_kind"] = result.error_kind
    return fields


def marginals(result: Marginals, form: str) -> str:
    if form == "json":
        return as_json(marginal_fields(result))
    if form == "csv":
        return as_csv(result.to_rows())
    lines = [f"{atom}: {_with_error(p, result.errors[atom])}" for atom, p in result.items()]
    if sys.stdout.isatty():
        lines = _with_bars(lines, result.values())
    if not result.exact:
        lines.append(f"% approximate: each ± is a {result.error_kind}")
    return "".join(line + "\n" for line in lines)


def _with_error(value: float, error: float) -> str:
    """To two digits of the error, which is rounded up to cover the rounding of the value."""
    if not error:
        return probability(value)
    places = 1 - math.floor(math.log10(error))
    covering = math.ceil((error + abs(value - round(value, places))) * 10**places) / 10**places
    return f"{value:.{places}f} ± {covering:.{places}f}"


def _with_bars(lines: list[str], values: Iterable[float]) -> list[str]:
    """As they are, if the terminal has no room."""
    start = max(map(len, lines), default=0) + 2
    width = min(_WIDEST_BAR, shutil.get_terminal_size().columns - start - 2)
    if width < _NARROWEST_BAR:
        return lines
    barred = []
    for line, value in zip(lines, values):
        whole, eighths = divmod(round(8 * width * value), 8)
        bar = "█" * whole + _EIGHTHS[eighths].strip()
        barred.append(f"{line.ljust(start)}│{bar.ljust(width)}│")
    return barred


def probability(value: float) -> str:
    return f"{value:.10g}"


def worlds(found: Worlds, form: str) -> str:
    rows = map(found.row, range(len(found)))
    if form == "json":
        fields = {"worlds": list(found), "seed": found.seed, "engine": found.engine}
        fields["exact"] = found.exact
        if not found.exact:
            fields["errors"] = dict(found.errors)
            fields["effective"] = found.effective
            fields["error_kind"] = found.error_kind
        return as_json(fields)
    if form == "csv":
        lines = (",".join(map(("false", "true").__getitem__, row)) + "\n" for row in rows)
        return as_csv([found.atoms]) + "".join(lines)
    return "".join("{" + ", ".join(compress(found.atoms, row)) + "}\n" for row in rows)


def comparison(found: "Comparison", form: str) -> str:
    if form == "json":
        return as_json(
            {
                "marginals": {row.atom: row.ours for row in found.rows},
                "problog": {row.atom: row.problog for row in found.rows},
                "source": found.source,
                "agrees": found.agrees,
            }
        )
    if form == "csv":
        return as_csv(found.to_rows())
    rows = [
        (atom, probability(ours), "none", "")
        if theirs is None
        else (atom, probability(ours), probability(theirs), "" if agrees else "DIFFERS")
        for atom, ours, theirs, agrees in found.rows
    ]
    return as_columns([("atom", "cprbn", f"ProbLog, on the {found.source}", ""), *rows])


def plan(found: Plan, form: str) -> str:
    if form == "json":
        return as_json(_finite(found._asdict()))
    rows = found.to_rows()[1:]
    return as_csv(rows) if form == "csv" else as_columns(rows)


def _finite(value: object) -> object:
    """JSON has no infinity."""
    if isinstance(value, Cost):
        value = {"seconds": value.seconds, "gigabytes": value.memory / GIGABYTE}
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    return None if value == math.inf else value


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
