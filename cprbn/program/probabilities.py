"""The numbers in a rule's head: evaluated, checked, and completed with "nothing happens"."""

import math
import sys
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, TypeGuard

from cprbn.errors import InputError
from cprbn.program.arithmetic import FUNCTIONS, Dialect, evaluate
from cprbn.program.terms import Atom, Compound, LongReal, Real, Term, predicate
from cprbn.program.writer import show

ROUNDING_EXCESS = 1e-5
# Above this, what is left of 1 loses no digits that matter when worked out in doubles.
_SAFE_REST = 1e-2
_EXACT = Context(prec=400)
_RATIONAL = {("+", 2), ("-", 2), ("*", 2), ("/", 2), ("**", 2), ("^", 2), ("-", 1), ("+", 1)}


class Distribution(NamedTuple):
    chances: tuple[float, ...]  # one for each head
    rest: float  # that no head is caused


class Start(Real):
    """The argument of `t(...)`, which marks a probability to be learnt."""

    head: str  # as it was written
    is_given: bool


def is_mark(term: Term) -> TypeGuard[Compound]:
    return isinstance(term, tuple) and term[0] == "t"


def distribution(
    heads: Sequence[Atom], annotations: Sequence[Term], dialect: Dialect, *, computed: bool
) -> Distribution:
    """The distribution that ground annotations give.

    Numbers as written are exact. Those `computed` in a rule's body carry the rounding of doubles,
    so several that add up to 1 within that rounding leave nothing.
    """
    first = annotations[0]
    if len(heads) == 1 and isinstance(first, Real) and first >= 0 and 1 - first >= _SAFE_REST:
        return Distribution((float(first),), 1 - first)
    chances = [_chance(head, term, dialect) for head, term in zip(heads, annotations)]
    total = math.fsum(chances)
    if total > 1 + ROUNDING_EXCESS:
        names = ", ".join(map(show, heads[:4])) + (", ..." if len(heads) > 4 else "")
        raise InputError(
            f"the probabilities of {names} sum to {total:.10g}, which exceeds 1",
            advice="The atoms of one head exclude each other. Give independent ones a rule each.",
        )
    rest = 1 - total
    if rest < _SAFE_REST:
        inexact = computed or not all(map(_is_rational, annotations))
        rounding = len(heads) > 1 and abs(rest) <= len(heads) * sys.float_info.epsilon
        rest = 0.0 if inexact and rounding else _exact_rest(annotations, dialect)
    if rest < 0:
        return Distribution(tuple(chance / total for chance in chances), 0.0)
    return Distribution(tuple(chances), rest)


def _chance(head: Atom, term: Term, dialect: Dialect) -> float:
    if is_mark(term):
        advice = "Run `learn`, or put a number there."
        raise InputError("t(...) marks a probability to be learnt", advice=advice)
    value = evaluate(term, dialect)
    if not 0 <= value <= 1 + ROUNDING_EXCESS:
        fault = "negative" if value < 0 else "above 1"
        raise InputError(f"the probability of {show(head)} is {value}, which is {fault}")
    if isinstance(term, tuple) and _is_rational(term):
        exact = _fraction(term, dialect)
        if 0 < exact < sys.float_info.min:
            raise InputError(f"the probability of {show(head)} is too small for a double")
        return max(0.0, float(exact))
    return float(value)


def _is_rational(term: Term) -> bool:
    if isinstance(term, tuple):
        return predicate(term) in _RATIONAL and all(map(_is_rational, term[1:]))
    return isinstance(term, int | Real)


def _exact_rest(annotations: Sequence[Term], dialect: Dialect) -> float:
    if all(isinstance(term, int | Real) for term in annotations):  # far quicker than fractions
        return float(reduce(_EXACT.subtract, map(_decimal, annotations), Decimal(1)))
    return float(1 - sum(_fraction(term, dialect) for term in annotations))


def _decimal(number: object) -> Decimal:
    return Decimal(number.digits if isinstance(number, LongReal) else repr(number))


def _fraction(term: Term, dialect: Dialect) -> Fraction:
    if isinstance(term, tuple) and predicate(term) in _RATIONAL:
        values = [_fraction(part, dialect) for part in term[1:]]
        if term[0] == "/" and not values[1]:
            raise InputError(f"{show(term)} divides by zero")
        plain = [value.numerator if value.denominator == 1 else value for value in values[1:]]
        return Fraction(FUNCTIONS[dialect][predicate(term)](values[0], *plain))
    return Fraction(_decimal(term if isinstance(term, Real) else evaluate(term, dialect)))
