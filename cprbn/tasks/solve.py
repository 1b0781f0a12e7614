"""From a ground theory with only positive loops to probabilities: plan, and run the engines."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from cprbn import progress
from cprbn.engines.result import ADVICE, Result, TooHard, is_feasible, too_hard
from cprbn.engines.sdd.circuit import OverBudget
from cprbn.engines.sdd.decomposed import compile_decomposed
from cprbn.engines.sdd.formulas import solve_by_formulas
from cprbn.engines.sdd.swept import solve_swept
from cprbn.ground.theory import Theory
from cprbn.limits import Limits
from cprbn.plan.costs import SDD_BYTES, free_memory
from cprbn.plan.forms import Test
from cprbn.plan.jobs import Job, Method, fits
from cprbn.plan.planner import Plan, draft_plan, finish_plan
from cprbn.plan.slices import find_slices

# A decomposition's cost is a bound, which determinism can beat by far on an SDD. So before a costly
# one is run or refused come trials, of this many elements for each of its seconds, or in all.
_TRIAL_RATE = 150_000
_TRIAL = 1_500_000
_ELEMENTS_PER_SECOND = 700_000  # that a trial makes
_MANAGER_BYTES = 300e6  # PySDD's caches, and room for one operation to overshoot
_A_DAY = 86_400


class Solution(NamedTuple):
    log_evidence: float  # if this is -inf, there are no marginals
    marginals: dict[int, float]
    engine: str


def solve(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], method: Method, limits: Limits
) -> Solution:
    """The probabilities of some atoms, given that some literals hold."""
    draft = draft_plan(theory, asked, evidence, method, limits)
    if draft and (first := _by_first_trial(draft, limits)):
        return solution_of(first, asked, evidence, "sdd", method)
    plan = draft and finish_plan(draft._replace(tried=draft.first_trial), method, limits)
    if plan is None:
        return Solution(-math.inf, {}, method.engine)
    result, engine = run_plan(plan, limits)
    return solution_of(result, asked, evidence, engine, method)


def solution_of(
    result: Result, asked: Sequence[int], evidence: Sequence[int], engine: str, method: Method
) -> Solution:
    return Solution(
        min(0.0, result[0]) if evidence else 0.0,
        {atom: min(1.0, probability) for atom, probability in zip(asked, result[1])},
        engine or ("native" if method.engine == "native" else "sdd"),
    )


def _refusal(job: Job, limits: Limits) -> TooHard:
    """With the cost of slices, if it is only memory that is lacking. Finding it takes seconds."""
    aside = ""
    if job.engine == "native" and not fits(job.cost, limits) and job.cost.seconds < _A_DAY:
        found = find_slices(job.divorced, job.shape, len(job.parts), free_memory(limits))
        if found and found.number > 1:
            aside = (
                f" (or {found.cost.seconds:,.0f} s in {found.number:,} slices, "
                "which a --time-limit above that allows)"
            )
    return too_hard(job, limits, aside)


def run_plan(
    plan: Plan, limits: Limits, refusal: Callable[[Job, Limits], TooHard] = _refusal
) -> tuple[Result, str]:
    """The result, and the engines that gave it."""
    progress.report("compiling")
    if plan.is_swept(limits) and plan.sweep and plan.sweep.layers is not None:
        return solve_swept(plan.sweep.layers, plan.asked), "sdd"
    if plan.order and (result := _by_trial(plan, limits)):
        return result, "sdd"
    if plan.obstacle:
        raise TooHard(plan.obstacle.message, plan.obstacle.place, ADVICE)
    for job in plan.jobs:
        if not is_feasible(job.cost, limits):
            raise refusal(job, limits)
    engines = named(job.engine for job in plan.jobs)
    return collect(plan, lambda job: solve_job(job, limits)), engines


def named(engines: Iterable[str]) -> str:
    """Each once, as in `sdd+native`."""
    names = {name for joined in engines for name in joined.split("+") if name}
    return "+".join(sorted(names, reverse=True))


def solve_job(job: Job, limits: Limits, budget: float = math.inf) -> list[Result]:
    if job.engine == "native":
        from cprbn.engines.native import engine as native

        return native.solve_job(job, limits)
    circuit = compile_decomposed(job.divorced, job.shape.asked, budget)
    return [circuit(part.chances) for part in job.parts]


def collect(plan: Plan, solve_parts: Callable[[Job], list[Result]]) -> Result:
    logs: list[float] = []
    found: dict[Test, float] = {}
    for job in plan.jobs:
        for part, (log_evidence, marginals) in zip(job.parts, solve_parts(job)):
            if log_evidence == -math.inf:
                return log_evidence, []
            if part.owns_evidence:
                logs.append(log_evidence)
            found.update(zip(part.asked, marginals))
    return math.fsum(logs), [found[plan.tests[atom]] for atom in plan.asked]


def trial_room(limits: Limits) -> float:
    """The elements that a trial can hold."""
    return (limits.memory() - _MANAGER_BYTES) / SDD_BYTES


def _by_first_trial(draft: Plan, limits: Limits) -> Result | None:
    if draft.order and draft.first_trial:
        budget = min(draft.first_trial * _ELEMENTS_PER_SECOND, trial_room(limits))
        with suppress(OverBudget):
            return solve_by_formulas(draft.order, draft.asked, budget) if budget > 0 else None
    return None


def _by_trial(plan: Plan, limits: Limits) -> Result | None:
    cost = plan.jobs_cost
    worth = _TRIAL_RATE * cost.seconds if is_feasible(cost, limits) else math.inf
    budget = min(_TRIAL, trial_room(limits), worth)
    if budget <= 0 or plan.order is None:
        return None
    if budget > plan.tried * _ELEMENTS_PER_SECOND:
        with suppress(OverBudget):
            return solve_by_formulas(plan.order, plan.asked, budget)

    def is_easy(job: Job) -> bool:
        return is_feasible(job.cost, limits) and not job.slices

    if (
        plan.obstacle
        or (is_feasible(cost, limits) and all(map(is_easy, plan.jobs)))
        or not all(j.divorced.elimination.is_complete for j in plan.jobs)
    ):
        return None

    def within_budget(job: Job) -> list[Result]:
        if is_easy(job):
            return solve_job(job, limits)
        return solve_job(job._replace(engine="sdd"), limits, budget)

    with suppress(OverBudget):
        return collect(plan, within_budget)
    return None
