"""Run one row: time each solver, and hold the answers against each other."""

import math
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tests.bench.process import Run, measure
from tests.bench.rows import Row
from tests.bench.solvers import Solver
from tests.bench.theories import Theory

RUNS = 3
PATIENCE = 20  # a peer is stopped after this many times our time
OUR_DEADLINE = 120.0
QUICK_PEER = 1.0  # under this many seconds, a peer too gets the median of several runs
TOLERANCE = 1e-6


class Timing(NamedTuple):
    solver: str
    run: Run  # the one of median time
    marginals: dict[str, float] | None

    @property
    def has_time(self) -> bool:
        """Whether the solver needs at least the time measured, rather than having failed."""
        return self.marginals is not None or self.run.stopped == "time"


class Outcome(NamedTuple):
    ours: Timing
    peers: list[Timing]
    faults: list[str]

    @property
    def best(self) -> Timing | None:
        timed = [peer for peer in self.peers if peer.has_time]
        return min(timed, key=lambda peer: peer.run.seconds, default=None)


def compare(row: Row) -> Outcome:
    theory = row.theory()
    ours = _time(row.engine, theory, OUR_DEADLINE, math.inf)
    if ours.marginals is None:
        return Outcome(ours, [], [f"cprbn gave no answer: {cause(ours.run)}"])
    peers = [_time(peer, theory, PATIENCE * ours.run.seconds, QUICK_PEER) for peer in row.peers]
    faults = _differences(ours.marginals, theory.known, theory.known, "the known answer")
    for peer in peers:
        if peer.marginals is not None:
            atoms = ours.marginals | peer.marginals
            faults += _differences(ours.marginals, peer.marginals, atoms, peer.solver)
    return Outcome(ours, peers, faults)


def cause(run: Run) -> str:
    """Why a run gave no answer."""
    if run.stopped:
        return f"out of {run.stopped}"
    return " ".join((run.errors or run.output).split())[-200:] or f"exit status {run.status}"


def _time(solver: Solver, theory: Theory, deadline: float, repeat_below: float) -> Timing:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "theory").with_suffix(solver.suffix)
        path.write_text(solver.write(theory), "utf-8")
        while len(runs) < RUNS and (not runs or runs[0].seconds < repeat_below):
            runs.append(measure([*solver.command, str(path)], path.parent, deadline))
            if runs[-1].status:
                return Timing(solver.name, runs[-1], None)
    run = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
    found = {atom.replace(" ", ""): chance for atom, chance in solver.read(run.output).items()}
    return Timing(solver.name, run, found)


def _differences(
    ours: dict[str, float], theirs: dict[str, float], atoms: Iterable[str], source: str
) -> list[str]:
    """The first atom that differs, if any. An atom that is not listed has probability 0."""
    for atom in atoms:
        got, expected = ours.get(atom, 0.0), theirs.get(atom, 0.0)
        if not math.isclose(got, expected, rel_tol=TOLERANCE, abs_tol=1e-14):
            return [f"{atom} is {got}, but {source} gives {expected}"]
    return []
