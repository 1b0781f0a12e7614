"""What can be told about a formula's values without grounding it."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, inf, isnan
from typing import NamedTuple

from cprbn.program.formulas import MAX, MEAN, MIN, NOISY_OR, PRODUCT, SUM, UNKNOWN, Function
from cprbn.rbn.meaning.formulas import (
    TRUE,
    Amount,
    Applied,
    Coin,
    Combine,
    Formula,
    Given,
    Not,
    Number,
    Read,
    Same,
    Use,
    Wif,
)

Bounds = tuple[float, float]
_ANY: Bounds = (-inf, inf)
_UNIT: Bounds = (0.0, 1.0)
_TESTS = ("nonzero", "reaches", "equals")


class Traits(NamedTuple):
    bounds: Bounds
    certain: bool  # the same in every world
    boolean: bool = False
    rigid: bool = False  # Boolean and certain by logic alone, so it can be a guard

    @property
    def unit(self) -> bool:
        return self.bounds[0] >= 0 and self.bounds[1] <= 1


@lru_cache(maxsize=1 << 14)
def traits(formula: Formula) -> Traits:
    match formula:
        case Number(value, parameter):
            boolean = parameter is None and value in (0, 1)
            return Traits((value, value), True, boolean, boolean)
        case Read() | Coin():
            return Traits(_UNIT, False, True)
        case Given() | Same():
            return Traits(_UNIT, True, True, True)
        case Amount(relation):
            return Traits(relation.bounds, True)
        case Use(macro):
            return traits(macro.formula)
        case Not(operand):
            inner = traits(operand)
            return inner._replace(bounds=(1 - inner.bounds[1], 1 - inner.bounds[0]))
        case Wif(condition, then, otherwise):
            found = [traits(part) for part in (condition, then, otherwise)]
            bounds = _hull([found[1].bounds, found[2].bounds]) if found[0].unit else _ANY
            return _logical(bounds, found)
        case Applied(function, operands):
            found = [traits(operand) for operand in operands]
            boolean = function.name in _TESTS and not function.code
            return Traits(_applied(function, found[0]), all(t.certain for t in found), boolean)
    return _combined(formula)


def _logical(bounds: Bounds, found: Sequence[Traits]) -> Traits:
    return Traits(bounds, *(all(t[k] for t in found) for k in (1, 2, 3)))


def _hull(some: Sequence[Bounds]) -> Bounds:
    return min(low for low, _ in some), max(high for _, high in some)


def _applied(function: Function, operand: Traits) -> Bounds:
    low, high = operand.bounds
    if function.code or (function.name in ("esum", "ll-reg") and low < 0):
        return _ANY
    if function.name in ("counts", UNKNOWN):
        return min(function.arguments), max(function.arguments)
    return (exp(-high), exp(-low)) if function.name == "esum" else _UNIT


def _combined(formula: Combine) -> Traits:
    function, found = formula.function, [traits(part.formula) for part in formula.parts]
    fixed = [not part.variables and part.guard == TRUE for part in formula.parts]
    bounds = _UNIT if all(t.unit for t in found) and not function.code else _ANY
    if function in (MAX, MIN, MEAN):
        empty = [] if any(fixed) else [(float(function == MIN),) * 2]
        bounds = _hull([t.bounds for t in found] + empty)
    elif function == SUM:
        terms = [
            t.bounds
            if once
            else (min(0, t.bounds[0]) * formula.most, max(0, t.bounds[1]) * formula.most)
            for t, once in zip(found, fixed)
        ]
        bounds = (sum(low for low, _ in terms), sum(high for _, high in terms))
    elif function == PRODUCT and all(fixed):
        bounds = (1.0, 1.0)
        for t in found:
            corners = [a * b if a and b else 0.0 for a in bounds for b in t.bounds]
            bounds = (min(corners), max(corners))
    whole = _logical(_ANY if any(map(isnan, bounds)) else bounds, found)
    if function in (MAX, MIN, PRODUCT, NOISY_OR):
        return whole
    is_threshold = function not in (SUM, MEAN) and not function.code
    return whole._replace(boolean=whole.boolean and is_threshold, rigid=False)
