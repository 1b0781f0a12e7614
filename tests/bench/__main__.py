"""Time the named rows, or all. Exits 1 if an answer is wrong; a missed target is only shown."""

import argparse
import math
import sys
from fnmatch import fnmatch

from tests.bench.compare import PATIENCE, RUNS, Outcome, Timing, cause, compare
from tests.bench.rows import ROWS, Row
from tests.bench.theories import Unavailable

LEGEND = f"""
Whole-process seconds (ours: median of {RUNS} runs) and peak resident memory of the process tree.
`>` marks a peer that was stopped at {PATIENCE} times our time. The ratio is to the best peer."""


def main() -> int:
    rows = _chosen_rows()
    peers = list(dict.fromkeys(peer.name for row in rows for peer in row.peers))
    widths = [max(len(row.name) for row in rows), 6, 18, *[18] * len(peers), 6, 13, 6, 7]

    def show(first: str, *cells: str) -> None:
        aligned = [cell.rjust(width) for cell, width in zip(cells, widths[1:])]
        print(first.ljust(widths[0]), *aligned, sep="  ", flush=True)

    show("row", "engine", "cprbn", *peers, "ratio", "target", "speed", "answers")
    wrong = False
    for row in rows:
        try:
            outcome = compare(row)
        except Unavailable as reason:
            show(row.name, f"skipped: {reason}")
            continue
        show(row.name, *_cells(row, outcome, peers))
        failed = [peer for peer in outcome.peers if not peer.has_time]
        for note in outcome.faults + [f"{peer.solver}: {cause(peer.run)}" for peer in failed]:
            print(f"    {note}")
        wrong |= bool(outcome.faults)
    print(LEGEND)
    return int(wrong)


def _chosen_rows() -> list[Row]:
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help="names such as grid_8, or patterns such as 'hmm*'")
    patterns = parser.parse_args().rows or ["*"]
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in ROWS):
            parser.error(f"no row is named {pattern}. The rows are: {', '.join(ROWS)}")
    return [row for name, row in ROWS.items() if any(fnmatch(name, p) for p in patterns)]


def _cells(row: Row, outcome: Outcome, peers: list[str]) -> list[str]:
    ours, best = outcome.ours.run.seconds, outcome.best
    theirs = best.run.seconds if best else math.nan
    by_peer = {peer.solver: _cost(peer) for peer in outcome.peers}
    met = outcome.ours.marginals is not None and row.target.is_met(ours, theirs)
    return [
        row.engine.name,
        _cost(outcome.ours),
        *(by_peer.get(name, "") for name in peers),
        f"{'>' if best.run.stopped else ''}{theirs / ours:.1f}" if best else "",
        row.target.name,
        "met" if met else "MISSED",
        "WRONG" if outcome.faults else "agree",
    ]


def _cost(timing: Timing) -> str:
    run = timing.run
    time = f"{'>' if run.stopped else ''}{run.seconds:.2f} s" if timing.has_time else "failed"
    return f"{time} {run.peak_bytes / 1e6:5.0f} MB"


if __name__ == "__main__":
    sys.exit(main())
