"""The lines of a table, as docs/performance.md holds them."""

import math

from tests.bench.compare import Outcome, Timing
from tests.bench.rows import Row, Table


class Layout:
    """A column for each peer of the table, and one for our options if its rows differ in them."""

    def __init__(self, table: Table) -> None:
        self._title = table.title
        self._peers = list(dict.fromkeys(peer.name for row in table.rows for peer in row.peers))
        ours = {row.ours.name for row in table.rows}
        self._ours = ours.pop() if len(ours) == 1 else None

    def heading(self) -> str:
        named = ["model", *["options"] * (not self._ours)]
        ours = self._ours or "cprbn"
        timed = ["with the options" if ours in self._peers else f"`{ours}`"]
        timed += [f"`{name}`" for name in self._peers]
        timed += ["ratio"] * bool(self._peers)
        judged = ["target", "speed", "answers"]
        rule = ["---"] * len(named) + ["--:"] * len(timed) + ["---"] * len(judged)
        return f"\n### {self._title}\n\n{_line([*named, *timed, *judged])}\n|{'|'.join(rule)}|"

    def line(self, row: Row, outcome: Outcome) -> str:
        ours, best = outcome.ours, outcome.best
        theirs = best.run if best else ours.run._replace(seconds=math.nan)
        by_peer = {peer.solver: cost(peer) for peer in outcome.peers}
        options = row.ours.name.removeprefix("cprbn").strip()
        ratio = (
            f"{'>' * bool(best.run.stopped)}{theirs.seconds / ours.run.seconds:.1f}" if best else ""
        )
        met = ours.answer is not None and row.target.is_met(ours.run, theirs)
        return _line(
            [
                row.theory.name.replace("_", " "),
                *[options and f"`{options}`"] * (not self._ours),
                cost(ours),
                *(by_peer.get(name, "") for name in self._peers),
                *[ratio] * bool(self._peers),
                row.target.name,
                "met" if met else "**missed**",
                "**wrong**" if outcome.faults else "agree" if outcome.checked else "unchecked",
            ]
        )


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def cost(timing: Timing) -> str:
    run = timing.run
    if not timing.has_time:
        return "out of memory" if run.stopped else "refused" if run.status == 3 else "failed"
    return f"{'>' * bool(run.stopped)}{run.seconds:.2f} s, {run.peak_bytes / 1e6:.0f} MB"
