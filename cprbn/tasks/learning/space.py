"""Free coordinates for bounded unknowns.

The shares of a head are the squared coordinates of a point on a sphere, and a number with one bound
is that bound plus a square. So an optimum on a bound is an ordinary one at a finite point, and
there is no plateau far out on which a search could stop, as there is with logits.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array
from cprbn.tasks.learning.problem import Head, Unknown

_LEAST_SHARE = 1e-3  # of a start, since a search cannot leave a bound that it starts on
_NUDGE = 0.02  # a start that the user gives is moved by this much of the spread


class _Spheres(NamedTuple):
    """Heads of one size, a column each. A number between two bounds is a head of size 1."""

    members: Array
    low: Array
    total: Array

    def left(self, angles: Array) -> Array:
        """What the members before each one leave of the total."""
        return np.cumprod(np.vstack([self.total, np.cos(angles[:-1]) ** 2]), axis=0)


class Space:
    def __init__(self, unknowns: Sequence[Unknown], heads: Sequence[Head]) -> None:
        self._low, self._high = low, high = np.array([x[1:3] for x in unknowns], float).T
        self._starts = np.array([math.nan if x.start is None else x.start for x in unknowns])
        self._heads = heads
        shared = {k for head in heads for k in head.members}
        between = np.flatnonzero(np.isfinite(low) & np.isfinite(high)).tolist()
        by_size: dict[int, list[Head]] = {}
        for head in [*heads, *(Head((k,), high[k] - low[k]) for k in between if k not in shared)]:
            by_size.setdefault(len(head.members), []).append(head)
        self._spheres = [
            _Spheres(members, low[members], np.array([head.total for head in some]))
            for some in by_size.values()
            for members in [np.array([head.members for head in some]).T]
        ]
        self._side = 1.0 * np.isfinite(low) - np.isfinite(high)  # of its only bound, or else 0
        self._bound = np.where(self._side > 0, low, np.where(self._side < 0, high, 0.0))

    def values(self, point: Array) -> Array:
        values = np.where(self._side, self._bound + self._side * point**2, point)
        for spheres in self._spheres:
            angles = point[spheres.members]
            values[spheres.members] = spheres.low + spheres.left(angles) * np.sin(angles) ** 2
        return values

    def gradient(self, point: Array, in_values: Array) -> Array:
        gradient = np.where(self._side, 2 * self._side * point, 1.0) * in_values
        for spheres in self._spheres:
            angles = point[spheres.members]
            later: Array = 0.0  # the slope in what a member leaves
            for members, angle, left in reversed(
                [*zip(spheres.members, angles, spheres.left(angles))]
            ):
                gradient[members] = left * np.sin(2 * angle) * (in_values[members] - later)
                later = np.sin(angle) ** 2 * in_values[members] + np.cos(angle) ** 2 * later
        return gradient

    def draw(
        self, random: np.random.Generator, spread: float, *, scale: float = 1.0, given: bool = False
    ) -> Array:
        """A random point, near the user's starts if they are `given`. `scale` shrinks it to 0."""
        starts = self._starts if given else np.full_like(self._starts, math.nan)
        is_open = np.isnan(starts)
        noise = random.normal(size=len(starts)) * spread * np.where(is_open, 1, _NUDGE)
        distance = np.maximum(
            _LEAST_SHARE, np.nan_to_num(self._side * (starts - self._bound), nan=1)
        )
        point = np.where(
            self._side,
            np.sqrt(scale * distance * np.exp(noise)),
            scale * (np.nan_to_num(starts) + noise),
        )
        for members, low, total in self._spheres:
            shares = (starts[members] - low) / np.where(total, total, 1.0)
            even = (1 - np.nansum(shares, axis=0)) / (1 + is_open[members].sum(axis=0))
            shares = np.maximum(_LEAST_SHARE, np.where(is_open[members], even, shares))
            shares = np.vstack(
                [scale * shares * np.exp(noise[members]), np.maximum(_LEAST_SHARE, even)]
            )
            left = np.cumsum(shares[::-1], axis=0)[::-1]
            point[members] = np.arcsin(np.sqrt(shares / left))[:-1]
        return point

    def rounded(self, values: Array, places: int) -> Array:
        """A head that is full stays full, and none overflows."""
        unit = 10.0**places
        counts = np.round(values * unit)
        for head in self._heads:
            members, most = list(head.members), math.floor(round(head.total * unit, 2))
            excess = counts[members].sum() - most
            if excess > 0 or (head.total - values[members].sum()) * unit < 0.5:
                counts[members[np.argmax(values[members])]] -= excess
        return np.clip(counts / unit, self._low, self._high) + 0.0
