"""`aggregate_all` as an aggregate of the theory: a sum or a maximum of natural numbers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from cprbn.errors import InputError, LimitError
from cprbn.ground.builder import Builder
from cprbn.ground.theory import Fold, Literals
from cprbn.limits import AGGREGATE_RESULTS
from cprbn.program.arithmetic import Number, as_term
from cprbn.program.terms import Term, standard_order

Items = Sequence[tuple[Number, Literals]]  # a value, and at most one literal for when it counts


def results(
    fold: str, items: Items, builder: Builder, is_wanted: Callable[[Any], bool] | None
) -> Iterator[tuple[Term, Literals]]:
    """Each result that the aggregate can have and that is wanted, and when it has it."""
    values = [value for value, _ in items]
    kind: Fold = "max" if fold in ("max", "min") else "sum"
    weights, meaning = _ranks(values, fold == "min") if kind == "max" else _scaled(values)
    start, uncertain = 0, []
    for weight, (_, condition) in zip(weights, items):
        if not condition or weight < 0:
            start = max(start, weight) if kind == "max" else start + weight
        if condition and weight:  # a negative weight is taken back where its item fails
            uncertain.append((condition[0] if weight > 0 else -condition[0], abs(weight)))
    if kind == "max":
        uncertain = [(literal, weight) for literal, weight in uncertain if weight > start]
        totals = {start, *(weight for _, weight in uncertain)}
    else:
        totals = {start}
        for weight in _in_doubling_lots(Counter(weight for _, weight in uncertain)):
            totals |= {total + weight for total in totals}
            if len(totals) > AGGREGATE_RESULTS:
                raise LimitError(
                    f"this sum can have more than {AGGREGATE_RESULTS:,} different values",
                    advice="Round its terms, so that more of the partial sums coincide.",
                )
    number = builder.aggregate(kind, start, uncertain) if uncertain else None
    for total in sorted(totals):
        if (result := meaning(total)) is not None and (not is_wanted or is_wanted(result)):
            yield result, () if number is None else (builder.result(number, total),)


def _in_doubling_lots(weights: Counter[int]) -> Iterator[int]:
    """Far fewer weights with the same sums: n equal ones go in lots of 1, 2, 4 and so on."""
    for weight, left in weights.items():
        lot = 1
        while left:
            yield weight * (taken := min(lot, left))
            left, lot = left - taken, 2 * lot


Meaning = Callable[[int], Term | None]


def _ranks(values: list[Number], reverse: bool) -> tuple[list[int], Meaning]:
    """Ranks count from 1. At 0 there is no item, and so no result."""
    terms = [as_term(value) for value in values]
    ranked = [None, *sorted(set(terms), key=standard_order, reverse=reverse)]
    rank = {term: k for k, term in enumerate(ranked)}
    return [rank[term] for term in terms], ranked.__getitem__


def _scaled(values: list[Number]) -> tuple[list[int], Meaning]:
    """Floats are added as the decimals that they print as, so that their order does not matter."""
    try:
        exact = [Fraction(repr(value)) for value in values]
    except ValueError:
        raise InputError("a sum cannot have an infinite term") from None
    scale = lcm(*(value.denominator for value in exact))
    floats = [isinstance(value, float) for value in values]
    # Among integers, the low digit counts the floats: it takes just one to make the sum a float.
    base = sum(floats) + 1 if any(floats) and not all(floats) else 1
    weights = [int(v * scale) * base + (f and base > 1) for v, f in zip(exact, floats)]

    def meaning(total: int) -> Term:
        scaled, count = divmod(total, base)
        is_float = scaled != 0 and (count > 0 or all(floats))  # 0 is always the integer
        return as_term(scaled / scale if is_float else scaled // scale)

    return weights, meaning
