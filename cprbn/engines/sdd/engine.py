"""Run the cheaper side of a plan on SDDs, or refuse it with its predicted cost."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from cprbn import progress
from cprbn.engines.sdd.circuit import OverBudget, Result
from cprbn.engines.sdd.decomposed import compile_decomposed
from cprbn.engines.sdd.formulas import solve_by_formulas
from cprbn.engines.sdd.swept import solve_swept
from cprbn.errors import LimitError
from cprbn.limits import GIGABYTE, Limits
from cprbn.plan.forms import Test
from cprbn.plan.planner import Decomposed, Plan

BYTES_PER_STEP = 600
SECONDS_PER_STEP = 4e-6
# A decomposition's cost is a bound, which determinism can beat by far. So before a costly one is
# run or refused, there is a trial for a share of that cost, and of this many elements at most.
_TRIAL_SHARE = 0.25
_TRIAL = 1_500_000
_MANAGER_BYTES = 300e6  # PySDD's caches, and room for one operation to overshoot


def solve(plan: Plan, limits: Limits) -> Result:
    progress.report("compiling")
    asked, _, decomposed, order, sweep = plan
    if plan.is_swept and sweep and sweep.layers is not None:
        return solve_swept(sweep.layers, asked)
    trials: list[Callable[[float], Result]] = []
    fits = order is None or memory_needed(plan) <= limits.memory()
    if order:
        trials.append(partial(solve_by_formulas, order, asked))
    if not fits and isinstance(decomposed, Decomposed) and decomposed.is_complete:
        trials.append(partial(_solve_jobs, decomposed, asked))
    for trial in trials:
        room = (limits.memory() - _MANAGER_BYTES) / BYTES_PER_STEP
        if room > 0:
            with suppress(OverBudget):
                return trial(min(_TRIAL, _TRIAL_SHARE * plan.decomposed_cost, room))
    if isinstance(decomposed, LimitError):
        raise decomposed
    if not fits:
        raise _too_hard(decomposed, memory_needed(plan), limits)
    return _solve_jobs(decomposed, asked, math.inf)


def memory_needed(plan: Plan) -> float:
    """In bytes. Parts are compiled one at a time."""
    if plan.is_swept:
        return plan.swept_cost * BYTES_PER_STEP
    if isinstance(plan.decomposed, LimitError):
        return math.inf
    return max((job.cost for job in plan.decomposed.jobs), default=0) * BYTES_PER_STEP


def _solve_jobs(decomposed: Decomposed, asked: Sequence[int], budget: float) -> Result:
    logs: list[float] = []
    found: dict[Test, float] = {}
    for shape, decomposition, parts in decomposed.jobs:
        circuit = compile_decomposed(decomposition, shape.asked, budget)
        for part in parts:
            log_evidence, marginals = circuit(part.chances)
            if log_evidence == -math.inf:
                return log_evidence, []
            if part.owns_evidence:
                logs.append(log_evidence)
            found.update(zip(part.asked, marginals))
    return math.fsum(logs), [found[decomposed.tests[atom]] for atom in asked]


def _too_hard(decomposed: Decomposed, memory: float, limits: Limits) -> LimitError:
    shape, decomposition, _ = decomposed.jobs[0]
    return LimitError(
        f"the model is too hard for exact inference: a part with {len(shape.slots):,} variables "
        f"has width {decomposition.elimination.width}, and is predicted to take "
        f"{decomposed.cost:.1e} steps and {memory / GIGABYTE:.2g} GB, "
        f"where the memory limit is {limits.memory() / GIGABYTE:.2g} GB",
        advice="Fewer queries or less evidence can make it narrower. `cprbn plan` shows the costs.",
    )
