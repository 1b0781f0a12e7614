"""Find a local maximum by L-BFGS.

The line search only bisects and doubles. So the function may have kinks, as max and min give it,
and may be -inf in places: a step that lands there is taken back, where scipy's search would stop.
The end is confirmed in units that suit each coordinate. scipy's L-BFGS-B misses the known maxima
in the tests that need these, and takes half a second to import.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array

Function = Callable[[Array], tuple[float, Array]]  # gives a value and a gradient
History = Sequence[tuple[Array, Array]]  # steps, and by how much each lowered the gradient

_MEMORY = 30
_TOLERANCE = 1e-11  # a gain below this share of the value is none,
_IDLE_STEPS = 3  # and so many such steps in a row are the end
_ENOUGH, _FLATTER = 1e-4, 0.9  # Wolfe's conditions
_TRIALS = 50
_FIRST_STEP = 0.1
_ADAPTATION = 1e3
_NOISE = 1e-13  # as a share of the largest slope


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
    scales, idle, ended_at = np.ones(len(start)), 0, -math.inf
    for done in range(most):
        report(here.value)
        least = _TOLERANCE * max(size, abs(here.value))
        there = _search(function, here, _direction(here.gradient, history, scales), least)
        idle = idle + 1 if there.value - here.value <= least else 0
        step, change = there.point - here.point, here.gradient - there.gradient
        if step @ change > 0:
            history.append((step, change))
        if idle >= _IDLE_STEPS or there is here:
            if there.value - ended_at <= _IDLE_STEPS * least:
                return Ascent(there.point, there.value, done + 1, True)
            # A coordinate in far smaller units than the others may have been passed over. So the
            # end must be confirmed by a fresh search, in units that suit each coordinate.
            scales, idle, ended_at = _scales(history, there.gradient), 0, there.value
            history.clear()
        here = there
    return Ascent(here.point, here.value, most, False)


def _scales(history: History, gradient: Array) -> Array:
    """Inverse to the squares of the slopes and of their changes."""
    squares = sum((change**2 for _, change in history), gradient**2)
    squares = squares / (squares.max() or 1.0)
    return 1 / np.where(squares > _NOISE**2, squares, 1.0)


def _adapted(scales: Array, history: History) -> Array:
    """To each coordinate's curvature, which differs as widely as how often the rules apply."""
    steps, changes = (np.sum(np.square(some), axis=0) for some in zip(*history))
    steps, changes = steps / scales, changes * scales
    shares = np.where(changes > 0, steps * changes.sum(), 1.0)
    shares /= np.where(changes > 0, changes * steps.sum(), 1.0)
    return scales * np.clip(np.sqrt(shares), 1 / _ADAPTATION, _ADAPTATION)


def _direction(gradient: Array, history: History, scales: Array) -> Array:
    if not history:
        return _FIRST_STEP * scales * gradient / (np.abs(scales * gradient).max() or 1.0)
    if len(history) > 2:
        scales = _adapted(scales, history)
    direction, shares = gradient, []
    for step, change in reversed(history):
        shares.append(step @ direction / (step @ change))
        direction = direction - shares[-1] * change
    step, change = history[-1]
    direction = scales * direction * (step @ change) / (change @ (scales * change))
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
