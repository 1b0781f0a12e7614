"""A decomposition's factors as tensors. Tables of one layout are filled in one operation."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, product

import numpy as np

from cprbn.engines.native.tensors import Array, Dense, Sparse, scalar
from cprbn.ground.theory import Fold
from cprbn.plan.forms import Block, Test, values_in
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.factors import Basis, Combination, Numbers, Table

_ZERO, _ONE = -2, -1  # where these stand, after a part's chances


def leaves(plan: Decomposition, chances: Array) -> dict[int, Dense | Sparse]:
    """`chances` has a row for each part."""
    domains, scopes = plan.domains, plan.scopes()
    values, rows = cache(values_in), cache(_rows)
    found: dict[int, Dense | Sparse] = {}
    for number, factor in enumerate(plan.factors):
        if isinstance(factor, Combination):
            variables = factor.variables()
            masks = tuple([domains[variable] for variable in variables])
            columns = rows(factor.fold, factor.numbers, factor.ceiling, masks)
            positions = {v: column for v, column in zip(variables, columns) if v in scopes[number]}
            found[number] = Sparse(positions) if positions else scalar(len(columns[0]))
        elif isinstance(factor, Basis):
            matrix = _basis(factor, values(domains[factor.hub]), values(domains[factor.variable]))
            array = matrix.reshape([1, *[length for length in matrix.shape if length > 1]])
            found[number] = Dense(array, scopes[number], 1 / len(matrix))
    padded = np.hstack([chances, np.tile([0.0, 1.0], (len(chances), 1))])
    for numbers, places, lengths in layouts(plan):
        filled = padded[:, places]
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
    kinds: dict[int, tuple[Hashable, int]] = {}
    alike: dict[tuple[Hashable, tuple[int, ...]], list[tuple[int, int, Table]]] = {}
    for number, factor in enumerate(plan.factors):
        if isinstance(factor, Table):
            if (block := id(factor.block)) not in kinds:
                kinds[block] = _kind(factor.block)
            kind, first = kinds[block]
            masks = tuple([plan.domains[variable] for variable in factor.variables()])
            alike.setdefault((kind, masks), []).append((number, first, factor))
    for (_, masks), tables in alike.items():
        _, own, example = tables[0]
        layout = np.array(_layout(example.block, [values(mask) for mask in masks]))
        offsets = np.array([table.offset + first - own for _, first, table in tables])
        lengths = [len(values(mask)) for mask in masks if len(values(mask)) > 1]
        yield [number for number, *_ in tables], layout + offsets[:, None] * (layout >= 0), lengths


def _kind(block: Block) -> tuple[Hashable, int]:
    """What a block shares with those of its layout, and where its chances start.

    The many blocks of a gate differ only in the parents that they read and in that start.
    """
    if len(block.causes) != 1:
        return id(block), 0
    condition, picks, first = block.causes[0]
    return (tuple(map(dict(condition).get, block.parents)), picks), first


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


def _rows(
    fold: Fold, numbers: Sequence[Numbers], ceiling: int, masks: Sequence[int]
) -> list[Array]:
    """The columns of `Combination.rows`, but with each value's position in its domain."""
    # Floats are scaled to integers, which can be of any length.
    kind = np.int64 if max(own[-1] for own in numbers) < 1 << 61 else object
    before, weights, after = (_numbers(own, mask, kind) for own, mask in zip(numbers, masks))
    results = (np.add if fold == "sum" else np.maximum).outer(weights, before)
    results = np.minimum(results, min(ceiling, numbers[2][-1] + 1))
    child = np.searchsorted(after, results)
    possible = np.append(after, -1)[child] == results
    picked, carried = np.nonzero(possible)
    return [column.astype(np.int32) for column in (carried, picked, child[possible])]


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
