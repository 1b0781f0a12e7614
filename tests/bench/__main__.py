"""Time the named rows, or all, and print Markdown tables. Notes go to standard error.

Exits 1 if an answer is wrong or missing; a missed target is only shown.
"""

import argparse
import sys
from fnmatch import fnmatch

from tests.bench.compare import Timings, cause, compare
from tests.bench.markdown import Layout
from tests.bench.rows import TABLES, Row, Table
from tests.bench.theories import Unavailable


def main() -> int:
    timings: Timings = {}
    wrong = False
    for table in _chosen_tables():
        layout = Layout(table)
        print(layout.heading(), flush=True)
        for row in table.rows:
            try:
                outcome = compare(row, timings)
            except Unavailable as reason:
                _note(row, f"skipped, as {reason}")
                continue
            print(layout.line(row, outcome), flush=True)
            failed = [peer for peer in outcome.peers if not peer.has_time]
            for note in outcome.faults + [f"{peer.solver}: {cause(peer.run)}" for peer in failed]:
                _note(row, note)
            wrong |= bool(outcome.faults)
    return int(wrong)


def _note(row: Row, text: str) -> None:
    print(f"{row.theory.name}: {text}", file=sys.stderr)


def _chosen_tables() -> list[Table]:
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help="TABLE, MODEL or TABLE/MODEL, such as 'auto/hmm*'")
    patterns = parser.parse_args().rows or ["*"]

    def matches(table: Table, row: Row, pattern: str) -> bool:
        names = (table.key, row.theory.name, f"{table.key}/{row.theory.name}")
        return any(fnmatch(name, pattern) for name in names)

    for pattern in patterns:
        if not any(matches(table, row, pattern) for table in TABLES for row in table.rows):
            lines = (f"{t.key}: {' '.join(row.theory.name for row in t.rows)}" for t in TABLES)
            parser.error("\n  ".join([f"no row is named {pattern}. The tables are:", *lines]))
    chosen = (
        t._replace(rows=[row for row in t.rows if any(matches(t, row, p) for p in patterns)])
        for t in TABLES
    )
    return [table for table in chosen if table.rows]


if __name__ == "__main__":
    sys.exit(main())
