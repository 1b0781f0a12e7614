"""log P(evidence) as a function of the events' chances, with its derivatives. Planned once."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from cprbn.engines.native.slopes import Differentiator
from cprbn.engines.result import is_feasible, too_hard
from cprbn.engines.sdd.paths import differentiate_swept
from cprbn.ground.theory import Event, Theory
from cprbn.limits import Limits
from cprbn.plan.causal.sweep import Layer
from cprbn.plan.forms import Test
from cprbn.plan.jobs import Job, Method
from cprbn.plan.planner import Plan, make_plan
from cprbn.plan.tape import Tape

# For each event, a number for each head and then one for "nothing happens".
ByOutcome = Sequence[Sequence[float]]
Layers = list[tuple[Layer, list[int]]]  # each with the positions of its chances on a tape


class Gradient(NamedTuple):
    """Only differences between the slopes of one event mean anything, as its chances sum to 1.

    Moving chance from outcome j to outcome k changes `log_evidence` at the rate
    `slopes[k] - slopes[j]`. A slope is NaN for an outcome that has chance 0 in the theory that was
    planned, and not finite where a double cannot hold it. A certain event has none.
    """

    log_evidence: float  # if this is -inf, there is nothing else
    slopes: ByOutcome
    marginals: dict[int, float]


def outcomes_of(event: Event) -> tuple[float, ...]:
    return (*event.chances, event.rest)


def swept_layers(plan: Plan, tape: Tape, limits: Limits) -> Layers:
    """None of them if the plan's jobs are to be run."""
    if plan.is_swept(limits) and plan.sweep and plan.sweep.layers is not None:
        return [(layer, tape.positions(layer.chances or (1.0, 1.0))) for layer in plan.sweep.layers]
    if plan.obstacle:
        raise plan.obstacle
    return []


def differentiate_layers(
    layers: Layers, values: Sequence[float], slopes: list[float], weight: float = 1.0
) -> tuple[float, list[list[float]]]:
    """As `differentiate_swept`, with so many times each derivative added to the tape's slopes."""
    chances = [[values[k] for k in positions] for _, positions in layers]
    log_evidence, found = differentiate_swept([layer for layer, _ in layers], chances)
    for (_, positions), own in zip(layers, found):
        for position, slope in zip(positions, own):
            slopes[position] += weight * slope
    return log_evidence, found


def differentiator_for(job: Job, limits: Limits) -> Differentiator:
    job = job._replace(engine="native")
    if not is_feasible(job.cost, limits):
        raise too_hard(job, limits)
    differentiator = Differentiator(job.divorced, job.shape)
    if not is_feasible(cost := differentiator.cost(len(job.parts)), limits):
        raise too_hard(job._replace(native=cost), limits)
    return differentiator


class Likelihood:
    """For a simplified theory with only positive loops, as `prepare(...).stratified.theory` is.

    It can be called with any chances that are 0 where the theory's own are. To differentiate at a
    chance of 0, plan a theory in which it is positive, and call with the 0.
    """

    def __init__(
        self, theory: Theory, evidence: Sequence[int], limits: Limits, asked: Sequence[int] = ()
    ) -> None:
        self._events, self._tape = theory.events, Tape()
        traced = theory._replace(events=tuple(map(self._traced, theory.events)))
        self._plan = plan = make_plan(traced, asked, evidence, Method(split="divorce"), limits)
        self._layers: Layers = []
        self._jobs: list[tuple[Job, Differentiator, np.ndarray]] = []
        if plan is None:
            return
        self._layers = swept_layers(plan, self._tape, limits)
        if not self._layers:
            self._jobs = [self._planned(job, limits) for job in plan.jobs]

    def _traced(self, event: Event) -> Event:
        if event.is_certain:
            return event
        *chances, rest = map(self._tape.number, outcomes_of(event))
        return event._replace(chances=tuple(chances), rest=rest)

    def _planned(self, job: Job, limits: Limits) -> tuple[Job, Differentiator, np.ndarray]:
        differentiator = differentiator_for(job, limits)
        positions = [self._tape.positions(part.chances) for part in job.parts]
        return job, differentiator, np.array(positions, np.intp)

    def __call__(self, chances: ByOutcome | None = None) -> Gradient:
        """`chances` takes the place of the theory's own, but for certain events."""
        plan, events = self._plan, self._events
        if plan is None:
            return Gradient(-math.inf, [], {})
        given = zip(events, map(outcomes_of, events) if chances is None else chances, strict=True)
        inputs = [chance for event, some in given if not event.is_certain for chance in some]
        values = self._tape.forwards(inputs)
        solve = self._by_sweep if self._layers else self._by_tables
        log_evidence, slopes, marginals = solve(plan, values)
        if log_evidence == -math.inf:
            return Gradient(log_evidence, [], {})
        self._tape.backwards(values, slopes)
        flat = iter(slopes)
        by_event = [
            ()
            if event.is_certain
            else [s if p else math.nan for p, s in zip(own, islice(flat, len(own)))]
            for event, own in zip(events, map(outcomes_of, events))
        ]
        return Gradient(log_evidence, by_event, marginals)

    def _by_sweep(
        self, plan: Plan, values: list[float]
    ) -> tuple[float, list[float], dict[int, float]]:
        layers, slopes = [layer for layer, _ in self._layers], [0.0] * len(values)
        log_evidence, found = differentiate_layers(self._layers, values, slopes)
        holds = {layer.atom: own[1] for layer, own in zip(layers, found) if not layer.chances}
        return log_evidence, slopes, {atom: holds[atom] for atom in plan.asked if found}

    def _by_tables(
        self, plan: Plan, values: list[float]
    ) -> tuple[float, list[float], dict[int, float]]:
        numbers, slopes = np.array(values), np.zeros(len(values))
        logs: list[float] = []
        found: dict[Test, float] = {}
        for job, differentiator, positions in self._jobs:
            result = differentiator(numbers[positions])
            owning = np.array([part.owns_evidence for part in job.parts])
            logs += result.log_evidence[owning].tolist()
            np.add.at(slopes, positions[owning], result.slopes[owning])
            for part, row in zip(job.parts, result.marginals.tolist()):
                found.update(zip(part.asked, row))
        marginals = {atom: found[plan.tests[atom]] for atom in plan.asked}
        return math.fsum(logs), slopes.tolist(), marginals
