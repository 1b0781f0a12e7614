"""Keep formulas to the atoms that exist, which are those of their relations' types."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from cprbn.program.formulas import MAX, NOISY_OR, PRODUCT
from cprbn.program.terms import Var
from cprbn.rbn.meaning.formulas import (
    Argument,
    Defined,
    Formula,
    Given,
    Not,
    Part,
    Relation,
    Same,
    Use,
    all_of,
    exists,
    expanded,
    inline,
    operands_of,
)
from cprbn.rbn.meaning.parents import Parent, conjuncts, parents, relations_read
from cprbn.rbn.read.data import ORDER, Input

_ENOUGH_FOR_TYPES = 20


def head_types(defined: Defined) -> list[Formula]:
    pairs = zip(defined.relation.types, defined.variables)
    return [Given(sort, (variable,)) for sort, variable in pairs if sort]


def within_types(part: Part, partial: frozenset[Relation]) -> Part:
    """A bound variable skips the objects for which its element would read no existing atom.

    Only the `partial` relations lack atoms. The others' types just make for plainer rules.
    """
    guards = conjuncts(part.guard)
    found: list[Parent] = []
    if part.variables:
        others = frozenset(relations_read(part.formula)) - partial
        found += parents(part.formula, False, partial)
        found += filter(_is_always, parents(part.formula, False, others, _ENOUGH_FOR_TYPES))
    for parent in sorted(found, key=lambda parent: len(parent.conditions)):
        for typed in doubts(parent, guards):
            if typed.arguments[0] in part.variables and not is_implied(typed, guards):
                unread = Not(exists(parent.variables, all_of(parent.conditions)))
                guards.append(typed if _is_always(parent) else inline(MAX, [typed, unread]))
    return part._replace(guard=all_of(guards))


def doubts(parent: Parent, known: Iterable[Formula]) -> Iterator[Given]:
    """The types that a parent's arguments need, and are not sure to have."""
    known = [*known, *parent.conditions]
    for sort, argument in zip(parent.read.relation.types, parent.read.arguments):
        if sort and not is_implied(typed := Given(sort, (argument,)), known):
            yield typed


def is_implied(typed: Given, known: Iterable[Formula]) -> bool:
    sort, (argument,) = typed.relation, typed.arguments
    if not isinstance(argument, Var):
        return argument in sort.columns[0]
    return any(_confines(condition, argument, sort) for condition in known)


def _confines(condition: Formula, variable: Var, sort: Input) -> bool:
    match condition:
        case Given(relation, arguments) if relation.kind != ORDER:
            return any(
                a == variable and _covers(sort, relation, k) for k, a in enumerate(arguments)
            )
        case Same((first, second)) if variable in (first, second):
            other: Argument = second if first == variable else first
            return other in sort.columns[0]
        case Use():
            return _confines(expanded(condition), variable, sort)
    if branches := operands_of(condition, MAX, NOISY_OR):
        return all(_confines(branch, variable, sort) for branch in branches)
    return any(_confines(f, variable, sort) for f in operands_of(condition, PRODUCT) or ())


@lru_cache(maxsize=1 << 10)
def _covers(sort: Input, relation: Input, column: int) -> bool:
    return sort is relation or sort.columns[0].covers(relation.columns[column])


def _is_always(parent: Parent) -> bool:
    """Whether its conditions only give each of its own variables a type that has members."""
    typed = [
        condition.arguments[0]
        for condition in parent.conditions
        if isinstance(condition, Given)
        and condition.relation.arity == 1
        and condition.value is None
        and condition.relation.columns[0]
    ]
    return len(set(typed).intersection(parent.variables)) == len(parent.conditions)
