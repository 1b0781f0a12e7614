"""Rewrite a formula into the forms that make the plainest rules. Its value stays the same."""

from functools import lru_cache

from cprbn.program.formulas import MAX, MEAN, MIN, NOISY_OR, PRODUCT, SUM, Function
from cprbn.rbn.meaning.formulas import (
    FALSE,
    TRUE,
    Applied,
    Combine,
    Formula,
    Given,
    Not,
    Number,
    Part,
    Read,
    Same,
    Use,
    Wif,
    all_of,
    expanded,
    map_operands,
    operands_of,
)
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.translate.algebra import EMPTY, choice, conditions_of, negation, of_list
from cprbn.rbn.translate.mixtures import as_choices


@lru_cache(maxsize=1 << 14)
def simplified(formula: Formula) -> Formula:
    formula = map_operands(formula, simplified)
    match formula:
        case Use(macro) if _is_short(simplified(macro.formula)):
            return simplified(expanded(formula))
        case Same((first, second)) if first == second:
            return TRUE
        case Not(operand):
            return negation(operand)
        case Wif(condition, then, otherwise):
            return choice(condition, then, otherwise)
        case Combine():
            return _combination(formula)
    return formula


def _is_short(formula: Formula) -> bool:
    """Whether a macro's formula is better written out than called."""
    listed = operands_of(formula, PRODUCT, NOISY_OR)
    if listed and len(listed) <= 4 and traits(formula).rigid:
        return all(isinstance(operand, Given | Same) for operand in listed)
    return isinstance(formula, Number | Read | Given | Same | Use)


def _combination(formula: Combine) -> Formula:
    function, most = formula.function, formula.most
    parts = tuple(part for part in formula.parts if part.guard != FALSE)
    found = [traits(part.formula) for part in parts]
    unit = all(t.unit for t in found)
    is_threshold = function not in EMPTY and not function.code
    if is_threshold and unit:
        (count,), exact = function.arguments, function.name == "exactly"
        if count == (0 if exact else 1):
            some = _combination(Combine(NOISY_OR, parts, most))
            return negation(some) if exact else some
        if all(t.boolean for t in found):
            test = Function("equals" if exact else "reaches", (count,))
            return Applied(test, (_combination(Combine(SUM, parts, most)),))
    fractional = [part for part, t in zip(parts, found) if not t.boolean]
    if unit and len(fractional) <= 1 and not any(part.variables for part in fractional):
        function = {MAX: NOISY_OR, MIN: PRODUCT}.get(function, function)
    if function in EMPTY and not any(part.variables for part in parts):
        guards = {part.guard for part in parts}
        if len(guards) <= 1:
            whole = of_list(function, [part.formula for part in parts])
            if not traits(whole).unit and (convex := as_choices(whole)) and traits(convex).unit:
                whole = convex
            return choice(guards.pop(), whole, EMPTY[function]) if guards else whole
    if function in (MAX, MEAN, SUM) and len({part[1:] for part in parts}) == 1:
        whole = of_list(function, [part.formula for part in parts])
        if traits(whole).unit and _has_one_tuple_at_most(parts[0]):
            return _combination(Combine(NOISY_OR, (parts[0]._replace(formula=whole),), 1))
    if function == PRODUCT and unit:
        denied = tuple(part._replace(formula=negation(part.formula)) for part in parts)
        return negation(_combination(Combine(NOISY_OR, denied, most)))
    if function in (SUM, NOISY_OR) or is_threshold or (function == MAX and unit):
        parts = tuple(_without_zeros(part) for part in parts if part.formula != FALSE)
    return Combine(function, parts, most) if parts or function not in EMPTY else EMPTY[function]


def _has_one_tuple_at_most(part: Part) -> bool:
    """Whether some relation in its guard makes its variables a function of the outer ones."""
    for given in conditions_of(part.guard):
        if isinstance(given, Given) and set(part.variables) <= set(given.arguments):
            rows = given.relation.rows
            outer = [k for k, x in enumerate(given.arguments) if x not in part.variables]
            if outer and 0 < len(rows) == len({tuple(row[k] for k in outer) for row in rows}):
                return True
    return False


def _without_zeros(part: Part) -> Part:
    """Guard against the elements that the input makes 0, so that they are never ground."""
    formula, variables, guard = part
    if formula != TRUE and traits(formula).rigid:
        return Part(TRUE, variables, all_of([guard, formula]))
    match formula:
        case Wif(condition, then, Number(0.0, None)) if traits(condition).rigid:
            return _without_zeros(Part(then, variables, all_of([guard, condition])))
        case Wif(condition, Number(0.0, None), otherwise) if traits(condition).rigid:
            return _without_zeros(Part(otherwise, variables, all_of([guard, negation(condition)])))
    return part
