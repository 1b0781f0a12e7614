"""The tensors of one slice, and the sum of the slices' answers."""

from collections.abc import Iterable, Mapping

import numpy as np

from cprbn.engines.native.tensors import Array, Dense, Sparse, scalar


def cut(tensor: Dense | Sparse, chosen: Mapping[int, int]) -> Dense | Sparse:
    """Where some variables are at given positions, and without their axes."""
    if isinstance(tensor, Dense):
        index = (slice(None), *[chosen.get(variable, slice(None)) for variable in tensor.axes])
        axes = [variable for variable in tensor.axes if variable not in chosen]
        return tensor._replace(array=tensor.array[index], axes=axes)
    matches = [column == chosen[v] for v, column in tensor.positions.items() if v in chosen]
    if not matches:
        return tensor
    rows = np.logical_and.reduce(matches)
    positions = {v: column[rows] for v, column in tensor.positions.items() if v not in chosen}
    return Sparse(positions) if positions else scalar(float(rows.sum()))


def added(answers: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Each answer has every part's log P(evidence, slice), and its marginals given both."""
    top: Array = -np.inf  # the largest logarithm so far, by which the sums are scaled
    total: Array = np.zeros(1)
    joint: Array = np.zeros(1)
    for logs, marginals in answers:
        before, top = top, np.maximum(top, logs)
        scale = np.where(top > -np.inf, top, 0.0)
        old, new = np.exp(before - scale), np.exp(logs - scale)[:, None]
        total = old[:, None] * total + new
        joint = old[:, None] * joint + np.where(new > 0, new * marginals, 0.0)
    with np.errstate(divide="ignore"):
        return top + np.log(total[:, 0]), joint / total
