"""Choose an encoding for a part and compile it, or refuse it with its predicted cost."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cprbn.engines.sdd.causal import compile_causal
from cprbn.engines.sdd.circuit import Circuit, OverBudget
from cprbn.engines.sdd.decomposed import compile_decomposed
from cprbn.errors import LimitError
from cprbn.limits import Limits
from cprbn.plan.causal import MOST_CHOICES
from cprbn.plan.planner import Job

BYTES_PER_STEP = 300
SECONDS_PER_STEP = 2e-6
# Both predictions are bounds, which determinism can beat by far. So an encoding that is not
# chosen is first tried for a share of the chosen one's cost, and for this many elements at most.
_TRIAL_SHARE = 0.5
_TRIAL = 3_000_000


def compile_job(job: Job, limits: Limits) -> Circuit:
    shape, strategy, _ = job
    decomposition, causal = strategy
    decomposed = partial(compile_decomposed, decomposition, shape.asked)
    if causal is None:
        return decomposed(math.inf)
    room = limits.memory() / BYTES_PER_STEP
    fits = strategy.cost <= room
    trials: list[Callable[[float], Circuit]] = []
    if sum(len(cause.values) - 1 for _, cause in causal.steps) <= MOST_CHOICES:
        if fits and strategy.is_causal:
            return compile_causal(shape, causal, math.inf)
        trials.append(partial(compile_causal, shape, causal))
    if not fits and decomposition.elimination.buckets:
        trials.append(decomposed)
    for trial in trials:
        with suppress(OverBudget):
            return trial(min(_TRIAL, _TRIAL_SHARE * strategy.cost, room))
    if not fits:
        raise too_hard(job, limits)
    return decomposed(math.inf)


def too_hard(job: Job, limits: Limits) -> LimitError:
    cost = job.strategy.cost
    return LimitError(
        f"the model is too hard for exact inference: a part with {len(job.shape.slots):,} "
        f"variables has width {job.strategy.decomposition.elimination.width}, and is predicted "
        f"to take {cost:.1e} steps and {cost * BYTES_PER_STEP / 1e9:.2g} GB, "
        f"where the memory limit is {limits.memory() / 1e9:.2g} GB",
        advice="Fewer queries or less evidence can make it narrower. `cprbn plan` shows the costs.",
    )
