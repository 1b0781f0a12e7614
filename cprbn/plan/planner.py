"""Plan a question both ways, by tree decomposition and by causal order, with a cost for each."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import LimitError
from cprbn.ground.theory import Theory
from cprbn.plan.causal import CausalOrder, causal_order
from cprbn.plan.forms import Test
from cprbn.plan.loops import remove_loops
from cprbn.plan.network import build_network
from cprbn.plan.parts import Cutter, Part, Shape, restrict
from cprbn.plan.sweep import Sweep, sweep
from cprbn.plan.systems import find_loops
from cprbn.plan.tables import Decomposition, decompose, refine

# A plan below this many steps, plus this many for each variable, is not worth improving.
_CHEAP = 20_000
_CHEAP_PER_VARIABLE = 100
_SEARCH_GAIN = 4  # about the most that a longer search for a decomposition saves
_OVERLAP = 20  # how many times over the queries' ancestors may cover a component, at first sight


class Job(NamedTuple):
    """Parts of equal shape."""

    shape: Shape
    decomposition: Decomposition
    parts: list[Part]

    @property
    def cost(self) -> float:
        return self.decomposition.elimination.entries


class Decomposed(NamedTuple):
    jobs: list[Job]  # the costliest first
    tests: dict[int, Test]  # for each atom

    @property
    def cost(self) -> float:
        return sum(job.cost for job in self.jobs)

    @property
    def is_complete(self) -> bool:
        """Whether no elimination was given up as hopeless."""
        return all(job.decomposition.elimination.is_complete for job in self.jobs)

    @property
    def is_cheap(self) -> bool:
        return _is_cheap(self.cost, sum(len(job.shape.slots) for job in self.jobs))


class Plan(NamedTuple):
    """Costs are in steps: entries of a table, or moves of a sweep."""

    asked: Sequence[int]
    loops: list[list[int]]
    decomposed: Decomposed | LimitError  # why not, if the loops could not be removed
    order: CausalOrder | None = None  # None if the decomposition is cheap anyway
    sweep: Sweep | None = None

    @property
    def decomposed_cost(self) -> float:
        return self.decomposed.cost if isinstance(self.decomposed, Decomposed) else math.inf

    @property
    def swept_cost(self) -> float:
        return self.sweep.size if self.sweep and self.sweep.layers is not None else math.inf

    @property
    def is_swept(self) -> bool:
        return self.swept_cost < self.decomposed_cost


def make_plan(
    theory: Theory, asked: Sequence[int], evidence: Sequence[int], room: Callable[[], float]
) -> Plan | None:
    """None if the evidence is plainly impossible. A sweep may take up to `room()` steps."""
    progress.report("planning")
    observed = {abs(literal): literal > 0 for literal in evidence}
    if len(observed) < len(set(evidence)):
        return None
    loops = find_loops(theory)
    try:
        decomposed = _decomposed(remove_loops(theory, loops), asked, observed)
    except LimitError as error:
        plan = Plan(asked, loops, error)
    else:
        if decomposed is None:
            return None
        plan = Plan(asked, loops, decomposed)
        if decomposed.is_cheap:
            return plan
    order = causal_order(theory.events, loops, asked, observed)
    swept = sweep(order, asked, min(room(), plan.decomposed_cost))
    if isinstance(plan.decomposed, Decomposed) and (
        swept.layers is None or swept.size * _SEARCH_GAIN > plan.decomposed_cost
    ):
        jobs = [
            job._replace(decomposition=refine(job.decomposition)) for job in plan.decomposed.jobs
        ]
        plan = plan._replace(decomposed=plan.decomposed._replace(jobs=jobs))
    return plan._replace(order=order, sweep=swept)


def _decomposed(
    theory: Theory, asked: Sequence[int], observed: Mapping[int, bool]
) -> Decomposed | None:
    nodes, tests = build_network(theory, [*asked, *observed])
    evidence = [
        (tests[atom][0], tests[atom][1] if value else ~tests[atom][1])
        for atom, value in observed.items()
    ]
    domains = restrict(nodes, evidence)
    if domains is None:
        return None
    cutter, plans = Cutter(nodes, domains, [tests[atom] for atom in asked]), _Decompositions()
    by_shape: dict[Shape, list[Part]] = {}
    for component in cutter.components():
        for part in _cut(cutter, component, plans):
            by_shape.setdefault(part.shape, []).append(part)
    jobs = [Job(shape, plans[shape], parts) for shape, parts in by_shape.items()]
    return Decomposed(sorted(jobs, key=lambda job: -job.cost), tests)


class _Decompositions(dict[Shape, Decomposition]):
    def __missing__(self, shape: Shape) -> Decomposition:
        found = self[shape] = decompose(shape)
        return found

    def cost(self, part: Part) -> float:
        return self[part.shape].elimination.entries


def _is_cheap(cost: float, variables: int) -> bool:
    return cost <= _CHEAP + _CHEAP_PER_VARIABLE * variables


def _cut(cutter: Cutter, component: list[int], plans: _Decompositions) -> list[Part]:
    """One part for all queries, unless a part for each is narrower or shares its circuit."""
    pending = cutter.by_query(component)
    parts: list[Part] = []
    shapes: set[Shape] = set()
    total = distinct = 0
    for part in pending:
        parts.append(part)
        total += len(part.shape.slots)
        if part.shape not in shapes:
            shapes.add(part.shape)
            distinct += len(part.shape.slots)
        if len(parts) > 1 and (distinct > len(component) or total > _OVERLAP * len(component)):
            break
    else:
        return parts
    whole = cutter.whole(component)
    if _is_cheap(plans.cost(whole), len(component)):
        return [whole]
    separate, cost = [], 0.0
    for part in chain(parts, pending):
        separate.append(part)
        cost += plans.cost(part) + _CHEAP_PER_VARIABLE * len(part.shape.slots)
        if cost >= plans.cost(whole):
            return [whole]
    return separate
