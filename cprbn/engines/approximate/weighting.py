"""Likelihood weighting, for a theory of any width."""

from collections.abc import Mapping, Sequence

from cprbn import progress
from cprbn.engines.approximate.budget import Budget
from cprbn.engines.result import Estimate
from cprbn.engines.sampling.bits import stream
from cprbn.engines.sampling.forward import batch_size, forward, predicted_seconds
from cprbn.engines.sampling.schedule import schedule, with_rare_outcomes_raised
from cprbn.engines.sampling.tally import ENOUGH, TOO_FEW, merged, tally_worlds
from cprbn.ground.theory import Theory
from cprbn.plan.rewrites.absorb import absorb

HOW = "by likelihood weighting"
ADVICE = "Less evidence raises their worth, and a higher --time-limit allows more of them."


def weigh(
    theory: Theory,
    asked: Sequence[int],
    observed: Mapping[int, bool],
    budget: Budget,
    deviations: float,
    seed: int,
) -> Estimate:
    theory = absorb(theory, [*asked, *observed])
    plan = with_rare_outcomes_raised(schedule(theory, asked, observed), theory)
    count = batch_size(plan.size())
    found = None
    for k, spent in enumerate(budget.batches(predicted_seconds(plan, count))):
        found = merged(found, tally_worlds(forward(plan, count, stream(seed, k))))
        progress.report("drawing", min(1.0, max(spent, found.effective / ENOUGH)))
        if found.effective >= ENOUGH:
            break
    assert found is not None
    if found.effective < TOO_FEW:
        raise found.too_few(HOW, ADVICE)
    return found.estimate(deviations)
