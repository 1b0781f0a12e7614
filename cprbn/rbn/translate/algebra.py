"""Build formulas with their constants folded."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from cprbn.program.formulas import MAX, MEAN, MIN, NOISY_OR, PRODUCT, SUM, Function
from cprbn.rbn.meaning.formulas import (
    FALSE,
    TRUE,
    Formula,
    Not,
    Number,
    Wif,
    all_of,
    inline,
    operands_of,
)
from cprbn.rbn.meaning.traits import traits

EMPTY = {SUM: FALSE, MEAN: FALSE, NOISY_OR: FALSE, MAX: FALSE, PRODUCT: TRUE, MIN: TRUE}
_LARGEST_DIVISOR = 10_000


def negation(formula: Formula) -> Formula:
    match formula:
        case Not(inner):
            return inner
        case Number(value, None) if (rest := float(1 - exact(value))) != 1 or not value:
            if 1 - exact(rest) == exact(value):  # else the complement would lose digits
                return Number(rest)
    return Not(formula)


def choice(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if condition in (TRUE, FALSE) or then == otherwise:
        return otherwise if condition == FALSE else then
    if {then, otherwise} == {TRUE, FALSE}:
        return condition if then == TRUE else negation(condition)
    if isinstance(condition, Not):
        return choice(condition.operand, otherwise, then)
    if FALSE in (then, otherwise) and not traits(condition).rigid:
        return product([negation(condition), otherwise] if then == FALSE else [condition, then])
    return Wif(condition, then, otherwise)


def product(factors: Sequence[Formula]) -> Formula:
    """The factors that the input decides become a condition on the others."""
    factors = _with_constants_joined(PRODUCT, factors)
    if FALSE in factors:
        return FALSE
    rigid = [factor for factor in factors if traits(factor).rigid]
    if 0 < len(rigid) < len(factors):
        return Wif(all_of(rigid), product([x for x in factors if x not in rigid]), FALSE)
    return _listed(PRODUCT, factors)


def conditions_of(formula: Formula) -> list[Formula]:
    """A Boolean formula as a conjunction."""
    match formula:
        case Wif(condition, then, Number(0.0, None)):
            parts: Sequence[Formula] = (condition, then)
        case Wif(condition, Number(0.0, None), otherwise):
            parts = (negation(condition), otherwise)
        case Not(inner) if branches := operands_of(inner, NOISY_OR):
            parts = [negation(branch) for branch in branches]
        case _:
            parts = operands_of(formula, PRODUCT) or ()
    if not parts or not all(traits(part).boolean for part in parts):
        return [] if formula == TRUE else [formula]
    return [found for part in parts for found in conditions_of(part)]


def exact(value: float) -> Fraction:
    """The decimal that was written, or the quotient, as for 1/3."""
    simple = Fraction(value).limit_denominator(_LARGEST_DIVISOR)
    return simple if float(simple) == value else Fraction(repr(value))


def _listed(function: Function, operands: Sequence[Formula]) -> Formula:
    if len(operands) > 1:
        return inline(function, operands)
    return operands[0] if operands else EMPTY[function]


def _with_constants_joined(function: Function, operands: Sequence[Formula]) -> list[Formula]:
    flat = [inner for operand in operands for inner in operands_of(operand, function) or [operand]]
    constants = [x for x in flat if isinstance(x, Number) and not x.parameter]
    values = [exact(constant.value) for constant in constants]
    joined = Fraction(sum(values) if function == SUM else prod(values))
    if joined and not 1e-300 < abs(joined) < 1e300:
        return flat
    others = [x for x in flat if not isinstance(x, Number) or x.parameter]
    return others if joined == EMPTY[function].value else [Number(float(joined)), *others]


def of_list(function: Function, operands: Sequence[Formula]) -> Formula:
    """A function of a fixed list of operands."""
    if function == PRODUCT:
        return product(operands)
    if function == NOISY_OR:
        flat = [x for operand in operands for x in operands_of(operand, NOISY_OR) or [operand]]
        return TRUE if TRUE in flat else _listed(function, [x for x in flat if x != FALSE])
    return _listed(function, _with_constants_joined(SUM, operands) if function == SUM else operands)
