"""Products of two tensors, in plain numbers that are scaled as needed, or in logarithms.

Axis 0 of every array runs over the parts that are solved together. A variable that a gradient does
not depend on has no axis in it.
"""

import math
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

import numpy as np

Array = Any
_SAFE = 1e-290
_MANY = 500  # terms, from which it pays to add logarithms by vectorised steps
_LOWEST = -1e300  # stands for the logarithm of 0 where that is subtracted


class Underflow(Exception):
    """One tensor spans more than the range of a double."""


class Dense(NamedTuple):
    array: Array
    axes: Sequence[int]
    low: float = 1.0  # bounds on the size of the entries that are not 0
    high: float = 1.0
    log_scale: Array = 0.0  # what the entries are to be multiplied by


class Sparse(NamedTuple):
    """Ones, at the positions that are listed for each variable."""

    positions: dict[int, Array]

    def filled(self, sizes: Sequence[int], zero: float = 0.0, one: float = 1.0) -> Dense:
        array = np.full([1, *[sizes[variable] for variable in self.positions]], zero)
        array[(0, *self.positions.values())] = one
        return Dense(array, list(self.positions))


class Plain:
    """Arithmetic on numbers as they are."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = sizes

    def convert(self, tensor: Dense) -> Dense:
        return tensor

    def log_total(self, total: Dense) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(np.abs(total.array)) + total.log_scale

    def logs(self, tensor: Dense) -> tuple[Array, Array]:
        """The logarithms of the entries, less an offset for each part, and that offset."""
        with np.errstate(divide="ignore"):
            return np.log(tensor.array), tensor.log_scale

    def proportions(self, vector: Dense) -> Array:
        """The entries along a tensor's one variable, over their sum."""
        return (vector.array / vector.array.sum(axis=1, keepdims=True)).real

    def multiply(self, a: Dense, b: Dense | Sparse, kept: AbstractSet[int]) -> Dense:
        """The product, summed over all variables but the kept ones."""
        if isinstance(b, Sparse):
            return self._gather(a, b, kept)
        if a.low * b.low < _SAFE or a.high * b.high * _SAFE > 1:
            a, b = _rescaled(a), _rescaled(b)
            if a.low * b.low < _SAFE:
                raise Underflow
        if a.array.size < b.array.size:
            a, b = b, a
        a, b = self._summed(a, b, kept), self._summed(b, a, kept)
        both = [v for v in a.axes if v in b.axes]
        shared, inner = [v for v in both if v in kept], [v for v in both if v not in kept]
        only_a, only_b = [v for v in a.axes if v not in both], [v for v in b.axes if v not in both]
        # The larger operand's own axes stay innermost, so that it is copied in long runs.
        left, right = (
            self._matrices(b, shared, only_b, inner),
            self._matrices(a, shared, inner, only_a),
        )
        axes = shared + only_b + only_a
        array = self._product(left, right).reshape([-1, *[self._sizes[v] for v in axes]])
        return Dense(
            array, axes, a.low * b.low, a.high * b.high * left.shape[-1], a.log_scale + b.log_scale
        )

    def _product(self, left: Array, right: Array) -> Array:
        return left * right if left.shape[-1] == 1 else left @ right

    def _sum(self, array: Array, axes: tuple[int, ...]) -> Array:
        return array.sum(axis=axes)

    def _segment_sums(self, array: Array, starts: Array) -> Array:
        return np.add.reduceat(array, starts, axis=1)

    def _zeros(self, shape: Sequence[int], like: Array) -> Array:
        return np.zeros(shape, like.dtype)

    def _summed(self, tensor: Dense, other: Dense, kept: AbstractSet[int]) -> Dense:
        """Without the variables that nothing else has."""
        alone = [k for k, v in enumerate(tensor.axes, 1) if v not in kept and v not in other.axes]
        if not alone:
            return tensor
        array = self._sum(tensor.array, tuple(alone))
        axes = [v for k, v in enumerate(tensor.axes, 1) if k not in alone]
        return tensor._replace(
            array=array, axes=axes, high=tensor.high * tensor.array.size / array.size
        )

    def _matrices(self, tensor: Dense, *groups: Sequence[int]) -> Array:
        """The array with one axis for each group of variables."""
        order = [0, *[tensor.axes.index(v) + 1 for group in groups for v in group]]
        lengths = [math.prod([self._sizes[v] for v in group]) for group in groups]
        return tensor.array.transpose(order).reshape([-1, *lengths])

    def _gather(self, dense: Dense, sparse: Sparse, kept: AbstractSet[int]) -> Dense:
        positions = sparse.positions
        dense = self._summed(dense, Dense(None, list(positions)), kept)
        read = [v for v in dense.axes if v in positions]
        others = [v for v in dense.axes if v not in positions]
        written = [v for v in positions if v in kept]
        count = len(next(iter(positions.values())))

        def flat(variables: list[int]) -> Array:
            index = np.zeros(count, np.intp)
            for variable in variables:
                index = index * self._sizes[variable] + positions[variable]
            return index

        targets = flat(written)
        by_target = np.argsort(targets, kind="stable")
        targets = targets[by_target]
        is_first = np.ones(count, bool)
        np.not_equal(targets[1:], targets[:-1], out=is_first[1:])
        starts = is_first.nonzero()[0]
        terms = self._matrices(dense, read, others).take(flat(read)[by_target], axis=1)
        lengths = [self._sizes[v] for v in written + others]
        array = self._zeros([len(terms), math.prod(lengths[: len(written)]), terms.shape[2]], terms)
        if count:
            is_copy = len(starts) == count
            array[:, targets[starts]] = terms if is_copy else self._segment_sums(terms, starts)
        array = array.reshape([-1, *lengths])
        return dense._replace(array=array, axes=written + others, high=dense.high * max(1, count))


class Logarithmic(Plain):
    """Arithmetic on the logarithms of positive numbers: slower, but with any range."""

    def convert(self, tensor: Dense) -> Dense:
        with np.errstate(divide="ignore"):
            return Dense(np.log(tensor.array), tensor.axes)

    def log_total(self, total: Dense) -> Array:
        return total.array

    def logs(self, tensor: Dense) -> tuple[Array, Array]:
        return tensor.array, 0.0

    def proportions(self, vector: Dense) -> Array:
        return np.exp(vector.array - self._sum(vector.array, (1,))[:, None])

    def multiply(self, a: Dense, b: Dense | Sparse, kept: AbstractSet[int]) -> Dense:
        return super().multiply(a, b, kept)._replace(high=1.0)

    def _product(self, left: Array, right: Array) -> Array:
        if left.shape[-1] == 1:
            return left + right
        if left.size * right.shape[-1] < 1_000_000:
            if left.shape[-1] > right.shape[-1]:  # numpy is slow along a short last axis
                columns = np.ascontiguousarray(right.swapaxes(-1, -2))
                return self._sum(left[..., None, :] + columns[..., None, :, :], (-1,))
            return self._sum(left[..., None] + right[..., None, :, :], (-2,))
        total = left[..., 0, None] + right[..., None, 0, :]
        for k in range(1, left.shape[-1]):
            np.logaddexp(total, left[..., k, None] + right[..., None, k, :], out=total)
        return total

    def _sum(self, array: Array, axes: tuple[int, ...]) -> Array:
        if array.size < _MANY:
            return np.logaddexp.reduce(array, axis=axes)
        top = np.maximum(array.max(axis=axes, keepdims=True), _LOWEST)
        with np.errstate(divide="ignore"):
            return np.log(np.exp(array - top).sum(axis=axes)) + top.squeeze(axes)

    def _segment_sums(self, array: Array, starts: Array) -> Array:
        return np.logaddexp.reduceat(array, starts, axis=1)

    def _zeros(self, shape: Sequence[int], like: Array) -> Array:
        return np.full(shape, -np.inf)


def scalar(number: float) -> Dense:
    return Dense(np.array([float(number)]), [])


def aligned(tensor: Dense, axes: Sequence[int]) -> Array:
    """The array with some axes in order, those that it lacks having length 1."""
    own = list(tensor.axes)
    array = tensor.array.transpose([0, *[own.index(v) + 1 for v in axes if v in own]])
    return array[(slice(None), *[slice(None) if v in own else None for v in axes])]


def _rescaled(tensor: Dense) -> Dense:
    """With the largest entry of each part at 1, and with exact bounds."""
    sizes = np.abs(tensor.array).reshape(len(tensor.array), -1)
    largest = sizes.max(axis=1)
    largest[largest == 0] = 1
    smallest = sizes.min(axis=1, where=sizes > 0, initial=np.inf)
    array = tensor.array / largest.reshape([-1] + [1] * len(tensor.axes))
    low = min(1.0, float((smallest / largest).min()))
    return Dense(array, tensor.axes, low, 1.0, tensor.log_scale + np.log(largest))
