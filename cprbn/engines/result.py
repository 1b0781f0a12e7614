"""What an engine gives back: a result, or a refusal with the predicted cost."""

from typing import NamedTuple

from cprbn.errors import LimitError
from cprbn.limits import GIGABYTE, Limits
from cprbn.plan.costs import Cost
from cprbn.plan.jobs import Job, fits

Result = tuple[float, list[float]]  # log P(evidence), and the probability of each thing asked

ADVICE = (
    "Fewer queries or less evidence can make it narrower. "
    "With --approximate, `run` and `sample` give an estimate and its error."
)
_FAR_ABOVE = 5  # times the time limit, which is more than a prediction is off by


class Estimate(NamedTuple):
    result: Result
    errors: Result  # the half-width for each of its numbers


class TooHard(LimitError):
    """Exact inference is predicted not to fit the limits."""


def is_feasible(cost: Cost, limits: Limits) -> bool:
    """Whether it is worth starting."""
    in_time = limits.seconds is None or cost.seconds <= max(1.0, _FAR_ABOVE * limits.seconds)
    return in_time and fits(cost, limits)


def too_hard(job: Job, limits: Limits, aside: str = "") -> TooHard:
    elimination = (job.signed or job.divorced).elimination
    seconds, memory = job.cost
    need = f"{elimination.entries:.1e} steps, {seconds:.2g} s and {memory / GIGABYTE:.2g} GB"
    limit = f"memory limit is {limits.memory() / GIGABYTE:.2g} GB"
    if limits.seconds is not None and fits(job.cost, limits):
        limit = f"time limit is {limits.seconds:g} s"
    return TooHard(
        f"the model is too hard for exact inference: a part with {len(job.shape.slots):,} "
        f"variables has width {elimination.width}, and is predicted to take "
        f"{need if elimination.is_complete else 'more than 1e60 steps'}{aside}, where the {limit}",
        advice=ADVICE,
    )
