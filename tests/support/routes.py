"""The ways through cprbn that are held against the naive twin."""

import math
import sys
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import NamedTuple
from unittest.mock import patch

from cprbn.api.asking import asking_of
from cprbn.api.languages.theory_question import read_question
from cprbn.cplogic.reader import read_program
from cprbn.engines.native.tensors import Logarithmic
from cprbn.engines.sdd.circuit import OverBudget
from cprbn.engines.sdd.formulas import solve_by_formulas
from cprbn.engines.sdd.swept import solve_swept
from cprbn.errors import Error, Source
from cprbn.limits import Limits, deep_terms
from cprbn.plan.causal.order import causal_order
from cprbn.plan.causal.sweep import sweep
from cprbn.plan.jobs import SPLITS, Method
from cprbn.plan.planner import make_plan
from cprbn.tasks.marginals import answer as solved
from cprbn.tasks.prepare import prepare
from cprbn.tasks.question import pose
from cprbn.tasks.solve import run_plan
from tests.oracles.prolog import OutOfScope
from tests.oracles.terms import write, write_case

# A few tangled theories are costly on some route. These make that route decline them quickly.
LIMITS = Limits(gigabytes=0.02)
BUDGET = 30_000
PROBLOG_CALLS = 300_000
SMALL_LIMITS = {
    "cprbn.engines.problog.guards.UNROLLING_STEPS": 2_000,
    "cprbn.ground.prolog.conditions.FINDALL_LISTS": 100,
}


class Declined(BaseException):
    """The route cannot take the theory. Not an `Exception`, which ProbLog's guards would catch."""


def plan_with_order(theory, asked, evidence, method, limits):
    """The plan, with the causal order that a small theory would do without."""
    plan = make_plan(theory, asked, evidence, method, limits)
    observed = {abs(literal): literal > 0 for literal in evidence}
    return plan and plan._replace(order=causal_order(theory, plan.loops, asked, observed))


def by_decomposition(plan, limits):
    if plan.obstacle or sum(job.divorced.entries for job in plan.jobs) > BUDGET:
        raise Declined
    return run_plan(plan._replace(order=None, sweep=None), limits)


def by_sweep(plan, _):
    layers = sweep(plan.order, plan.asked, BUDGET).layers
    if layers is None:
        raise Declined
    return solve_swept(layers, plan.asked), "sdd"


def by_formulas(plan, _):
    return solve_by_formulas(plan.order, plan.asked, BUDGET), "sdd"


class Route(NamedTuple):
    engine: str = "sdd"
    grounder: str = "auto"
    encoding: object = None  # takes the place of the SDD engine's own choice
    split: str = "auto"
    settings: tuple = ()  # pairs of a name in cprbn and what takes its place


ROUTES = {
    "default": Route(engine="auto"),
    **{f"native, {split}": Route(engine="native", split=split) for split in SPLITS},
    "top-down grounder": Route(grounder="problog"),
    "decomposition": Route(encoding=by_decomposition),
    "sweep": Route(encoding=by_sweep),
    "formulas": Route(encoding=by_formulas),
    "problog engine": Route(engine="problog"),
}

# Small theories do not reach these paths unless a threshold is moved.
UNFOLDED = ("plan.planner.absorb", lambda theory, _: theory)
MERGING = ("plan.tables.contraction._LARGE", 0)
BY_QUERY = tuple(
    (f"plan.jobs.{name}", 0)
    for name in ("_CHEAP_ENTRIES", "_CHEAP_PER_VARIABLE", "_SEPARATE_PER_VARIABLE")
)


def _native(split, *settings):
    return Route("native", split=split, settings=settings)


RARE_ROUTES = {
    "sdd, no coin folded": Route(settings=(UNFOLDED,)),
    "folding cut short": Route(settings=(("plan.rewrites.absorb._SMALLEST", 0.2),)),
    "logarithms": _native("divorce", UNFOLDED, ("engines.native.engine.Plain", Logarithmic)),
    "rescaling": _native("divorce", ("engines.native.tensors._SAFE", 1e-3)),
    "merging": _native("divorce", UNFOLDED, MERGING),
    "a part for each query": _native("divorce", *BY_QUERY),
    "several batches": _native("auto", ("engines.native.engine._BATCH_ENTRIES", 40)),
    "rank-one, merging": _native("rank-one", UNFOLDED, MERGING),
    "rank-one, rescaling": _native("rank-one", ("engines.native.tensors._SAFE", 1e-5)),
    "rank-one, causes first": _native(
        "rank-one", ("plan.tables.decomposition._ENTRIES_PER_FACTOR", 0)
    ),
    "rank-one, given up": _native("rank-one", ("engines.native.engine._TOLERANCE", 0)),
}


FINE = ("answered", "refused", "declined")


def verdict(case, truth, route):
    """`answered`, `refused` with good cause, `declined` by this route, or else what is wrong."""
    try:
        found = answer(case, route)
    except Declined:
        return "declined"
    except Error as error:
        if "a term that contains it" in error.message and case.domain is None:
            raise OutOfScope from None  # grounding also runs goals that no world reaches
        looping = truth.doubtful and "loop through negation" in error.message
        impossible = not truth.evidence and "evidence is impossible" in error.message
        return "refused" if looping or impossible else f"wrongly refused: {error}"
    if truth.undefined or not truth.evidence:
        return "answered, but must be refused"
    log_evidence = math.log(truth.evidence.numerator) - math.log(truth.evidence.denominator)
    if not math.isclose(found.log_evidence, log_evidence, abs_tol=1e-9):
        return f"log_evidence is {found.log_evidence}, not {log_evidence}"
    chances = {atom.replace(" ", ""): chance for atom, chance in found.marginals.items()}
    for atom in sorted(chances | truth.marginals):
        got, expected = chances.get(atom, 0), truth.marginals.get(atom, 0)
        if not math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-300 if expected else 1e-14):
            return f"{atom} is {got}, not {float(expected)}"
    return "answered"


def _only_by(encoding):
    return {
        "cprbn.tasks.solve.draft_plan": plan_with_order,
        "cprbn.tasks.solve._by_first_trial": lambda *_: None,
        "cprbn.tasks.solve.finish_plan": lambda plan, *_: plan,
        "cprbn.tasks.solve.run_plan": encoding,
    }


def answer(case, route):
    """What cprbn gives for a case. Raises its error, unless that only declines the case."""
    by_problog = route.engine == "problog"
    replaced = {
        **(_only_by(route.encoding) if route.encoding else {}),
        **SMALL_LIMITS,
        **{f"cprbn.{name}": value for name, value in route.settings},
    }
    with ExitStack() as stack:
        stack.enter_context(deep_terms())
        for name, value in replaced.items():
            stack.enter_context(patch(name, value))
        program = read_program([(Source("case", write_case(case)), None)])
        do = {write(atom): forced for atom, forced in case.do}
        question = read_question(asking_of([], {"do": do}))
        if by_problog:
            stack.enter_context(_bounded(PROBLOG_CALLS))
        try:
            program = pose(program, question)
            prepared = prepare(program, route.grounder)
            return solved(program, prepared, Method(route.engine, route.split), LIMITS)
        except OverBudget:
            raise Declined from None
        except Error as error:
            causes = ["too hard", "different lists", *["ProbLog"] * by_problog]
            if any(cause in error.message for cause in causes):
                raise Declined from None
            raise


@contextmanager
def _bounded(most):
    """ProbLog's own grounder may never finish. Calls are counted, as a clock is not repeatable."""
    calls = count()

    def watch(_, event, __):
        if event == "c_call" and next(calls) > most:
            raise Declined

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(None)
