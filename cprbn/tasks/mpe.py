"""The most probable joint values of the query atoms, with all else summed out."""

import math

from cprbn.engines.native.maximum import maximise
from cprbn.engines.result import TooHard, is_feasible, too_hard
from cprbn.limits import Limits
from cprbn.plan.forms import Test
from cprbn.plan.jobs import Method
from cprbn.plan.maximum import plan_maximum
from cprbn.program.rules import Program
from cprbn.tasks.faults import check_answerable, impossible_evidence
from cprbn.tasks.joint import prepare_jointly
from cprbn.tasks.marginals import labelled
from cprbn.tasks.results import MostProbable

_ADVICE = (
    "What is summed out ties together all the query atoms around it. "
    "Ask about fewer atoms, or also about the hidden ones between them."
)


def mpe(program: Program, limits: Limits) -> MostProbable:
    prepared = prepare_jointly(program, limits)
    check_answerable(prepared, Method(), limits)
    plan = plan_maximum(prepared.stratified.theory, prepared.open_atoms(), prepared.literals())
    if plan is None:
        raise impossible_evidence(prepared, Method(), limits)
    for job, _ in plan.jobs:
        if not is_feasible(job.cost, limits):
            raise TooHard(too_hard(job, limits).message, advice=_ADVICE)
    logs: list[float] = []
    passes: dict[Test, bool] = {}
    for job, maximised in plan.jobs:
        for part, (log, passing) in zip(job.parts, maximise(job, maximised)):
            if math.isnan(log):
                raise impossible_evidence(prepared, Method(), limits)
            logs.append(log)
            passes.update(zip(part.asked, passing))
    assignment = {
        label: atom if isinstance(atom, bool) else passes[plan.tests[atom]]
        for label, atom in labelled(program, prepared).items()
    }
    log_probability = min(0.0, math.fsum(logs))
    return MostProbable(assignment, math.exp(log_probability), log_probability)
