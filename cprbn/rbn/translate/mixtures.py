"""A sum that is a convex combination, however it is written, as nested WIFs."""

from collections.abc import Iterator, Sequence

from cprbn.program.formulas import MAX, NOISY_OR, PRODUCT, SUM
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.translate.algebra import EMPTY, choice, exact, negation, of_list, product

_MOST_SWITCHES = 4


def as_choices(formula: f.Formula) -> f.Formula | None:
    terms = f.operands_of(formula, SUM)
    if not terms:
        return None
    switches = list(dict.fromkeys(_switches(formula)))
    if 0 < len(switches) <= _MOST_SWITCHES:  # as in t + (1 - t) * h
        first = switches[0]
        cases = (_fixed(formula, first, value) for value in (f.TRUE, f.FALSE))
        return choice(first, *(as_choices(case) or case for case in cases))
    unit = all(traits(factor).unit for term in terms for factor in _factors(term))
    if switches or not unit or traits(formula).certain:
        return None
    return _by_complement(terms) or _by_weights(terms)


def _factors(term: f.Formula) -> Sequence[f.Formula]:
    return f.operands_of(term, PRODUCT) or [term]


def _operands(formula: f.Formula) -> Sequence[f.Formula]:
    match formula:
        case f.Not(operand):
            return [operand]
        case f.Wif(condition, then, otherwise):
            return [condition, then, otherwise]
    return f.operands_of(formula, SUM, PRODUCT) or ()


def _switches(formula: f.Formula) -> Iterator[f.Formula]:
    """The Boolean operands of some arithmetic."""
    for operand in _operands(formula):
        if _operands(operand):
            yield from _switches(operand)
        elif traits(operand).boolean and not isinstance(operand, f.Number):
            yield operand


def _fixed(formula: f.Formula, switch: f.Formula, value: f.Formula) -> f.Formula:
    if value == f.FALSE and isinstance(formula, f.Combine) and _has_no_tuples(formula, switch):
        return EMPTY[formula.function]
    if formula == switch or not _operands(formula):
        return value if formula == switch else formula
    operands = [_fixed(operand, switch, value) for operand in _operands(formula)]
    if isinstance(formula, f.Combine):
        return of_list(formula.function, operands)
    return choice(*operands) if isinstance(formula, f.Wif) else negation(*operands)


def _has_no_tuples(formula: f.Combine, denied: f.Formula) -> bool:
    """Whether what is denied is just that some tuple passes the combination's guard."""
    match f.expanded(denied) if isinstance(denied, f.Use) else denied:
        case f.Combine(function, [(f.TRUE, bound, guard)]) if function in (MAX, NOISY_OR):
            return formula.function in EMPTY and all(
                len(own) == len(bound) and f.renamed(guard, dict(zip(bound, own))) == condition
                for _, own, condition in formula.parts
            )
    return False


def _by_complement(terms: Sequence[f.Formula]) -> f.Formula | None:
    """c * a + (1 - c) * b"""
    first, second = list(_factors(terms[0])), list(_factors(terms[1]))
    for weight in first if len(terms) == 2 else ():
        if negation(weight) in second:
            first.remove(weight)
            second.remove(negation(weight))
            return choice(weight, product(first), product(second))
    return None


def _by_weights(terms: Sequence[f.Formula]) -> f.Formula | None:
    """0.2 * a + 0.7 * b"""
    weighted = []
    for term in terms:
        first, *others = _factors(term)
        if not isinstance(first, f.Number) or first.parameter:
            return None
        weighted.append((exact(first.value), product(others)))
    left = 1 - sum(weight for weight, _ in weighted)
    if left < 0:
        return None
    result: f.Formula = f.FALSE
    for weight, rest in reversed(weighted):
        left += weight
        result = choice(f.Number(float(weight / left)), rest, result)
    return result
