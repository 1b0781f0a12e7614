"""Marginals under --approximate: exact where that fits the limits, and estimated elsewhere."""

import math
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from cprbn.engines.approximate.engine import estimate
from cprbn.engines.approximate.findings import findings_of
from cprbn.engines.approximate.weighting import weigh
from cprbn.engines.result import Estimate, Result, TooHard, too_hard
from cprbn.engines.sampling.tally import deviations_for
from cprbn.graphs import Partition
from cprbn.ground.theory import Theory, inputs_of
from cprbn.limits import Limits
from cprbn.plan.jobs import Job, Method, fits
from cprbn.plan.planner import Plan, make_plan
from cprbn.tasks.allowance import Allowance
from cprbn.tasks.solve import Solution, collect, named, run_plan, solution_of, solve_job

# Each of these ends when such a share of the time limit has passed.
_PLANNING = 0.4
_LONG_SHOT = 0.3  # an exact attempt that is predicted to fail
_EASY_PARTS = 0.5
_EXACT = 0.75  # of the time that is left, for an attempt that is predicted to fit
_TRIFLE = 0.05  # seconds, for a job that is solved exactly however late it is
_SEED = 0


class Estimated(NamedTuple):
    solution: Solution
    errors: Solution | None  # the half-width for each of its numbers; None if they are exact


def solve_or_estimate(
    theory: Theory,
    asked: Sequence[int],
    evidence: Sequence[int],
    method: Method,
    limits: Limits,
    start: float,
) -> Estimated:
    """`start` is when the time limit began, on the monotonic clock."""
    solver = _Solver(theory, method, Allowance(limits, start), deviations_for(len(asked) + 1))
    return solver.solve(asked, evidence)


class _Solver(NamedTuple):
    theory: Theory
    method: Method
    allowance: Allowance
    deviations: float

    def solve(self, asked: Sequence[int], evidence: Sequence[int]) -> Estimated:
        plan = self._plan(asked, evidence)
        if plan is None:
            return Estimated(Solution(-math.inf, {}, self.method.engine), None)
        room = self.allowance.room()
        cost = plan.sweep_cost if plan.is_swept(room) else plan.jobs_cost
        likely = fits(cost, room) and cost.seconds <= self.allowance.left(1.0)
        attempt = (
            self.allowance.from_now().until(_EXACT) if likely else self.allowance.until(_LONG_SHOT)
        )
        with suppress(TooHard), attempt:
            result, engine = run_plan(plan, room, too_hard)
            return Estimated(solution_of(result, asked, evidence, engine, self.method), None)
        hard = self._hard_jobs(plan, room)
        wide = [job for job in hard if not findings_of(job.shape)]
        if hard and not wide:
            with suppress(TooHard):
                return self._by_findings(plan, evidence, hard, room)
        tests = {test for job in wide or hard for part in job.parts for test in part.asked}
        return self._by_weighting(asked, evidence, [a for a in asked if plan.tests.get(a) in tests])

    def _plan(self, asked: Sequence[int], evidence: Sequence[int]) -> Plan | None:
        """Under a time limit the search for a causal order, which can be long, comes second."""
        question, room = (self.theory, asked, evidence), self.allowance.room()
        if room.seconds is None or self.method.engine == "native":
            return make_plan(*question, self.method, room)
        start = time.monotonic()
        plan = make_plan(*question, self.method._replace(engine="native"), room)
        if 2 * (time.monotonic() - start) < self.allowance.left(_PLANNING):
            with self.allowance.until(_PLANNING):
                return make_plan(*question, self.method, room)
        return plan

    def _hard_jobs(self, plan: Plan, room: Limits) -> list[Job]:
        """Those that do not fit beside the cheaper ones. The costliest has just failed to."""
        jobs = sorted(plan.jobs, key=lambda job: (not fits(job.cost, room), job.cost.seconds))
        left = self.allowance.left(_EASY_PARTS)
        for k, job in enumerate(jobs):
            left -= job.cost.seconds
            if not fits(job.cost, room) or (left < 0 and job.cost.seconds > _TRIFLE):
                return jobs[k:]
        return jobs[-1:]

    def _by_findings(
        self, plan: Plan, evidence: Sequence[int], hard: list[Job], room: Limits
    ) -> Estimated:
        found: dict[int, list[Estimate]] = {}
        easy = [job for job in plan.jobs if not any(job is other for other in hard)]
        for job in easy:
            found[id(job)] = [Estimate(r, (0.0, [0.0] * len(r[1]))) for r in solve_job(job, room)]
        parts = [(job, part) for job in hard for part in job.parts]
        budget = self.allowance.budget()
        for k, (job, part) in enumerate(parts):
            own = budget.share(1 / len(parts), len(parts) - k)
            one = estimate(part.shape, part.chances, own, self.deviations, _SEED + k)
            found.setdefault(id(job), []).append(one)

        def gathered(field: int) -> Result:
            return collect(plan, lambda job: [one[field] for one in found[id(job)]])

        engine = named(["importance-sampling", *(job.engine for job in easy)])
        return self._estimated(Estimate(gathered(0), gathered(1)), plan.asked, evidence, engine)

    def _by_weighting(
        self, asked: Sequence[int], evidence: Sequence[int], hard: list[int]
    ) -> Estimated:
        """What is independent of the hard atoms is solved apart, lest its evidence cost draws."""
        linked = _linked(self.theory, hard) if hard else range(len(self.theory.names))
        own_asked = [atom for atom in asked if atom in linked]
        own_evidence = [literal for literal in evidence if abs(literal) in linked]
        rest = Estimated(Solution(0.0, {}, ""), None)
        if len(own_asked) + len(own_evidence) < len(asked) + len(evidence):
            rest = self.solve(
                [atom for atom in asked if atom not in linked],
                [literal for literal in evidence if abs(literal) not in linked],
            )
        if rest.solution.log_evidence == -math.inf:
            return rest
        observed = {abs(literal): literal > 0 for literal in own_evidence}
        budget = self.allowance.budget()
        found = weigh(self.theory, own_asked, observed, budget, self.deviations, _SEED)
        own = self._estimated(found, own_asked, own_evidence, "likelihood-weighting")
        assert own.errors is not None
        no_errors = Solution(0.0, dict.fromkeys(rest.solution.marginals, 0.0), "")
        return Estimated(
            _joined(own.solution, rest.solution), _joined(own.errors, rest.errors or no_errors)
        )

    def _estimated(
        self, found: Estimate, asked: Sequence[int], evidence: Sequence[int], engine: str
    ) -> Estimated:
        log_error, errors = found.errors
        return Estimated(
            solution_of(found.result, asked, evidence, engine, self.method),
            Solution(log_error if evidence else 0.0, dict(zip(asked, errors)), engine),
        )


def _joined(first: Solution, second: Solution) -> Solution:
    return Solution(
        first.log_evidence + second.log_evidence,
        first.marginals | second.marginals,
        named([first.engine, second.engine]),
    )


def _linked(theory: Theory, atoms: list[int]) -> Collection[int]:
    """The atoms that events join to some atoms."""
    partition = Partition(len(theory.names))
    for atom, inputs in enumerate(inputs_of(theory)):
        for other in inputs:
            partition.join(other, atom)
    for event in theory.events:
        for head in event.heads[1:]:
            partition.join(event.heads[0], head)
    leaders = set(map(partition.find, atoms))
    return {atom for atom in range(len(theory.names)) if partition.find(atom) in leaders}
