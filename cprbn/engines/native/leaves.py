"""A decomposition's factors as tensors. Tables of one layout are filled in one operation."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np

from cprbn.engines.native.tensors import Array, Dense, Sparse
from cprbn.plan.decomposition import Decomposition
from cprbn.plan.factors import Basis, Combination, Table
from cprbn.plan.forms import Block, values_in

_ZERO, _ONE = -2, -1  # where these stand, after a part's chances


def leaves(plan: Decomposition, chances: Array) -> dict[int, Dense | Sparse]:
    """`chances` has a row for each part."""
    domains, scopes = plan.domains, plan.scopes()
    values = cache(values_in)
    found: dict[int, Dense | Sparse] = {}
    for number, factor in enumerate(plan.factors):
        if isinstance(factor, Combination):
            found[number] = _combination(factor, domains, scopes[number])
        elif isinstance(factor, Basis):
            matrix = _basis(factor, values(domains[factor.hub]), values(domains[factor.variable]))
            array = matrix.reshape([1, *[length for length in matrix.shape if length > 1]])
            found[number] = Dense(array, scopes[number], 1 / len(matrix))
    padded = np.hstack([chances, np.tile([0.0, 1.0], (len(chances), 1))])
    for numbers, positions, lengths in layouts(plan):
        filled = padded[:, positions]
        lows = filled.min(axis=(0, 2), where=filled > 0, initial=1.0).tolist()
        arrays = filled.swapaxes(0, 1).reshape([len(numbers), len(chances), *lengths])
        for number, array, low in zip(numbers, arrays, lows):
            found[number] = Dense(array, scopes[number], low)
    return found


def layouts(plan: Decomposition) -> Iterator[tuple[list[int], Array, list[int]]]:
    """The tables of each layout, which chance is in each entry of each, and their axes' lengths.

    A constant entry has a negative position.
    """
    values = cache(values_in)
    alike: dict[tuple[int, ...], list[tuple[int, Table]]] = {}
    for number, factor in enumerate(plan.factors):
        if isinstance(factor, Table):
            key = (id(factor.block), *[plan.domains[variable] for variable in factor.variables()])
            alike.setdefault(key, []).append((number, factor))
    for (_, *masks), tables in alike.items():
        layout = np.array(_layout(tables[0][1].block, [values(mask) for mask in masks]))
        offsets = np.array([table.offset for _, table in tables])
        lengths = [len(values(mask)) for mask in masks if len(values(mask)) > 1]
        yield [number for number, _ in tables], layout + offsets[:, None] * (layout >= 0), lengths


def _layout(block: Block, values: Sequence[list[int]]) -> list[int]:
    """For each entry of a table, which of its node's chances it is.

    `values` are those of the table's variables: the block's parents, any carry, and the child.
    """
    count, outcomes = len(block.parents), values[-1]
    carried = len(values) == count + 2

    def row(chance_of: dict[int, int]) -> list[int]:
        own = [chance_of.get(value, _ZERO) for value in outcomes]
        return own + [_ONE if value == 1 else _ZERO for value in outcomes] if carried else own

    rows: dict[tuple[int, ...], list[int]] = {}
    for condition, picks, first in block.causes:
        masks = dict(condition)
        passing = [
            [value for value in options if masks.get(slot, -1) >> value & 1]
            for slot, options in zip(block.parents, values)
        ]
        entries = row({value: k for k, value in enumerate(picks, first)})
        rows.update(dict.fromkeys(product(*passing), entries))
    idle = row({0: _ONE})
    return [entry for key in product(*values[:count]) for entry in rows.get(key, idle)]


def _combination(factor: Combination, domains: Sequence[int], scope: list[int]) -> Dense | Sparse:
    rows = np.array(list(factor.rows(domains)), np.intp).reshape(-1, 3)
    if not scope:
        return Dense(np.array([float(len(rows))]), [])
    return Sparse(
        {
            variable: np.searchsorted(values_in(domains[variable]), column)
            for variable, column in zip(factor.variables(), rows.T)
            if variable in scope
        }
    )


def _basis(factor: Basis, terms: list[int], values: list[int]) -> Array:
    points = np.array(terms)[:, None]
    numbers = np.array([factor.numbers[value] for value in values])
    if factor.fold == "sum":
        roots = np.exp(2j * np.pi * (points * numbers % len(terms)) / len(terms))
        return roots.conj() / len(terms) if factor.is_result else roots
    if factor.is_result:
        return 1.0 * (points == numbers) - (points == numbers - 1)
    return 1.0 * (numbers <= points)
