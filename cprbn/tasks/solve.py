"""From a ground theory to probabilities: simplify, remove loops, plan, and run an engine."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cprbn import progress
from cprbn.engines.sdd.engine import compile_job
from cprbn.limits import Limits
from cprbn.plan.forms import Test
from cprbn.plan.network import Network
from cprbn.plan.planner import Job, make_plan


class Solution(NamedTuple):
    log_evidence: float  # if this is -inf, there are no marginals
    marginals: dict[int, float]


def plan_for(network: Network, asked: Iterable[int], evidence: Iterable[int]) -> list[Job] | None:
    """The plan for some atoms, given that some literals hold."""
    observed: list[Test] = []
    for literal in evidence:
        variable, mask = network.tests[abs(literal)]
        observed.append((variable, mask if literal > 0 else ~mask))
    return make_plan(network.nodes, [network.tests[atom] for atom in asked], observed)


def solve(
    network: Network, asked: Sequence[int], evidence: Iterable[int], limits: Limits
) -> Solution:
    jobs = plan_for(network, asked, evidence)
    if jobs is None:
        return Solution(-math.inf, {})
    logs: list[float] = []
    found: dict[Test, float] = {}
    for job in sorted(jobs, key=lambda job: -job.strategy.cost):  # a refusal comes first
        progress.report("compiling")
        circuit = compile_job(job, limits)
        progress.report("counting")
        for part in job.parts:
            log_evidence, marginals = circuit(part.chances)
            if log_evidence == -math.inf:
                return Solution(log_evidence, {})
            if part.owns_evidence:
                logs.append(log_evidence)
            found.update(zip(part.asked, marginals))
    marginals_by_atom = {atom: min(1.0, found[network.tests[atom]]) for atom in asked}
    return Solution(min(0.0, math.fsum(logs)), marginals_by_atom)
