"""The probability of each query, given the evidence."""

import math
import re
from typing import NamedTuple

from cprbn.ground.demand import Grounder
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Observation, Program
from cprbn.program.writer import show
from cprbn.tasks.faults import check_negation, impossible_evidence
from cprbn.tasks.prepare import Prepared, prepare
from cprbn.tasks.solve import solve

_NUMBER = re.compile(r"((?:(?<=[(\[, ])-)?[0-9]{1,18}(?:\.[0-9]+)?)")


class Answer(NamedTuple):
    marginals: dict[str, float]  # in natural order
    log_evidence: float
    engine: str


def marginals(
    program: Program, method: Method, limits: Limits, grounder: Grounder = "auto"
) -> Answer:
    prepared = prepare(program, grounder)
    check_negation(prepared, method if method.engine != "problog" else Method(), limits)
    if method.engine == "problog":
        return _by_problog(program, prepared)

    log_evidence, found, engine = solve(
        prepared.stratified.theory, prepared.open_atoms(), prepared.literals(), method, limits
    )
    if log_evidence == -math.inf:
        raise impossible_evidence(prepared, method, limits)
    probabilities = {
        program.label(goal): float(atom) if isinstance(atom, bool) else found[atom]
        for goal, atom in prepared.asked.items()
    }
    return Answer(in_natural_order(probabilities), log_evidence, engine)


def _by_problog(program: Program, prepared: Prepared) -> Answer:
    """Stock ProbLog's answer, now that our grounder has found no fault in the model."""
    from cprbn.engines.problog import engine as problog

    observed = [Observation(o.goal, str(o.value).lower()) for o in prepared.grounding.evidence]
    unfolded = program._replace(
        queries=tuple(asked.query for asked in prepared.grounding.asked), evidence=tuple(observed)
    )
    reported, log_evidence = problog.marginals(unfolded, prepared.grounding.theory)
    found = {program.label(goal): reported.get(show(goal), 0.0) for goal in prepared.asked}
    return Answer(in_natural_order(found), log_evidence, "problog")


def in_natural_order(by_label: dict[str, float]) -> dict[str, float]:
    """Sorted so that `state(9)` comes before `state(10)`."""

    def key(label: str) -> list[str | float]:
        return [float(part) if k % 2 else part for k, part in enumerate(_NUMBER.split(label))]

    return {label: by_label[label] for label in sorted(by_label, key=key)}
