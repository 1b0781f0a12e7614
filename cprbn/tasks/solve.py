"""From a ground theory with only positive loops to probabilities: plan, and run an engine."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cprbn.engines.sdd import engine as sdd
from cprbn.ground.theory import Theory
from cprbn.limits import Limits
from cprbn.plan.planner import Plan, make_plan


class Solution(NamedTuple):
    log_evidence: float  # if this is -inf, there are no marginals
    marginals: dict[int, float]


def plan_for(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], limits: Limits
) -> Plan | None:
    return make_plan(theory, asked, evidence, lambda: limits.memory() / sdd.BYTES_PER_STEP)


def solve(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], limits: Limits
) -> Solution:
    """The probabilities of some atoms, given that some literals hold."""
    plan = plan_for(theory, asked, evidence, limits)
    log_evidence, marginals = sdd.solve(plan, limits) if plan else (-math.inf, [])
    return Solution(
        min(0.0, log_evidence) if evidence else 0.0,
        {atom: min(1.0, probability) for atom, probability in zip(asked, marginals)},
    )
