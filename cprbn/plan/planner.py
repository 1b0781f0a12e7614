"""Plan a question both ways, by tree decomposition and by causal order, with a cost for each."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import LimitError
from cprbn.ground.theory import Theory
from cprbn.limits import Limits
from cprbn.plan.causal.order import CausalOrder, causal_order
from cprbn.plan.causal.sweep import Sweep, sweep
from cprbn.plan.costs import IMPOSSIBLE, NUMPY_IMPORT_SECONDS, SDD_BYTES, SWEEP_SECONDS, Cost
from cprbn.plan.forms import Test
from cprbn.plan.jobs import Job, Method, fits, make_jobs, patience, refined, sliced
from cprbn.plan.rewrites.absorb import absorb
from cprbn.plan.rewrites.loops import remove_loops, unrolled_rules
from cprbn.plan.rewrites.systems import find_loops
from cprbn.plan.rewrites.totals import merge_high_totals
from cprbn.plan.tables.network import Network, build_network
from cprbn.plan.tables.parts import restrict

# A plan below this many seconds, plus this many for each variable or event, is not worth improving.
_CHEAP = 0.1
_CHEAP_PER_VARIABLE, _CHEAP_PER_EVENT = 3e-4, 6e-5
_UNROLLED_RULE_SECONDS, _WORTH_POSTPONING = 3e-4, 0.3
_SEARCH_GAIN = 4  # about the most that a longer search for a decomposition saves
_MOVES_PER_WORLD = 50  # beyond this, a sweep is lost in guesses, and formulas will do better
_WORTH_A_TRIAL, _LONGEST_TRIAL = 0.04, 2.2  # seconds
_FEW_CHOICES = 50  # in bits


class Plan(NamedTuple):
    asked: Sequence[int]
    loops: list[list[int]]
    jobs: list[Job]
    tests: dict[int, Test]  # what each atom means in the jobs
    obstacle: LimitError | None = None  # why there are no jobs, if the loops could not be removed
    order: CausalOrder | None = None  # None if the jobs are cheap anyway, or no SDD is wanted
    sweep: Sweep | None = None
    is_cheap: bool = False
    first_trial: float = 0.0  # the seconds that formulas over the choices get before any search
    tried: float = 0.0  # the seconds that they have had, in vain
    postponed: Theory | None = None  # whose jobs take so long to make that the trial comes first

    @property
    def jobs_cost(self) -> Cost:
        """Jobs run one at a time."""
        return self._in_turn([job.cost for job in self.jobs])

    @property
    def rival_cost(self) -> Cost:
        """What a sweep must beat. Signed terms tend to cancel on loops, so they do not count."""
        return self._in_turn([job.sure_cost if self.loops else job.cost for job in self.jobs])

    def _in_turn(self, costs: Sequence[Cost]) -> Cost:
        if self.obstacle:
            return IMPOSSIBLE
        return Cost(sum([c.seconds for c in costs]), max([c.memory for c in costs], default=0))

    @property
    def sweep_cost(self) -> Cost:
        if self.sweep is None or self.sweep.layers is None:
            return IMPOSSIBLE
        return Cost(self.sweep.size * SWEEP_SECONDS, self.sweep.size * SDD_BYTES)

    def is_swept(self, limits: Limits) -> bool:
        if self.sweep_cost == IMPOSSIBLE:
            return False
        rival = self.rival_cost
        return self.sweep_cost.seconds < 2 * rival.seconds or not fits(rival, limits)


def make_plan(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], method: Method, limits: Limits
) -> Plan | None:
    """None if the evidence is plainly impossible."""
    draft = draft_plan(theory, asked, evidence, method, limits)
    return draft and finish_plan(draft, method, limits)


def draft_plan(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], method: Method, limits: Limits
) -> Plan | None:
    """The quick part of planning, which is enough for a first trial."""
    progress.report("planning")
    if (observed := observations(evidence)) is None:
        return None
    theory = condensed(theory, [*asked, *observed])
    draft = Plan(asked, find_loops(theory), [], {})
    may_order = method.engine != "native" and method.split != "rank-one"
    unrolling = _UNROLLED_RULE_SECONDS * unrolled_rules(theory, draft.loops)
    if may_order and unrolling > _WORTH_POSTPONING:
        order = causal_order(theory, draft.loops, asked, observed)
        trial = min(unrolling, _LONGEST_TRIAL)
        return draft._replace(order=order, first_trial=trial, postponed=theory)
    if (plan := _with_jobs(draft, theory, observed, method, limits)) is None:
        return None
    trial = _trial_seconds(plan, theory, limits)
    if not may_order or (plan.is_cheap and not trial):
        return plan
    order = causal_order(theory, plan.loops, asked, observed, _at_stake(plan, limits))
    return plan._replace(order=order, first_trial=trial)


def _with_jobs(
    plan: Plan, theory: Theory, observed: Mapping[int, bool], method: Method, limits: Limits
) -> Plan | None:
    """With a first decomposition."""
    try:
        (nodes, tests), domains = observed_network(theory, plan.loops, plan.asked, observed)
    except LimitError as error:
        return plan._replace(obstacle=error)
    if domains is None:
        return None
    jobs = make_jobs(nodes, domains, [tests[atom] for atom in plan.asked], method, limits)
    plan = plan._replace(jobs=jobs, tests=tests)
    cheap = _CHEAP + max(_CHEAP_PER_VARIABLE * len(nodes), _CHEAP_PER_EVENT * len(theory.events))
    sure = not any(job.signed for job in jobs)  # signed terms may cancel
    is_cheap = sure and plan.jobs_cost.seconds <= cheap and fits(plan.jobs_cost, limits)
    return plan._replace(is_cheap=is_cheap)


def finish_plan(draft: Plan, method: Method, limits: Limits) -> Plan | None:
    """The searches that may take as long as what they save: a sweep, a better order, and slices."""
    plan: Plan | None = draft
    if draft.postponed and draft.order:
        plan = _with_jobs(draft, draft.postponed, draft.order.observed, method, limits)
    if plan is None or plan.is_cheap:
        return plan
    if order := plan.order:
        plan = plan._replace(sweep=sweep(order, plan.asked, _budget(plan, order, limits)))
    if plan.sweep_cost.seconds * _SEARCH_GAIN > plan.jobs_cost.seconds or not plan.is_swept(limits):
        plan = plan._replace(jobs=[refined(job, method, limits) for job in plan.jobs])
    if plan.is_swept(limits):
        return plan
    seconds = patience(limits, method.approximate)
    return plan._replace(jobs=[sliced(job, limits, seconds) for job in plan.jobs])


def observations(evidence: Sequence[int]) -> dict[int, bool] | None:
    """The value of each atom. None if one has both."""
    observed = {abs(literal): literal > 0 for literal in evidence}
    return observed if len(observed) == len(set(evidence)) else None


def condensed(theory: Theory, roots: Sequence[int]) -> Theory:
    """Without the coins and the totals that the roots cannot tell apart."""
    return absorb(merge_high_totals(theory, roots), roots)


def observed_network(
    theory: Theory, loops: list[list[int]], asked: Sequence[int], observed: Mapping[int, bool]
) -> tuple[Network, list[int] | None]:
    """The network, and the values that the evidence leaves each variable unless it clashes."""
    nodes, tests = network = build_network(remove_loops(theory, loops), [*asked, *observed])
    seen = [(tests[a][0], tests[a][1] if holds else ~tests[a][1]) for a, holds in observed.items()]
    return network, restrict(nodes, seen)


def _at_stake(plan: Plan, limits: Limits) -> float:
    """The seconds that a sweep would save."""
    return plan.rival_cost.seconds if fits(plan.rival_cost, limits) else math.inf


def _trial_seconds(plan: Plan, theory: Theory, limits: Limits) -> float:
    """Formulas tend to win if there are few choices for the width, or for the certain rules."""
    seconds = _at_stake(plan, limits)
    seconds += NUMPY_IMPORT_SECONDS * any(job.engine == "native" for job in plan.jobs)
    if seconds < _WORTH_A_TRIAL:
        return 0.0
    choices = [len(e.chances) + bool(e.rest) for e in theory.events if not e.is_certain]
    width = max([job.divorced.elimination.width for job in plan.jobs], default=0)
    if sum(map(math.log2, choices)) <= min(2 * width, _FEW_CHOICES):
        return min(seconds, _LONGEST_TRIAL)
    is_mostly_logic = 3 * len(choices) < len(theory.events)
    return min(seconds, _LONGEST_TRIAL) / 3 if is_mostly_logic and not plan.is_cheap else 0.0


def _budget(plan: Plan, order: CausalOrder, limits: Limits) -> float:
    """The moves that a sweep is worth."""
    worlds = 2.0 ** min(100, sum([math.log2(len(chances)) for chances in order.choices()]))
    return min(
        _at_stake(plan, limits) / SWEEP_SECONDS,
        max(1.0, limits.seconds or math.inf) / SWEEP_SECONDS,
        limits.memory() / SDD_BYTES,
        _MOVES_PER_WORLD * (worlds + len(order.steps)),
    )
