"""Jaeger's parent formulas: which atoms a formula reads, and for which objects."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from cprbn.program.formulas import NONZERO, PRODUCT
from cprbn.program.terms import Var
from cprbn.rbn.meaning.formulas import (
    TRUE,
    Applied,
    Combine,
    Formula,
    Not,
    Read,
    Relation,
    Use,
    Wif,
    operands_of,
    renamed,
    subformulas,
)
from cprbn.rbn.meaning.traits import traits


class Parent(NamedTuple):
    """An atom is read for each tuple of objects that passes some conditions on the input."""

    read: Read
    variables: tuple[Var, ...] = ()
    conditions: tuple[Formula, ...] = ()


@lru_cache(maxsize=1 << 14)
def relations_read(formula: Formula) -> tuple[Relation, ...]:
    if isinstance(formula, Read):
        return (formula.relation,)
    return tuple(dict.fromkeys(r for inner in subformulas(formula) for r in relations_read(inner)))


@lru_cache(maxsize=1 << 12)
def parents(
    formula: Formula, by_factors: bool, among: frozenset[Relation], most: int | None = None
) -> tuple[Parent, ...]:
    """Those `among` some relations. A branch of WIF that the input rules out is not read.

    With `by_factors`, neither is a product that has such a factor of 0. Layers of macros can have
    exponentially many, so all but the first `most` can be left out.
    """
    if among.isdisjoint(relations_read(formula)):
        return ()
    found: dict[Parent, None] = {}
    for parent in _parents(formula, by_factors, among, most):
        found[parent] = None
        if len(found) == most:
            break
    return tuple(found)


def _parents(
    formula: Formula, by_factors: bool, among: frozenset[Relation], most: int | None
) -> Iterator[Parent]:
    def of(inner: Formula) -> tuple[Parent, ...]:
        return parents(inner, by_factors, among, most)

    def under(inner: Formula, bound: tuple[Var, ...], guards: Iterable[Formula]) -> list[Parent]:
        given = tuple(part for guard in guards for part in conjuncts(guard))
        return [
            Parent(read, bound + variables, tuple(dict.fromkeys(given + conditions)))
            for read, variables, conditions in of(inner)
        ]

    match formula:
        case Read():
            yield Parent(formula)
        case Use(macro, arguments):
            values = dict(zip(macro.variables, arguments))
            for read, variables, conditions in of(macro.formula):
                moved = renamed(read, values)
                assert isinstance(moved, Read)
                yield Parent(moved, variables, tuple(renamed(c, values) for c in conditions))
        case Not(operand):
            yield from of(operand)
        case Wif(condition, then, otherwise):
            yield from of(condition)
            yield from under(then, (), _nonzero(condition))
            yield from under(otherwise, (), _nonzero(Not(condition)))
        case Applied(_, operands):
            for operand in operands:
                yield from of(operand)
        case Combine(_, parts):
            factors = operands_of(formula, PRODUCT) if by_factors else None
            rigid = [factor for factor in factors or () if traits(factor).rigid]
            for element, variables, guard in parts:
                yield from under(element, variables, [guard, *rigid])


def _nonzero(weight: Formula) -> list[Formula]:
    found = traits(weight)
    if not found.certain or found.bounds[0] > 0:
        return []
    return [weight if found.boolean else Applied(NONZERO, (weight,))]


def conjuncts(condition: Formula) -> list[Formula]:
    factors = operands_of(condition, PRODUCT)
    if factors is None:
        return [] if condition == TRUE else [condition]
    return [part for factor in factors for part in conjuncts(factor)]
