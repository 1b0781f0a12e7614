"""Prepare a question about the joint values of its queries, lifted where that keeps them."""

import math
from contextlib import suppress

from cprbn.errors import LimitError
from cprbn.lift.program.classes import is_promising
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Program
from cprbn.program.terms import is_ground
from cprbn.tasks.lifting import LARGE_CLASS, MARGIN, Lifting, prepare_lifted
from cprbn.tasks.prepare import Prepared, prepare
from cprbn.tasks.solve import solve


def prepare_jointly(program: Program, limits: Limits) -> Prepared:
    """A query with variables is not lifted: all the members of a class would share one atom."""
    is_named = all(is_ground(query.goal) and not query.body for query in program.queries)
    if is_named and is_promising(program, LARGE_CLASS):
        with suppress(LimitError):
            lifting = prepare_lifted(program, Method(), limits)
            if _loses_nothing(program, lifting, limits):
                return lifting.prepared
    return prepare(program)


def _loses_nothing(program: Program, lifting: Lifting, limits: Limits) -> bool:
    if lifting.lost == -math.inf:
        return True
    prepared, log_evidence = lifting.prepared, 0.0
    if program.evidence:
        found = solve(prepared.stratified.theory, [], prepared.literals(), Method(), limits)
        log_evidence = found.log_evidence + lifting.scale
    return log_evidence - math.log(2) * len(program.queries) > lifting.lost + MARGIN
