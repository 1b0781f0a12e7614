"""Time the named rows, or all, and print Markdown tables. Notes go to standard error.

Exits 1 if an answer is wrong or missing; a missed target is only shown.
"""

import argparse
import sys
from fnmatch import fnmatch

from tests.bench import commands, learning, reuse
from tests.bench.compare import Timings, cause, compare
from tests.bench.markdown import Layout
from tests.bench.rows import TABLES, Row, Table
from tests.bench.theories import Unavailable

# These have layouts of their own.
OTHER_TABLES = {"commands": commands.table, "reuse": reuse.table, "learning": learning.table}


def main() -> int:
    timings: Timings = {}
    wrong = False
    tables, others = _chosen_tables()
    for table in tables:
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
    for key in others:
        text, is_right = OTHER_TABLES[key]()
        print(text, flush=True)
        wrong |= not is_right
    return int(wrong)


def _note(row: Row, text: str) -> None:
    print(f"{row.theory.name}: {text}", file=sys.stderr)


def _chosen_tables() -> tuple[list[Table], list[str]]:
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help="TABLE, MODEL or TABLE/MODEL, such as 'auto/hmm*'")
    patterns = parser.parse_args().rows or ["*"]

    def matches(table: Table, row: Row, pattern: str) -> bool:
        names = (table.key, row.theory.name, f"{table.key}/{row.theory.name}")
        return any(fnmatch(name, pattern) for name in names)

    for pattern in patterns:
        if pattern not in OTHER_TABLES and not any(
            matches(table, row, pattern) for table in TABLES for row in table.rows
        ):
            lines = (f"{t.key}: {' '.join(row.theory.name for row in t.rows)}" for t in TABLES)
            parser.error(
                "\n  ".join([f"no row is named {pattern}. The tables are:", *lines, *OTHER_TABLES])
            )
    chosen = (
        t._replace(rows=[row for row in t.rows if any(matches(t, row, p) for p in patterns)])
        for t in TABLES
    )
    others = [key for key in OTHER_TABLES if any(fnmatch(key, p) for p in patterns)]
    return [table for table in chosen if table.rows], others


if __name__ == "__main__":
    sys.exit(main())
