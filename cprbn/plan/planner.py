"""Decide how to cut a network, and how to solve each part, by predicted cost."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from cprbn import progress
from cprbn.plan.causal import CausalOrder, causal_order
from cprbn.plan.forms import Node, Test
from cprbn.plan.parts import Cutter, Part, Shape, restrict
from cprbn.plan.tables import Decomposition, decompose

# A plan below this many steps, or this many for each variable, is not worth improving.
_CHEAP = 100_000
_CHEAP_PER_VARIABLE = 100
_OVERLAP = 20  # how many times over the queries' ancestors may cover a component, at first sight


class Strategy(NamedTuple):
    """The ways to solve a shape. Costs are in steps: table entries, or elements of a circuit."""

    decomposition: Decomposition
    causal: CausalOrder | None  # None if the decomposition is cheap anyway

    @property
    def is_causal(self) -> bool:
        return self.causal is not None and self.causal.cost < self.decomposition.elimination.entries

    @property
    def cost(self) -> float:
        entries = self.decomposition.elimination.entries
        return min(entries, self.causal.cost if self.causal else math.inf)


class Job(NamedTuple):
    shape: Shape
    strategy: Strategy
    parts: list[Part]


def make_plan(
    nodes: Sequence[Node], asked: Iterable[Test], evidence: Iterable[Test]
) -> list[Job] | None:
    """None if the evidence is plainly impossible."""
    progress.report("planning")
    domains = restrict(nodes, evidence)
    if domains is None:
        return None
    cutter, strategies = Cutter(nodes, domains, asked), _Strategies()
    jobs: dict[Shape, list[Part]] = {}
    for component in cutter.components():
        for part in _cut(cutter, component, strategies):
            jobs.setdefault(part.shape, []).append(part)
    return [Job(shape, strategies[shape], parts) for shape, parts in jobs.items()]


class _Strategies(dict[Shape, Strategy]):
    def __missing__(self, shape: Shape) -> Strategy:
        strategy = Strategy(decompose(shape), None)
        if not _is_cheap(strategy, shape):
            strategy = strategy._replace(causal=causal_order(shape))
        self[shape] = strategy
        return strategy


def _is_cheap(strategy: Strategy, shape: Shape) -> bool:
    return strategy.cost <= _CHEAP + _CHEAP_PER_VARIABLE * len(shape.slots)


def _cut(cutter: Cutter, component: list[int], strategies: _Strategies) -> list[Part]:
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
    if _is_cheap(strategies[whole.shape], whole.shape):
        return [whole]
    cheaper, cost = [], 0.0
    for part in chain(parts, pending):
        cheaper.append(part)
        cost += strategies[part.shape].cost + _CHEAP_PER_VARIABLE * len(part.shape.slots)
        if cost >= strategies[whole.shape].cost:
            return [whole]
    return cheaper
