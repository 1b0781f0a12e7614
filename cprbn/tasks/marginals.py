"""The probability of each query, given the evidence."""

import math
import re
import sys
import time
from typing import NamedTuple

from cprbn.engines.result import TooHard
from cprbn.errors import ImpossibleEvidence, LimitError
from cprbn.ground.formulas.cut import FaintEvidence
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Observation, Program
from cprbn.program.writer import show
from cprbn.tasks.faults import check_answerable, impossible_evidence
from cprbn.tasks.lifting import (
    DEEP,
    MARGIN,
    QUICK_TO_GROUND,
    SHALLOW,
    FewerQueries,
    Lifting,
    doubted,
    prepare_lifted,
    with_notes,
)
from cprbn.tasks.prepare import Prepared, prepare
from cprbn.tasks.solve import named, solve

_BELOW_DOUBLES = 850.0  # a depth at which what is left out cannot show in a probability
_NUMBER = re.compile(r"((?:(?<=[(\[, ])-)?[0-9]{1,18}(?:\.[0-9]+)?)")


class Errors(NamedTuple):
    """The half-widths of intervals that hold together 95 times in 100."""

    marginals: dict[str, float]
    log_evidence: float


class Answer(NamedTuple):
    marginals: dict[str, float]  # in natural order
    log_evidence: float
    engine: str
    errors: Errors | None = None  # None if the answer is exact


def marginals(program: Program, method: Method, limits: Limits) -> Answer:
    try:
        return _lifted(program, method, limits)
    except FewerQueries:
        found = [_lifted(program._replace(queries=(q,)), method, limits) for q in program.queries]
    if any(part.errors for part in found):
        raise LimitError("the queries can only be approximated one at a time")
    merged = {atom: chance for part in found for atom, chance in part.marginals.items()}
    return Answer(in_natural_order(merged), found[0].log_evidence, named(p.engine for p in found))


def _lifted(program: Program, method: Method, limits: Limits) -> Answer:
    """Lifts more deeply, or not at all, where what it has left out could show in the result."""
    start = time.monotonic()
    inner = method._replace(engine="auto") if method.engine == "lifted" else method
    lifting = prepare_lifted(program, method, limits)
    while True:
        is_last = lifting.depth > SHALLOW or lifting.lost == -math.inf
        depth = DEEP
        try:
            found = answer(program, lifting.prepared, inner, limits, start)
        except (ImpossibleEvidence, FaintEvidence) as error:
            if lifting.lost == -math.inf:
                raise
            if is_last and lifting.ground_size > QUICK_TO_GROUND:
                raise doubted(error, lifting.lost) from None
        except LimitError as error:
            raise with_notes(error, lifting.notes if lifting.ground_size else ()) from None
        else:
            if not lifting.is_lifted:
                return found
            log_evidence = min(0.0, found.log_evidence + lifting.scale) if program.evidence else 0.0
            least = 1 if is_last else min(found.marginals.values(), default=1)
            if log_evidence + math.log(max(least, sys.float_info.min)) > lifting.lost + MARGIN:
                return found._replace(log_evidence=log_evidence, engine="lifted")
            if is_last and lifting.ground_size > QUICK_TO_GROUND:
                raise LimitError("the evidence is too improbable for lifted inference")
            if log_evidence > lifting.lost + MARGIN:
                depth = _BELOW_DOUBLES - log_evidence
        lifting = (
            Lifting(prepare(program), [])
            if is_last
            else prepare_lifted(program, method, limits, depth)
        )


def answer(
    program: Program, prepared: Prepared, method: Method, limits: Limits, start: float = 0.0
) -> Answer:
    """`start` is when the work began on the monotonic clock, which an approximation needs."""
    check_defined(prepared, method, limits)
    if method.engine == "problog":
        return _by_problog(program, prepared)

    question = (prepared.stratified.theory, prepared.open_atoms(), prepared.literals())
    if method.approximate:
        from cprbn.tasks.approximate import solve_or_estimate

        (log_evidence, found, engine), spread = solve_or_estimate(*question, method, limits, start)
    else:
        (log_evidence, found, engine), spread = solve(*question, method, limits), None
    if log_evidence == -math.inf:
        raise impossible_evidence(prepared, method, limits)
    atoms = labelled(program, prepared)
    probabilities = {k: float(a) if isinstance(a, bool) else found[a] for k, a in atoms.items()}
    if spread is None:
        return Answer(probabilities, log_evidence, engine)
    errors = {k: 0.0 if isinstance(a, bool) else spread.marginals[a] for k, a in atoms.items()}
    return Answer(probabilities, log_evidence, engine, Errors(errors, spread.log_evidence))


def labelled(program: Program, prepared: Prepared) -> dict[str, int | bool]:
    """Each atom to report as the user writes it, and its number or its settled value."""
    return in_natural_order({program.label(goal): atom for goal, atom in prepared.asked.items()})


def check_defined(prepared: Prepared, method: Method, limits: Limits) -> None:
    """Always exactly, as no sample shows that an atom is never undefined."""
    try:
        check_answerable(prepared, method if method.engine != "problog" else Method(), limits)
    except TooHard as error:
        advice = (
            "This is the check that no possible world leaves an atom or a probability undefined, "
            "which --approximate cannot make."
        )
        raise TooHard(error.message, error.place, advice) from None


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


def in_natural_order[T](by_label: dict[str, T]) -> dict[str, T]:
    """Sorted so that `state(9)` comes before `state(10)`."""

    def key(label: str) -> list[str | float]:
        return [float(part) if k % 2 else part for k, part in enumerate(_NUMBER.split(label))]

    return {label: by_label[label] for label in sorted(by_label, key=key)}
