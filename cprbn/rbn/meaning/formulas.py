"""Probability formulas, with every name looked up."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from cprbn.errors import Place
from cprbn.program.formulas import MAX, PRODUCT, Function
from cprbn.program.terms import Atom, Var, variables
from cprbn.rbn.read.data import Input
from cprbn.rbn.read.objects import Object

Argument = Var | Object


@dataclass(frozen=True, eq=False)
class Relation:
    """A probabilistic relation."""

    name: str
    types: tuple[Input | None, ...]  # None is every object
    values: tuple[str, ...]  # of a categorical one


@dataclass(frozen=True, eq=False)
class Macro:
    name: str
    variables: tuple[Var, ...]
    formula: Formula
    place: Place


@dataclass(frozen=True)
class Number:
    value: float
    parameter: str | None = None  # with its # or $


@dataclass(frozen=True)
class Read:
    """Whether a probabilistic atom holds, or has a value."""

    relation: Relation
    arguments: tuple[Argument, ...]
    value: str | None = None
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Given:
    """Whether an input relation lists a tuple, or gives it a value."""

    relation: Input
    arguments: tuple[Argument, ...]
    value: str | None = None


@dataclass(frozen=True)
class Amount:
    """The number that an input relation gives a tuple."""

    relation: Input
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Same:
    arguments: tuple[Argument, ...]  # two


@dataclass(frozen=True)
class Use:
    macro: Macro
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Coin:
    """Whether an atom that the translation has made holds."""

    atom: Atom


class _Nested:
    """Keeps its hash, as formulas are keys at every level of their nesting."""

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(vars(self).values()))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Not(_Nested):
    operand: Formula  # 1 less this
    __hash__ = _Nested.__hash__


@dataclass(frozen=True)
class Wif(_Nested):
    condition: Formula
    then: Formula
    otherwise: Formula
    __hash__ = _Nested.__hash__


@dataclass(frozen=True)
class Applied:
    function: Function
    operands: tuple[Formula, ...]


class Part(NamedTuple):
    """An element for each tuple of objects that passes the guard."""

    formula: Formula
    variables: tuple[Var, ...]  # no other place in the model binds these
    guard: Formula


@dataclass(frozen=True)
class Combine(_Nested):
    function: Function
    parts: tuple[Part, ...]
    most: int = 1  # the most elements that one part can have
    __hash__ = _Nested.__hash__


type Formula = Number | Read | Given | Amount | Same | Use | Coin | Not | Wif | Applied | Combine
FALSE, TRUE = Number(0.0), Number(1.0)


class Defined(NamedTuple):
    relation: Relation
    variables: tuple[Var, ...]
    formulas: tuple[Formula, ...]  # one, or a score for each value
    place: Place


def inline(function: Function, operands: Iterable[Formula]) -> Combine:
    return Combine(function, tuple(Part(operand, (), TRUE) for operand in operands))


def operands_of(formula: Formula, *functions: Function) -> tuple[Formula, ...] | None:
    """The operands, if this is one of some functions of a fixed list of them."""
    if not (isinstance(formula, Combine) and formula.function in functions):
        return None
    fixed = not any(part.variables or part.guard != TRUE for part in formula.parts)
    return tuple(part.formula for part in formula.parts) if fixed else None


def all_of(conditions: Iterable[Formula]) -> Formula:
    found = [condition for condition in dict.fromkeys(conditions) if condition != TRUE]
    return inline(PRODUCT, found) if len(found) > 1 else found[0] if found else TRUE


def exists(bound: tuple[Var, ...], condition: Formula) -> Formula:
    return Combine(MAX, (Part(TRUE, bound, condition),))


def subformulas(formula: Formula) -> list[Formula]:
    """Those just below it, among them a macro's formula, but no guards."""
    match formula:
        case Use(macro):
            return [macro.formula]
        case Not(operand):
            return [operand]
        case Wif(condition, then, otherwise):
            return [condition, then, otherwise]
        case Applied(_, operands):
            return list(operands)
        case Combine(_, parts):
            return [part.formula for part in parts]
    return []


def map_operands(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    match formula:
        case Not(operand):
            return Not(change(operand))
        case Wif(condition, then, otherwise):
            return Wif(change(condition), change(then), change(otherwise))
        case Applied(function, operands):
            return Applied(function, tuple(map(change, operands)))
        case Combine(function, parts, most):
            return Combine(
                function, tuple(Part(change(f), v, change(g)) for f, v, g in parts), most
            )
    return formula


def renamed(formula: Formula, values: Mapping[Var, Argument]) -> Formula:
    if isinstance(formula, Read | Given | Amount | Same | Use):
        given = (values.get(a, a) if isinstance(a, Var) else a for a in formula.arguments)
        return replace(formula, arguments=tuple(given))
    return map_operands(formula, lambda operand: renamed(operand, values))


def expanded(use: Use) -> Formula:
    return renamed(use.macro.formula, dict(zip(use.macro.variables, use.arguments)))


def parameters_for(formula: Formula) -> tuple[Var, ...]:
    """Its free variables, in the order in which the model binds them."""
    return tuple(sorted(free_variables(formula), key=lambda v: int(v.name.split("#")[1])))


def free_variables(*formulas: Formula) -> dict[Var, None]:
    found: dict[Var, None] = {}
    for formula in formulas:
        match formula:
            case Read() | Given() | Amount() | Same() | Use():
                found |= variables(formula.arguments)
            case Coin(atom):
                found |= variables((atom,))
            case Not(operand):
                found |= free_variables(operand)
            case Wif(condition, then, otherwise):
                found |= free_variables(condition, then, otherwise)
            case Applied(_, operands):
                found |= free_variables(*operands)
            case Combine(_, parts):
                for element, bound, guard in parts:
                    found |= {v: None for v in free_variables(guard, element) if v not in bound}
    return found
