"""A decomposition's factors as tensors. Tables of one layout are filled in one operation."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, product

import numpy as np

from cprbn.engines.native.tensors import Array, Dense, Sparse
from cprbn.plan.decomposition import Decomposition
from cprbn.plan.factors import Basis, Combination, Numbers, Table
from cprbn.plan.forms import Block, Test, values_in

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

    rows, strides = 1, {}
    for slot, options in reversed(list(zip(block.parents, values))):
        strides[slot], rows = (rows, options), rows * len(options)

    @cache
    def offsets(test: Test) -> list[int]:
        """What the values that pass add to the number of a row."""
        stride, options = strides[test[0]]
        passing = values_in(test[1] & (2 << options[-1]) - 1)
        places = zip(passing, map(partial(bisect_left, options), passing))
        return [k * stride for value, k in places if options[k] == value]

    table = [row({0: _ONE})] * rows
    for condition, picks, first in block.causes:
        entries = row({value: k for k, value in enumerate(picks, first)})
        free = strides.keys() - dict(condition) if len(condition) < count else ()
        for terms in product(*map(offsets, condition), *[offsets((slot, -1)) for slot in free]):
            table[sum(terms)] = entries
    return list(chain.from_iterable(table))


def _combination(factor: Combination, domains: Sequence[int], scope: list[int]) -> Dense | Sparse:
    """As `factor.rows`, but with each value's position in its domain."""
    variables = factor.variables()
    # Floats are scaled to integers, which can be of any length.
    kind = np.int64 if max(numbers[-1] for numbers in factor.numbers) < 1 << 61 else object
    before, weights, after = (
        _numbers(numbers, domains[variable], kind)
        for numbers, variable in zip(factor.numbers, variables)
    )
    results = (np.add if factor.fold == "sum" else np.maximum).outer(weights, before)
    results = np.minimum(results, min(factor.ceiling, factor.numbers[2][-1] + 1))
    child = np.searchsorted(after, results)
    possible = np.append(after, -1)[child] == results
    picked, carried = np.nonzero(possible)
    if not scope:
        return Dense(np.array([float(len(picked))]), [])
    columns = zip(variables, (carried, picked, child[possible]))
    return Sparse({v: column.astype(np.int32) for v, column in columns if v in scope})


def _numbers(numbers: Numbers, domain: int, kind: type) -> Array:
    """What the values in a domain stand for."""
    every = np.arange(len(numbers)) if isinstance(numbers, range) else np.array(numbers, kind)
    return every[values_in(domain) if domain & (domain + 1) else slice(domain.bit_length())].astype(
        kind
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
