"""Sum the crowds' totals out, together with the formulas that read them.

A total can have a million values, but the events that read it have only a few outcomes.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array
from cprbn.ground.formulas.instances import Formula
from cprbn.ground.formulas.lower import chances_of, logs_of
from cprbn.ground.formulas.statistics import Value
from cprbn.ground.formulas.tables import Scope, Table, Tables, TooManyCases, values_of
from cprbn.lift.ground.effect import Effect
from cprbn.lift.ground.items import Ground, Share
from cprbn.lift.ground.powers import grouped
from cprbn.lift.members import Obstacle, TooManyTies
from cprbn.limits import LIFTED_CASES

_MOST_ROWS = 20_000
_MOST_VALUES = 2048
_TOO_MANY = "the formulas that read a total over a class have too many cases"


class Outcome(NamedTuple):
    gates: int  # a bit for each that fires
    heads: tuple[int, ...]  # for each formula, the position of what it causes
    faults: tuple[bool, ...]  # for each formula, whether its value is no probability
    values: tuple[int, ...]  # for each share, the position of its value


Distribution = tuple[tuple[Outcome, float], ...]  # in logarithms


class Readers:
    def __init__(
        self,
        effect: Effect,
        formulas: Sequence[Formula],
        shares: Sequence[Share],
        ground: Ground,
        tables: Tables,
    ) -> None:
        self._effect, self._tables = effect, tables
        points = {}
        for row, (_, outcomes) in effect.rows.items():
            live = [(s, w, np.flatnonzero(w.logs > -np.inf)) for s, w in outcomes.items()]
            keys = np.concatenate([np.stack([0 * at + s, w.start + at], 1) for s, w, at in live])
            points[row] = keys, np.concatenate([wave.logs[at] for _, wave, at in live])
        distinct, places = _distinct_rows(np.concatenate([keys for keys, _ in points.values()]))
        self._points: dict[tuple[bool, ...], tuple[Array, Array]] = {}  # positions, and their logs
        for row, (keys, logs) in points.items():
            self._points[row], places = (places[: len(keys)], logs), places[len(keys) :]
        self._gates = distinct[:, 0] & (1 << len(effect.coding.bits)) - 1
        self._total = tables.summed = -1 - len(tables.values)
        tables.values[self._total] = range(len(distinct))
        nodes = [
            *(node for formula in formulas for node in formula.nodes),
            *(s.node for s in shares),
        ]
        for crowd in ground.crowds.keys() & ground.graph.atoms_of(nodes):
            number = effect.coding.value(crowd, distinct[:, 0], distinct[:, 1])
            tables.known[ground.graph.indicator(crowd)] = Table((self._total,), number)
        try:
            self._chances = [chances_of([tables[n] for n in f.nodes], tables) for f in formulas]
            valued = [self._valued(tables[share.node]) for share in shares]
        except TooManyCases:
            raise TooManyTies(_TOO_MANY) from None
        self._positions = [positions for positions, _ in valued]
        self.values = [values for _, values in valued]  # that each share can have
        self.wrong = [next(iter(t[..., -1][t[..., -1] != 0]), 0.0) for _, t in self._chances]
        read = {v for scope, _ in (*self._chances, *self._positions) for v in scope}
        self.scope: Scope = tuple(sorted(read.union(effect.inputs) - {self._total}))
        rows = math.prod(tables.shape(self.scope))
        ways = math.prod(table.shape[-1] - 1 for _, table in self._chances)
        longest = max(len(logs) for _, logs in self._points.values())
        if rows > _MOST_ROWS or rows * ways * (longest + 1000) > 10 * LIFTED_CASES:
            raise TooManyTies(_TOO_MANY)

    def _valued(self, table: Table) -> tuple[tuple[Scope, Array], list[Value]]:
        cases = values_of(table)
        position = {value: k for k, value in enumerate(dict.fromkeys(cases))}
        if len(position) > _MOST_VALUES or not np.isfinite(cases).all():
            raise Obstacle("a function is applied to totals over a class that have too many values")
        shape = (*self._tables.shape(table.scope), 1)
        return (table.scope, np.reshape([position[value] for value in cases], shape)), list(
            position
        )

    def distribution(self, case: Mapping[int, int]) -> Distribution:
        """For one value of each variable in the scope."""
        places, logs = self._points[tuple(bool(case[atom]) for atom in self._effect.inputs)]

        def picked(scope: Scope, table: Array) -> Array:
            found = table[tuple(places if v == self._total else case[v] for v in scope)]
            return np.broadcast_to(found, (len(places), table.shape[-1]))

        chances = [picked(*table) for table in self._chances]
        columns = [self._gates[places], *(own[:, -1] != 0 for own in chances)]
        columns += [picked(*table)[:, 0] for table in self._positions]
        distinct, keys = _distinct_rows(np.stack(columns, 1).astype(np.int64))
        found = []
        for heads in product(*(range(own.shape[1] - 1) for own in chances)):
            weights = sum((logs_of(own[:, k]) for own, k in zip(chances, heads)), logs)
            for key, log in zip(*grouped(keys, weights)):
                gates, *rest = distinct[key].tolist()
                faults, values = tuple(map(bool, rest[: len(heads)])), tuple(rest[len(heads) :])
                found.append((Outcome(gates, heads, faults, values), float(log)))
        return tuple(pair for pair in found if pair[1] > -math.inf)


def _distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Also the position of each row among the distinct ones."""
    order = np.lexsort(rows.T)
    is_new = np.append(True, (rows[order][1:] != rows[order][:-1]).any(axis=1))
    places = np.empty(len(rows), np.int64)
    places[order] = np.cumsum(is_new) - 1
    return rows[order][is_new], places
