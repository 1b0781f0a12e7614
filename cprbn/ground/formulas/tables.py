"""A formula's value in every case of a few variables: atoms, or the totals of wide combinations."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array, Number, evaluate, faint_odds
from cprbn.ground.formulas.graph import Graph, Indicator
from cprbn.ground.formulas.statistics import Statistic, Value, statistic
from cprbn.ground.theory import Fold
from cprbn.limits import FORMULA_CASES, LIFTED_CASES
from cprbn.program.formulas import MAX, Function

Scope = tuple[int, ...]  # in ascending order: totals by negative numbers, then atoms by their own

_FEW_CASES = 16
_GAIN = 2  # a total must have this many times fewer values than there are cases


class TooManyCases(Exception):
    pass


class Table(NamedTuple):
    scope: Scope
    number: Number  # with an axis for each variable
    odds: Array | None = None  # see `faint_odds`


class Term(NamedTuple):
    """What some operands give a total."""

    scope: Scope
    weights: tuple[int, ...]  # for each case, the last variable changing fastest


class Total(NamedTuple):
    fold: Fold
    terms: tuple[Term, ...]


class Tables:
    """Without `folding`, every variable is an atom."""

    def __init__(self, graph: Graph, *, folding: bool) -> None:
        self.totals: dict[int, Total] = {}
        self.values: dict[int, Sequence[int]] = {}  # that each total can have, in ascending order
        self.known: dict[int, Table] = {}
        self.summed: int | None = None  # a variable that will be summed out, and so never written
        self.most = FORMULA_CASES
        self._graph, self._folding = graph, folding
        self._variables: dict[Total, int] = {}

    def shape(self, scope: Iterable[int]) -> tuple[int, ...]:
        return tuple([2 if variable > 0 else len(self.values[variable]) for variable in scope])

    def cases(self, tables: Iterable[Table]) -> int:
        return math.prod(self.shape(joined(tables)))

    def spread(self, table: Table, scope: Scope) -> Number:
        """The table's number, with an axis of length 1 for each variable that it lacks."""
        if not table.scope or table.scope == scope:
            return table.number
        shape = [n if v in table.scope else 1 for v, n in zip(scope, self.shape(scope))]
        return Number(*(np.reshape(part, shape) for part in table.number))

    def __getitem__(self, number: int) -> Table:
        if number not in self.known:
            node = self._graph.nodes[number]
            if isinstance(node, Number):
                table = Table((), node)
            elif isinstance(node, Indicator):
                table = Table((node.atom,), Number(np.array([0.0, 1.0]), np.array([1.0, 0.0])))
            else:
                table = self.apply(node.function, [self[k] for k in node.operands])
            self.known[number] = table
        return self.known[number]

    def apply(self, function: Function, operands: list[Table]) -> Table:
        cases = self.cases(operands)
        is_summed = any(self.summed in table.scope for table in operands)
        if (
            self._folding
            and not is_summed
            and cases > max(_FEW_CASES, *(self.cases([t]) for t in operands))
        ):
            if function.combines and (folded := self._folded(function, operands, cases // _GAIN)):
                return folded
            if cases > self.most:  # each operand may have far fewer values than cases
                operands = [self._folded(MAX, [t], self.cases([t])) or t for t in operands]
        if self.cases(operands) > (LIFTED_CASES if is_summed else self.most):
            raise TooManyCases
        scope = joined(operands)
        numbers, shape = [self.spread(table, scope) for table in operands], self.shape(scope)
        result = Number(*(np.broadcast_to(x, shape) for x in evaluate(function, numbers)))
        odds = faint_odds(function, numbers)
        return Table(scope, result, None if odds is None else np.broadcast_to(odds, shape))

    def _folded(self, function: Function, operands: list[Table], most: int) -> Table | None:
        """The function over one variable for its statistic, if that has few enough values."""
        values = [values_of(table) for table in operands]
        found = statistic(function, Counter(value for some in values for value in set(some)))
        if found is None:
            return None
        total, start, unit = coded(found, [table.scope for table in operands], values)
        if total not in self._variables:
            possible = _possible(total, min(most, self.most))
            if possible is None:
                return None
            variable = self._variables[total] = -1 - len(self.values)
            self.totals[variable], self.values[variable] = total, possible
        variable = self._variables[total]
        return Table((variable,), found.results([start + unit * k for k in self.values[variable]]))


def joined(tables: Iterable[Table]) -> Scope:
    return tuple(sorted({variable for table in tables for variable in table.scope}))


def values_of(table: Table) -> list[Value]:
    return list(zip(*(np.ravel(part).tolist() for part in table.number)))


def coded(
    found: Statistic, scopes: Sequence[Scope], values: Sequence[list[Value]]
) -> tuple[Total, int, int]:
    """A total, a start and a unit: the statistic is the start plus so many units."""
    join: Any = max if found.fold == "max" else lambda a, b: a + b
    groups: dict[Scope, list[int]] = {}
    for scope, cases in zip(scopes, values):
        codes = [found.codes[value] for value in cases]
        groups[scope] = list(map(join, groups[scope], codes)) if scope in groups else codes
    start = reduce(join, map(min, groups.values()))
    for codes in groups.values():
        least = start if found.fold == "max" else min(codes)
        codes[:] = [max(0, code - least) for code in codes]
    unit = math.gcd(*(code for codes in groups.values() for code in codes)) or 1
    terms = [
        Term(s, tuple([c // unit for c in codes])) for s, codes in groups.items() if any(codes)
    ]
    return Total(found.fold, tuple(sorted(terms))), start, unit


def _possible(total: Total, most: int) -> Sequence[int] | None:
    if total.fold == "max":
        found = {0}.union(*(term.weights for term in total.terms))
        return sorted(found) if len(found) <= most else None
    sums: Array = np.zeros(1, dtype=np.int64)
    if sum(max(term.weights) for term in total.terms) >= 2**63:
        sums = sums.astype(object)
    for weights in sorted((set(term.weights) for term in total.terms), key=max):
        if len(sums) * len(weights) > 20 * FORMULA_CASES:
            return None
        sums = np.sort(np.concatenate([sums + weight for weight in weights]), kind="stable")
        sums = sums[np.append(True, sums[1:] != sums[:-1])]
        if len(sums) > most:
            return None
    return list(map(int, sums))
