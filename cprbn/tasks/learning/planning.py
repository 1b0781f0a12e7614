"""Plan a dataset's cases: all in one plan if that is narrow enough, and otherwise one by one."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import LimitError
from cprbn.ground.formulas.cut import Cut
from cprbn.limits import FORMULA_CASES, Limits
from cprbn.plan.costs import native_cost
from cprbn.plan.jobs import Method, fits
from cprbn.plan.planner import Plan, make_plan
from cprbn.tasks.learning.grounding import GroundDataset
from cprbn.tasks.learning.problem import Case

_SMALL_TABLE = 5_000  # cases of a formula: a larger table is made only if no way avoids it
_PASSES = 50  # that a search is expected to make
_PLANNING_SECONDS = 1e-4  # for an event
_ENTRY_SECONDS = 4e-8  # up and down
_CHEAP_SECONDS = 2.0


class Planned(NamedTuple):
    cases: Sequence[Case]
    plan: Plan
    seconds: float  # predicted, for the planning and a whole search
    cut: Cut | None


def planned(dataset: GroundDataset, cases: Sequence[Case], limits: Limits) -> Iterator[Planned]:
    """The cases must be distinct."""

    def attempt(some: Sequence[Case], most: int) -> Planned | None:
        with suppress(LimitError):
            found = _plan(dataset, some, most, limits)
            return found if found.seconds < math.inf else None
        return None

    typical = sorted(cases, key=lambda case: len(case.literals))[len(cases) // 2]
    for most in (_SMALL_TABLE, FORMULA_CASES) if cases[1:] else ():
        together = attempt(cases, most)
        is_cheap = together and together.seconds < _CHEAP_SECONDS
        alone = None if is_cheap else attempt([typical], most)
        if together and (not alone or together.seconds < len(cases) * alone.seconds):
            yield together
            return
        if alone:
            break
    for done, case in enumerate(cases):
        progress.report("planning the cases", done / len(cases))
        with progress.listening(None):
            found = _plan(dataset, [case], FORMULA_CASES, limits)
        yield found


def _plan(dataset: GroundDataset, cases: Sequence[Case], most: int, limits: Limits) -> Planned:
    _, prepared, cut = dataset.group(cases, most)
    theory = prepared.stratified.theory
    method = Method("native" if cases[1:] else "auto", "divorce")  # a sweep takes one case
    plan = make_plan(theory, [], prepared.literals(), method, limits)
    if plan is None:
        raise dataset.impossible(cases[0])
    costs = [native_cost(job.divorced, job.shape, len(job.parts)) for job in plan.jobs]
    seconds = math.inf
    if plan.is_swept(limits):
        seconds = plan.sweep_cost.seconds
    elif not plan.obstacle and all(fits(cost, limits) for cost in costs):
        entries = sum([job.divorced.entries * len(job.parts) for job in plan.jobs])
        seconds = _ENTRY_SECONDS * entries * len(cases)
        seconds += sum([cost.seconds for cost in costs])
    return Planned(cases, plan, _PLANNING_SECONDS * len(theory.events) + _PASSES * seconds, cut)
