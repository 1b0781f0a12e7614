"""What an engine gives back: a result, or a refusal with the predicted cost."""

from cprbn.errors import LimitError
from cprbn.limits import GIGABYTE, Limits
from cprbn.plan.jobs import Job

Result = tuple[float, list[float]]  # log P(evidence), and the probability of each thing asked


class TooHard(LimitError):
    """Exact inference is predicted not to fit the limits."""


def too_hard(job: Job, limits: Limits) -> TooHard:
    elimination = (job.signed or job.divorced).elimination
    seconds, memory = job.cost
    need = f"{elimination.entries:.1e} steps, {seconds:.2g} s and {memory / GIGABYTE:.2g} GB"
    return TooHard(
        f"the model is too hard for exact inference: a part with {len(job.shape.slots):,} "
        f"variables has width {elimination.width}, and is predicted to take "
        f"{need if elimination.is_complete else 'more than 1e60 steps'}, "
        f"where the memory limit is {limits.memory() / GIGABYTE:.2g} GB",
        advice="Fewer queries or less evidence can make it narrower. If it is wide because of "
        "noisy-or findings, --approximate gives an answer with its error.",
    )
