"""Fit a contraction into memory by conditioning on its widest variables.

A slice gives each of them one value, which takes their axes out of every tensor. The steps that
lack them are repeated in each slice, so time is traded for memory. Where memory goes to
tensors that wait for the way back, a slice also answers only a group of the queries.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from cprbn.crew import ALONE, crew
from cprbn.plan.costs import Cost, contraction_cost
from cprbn.plan.tables.contraction import COPIES, Contraction, contract
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.parts import Shape

_WORKER_BYTES = 50e6  # an interpreter with numpy
_MOST_SLICES = 2**24
_MOST_GROUPS = 32


class Slices(NamedTuple):
    variables: tuple[int, ...]
    groups: int  # of queries
    number: int  # each group with each choice of values
    cost: Cost  # the time to wait for all, and the memory of one
    is_shared: bool = False  # whether the crew runs them


def find_slices(plan: Decomposition, shape: Shape, parts: int, memory: float) -> Slices | None:
    """The quicker way to stay within some bytes: here, or on the crew with a share for each."""
    whole = contract(plan, (variable for variable, _ in shape.asked))
    ways = [_within(whole, len(plan.factors), parts, memory)]
    if (team := crew()) is not ALONE:
        share = memory / team.sharers - _WORKER_BYTES if team.sharers else memory
        if way := _within(whole, len(plan.factors), parts, share):
            rounds = math.ceil(way.number / team.workers)
            cost = way.cost._replace(seconds=way.cost.seconds * rounds / way.number)
            ways.insert(0, way._replace(cost=cost, is_shared=True))
    return min(filter(None, ways), key=lambda way: way.cost.seconds, default=None)


def _within(whole: Contraction, factors: int, parts: int, memory: float) -> Slices | None:
    def slices(variables: tuple[int, ...], groups: int) -> Slices:
        number = groups * math.prod([whole.sizes[variable] for variable in variables])
        each = whole.without(variables)
        seconds = contraction_cost(each, factors, parts).seconds
        peak = 8 * max([each.reading(k, groups).peak_entries() for k in range(groups)])
        return Slices(variables, groups, number, Cost(number * seconds, peak))

    def gain(way: Slices) -> float:
        return math.log(found.cost.memory / way.cost.memory) / math.log(way.number / found.number)

    found = slices((), 1)
    while found.cost.memory > memory:
        variables, groups = found.variables, found.groups
        widest = _widest(whole.without(variables).reading(0, groups))
        if widest is None or found.number > _MOST_SLICES:
            return None
        ways = [slices((*variables, widest), groups)]
        if 2 * groups <= min(_MOST_GROUPS, len(whole.read_from)):
            ways.append(slices(variables, 2 * groups))
        found = max(ways, key=gain)
    for variable in found.variables:  # later choices can make an earlier one needless
        fewer = slices(tuple(v for v in found.variables if v != variable), found.groups)
        if fewer.cost.memory <= memory:
            found = fewer
    return found


def _widest(plan: Contraction) -> int | None:
    """The variable that saves most memory for each doubling of the slices."""
    sizes = {step.result: plan.entries(step.result) for step in plan.steps}
    largest, kept = max(sizes.values()), plan.kept()
    savings: dict[int, float] = defaultdict(float)
    for tensor, size in sizes.items():
        weight = size * ((tensor in kept) + COPIES * size / largest)
        for variable in plan.scopes[tensor]:
            savings[variable] += weight
    gains = {
        variable: saving * (1 - 1 / plan.sizes[variable]) / math.log2(plan.sizes[variable])
        for variable, saving in sorted(savings.items())
    }
    return max(gains, key=gains.__getitem__, default=None)
