"""Marginals as `run` and `shell` print them."""

import math
import shutil
import sys
from collections.abc import Iterable

from cprbn.api.results.marginals import Marginals
from cprbn.cli.output import as_csv, as_json, probability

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


def written_marginals(result: Marginals, form: str) -> str:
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
