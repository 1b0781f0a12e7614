"""Search for the values that make the cases most likely."""

import math
from functools import partial
from itertools import count

import numpy as np

from cprbn import progress
from cprbn.ground.formulas.functions import Array
from cprbn.limits import Limits
from cprbn.tasks.learning.ascent import Ascent, ascend
from cprbn.tasks.learning.objective import Objective
from cprbn.tasks.learning.problem import Fit, Problem, Search
from cprbn.tasks.learning.space import Space

_NEAR, _FAR = 0.3, 2.0  # the spreads of the first start, and of any others
_DRAWS = 120  # to find a point at which the cases are possible
_PROBES = 24  # points, ever farther out, at which an unknown must have no slope to be left alone
_NO_SLOPE = 1e-13  # for each case
_BARRIERS = (1e-2, 1e-5, 1e-8)
_PLACES = range(6, 14)
_ROUNDING_LOSS = 1e-7  # in the log-likelihood, for cases of weight 1


def fit(problem: Problem, search: Search, limits: Limits) -> Fit:
    objective, space = Objective(problem, limits), Space(problem.unknowns, problem.heads)
    random = np.random.default_rng(search.seed)
    unit = objective.weight / sum(len(dataset.cases) for dataset in problem.datasets)

    def start(spread: float, given: bool = False) -> tuple[Array, Array] | None:
        """A point with a finite value, and the unknowns in which it has a slope."""
        for k in range(_DRAWS):
            wider = spread if k % 2 == 0 else _FAR * k / _DRAWS + spread
            scale = 1.0 if k % 2 else 0.7 ** (k // 2)
            point = space.draw(random, wider, scale=scale, given=given and not k)
            value, gradient = objective(space.values(point))
            if value > -math.inf:
                return point, abs(gradient) > _NO_SLOPE * objective.weight
        return None

    if not (first := start(_NEAR, given=True)):
        raise objective.fault(space.values(space.draw(random, _NEAR, given=True)))
    starts, informed = [first[0]], first[1]
    starts += [other[0] for _ in range(search.restarts) if (other := start(_FAR))]
    for k in range(_PROBES):
        # An unknown may have no slope only for now, as under a max.
        if not informed.all() and (other := start(_FAR + k / 3)) and (other[1] & ~informed).any():
            starts.append(other[0])
            informed = informed | other[1]
    climbs = (_climb(objective, space, point, search.max_iterations, unit) for point in starts)
    best = max(climbs, key=lambda found: found.value)
    values, log_likelihood = _rounded(objective, space, space.values(best.point), unit)
    objective.check_cuts(values)
    learnt = [x if is_informed else None for x, is_informed in zip(values.tolist(), informed)]
    return Fit(learnt, log_likelihood, best.converged, best.iterations)


def _climb(objective: Objective, space: Space, point: Array, most: int, unit: float) -> Ascent:
    def function(barrier: float, at: Array) -> tuple[float, Array]:
        value, gradient = objective(space.values(at), barrier * unit)
        return value, space.gradient(at, gradient)

    def report(value: float) -> None:
        progress.report(f"learning (iteration {next(steps)}, log-likelihood {value:.8g})")

    steps, found = count(), Ascent(point, -math.inf, 0, False)
    for barrier in _BARRIERS if objective.is_bounded else (0.0,):
        done = found.iterations
        found = ascend(partial(function, barrier), found.point, most - done, report, unit)
        found = found._replace(iterations=done + found.iterations)
    return found


def _rounded(objective: Objective, space: Space, values: Array, unit: float) -> tuple[Array, float]:
    """With as few decimals as lose no likelihood, which is then that of the numbers as written."""
    exact = objective(values)[0]
    for places in _PLACES:
        short = space.rounded(values, places)
        if (found := objective(short)[0]) >= exact - _ROUNDING_LOSS * unit:
            return short, min(0.0, found)
    return values, min(0.0, exact)
