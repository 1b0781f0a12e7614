"""Run one row: time each solver, and hold the answers against each other."""

import math
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tests.bench.process import Run, measure
from tests.bench.rows import Row
from tests.bench.solvers import Answer, Solver, canonical
from tests.bench.theories import Input

RUNS = 3
QUICK = 3.0  # under this many seconds, a time is the median of several runs
OUR_DEADLINE = 120.0
TOLERANCE = 1e-6


class Timing(NamedTuple):
    solver: str
    run: Run  # the one of median time
    answer: Answer | None

    @property
    def has_time(self) -> bool:
        """Whether the solver needs at least the time measured, rather than having failed."""
        return self.answer is not None or self.run.stopped == "time"


class Outcome(NamedTuple):
    ours: Timing
    peers: list[Timing]
    faults: list[str]
    checked: bool  # against a known answer or a peer's

    @property
    def best(self) -> Timing | None:
        timed = [peer for peer in self.peers if peer.has_time]
        return min(timed, key=lambda peer: peer.run.seconds, default=None)


Timings = dict[tuple[str, str], Timing]  # by the names of a theory and a solver


def compare(row: Row, earlier: Timings) -> Outcome:
    """A solver that has answered the theory for another row is not run again."""
    given = row.theory.load()

    def timed(solver: Solver, deadline: float) -> Timing:
        key = (row.theory.name, solver.name)
        if key not in earlier or earlier[key].answer is None:
            earlier[key] = time_of(solver, given, deadline)
        return earlier[key]

    ours = timed(row.ours, OUR_DEADLINE)
    if ours.answer is None:
        return Outcome(ours, [], [f"{ours.solver} gave no answer: {cause(ours.run)}"], False)
    peers = [timed(peer, row.target.patience * ours.run.seconds) for peer in row.peers]
    known = Answer({canonical(atom): chance for atom, chance in given.known.items()}, {})
    references = [("the known answer", known, known.marginals)] + [
        (peer.solver, peer.answer, ours.answer.marginals | peer.answer.marginals)
        for solver, peer in zip(row.peers, peers)
        if peer.answer and solver.is_comparable
    ]
    references = references if row.ours.is_comparable else []
    faults = [
        f"{fault} by {source}"
        for source, theirs, atoms in references
        if (fault := difference(ours.answer, theirs, atoms, row.target.accuracy))
    ]
    return Outcome(ours, peers, faults, any(atoms for _, _, atoms in references))


def cause(run: Run) -> str:
    """Why a run gave no answer."""
    if run.stopped:
        return f"out of {run.stopped}"
    lines = (run.errors or run.output).strip().splitlines() or [f"exit status {run.status}"]
    return lines[-1 if lines[0].startswith("Traceback") else 0][:200]


def difference(ours: Answer, theirs: Answer, atoms: Iterable[str], accuracy: float) -> str | None:
    """The first atom that differs by more than its errors. One that is not listed has 0."""
    for atom in atoms:
        got, expected = ours.marginals.get(atom, 0.0), theirs.marginals.get(atom, 0.0)
        slack = min(accuracy, ours.errors.get(atom, 0.0)) + theirs.errors.get(atom, 0.0)
        if not math.isclose(got, expected, rel_tol=TOLERANCE, abs_tol=slack + 1e-14):
            return f"{atom} is {got}{f' ± {slack:.2g}' if slack else ''}, but {expected}"
    return None


def time_of(solver: Solver, given: Input, deadline: float) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        command = solver.prepare(given, Path(folder))
        runs = [measure(command, Path(folder), deadline)]
        if runs[0].status:
            return Timing(solver.name, runs[0], None)
        answer = solver.read(runs[0].output)
        if runs[0].seconds < QUICK:
            runs += [measure(command, Path(folder), OUR_DEADLINE) for _ in range(RUNS - 1)]
    if failed := next((run for run in runs if run.status), None):
        return Timing(solver.name, failed, None)
    return Timing(solver.name, sorted(runs, key=lambda run: run.seconds)[len(runs) // 2], answer)
