"""Arithmetic on terms, as ProbLog or as SWI-Prolog (and so cplint) does it."""

import math
import operator
import sys
from collections.abc import Callable
from enum import Enum
from typing import Any

from cprbn.errors import InputError, LimitError
from cprbn.limits import INTEGER_BITS
from cprbn.program.terms import Predicate, Real, Term, Text, Var, arguments, predicate
from cprbn.program.writer import show, show_predicate

Number = int | float
Functions = dict[Predicate, Callable[..., Any]]


class Dialect(Enum):
    """Whose arithmetic a model expects: `4/2` is `2.0` in ProbLog and `2` in cplint."""

    PROBLOG = "problog"
    CPLINT = "cplint"


class UnboundError(InputError):
    """A built-in needs the value of a variable that has none."""


def _check_bits(bits: float) -> None:
    if bits > INTEGER_BITS:
        raise LimitError(f"an integer grows past {INTEGER_BITS:,} bits")


def _power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, int):
        return math.pow(base, exponent)
    if not isinstance(base, float):
        _check_bits(math.log2(max(abs(base.numerator), base.denominator)) * abs(exponent))
    return base**exponent


def _shift(value: int, places: int) -> int:
    _check_bits(places)
    return value << places


def _divide_exactly(a: Number, b: Number) -> Number:
    return a // b if isinstance(a, int) and isinstance(b, int) and a % b == 0 else a / b


def _towards_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _half_away(value: Number) -> int:
    whole = math.trunc(value)
    return whole + (abs(value - whole) >= 0.5) * (1 if value > 0 else -1)


def _sign(value: Number) -> int:
    return (value > 0) - (value < 0)


_FROM_MATH = "exp log log2 log10 sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
_PROBLOG: Functions = {
    **{(name, 1): getattr(math, name) for name in _FROM_MATH.split()},
    **{(name, 1): getattr(math, name) for name in ("lgamma", "gamma", "erf", "erfc", "floor")},
    **{(name, 2): operator.xor for name in ("xor", "#", "><")},
    **{(name, 1): math.trunc for name in ("integer", "truncate", "float_integer_part")},
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("//", 2): operator.floordiv,
    ("div", 2): operator.floordiv,
    ("mod", 2): operator.mod,
    ("rem", 2): operator.mod,
    ("**", 2): _power,
    ("^", 2): _power,
    ("exp", 2): math.pow,
    ("log", 2): lambda base, value: math.log(value, base),
    ("/\\", 2): operator.and_,
    ("\\/", 2): operator.or_,
    ("<<", 2): _shift,
    (">>", 2): operator.rshift,
    ("min", 2): min,
    ("max", 2): max,
    ("gcd", 2): math.gcd,
    ("atan", 2): math.atan2,
    ("atan2", 2): math.atan2,
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("\\", 1): operator.invert,
    ("abs", 1): abs,
    ("sign", 1): _sign,
    ("float", 1): float,
    ("ceiling", 1): math.ceil,
    ("round", 1): round,
    ("float_fractional_part", 1): lambda value: value - math.trunc(value),
    ("pi", 0): lambda: math.pi,
    ("e", 0): lambda: math.e,
    ("inf", 0): lambda: math.inf,
    ("epsilon", 0): lambda: sys.float_info.epsilon,
}
_CPLINT: Functions = {
    **_PROBLOG,
    ("/", 2): _divide_exactly,
    ("//", 2): _towards_zero,
    ("rem", 2): lambda a, b: a - b * _towards_zero(a, b),
    ("round", 1): _half_away,
    ("integer", 1): _half_away,
    ("float_integer_part", 1): lambda value: float(math.trunc(value)),
    ("sign", 1): lambda value: float(_sign(value)) if isinstance(value, float) else _sign(value),
}
FUNCTIONS = {Dialect.PROBLOG: _PROBLOG, Dialect.CPLINT: _CPLINT}


def is_arithmetic(term: Term) -> bool:
    """Whether a term is built from numbers, variables and arithmetic functions."""
    if isinstance(term, str | tuple):
        return predicate(term) in _PROBLOG and all(map(is_arithmetic, arguments(term)))
    return not isinstance(term, Text)


def evaluate(term: Term, dialect: Dialect) -> Number:
    if isinstance(term, int):
        return term
    if isinstance(term, Real):
        return float(term)
    if isinstance(term, Var):
        raise UnboundError("arithmetic needs a number")
    function = None if isinstance(term, Text) else FUNCTIONS[dialect].get(predicate(term))
    if function is None or isinstance(term, Text):
        if isinstance(term, tuple):
            raise InputError(f"{show_predicate(predicate(term))} is not an arithmetic function")
        raise InputError(f"arithmetic needs a number, but got {show(term)}")
    try:
        value: Number = function(*[evaluate(part, dialect) for part in arguments(term)])
    except ZeroDivisionError:
        raise InputError(f"{show(term)} divides by zero") from None
    except ValueError, TypeError, OverflowError:
        raise InputError(f"{show(term)} has no value") from None
    if isinstance(value, int):
        _check_bits(value.bit_length())
    elif math.isnan(value):
        raise InputError(f"{show(term)} has no value")
    return value


def as_term(number: Number) -> int | Real:
    return number if isinstance(number, int) else Real(number)
