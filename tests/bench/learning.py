"""`learn` beside `problog lfi`, on the same cases."""

import json
import re
import sys
import tempfile
from pathlib import Path

from tests.bench.process import Run, measure
from tests.learning_data import SMOKERS, as_csv, drawn, smokers_world

CASES = 1_000
TIMES = 10
PATIENCE = 240  # seconds
ROUNDING = 1e-6
# Each head has a rule of its own, as lfi fails on these cases where two share one.
MODEL = SMOKERS.replace("; ", " :- smokes(X).\n")


def table() -> tuple[str, bool]:
    """In Markdown, and whether the answers are in order."""
    cases = drawn(smokers_world, CASES)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*arguments: str | Path) -> Run:
            return measure([sys.executable, "-m", *map(str, arguments)], folder, PATIENCE)

        model, rows, examples = (folder / file for file in ("m.pl", "cases.csv", "examples.pl"))
        model.write_text(MODEL)
        rows.write_text(as_csv(cases))
        examples.write_text("---\n".join(map(_example, cases)))
        ours = run("cprbn", "learn", model, "--cases", rows, "--format", "json")
        theirs = run("problog", "lfi", model, examples, "-s", "1")
    if ours.status:
        return ours.errors, False
    found = json.loads(ours.output)["log_likelihood"]
    reported = re.match(r"-?[\d.]+(e[-+]?\d+)? \[", theirs.output)
    rival = float(reported[0][:-2]) if reported else None
    ratio, above = theirs.seconds / ours.seconds, ">" * bool(theirs.stopped)
    is_right = rival is None or found >= rival - ROUNDING
    cells = [
        f"smokers, {CASES:,} cases",
        f"{ours.seconds:.2f} s, {found:.4f}",
        f"{above}{theirs.seconds:.2f} s, {'no answer' if rival is None else f'{rival:.4f}'}",
        f"{above}{ratio:.1f}",
        f"{TIMES}× faster",
        "met" if ratio >= TIMES else "**missed**",
        "unchecked" if rival is None else "no lower" if is_right else "**lower**",
    ]
    lines = [
        "\n### Learning\n",
        "| model | `cprbn learn` | `problog lfi` | ratio | target | speed | log-likelihood |",
        "|---|--:|--:|--:|---|---|---|",
        f"| {' | '.join(cells)} |",
    ]
    return "\n".join(lines), is_right


def _example(case: dict[str, bool | None]) -> str:
    seen = [(atom, value) for atom, value in case.items() if value is not None]
    return "".join(f"evidence({atom},{str(value).lower()}).\n" for atom, value in seen)
