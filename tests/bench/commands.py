"""Every command, through the command line and as a script on the Python API."""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from tests.bench.compare import OUR_DEADLINE, Timing, cause, time_of
from tests.bench.markdown import cost
from tests.bench.solvers import CPRBN, Answer, Solver
from tests.bench.theories import example, workload

TIMES = 3  # of what `run` takes
# The command line, and the same in Python. `{atom}` is a query, and has a column in cases.csv.
COMMANDS = {
    "run": ("run m.cpl", "model.query()"),
    "run --cases": ("run m.cpl --cases cases.csv", "model.query_cases('cases.csv')"),
    "shell": ("shell m.cpl < lines.txt", "model.query(evidence='{atom}')"),
    "learn": ("learn m.cpl --cases cases.csv", "model.learn('cases.csv')"),
    "tree": ("tree m.cpl", "model.tree()"),
    "mpe": ("mpe m.cpl -q '{atom}'", "model.mpe('{atom}')"),
    "explain": ("explain m.cpl -q '{atom}'", "model.explain('{atom}')"),
    "sample": ("sample m.cpl -n 100", "model.sample(count=100)"),
    "plan": ("plan m.cpl", "model.plan()"),
    "network": ("network m.cpl -o out.net", "model.network(output='out.net')"),
    "translate": ("translate m.cpl", "model.translate()"),
    "crosscheck": ("crosscheck m.cpl", "assert model.crosscheck().agrees"),
}
# With the commands to leave out. ProbLog takes minutes on the large model.
MODELS = [
    (example("shopping", {}), "bought(fish)", ()),
    (workload("hmm", 1000), "state(1000,rain)", ("crosscheck",)),
]


def table() -> tuple[str, bool]:
    """In Markdown, and whether every command gave an answer."""
    lines = [
        "\n### Every command\n",
        "| model | command | command line | Python API | target | speed |",
        "|---|---|--:|--:|---|---|",
    ]
    is_right = True
    for model, name, timings in _rows():
        slowest = max(timing.run.seconds for timing in timings)
        if name == "run":
            allowed = TIMES * timings[0].run.seconds
        failed = [timing for timing in timings if timing.answer is None]
        for timing in failed:
            print(f"{model}: {timing.solver}: {cause(timing.run)}", file=sys.stderr)
        is_right &= not failed
        verdict = "met" if slowest <= allowed and not failed else "**missed**"
        cells = [model, f"`{name}`", *map(cost, timings), f"within {TIMES}× of `run`", verdict]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines), is_right


def _rows() -> Iterator[tuple[str, str, list[Timing]]]:
    for theory, atom, left_out in MODELS:
        given = theory.load()
        (text,) = given.files.values()
        for name, (line, call) in COMMANDS.items():
            if name in left_out:
                continue
            files = {
                "m.cpl": re.sub(r":0\.\d+", ":t(_)", text, count=1) if name == "learn" else text,
                "cases.csv": f'"{atom}"\n' + "yes\nno\nno\n" * 30,
                "lines.txt": f"observe {atom}\nask\n",
            }
            script = f"import cprbn; model = cprbn.load('m.cpl'); {call}"
            lines = f"{shlex.quote(CPRBN)} {line}", shlex.join([sys.executable, "-c", script])
            solvers = (_in_shell(line.format(atom=atom), files) for line in lines)
            timings = [time_of(solver, given, OUR_DEADLINE) for solver in solvers]
            yield theory.name.replace("_", " "), name, timings


def _in_shell(line: str, files: dict[str, str]) -> Solver:
    def prepare(_: object, folder: Path) -> list[str]:
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
        return ["sh", "-c", f"exec {line}"]

    return Solver(line, prepare, lambda _: Answer({}, {}))
