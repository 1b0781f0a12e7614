"""The derivatives of log P(evidence) in the chances of a part, from the pass down."""

from typing import NamedTuple

import numpy as np

from cprbn.engines.native.engine import Run, batches, in_range
from cprbn.engines.native.leaves import layouts, leaves
from cprbn.engines.native.tensors import Array, Dense, Plain, aligned
from cprbn.plan.costs import Cost, native_cost
from cprbn.plan.tables.contraction import contract
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.factors import Table
from cprbn.plan.tables.parts import Shape


class Slopes(NamedTuple):
    """A row for each part. One whose evidence is impossible has only its logarithm."""

    log_evidence: Array
    marginals: Array
    slopes: Array  # a column for each chance; infinite or NaN where a double cannot hold it


class Differentiator:
    """For parts of one shape."""

    def __init__(self, plan: Decomposition, shape: Shape) -> None:
        self._plan, self._shape, self._scopes = plan, shape, plan.scopes()
        tables = [k for k, factor in enumerate(plan.factors) if isinstance(factor, Table)]
        self._contraction = contract(plan, [variable for variable, _ in shape.asked], tables)

    def cost(self, parts: int) -> Cost:
        seconds = native_cost(self._plan, self._shape, parts).seconds
        return Cost(seconds, 8 * self._contraction.peak_entries())

    def __call__(self, chances: Array) -> Slopes:
        """`chances` has a row for each part."""
        with np.errstate(invalid="ignore", over="ignore"):
            found = [self._batch(some) for some in batches(self._plan, chances)]
        return Slopes(*map(np.concatenate, zip(*found)))

    def _batch(self, chances: Array) -> Slopes:
        plan, tensors = self._plan, leaves(self._plan, chances)
        parts, count = chances.shape

        def attempt(arithmetic: Plain) -> Slopes:
            run = Run(self._contraction, tensors, arithmetic, parts)
            marginals = run.marginals(plan, self._shape.asked)
            slopes = np.zeros((parts, count + 2))  # constant entries go to the last two
            for numbers, positions, lengths in layouts(plan):
                logs = np.empty((len(numbers), parts, *lengths))
                offsets = np.empty((len(numbers), parts))
                for k, number in enumerate(numbers):
                    gradient = run.gradients[number]
                    array, offsets[k] = arithmetic.logs(gradient)
                    logs[k] = aligned(Dense(array, gradient.axes), self._scopes[number])
                scales = (offsets - run.log_total)[:, :, None]
                shares = np.exp(logs.reshape(len(numbers), parts, -1) + scales)
                np.add.at(slopes.T, positions, shares.swapaxes(1, 2))
            return Slopes(run.log_total, marginals, slopes[:, :count])

        return in_range(attempt, self._contraction.sizes)
