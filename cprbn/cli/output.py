"""Results as text, JSON or CSV."""

import csv
import io
import json
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cprbn import Marginals
from cprbn.limits import GIGABYTE
from cprbn.plan.costs import Cost
from cprbn.tasks.report import Plan

if TYPE_CHECKING:
    from cprbn.tasks.crosscheck import Comparison

FORMATS = ("text", "json", "csv")


def marginals(result: Marginals, form: str) -> str:
    if form == "json":
        return _json(
            {
                "marginals": dict(result),
                "log_evidence": result.log_evidence,
                "engine": result.engine,
                "exact": result.exact,
            }
        )
    if form == "csv":
        return _csv([("atom", "probability"), *result.items()])
    return "".join(f"{atom}: {probability(p)}\n" for atom, p in result.items())


def probability(value: float) -> str:
    return f"{value:.10g}"


def comparison(found: "Comparison", form: str) -> str:
    if form == "json":
        return _json(
            {
                "marginals": {row.atom: row.ours for row in found.rows},
                "problog": {row.atom: row.problog for row in found.rows},
                "source": found.source,
                "agrees": found.agrees,
            }
        )
    if form == "csv":
        return _csv([("atom", "cprbn", "problog", "agrees"), *found.rows])
    rows = [
        (atom, probability(ours), "none", "")
        if theirs is None
        else (atom, probability(ours), probability(theirs), "" if agrees else "DIFFERS")
        for atom, ours, theirs, agrees in found.rows
    ]
    return _columns([("atom", "cprbn", f"ProbLog, on the {found.source}", ""), *rows])


def plan(found: Plan, form: str) -> str:
    if form == "json":
        return _json(_finite(found._asdict()))
    loops = f"{found.loops:,}, the largest of {found.largest_loop:,} atoms" if found.loops else 0
    fit = "" if found.fits else ", over the memory limit"
    rows = [
        ("rules", f"{found.rules:,}"),
        ("question", f"{found.queries:,} asked, {found.observations:,} observed"),
        ("ground theory", f"{found.atoms:,} uncertain atoms, {found.events:,} events"),
        ("loops", loops),
        ("parts", f"{found.parts:,}, compiled as {found.circuits:,}"),
        ("width", found.width),
        *((f"tables, {split}", _entries(size)) for split, size in found.entries.items()),
        *((name, _cost(cost)) for name, cost in found.costs.items()),
        ("choice", found.choice + fit),
    ]
    return _csv(rows) if form == "csv" else _columns(rows)


def _entries(count: float) -> str:
    return f"{count:,.0f} entries" if count < 1e12 else f"{count:.1e} entries"


def _cost(cost: Cost | None) -> str:
    if cost is None:
        return "not needed"
    if math.isinf(cost.seconds):
        return "given up"
    return f"{max(cost.seconds, 0.01):.2g} s, {max(cost.memory / GIGABYTE, 0.01):.2g} GB"


def _finite(value: object) -> object:
    """JSON has no infinity."""
    if isinstance(value, Cost):
        value = {"seconds": value.seconds, "gigabytes": value.memory / GIGABYTE}
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    return None if value == math.inf else value


def _columns(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
    lines = ("  ".join(str(cell).ljust(w) for cell, w in zip(row, widths)) for row in rows)
    return "".join(line.rstrip() + "\n" for line in lines)


def _json(value: object) -> str:
    return json.dumps(value) + "\n"


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell
