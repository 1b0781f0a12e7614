"""Members that depend on each other in pairs, by two-variable weighted model counting.

A member's kind is the values of its atoms that pairs read, and a set of its gates that no pair may
fire. "Some pair fires the gate" is then "anything" less "no pair does", which makes weights signed.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from itertools import product
from typing import NamedTuple

import numpy as np

from cprbn import progress
from cprbn.lift.ground.coding import Coding
from cprbn.lift.ground.kinds import (
    ONE,
    ZERO,
    Kinds,
    Polynomial,
    Weight,
    coefficients_of,
    merged,
    number_of_terms,
    total_weight,
)
from cprbn.lift.ground.powers import Outcomes, Wave
from cprbn.lift.ground.template import Case, Gate, Template
from cprbn.lift.members import Obstacle

_SAME = 1e-13  # chances that are this near, as a share, differ only by rounding
_TABLE_DIGITS = 700  # enough to add doubles exactly
_GUARD_DIGITS = 20
_MOST_SECONDS = 120
_LONGEST_SHARE = 1000


class Side(NamedTuple):
    """A member's atoms as the pairs that it is in know them. Both sides list them alike."""

    watched: Sequence[int | None]  # None where these pairs do not read it
    gates: Sequence[int | None]


class Single(NamedTuple):
    template: Template
    size: int
    guesses: Sequence[int]  # inputs that say whether some pair fires each gate


class Pair(NamedTuple):
    template: Template
    first: Side
    second: Side


class Coupling(NamedTuple):
    singles: list[Single]  # for each class
    pairs: dict[tuple[int, int], Pair]

    def templates(self) -> list[Template]:
        return [one.template for one in self.singles] + [
            two.template for two in self.pairs.values()
        ]


class _Kind(NamedTuple):
    of: int
    watched: tuple[bool, ...]
    barred: tuple[bool, ...]


def count_pairs(
    coupling: Coupling, coding: Coding, values: Mapping[int, bool], digits: int
) -> tuple[Outcomes, float]:
    """The probability of each outcome and the evidence, and a bound on any that was too small.

    The singles are the first templates of the coding. Both results are logarithms.
    """
    if coding.fields:
        raise Obstacle("a max or min of fractions ranges over members that depend on each other")
    with localcontext(Context(_TABLE_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)) as context:
        weigher = _Weigher(coupling, coding, values)
        sums = [merged(weigher.kinds(allowed)) for allowed in range(1 << len(coding.bits))]
        bound = max(map(_log_bound, sums))
        context.prec = digits + _GUARD_DIGITS + max(0, math.ceil(max(bound, 0) / math.log(10)))
        _check_cost(sums, context.prec)
        totals = []
        for done, kinds in enumerate(sums):
            progress.report("counting kinds of member", done / len(sums))
            totals.append(total_weight(kinds))
        for bit in coding.bits.values():  # from "at most these gates" to "just these"
            totals = [t + totals[k ^ bit] * -ONE if k & bit else t for k, t in enumerate(totals)]
        noise = bound + (_GUARD_DIGITS - context.prec) * math.log(10)
        logs = [np.array([_log(x) for x in coefficients_of(total)]) for total in totals]
    kept = {state: np.where(own > noise, own, -np.inf) for state, own in enumerate(logs)}
    lost = noise if any(own.min() <= noise for own in logs) else -math.inf
    return {state: Wave(0, own) for state, own in kept.items() if own.max() > -np.inf}, lost


def _log(value: Decimal) -> float:
    if value <= 0:
        return -math.inf
    return math.log(float(value.scaleb(-value.adjusted()))) + value.adjusted() * math.log(10)


def _log_bound(kinds: Kinds) -> float:
    """Of the sum of the terms' absolute values."""
    sizes = [ZERO] * len(kinds.sizes)
    for of, weight in zip(kinds.classes, kinds.weights):
        sizes[of] += sum(map(abs, coefficients_of(weight)))
    return sum(count * _log(size) for count, size in zip(kinds.sizes, sizes))


def _check_cost(sums: Iterable[Kinds], digits: int) -> None:
    seconds = 0.0
    for kinds in sums:
        degree = max((len(coefficients_of(weight)) for weight in kinds.weights), default=1) - 1
        products = 30 + (degree * sum(kinds.sizes)) ** 2 / 4
        seconds += min(number_of_terms(kinds), 1e30) * products * 2e-7 * (1 + (digits / 150) ** 2)
    if seconds > _MOST_SECONDS:
        raise Obstacle(
            f"counting the kinds of member in pairs is predicted to take {seconds:.2g} s"
        )


class _Weigher:
    def __init__(self, coupling: Coupling, coding: Coding, values: Mapping[int, bool]) -> None:
        self._coupling, self._coding, self._values = coupling, coding, values
        templates = coupling.templates()
        chances = {c.chance for t in templates for some in t.cases.values() for c in some}
        self._decimals: dict[float, Decimal] = {}
        last = 0.0
        for chance in sorted(chances):  # weights that should cancel then do so exactly
            last = chance if chance - last > _SAME * chance else last
            self._decimals[chance] = Decimal(repr(last))

    def _cases(self, template: Template, more: Mapping[int, bool]) -> list[tuple[Case, Decimal]]:
        """Those that agree with the evidence. The likeliest case takes up all the rounding."""
        cases = sorted(template.given({**self._values, **more}), key=lambda case: case.chance)
        chances = [self._decimals[case.chance] for case in cases[:-1]]
        return [pair for pair in zip(cases, [*chances, ONE - sum(chances)]) if pair[0].agrees]

    def kinds(self, allowed: int) -> Kinds:
        """Where no gate outside fires but those allowed."""
        weights: dict[_Kind, dict[int, Decimal]] = {}
        for of, (template, _, guesses) in enumerate(self._coupling.singles):
            for fired in product((False, True), repeat=len(guesses)):
                for case, chance in self._cases(template, dict(zip(guesses, fired))):
                    if not self._coding.state(case) & ~allowed:
                        total = self._coding.total(of, case)
                        for barred in product(*([False, True] if on else [True] for on in fired)):
                            sign = (-1) ** sum(on and bar for on, bar in zip(fired, barred))
                            own = weights.setdefault(_Kind(of, case.watched, barred), {})
                            own[total] = own.get(total, ZERO) + sign * chance
        kinds = [kind for kind, own in weights.items() if any(own.values())]
        pairs = [[self._pair(min(a, b), max(a, b), allowed) for b in kinds] for a in kinds]
        sizes = [single.size for single in self._coupling.singles]
        return Kinds(sizes, [k.of for k in kinds], [_weight(weights[k]) for k in kinds], pairs)

    def _pair(self, a: _Kind, b: _Kind, allowed: int) -> Decimal:
        pair = self._coupling.pairs.get((a.of, b.of))
        if pair is None:
            return ONE
        sides = ((pair.first, a), (pair.second, b))
        read = {x: v for side, kind in sides for x, v in zip(side.watched, kind.watched) if x}
        barred = {Gate(x) for s, kind in sides for x, bar in zip(s.gates, kind.barred) if x and bar}
        passing = (
            chance
            for case, chance in self._cases(pair.template, read)
            if barred.isdisjoint(case.fired) and not self._coding.state(case) & ~allowed
        )
        return sum(passing, ZERO)


def _weight(by_total: Mapping[int, Decimal]) -> Weight:
    if max(by_total) > _LONGEST_SHARE:
        raise Obstacle("the totals over members that depend on each other have too many values")
    coefficients = [by_total.get(total, ZERO) for total in range(max(by_total) + 1)]
    return Polynomial(coefficients) if len(coefficients) > 1 else coefficients[0]
