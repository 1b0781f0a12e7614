"""Find a local maximum by L-BFGS.

The line search only bisects and doubles. So the function may have kinks, as max and min give it,
and may be -inf in places: a step that lands there is taken back, where scipy's search would stop.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array

Function = Callable[[Array], tuple[float, Array]]  # gives a value and a gradient

_MEMORY = 30
_TOLERANCE = 1e-11  # a gain below this share of the value is none,
_IDLE_STEPS = 3  # and so many such steps in a row are the end
_ENOUGH, _FLATTER = 1e-4, 0.9  # Wolfe's conditions
_TRIALS = 50
_FIRST_STEP = 0.1


class Reached(NamedTuple):
    point: Array
    value: float
    gradient: Array


class Ascent(NamedTuple):
    point: Array
    value: float
    iterations: int
    converged: bool


def ascend(
    function: Function, start: Array, most: int, report: Callable[[float], None], size: float = 1.0
) -> Ascent:
    """The function must be finite at the start. A value counts as at least `size` large."""
    here = Reached(start, *function(start))
    history: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    idle = 0
    for done in range(most):
        report(here.value)
        least = _TOLERANCE * max(size, abs(here.value))
        there = _search(function, here, _direction(here.gradient, history), least)
        idle = idle + 1 if there.value - here.value <= least else 0
        if idle >= _IDLE_STEPS or (there is here and not history):
            return Ascent(there.point, there.value, done + 1, True)
        step, change = there.point - here.point, here.gradient - there.gradient
        if step @ change > 0:
            history.append((step, change))
        elif there is here:
            history.clear()
        here = there
    return Ascent(here.point, here.value, most, False)


def _direction(gradient: Array, history: Sequence[tuple[Array, Array]]) -> Array:
    if not history:
        return _FIRST_STEP * gradient / (np.abs(gradient).max() or 1.0)
    direction, shares = gradient, []
    for step, change in reversed(history):
        shares.append(step @ direction / (step @ change))
        direction = direction - shares[-1] * change
    step, change = history[-1]
    direction = direction * (step @ change) / (change @ change)
    for (step, change), share in zip(history, reversed(shares)):
        direction = direction + (share - change @ direction / (step @ change)) * step
    return direction


def _search(function: Function, here: Reached, direction: Array, least: float) -> Reached:
    """`here` itself if nothing along the direction is better by a share of `least` that counts."""
    slope = here.gradient @ direction
    best, short, length, long = here, 0.0, 1.0, math.inf
    for _ in range(_TRIALS if slope > 0 else 0):
        point = here.point + length * direction
        there = Reached(point, *function(point))
        if not there.value > here.value + _ENOUGH * length * slope:
            long = length
        elif there.gradient @ direction > _FLATTER * slope:
            best, short = there, length
        else:
            return there
        if (long - short) * slope < least / 100:
            break
        length = 4 * length if long == math.inf else short + (long - short) / (2 if short else 4)
    return best
