"""Exact draws from a part: contract it, keep every tensor, and choose on the way back down."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cprbn import progress
from cprbn.engines.native.engine import Run
from cprbn.engines.native.leaves import leaves
from cprbn.engines.native.tensors import Array, Dense, Logarithmic, Plain, Sparse, Underflow
from cprbn.plan.forms import Condition, values_in
from cprbn.plan.tables.contraction import Contraction, contract
from cprbn.plan.tables.decomposition import Decomposition

_ENTRY_SECONDS = 2e-8
_ENTRY_BYTES = 8
_COPIES = 4  # of the largest tensor, while it is multiplied
_STEP_SECONDS = 4e-5
_CHOICE_SECONDS = 3e-8  # for one of the ways in which one draw can go at one step
_MOST_CHOICES = 250_000  # weighed at once


class Tree(NamedTuple):
    """A contraction that keeps every tensor, and its predicted costs."""

    plan: Decomposition
    contraction: Contraction
    summed: list[list[int]]  # the variables that each step sums over
    pass_seconds: float
    draw_seconds: float
    memory: float


def tree_of(plan: Decomposition) -> Tree | None:
    """None if the plan was given up."""
    if not plan.elimination.is_complete:
        return None
    found = contract(plan, ())
    scopes, sizes, steps = found.scopes, found.sizes, found.steps
    entries = [found.entries(tensor) for tensor in scopes]
    summed = [sorted((scopes[a] | scopes[b]) - scopes[c]) for a, b, c in steps]
    choices = sum([math.prod([sizes[v] for v in some]) for some in summed if some])
    return Tree(
        plan,
        found._replace(wanted=set(scopes)),
        summed,
        _ENTRY_SECONDS * sum(entries) + _STEP_SECONDS * len(steps),
        _CHOICE_SECONDS * choices,
        _ENTRY_BYTES * (sum(entries) + _COPIES * max(entries)),
    )


class Contracted:
    """A tree's tensors under some chances, which may exceed 1."""

    def __init__(self, tree: Tree, chances: Array) -> None:
        self._tree, self._sizes = tree, tree.contraction.sizes
        tensors: dict[int, Dense | Sparse] = {
            k: self._dense(tensor) for k, tensor in leaves(tree.plan, chances[None]).items()
        }
        run = None
        try:
            run = Run(tree.contraction, tensors, Plain(self._sizes), 1)
        except Underflow:
            progress.report("summing in logarithms")
        self._in_logs = run is None
        run = run or Run(tree.contraction, tensors, Logarithmic(self._sizes), 1)
        self._tensors = {k: t for k, t in run.tensors.items() if isinstance(t, Dense)}
        self.log_total = float(run.log_total[0])

    def _dense(self, tensor: Dense | Sparse) -> Dense:
        if isinstance(tensor, Dense):
            return tensor._replace(high=max(1.0, float(tensor.array.max())))
        return tensor.filled(self._sizes)

    def draw(self, count: int, random: np.random.Generator) -> Callable[[Condition], Array]:
        """Makes the draws, and gives a test of where a condition holds in them."""
        tree = self._tree
        places: dict[int, Array] = {}  # of each variable's value, among those that it can take
        for step, summed in zip(reversed(tree.contraction.steps), reversed(tree.summed)):
            if summed:
                lengths = [self._sizes[variable] for variable in summed]
                ways = dict(zip(summed, np.indices(lengths).reshape(len(summed), -1)))
                batch = max(1, _MOST_CHOICES // math.prod(lengths))
                picks = []
                for start in range(0, count, batch):
                    some = slice(start, min(count, start + batch))
                    logs = [self._logs(t, ways, places, some) for t in (step.left, step.right)]
                    picks.append(pick(logs[0] + logs[1], random.random(some.stop - start)))
                picked = np.concatenate(picks)
                for variable, way in ways.items():
                    places[variable] = way.astype(np.min_scalar_type(way.max()))[picked]

        def holds(condition: Condition) -> Array:
            found = np.ones(count, bool)
            for variable, mask in condition:
                passes = [mask >> value & 1 for value in values_in(tree.plan.domains[variable])]
                found &= np.array(passes, bool)[places.get(variable, 0)]
            return found

        return holds

    def _logs(
        self, number: int, ways: dict[int, Array], places: dict[int, Array], some: slice
    ) -> Array:
        """A tensor's entries, with a row for each way and a column for each draw."""
        tensor = self._tensors[number]
        by_way, by_draw, stride = np.zeros(1, np.intp), np.zeros(1, np.intp), 1
        for variable in reversed(tensor.axes):
            if variable in ways:
                by_way = by_way + stride * ways[variable]
            else:
                by_draw = by_draw + stride * places[variable][some].astype(np.intp)
            stride *= self._sizes[variable]
        entries = tensor.array.reshape(-1).take(by_way[:, None] + by_draw)
        with np.errstate(divide="ignore"):
            return entries if self._in_logs else np.log(entries)


def pick(logs: Array, uniform: Array) -> Array:
    """A row for each column, in proportion to the exponentials."""
    sums = np.exp(logs - logs.max(axis=0))
    for row in range(1, len(sums)):
        sums[row] += sums[row - 1]
    return (sums[:-1] <= uniform * sums[-1]).sum(axis=0)
