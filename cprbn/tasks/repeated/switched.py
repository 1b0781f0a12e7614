"""One plan for any values of some observations, each of which may also be left out.

An atom is observed through a guard that passes with one chance if it holds, and with another if
it does not. So a row of evidence is a row of chances, and the engines take many rows at once.
"""

import math
from collections.abc import Sequence
from typing import Any

from cprbn.engines.result import Result, is_feasible
from cprbn.engines.sdd.circuit import Circuit
from cprbn.engines.sdd.decomposed import compile_decomposed
from cprbn.errors import LimitError
from cprbn.ground.theory import Event, Theory
from cprbn.limits import Limits
from cprbn.plan.costs import IMPOSSIBLE, Cost, native_cost, sdd_cost
from cprbn.plan.jobs import Job, Method, make_jobs
from cprbn.plan.planner import Plan, condensed, observations, observed_network
from cprbn.plan.rewrites.systems import Extension, find_loops
from cprbn.plan.tape import Tape
from cprbn.tasks.solve import collect, named, solve_job

Values = tuple[bool | None, ...]  # of the switched atoms; None is unobserved

_SMALLEST = 1e-150  # a product on the tape below this is in danger of underflow


class Switched:
    """`evidence` is fixed. With `tunable`, `retune` can change the theory's chances."""

    def __init__(
        self,
        theory: Theory,
        asked: Sequence[int],
        evidence: Sequence[int],
        switches: Sequence[int],
        method: Method,
        limits: Limits,
        tunable: bool = False,
    ) -> None:
        self._tape, self._limits = Tape(), limits
        self._question = (asked, evidence, switches, method, limits)
        self._structure = _structure(theory) if tunable else None
        self._chances = _chances(theory) if tunable else []
        self._circuits: dict[int, Circuit] = {}
        guarded, number = Extension(theory), self._tape.number
        guarded.events += [
            event._replace(chances=tuple(map(number, event.chances)), rest=number(event.rest))
            if tunable and not event.is_certain
            else event
            for event in theory.events
        ]
        guards = [guarded.atom() for _ in switches]
        guarded.events += [
            Event((guard,), (number(0.5),), number(0.5), (literal,))
            for guard, atom in zip(guards, switches)
            for literal in (atom, -atom)
        ]
        plan = _planned(guarded.theory(), asked, [*evidence, *guards], method, limits)
        self._plan = plan and plan._replace(jobs=list(map(self._on_tape, plan.jobs)))

    def _on_tape(self, job: Job) -> Job:
        """With each chance's position in its place."""
        positions: Any = self._tape.positions
        return job._replace(parts=[p._replace(chances=positions(p.chances)) for p in job.parts])

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_circuits": {}, "_structure": None}

    @property
    def engine(self) -> str:
        return named(job.engine for job in self._plan.jobs) if self._plan else ""

    def seconds(self, rows: int) -> float:
        """Predicted. Infinite if there is no plan that fits the limits."""
        costs = [_cost(job, rows) for job in self._plan.jobs] if self._plan else [IMPOSSIBLE]
        fit = all(
            is_feasible(Cost(cost.seconds / rows, cost.memory), self._limits) for cost in costs
        )
        return sum(cost.seconds for cost in costs) if fit else math.inf

    def numbers_per_row(self) -> int:
        parts = [part for job in self._plan.jobs for part in job.parts] if self._plan else []
        return sum(len(part.chances) for part in parts) + len(self._tape.forwards([]))

    def retune(
        self,
        theory: Theory,
        asked: Sequence[int],
        evidence: Sequence[int],
        switches: Sequence[int],
        method: Method,
        limits: Limits,
    ) -> bool:
        """Take the chances of a theory, if nothing else sets it apart from the planned one."""
        if self._structure is None or self._question != (asked, evidence, switches, method, limits):
            return False
        if self._structure != _structure(theory):
            return False
        chances = _chances(theory)
        pairs = zip(self._tape.forwards(self._chances), self._tape.forwards(chances))
        if any(new != old and new < _SMALLEST for old, new in pairs):
            return False
        self._chances = chances
        return True

    def __call__(self, rows: Sequence[Values]) -> list[Result]:
        plan = self._plan
        assert plan is not None
        solved = {id(job): self._solve(k, job, rows) for k, job in enumerate(plan.jobs)}

        def result(row: int) -> Result:
            return collect(plan, lambda job: solved[id(job)][row :: len(rows)])

        return list(map(result, range(len(rows))))

    def _solve(self, number: int, job: Job, rows: Sequence[Values]) -> list[Result]:
        """For each part, a result for each row."""
        if job.engine == "native":
            return solve_job(job._replace(parts=self._batched(job, rows)), self._limits)
        if number not in self._circuits:
            self._circuits[number] = compile_decomposed(job.divorced, job.shape.asked, math.inf)
        tapes = [self._tape.forwards(self._inputs(row)) for row in rows]
        parts: Any = job.parts
        return [self._circuits[number]([t[k] for k in p.chances]) for p in parts for t in tapes]

    def _batched(self, job: Job, rows: Sequence[Values]) -> list[Any]:
        import numpy as np

        # The tape plays a whole column of rows at each step.
        guards = np.array([_guards(row) for row in rows]).T
        values = self._tape.forwards([*self._chances, *guards])
        table = np.empty((len(values), len(rows)))
        for line, value in zip(table, values):
            line[:] = value
        parts: Any = job.parts
        return [part._replace(chances=row) for part in parts for row in table[part.chances].T]

    def _inputs(self, row: Values) -> list[float]:
        return self._chances + _guards(row)


_GUARDS = {True: (1.0, 0.0, 0.0, 1.0), False: (0.0, 1.0, 1.0, 0.0), None: (1.0, 0.0, 1.0, 0.0)}


def _guards(row: Values) -> list[float]:
    return [chance for value in row for chance in _GUARDS[value]]


def _planned(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], method: Method, limits: Limits
) -> Plan | None:
    """By tree decomposition alone, and with no long search: a fresh plan is there for the rest."""
    if (observed := observations(evidence)) is None:
        return None
    theory = condensed(theory, [*asked, *observed])
    loops = find_loops(theory)
    try:
        (nodes, tests), domains = observed_network(theory, loops, asked, observed)
    except LimitError:
        return None
    if domains is None:
        return None
    method = method._replace(split="divorce")
    jobs = make_jobs(nodes, domains, [tests[atom] for atom in asked], method, limits)
    return Plan(asked, loops, jobs, tests)


def _cost(job: Job, rows: int) -> Cost:
    if job.slices:  # a plan under each row's evidence is narrower, and is sliced if need be
        return IMPOSSIBLE
    if job.engine == "native":
        return native_cost(job.divorced, job.shape, rows * len(job.parts))
    return sdd_cost(job.divorced, rows * len(job.parts))


def _structure(theory: Theory) -> object:
    events = [(e.heads, e.body, [not p for p in (*e.chances, e.rest)]) for e in theory.events]
    return events, theory.aggregates


def _chances(theory: Theory) -> list[float]:
    return [p for e in theory.events if not e.is_certain for p in (*e.chances, e.rest)]
