"""What copies do to the rest of the theory, as a state and a total that combine by join and sum.

The state has a bit for each gate, and a field for each maximum. The total has a digit for each sum.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from cprbn.ground.formulas.functions import Array, Number
from cprbn.ground.formulas.statistics import Statistic, Value, statistic
from cprbn.lift.ground.template import Case, Gate, Template
from cprbn.lift.members import Obstacle
from cprbn.program.formulas import Function

_BITS = 62
Column = tuple[tuple[int, ...], ...]  # what each case of each template adds to a digit


def _steps(sums: Sequence[Sequence[int]], sign: int) -> tuple[Column, list[int], int]:
    """Each sum as so many units from its template's least, or with sign -1 its greatest."""
    origins = [min(own) if sign > 0 else max(own) for own in sums]
    offsets = [[code - origin for code in own] for own, origin in zip(sums, origins)]
    unit = sign * (math.gcd(*(offset for own in offsets for offset in own)) or 1)
    return tuple(tuple(offset // unit for offset in own) for own in offsets), origins, unit


class Coding:
    def __init__(
        self,
        templates: Sequence[tuple[Template, int]],
        gates: Sequence[Gate],
        crowds: Mapping[int, Function],
    ) -> None:
        """Each template comes with the number of its copies."""
        self.bits = {gate: 1 << k for k, gate in enumerate(gates)}
        self.fields: dict[int, tuple[int, int]] = {}  # for each maximum, its shift and its mask
        self._statistics: dict[int, Statistic] = {}
        self._digits: dict[int, tuple[int, int, int, int]] = {}  # start, unit, weight and base
        cases = [[c for some in t.cases.values() for c in some] for t, _ in templates]
        self._totals: dict[tuple[int, tuple[tuple[int, Value], ...]], int] = {}
        columns: dict[Column, tuple[int, int]] = {}  # the weight and the base of each digit
        shift, weight = len(gates), 1
        for crowd, function in crowds.items():
            counts: Counter[Value] = Counter()
            for some, (_, times) in zip(cases, templates):
                own = [Counter(v for c, v in case.shares if c == crowd) for case in some]
                counts += Counter({v: n * times for v, n in reduce(Counter.__or__, own).items()})
            found = statistic(function, counts)
            assert found
            self._statistics[crowd] = found
            if found.fold == "max":
                width = len(counts).bit_length()
                self.fields[crowd], shift = (shift, (1 << width) - 1 << shift), shift + width
                continue
            sums = [[sum(self._codes(case, crowd)) for case in some] for some in cases]
            # Sums share a digit if one determines the other, as the votes for two parties do.
            scales = [_steps(sums, 1), _steps(sums, -1)]
            column, origins, unit = next((s for s in scales if s[0] in columns), scales[0])
            start = sum(origin * times for origin, (_, times) in zip(origins, templates))
            if column not in columns:
                base = 1 + sum(max(own) * times for own, (_, times) in zip(column, templates))
                columns[column], weight = (weight, base), weight * base
            self._digits[crowd] = (start, unit, *columns[column])
        if shift > _BITS or weight >> _BITS:
            raise Obstacle("the sums over a class have too many values together")
        for k, some in enumerate(cases):
            for n, case in enumerate(some):
                self._totals[k, case.shares] = sum(c[k][n] * w for c, (w, _) in columns.items())

    def _codes(self, case: Case, crowd: int) -> list[int]:
        return [self._statistics[crowd].codes[value] for own, value in case.shares if own == crowd]

    def state(self, case: Case) -> int:
        ranks = (max(self._codes(case, c), default=0) << at for c, (at, _) in self.fields.items())
        return sum(self.bits.get(gate, 0) for gate in case.fired) + sum(ranks)

    def total(self, template: int, case: Case) -> int:
        return self._totals[template, case.shares]

    def join(self, a: Array, b: Array) -> Array:
        joined = (a | b) & (1 << len(self.bits)) - 1
        return sum((np.maximum(a & mask, b & mask) for _, mask in self.fields.values()), joined)

    def value(self, crowd: int, states: Array, totals: Array) -> Number:
        if crowd in self.fields:
            shift, mask = self.fields[crowd]
            return self._statistics[crowd].results(((states & mask) >> shift).tolist())
        start, unit, weight, base = self._digits[crowd]
        digits = (totals // weight % base).tolist()
        return self._statistics[crowd].results([start + unit * digit for digit in digits])
