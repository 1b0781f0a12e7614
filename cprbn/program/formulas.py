"""Numbers that depend on the world, as terms in a rule's annotations.

A formula is a number, a variable that the body binds to one, `(READ, atom)`, which is 1 or 0, or
`(APPLY, function, *operands)`. The sole operand `(EACH, atom)` stands for a whole multiset: one
element for each ground instance of an element rule with that head. Each back end lowers these in
its own way.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cprbn.program.terms import Atom, Term

READ, APPLY, EACH = "$read", "$apply", "$each"
UNKNOWN = "$unknown"


@dataclass(frozen=True, slots=True)
class Function:
    """One of the names below, or a caller's own function, whose name is only for messages."""

    name: str
    arguments: tuple[float, ...] = ()
    code: Callable[..., float] | None = None  # takes one list if it combines, else the operands
    combines: bool = False  # it takes any multiset, so the order of its operands does not matter


class OfSum(NamedTuple):
    """A combination function that depends only on the sum of its elements."""

    function: Callable[[float], float]


Functions = Mapping[str, Callable[[list[float]], float] | OfSum]


def combination(name: str, *arguments: float) -> Function:
    """sum, prod, max, min, n-or, mean, or atleast or exactly so many coins."""
    return Function(name, arguments, combines=True)


SUM, PRODUCT, MAX, MIN, NOISY_OR, MEAN = map(
    combination, ("sum", "prod", "max", "min", "n-or", "mean")
)
ONLY = Function("only")  # of a multiset that has exactly one element
COMPLEMENT = Function("complement")  # 1 - x
WEIGHED = Function("weighed")  # f*g + (1-f)*h
NONZERO = Function("nonzero")
PROBABILITY = Function("probability")  # x, which is not known to stay in [0, 1]
# The other functions of one number are esum, invsum, l-reg and ll-reg, which read a sum, and
# counts(p0, ...), reaches(k) and equals(k), which read a count. softmax(i) takes all the scores.


def unknown(low: float, high: float) -> Function:
    """Of a position: the number to be learnt that has it, which stays within these bounds."""
    return Function(UNKNOWN, (low, high))


def apply(function: Function, *operands: Term) -> Term:
    return (APPLY, function, *operands)


def references(formulas: Iterable[Term]) -> Iterator[tuple[str, Atom]]:
    """Each `(READ, atom)` and `(EACH, atom)` in some formulas."""
    for formula in formulas:
        if isinstance(formula, tuple):
            if formula[0] == APPLY:
                yield from references(formula[2:])
            else:
                yield formula
