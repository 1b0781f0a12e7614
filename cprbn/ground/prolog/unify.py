"""ProbLog's run-time terms: conversion from and to ours, and unification.

A variable is an `int`: from 0 up in a compiled clause, where it indexes the clause's context, and
negative at run time. ProbLog's own unifier loses bindings between aliased variables, and takes
`'1'` for `1`, so it is not used.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from problog import logic

from cprbn.errors import InputError, LimitError
from cprbn.limits import LIST_LENGTH, TERM_DEPTH, too_deep
from cprbn.program.terms import LIST, Real, Term, Text, Var, make_list

Value = Any  # a ProbLog term or variable
Bindings = dict[int, Value]


class Constant(logic.Constant):  # type: ignore[misc]
    FLOAT_PRECISION = None  # ProbLog's own rounds to 15 decimal places


class Numbering(dict[Var, int]):
    """Numbers variables from 0 as they are met."""

    def __missing__(self, variable: Var) -> int:
        number = self[variable] = len(self)
        return number


def encode(term: Term, numbers: dict[Var, int]) -> Value:
    if isinstance(term, Var):
        return numbers[term]
    if isinstance(term, str):
        return logic.Term(term)
    if isinstance(term, Text):
        return Constant(f'"{term.value}')
    if not isinstance(term, tuple):
        return Constant(term + 0)
    values = [encode(part, numbers) for part in term[1:]]
    if term[0] != LIST:
        return _compound(term[0], *values)
    result = values.pop()
    for item in reversed(values):
        result = _compound(LIST, item, result)
    return result


def _compound(functor: str, *parts: Value) -> Value:
    result = logic.Term(functor, *parts)
    result.is_ground()  # cached level by level, or each part would be searched anew
    return result


def decode(value: Value, names: dict[int, Var]) -> Any:
    """Our term. Variables are named in order of appearance, so variants come out equal."""
    if type(value) is int:
        return names.setdefault(value, Var(f"_#{len(names)}"))
    functor = value.functor
    if type(value) is Constant:
        if isinstance(functor, str):
            return Text(functor[1:])
        return Real(functor) if isinstance(functor, float) else functor
    if not value.args:
        return functor
    if not value.is_ground():
        return _decode_parts(value, names)
    if "decoded" not in vars(value):  # kept, as the terms of a recursion are parts of each other
        value.decoded = _decode_parts(value, names)
    return value.decoded


def _decode_parts(value: Value, names: dict[int, Var]) -> Term:
    if not _is_cell(value):
        return (value.functor, *[decode(part, names) for part in value.args])
    cells = []
    while _is_cell(value) and "within" not in vars(value):
        cells.append(value)
        value = value.args[1]
    items = [decode(cell.args[0], names) for cell in cells]
    if _is_cell(value):
        longer, start = value.within
        whole = make_list(items, (LIST, *longer[start:]))
    else:
        whole = make_list(items, decode(value, names))
    if cells and cells[0].is_ground():  # each tail is then a slice, not a walk
        for start, cell in enumerate(cells, 1):
            cell.within = whole, start
    return whole


def _is_cell(value: Value) -> bool:
    return type(value) is not int and value.functor == LIST and len(value.args) == 2


def is_ground(value: Value) -> bool:
    return type(value) is not int and value.is_ground()


def free_variables(values: Iterable[Value]) -> list[int]:
    found: dict[int, None] = {}
    pending = list(values)[::-1]
    while pending:
        value = pending.pop()
        if type(value) is int:
            found[value] = None
        elif not value.is_ground():
            pending += value.args[::-1]
    return list(found)


def unify(first: Sequence[Value], second: Sequence[Value]) -> Bindings | None:
    bindings: Bindings = {}
    pending = list(zip(first, second))
    while pending:
        a, b = pending.pop()
        while type(a) is int and a in bindings:
            a = bindings[a]
        while type(b) is int and b in bindings:
            b = bindings[b]
        if type(a) is int and not (type(b) is int and b > a):
            a, b = b, a
        if type(b) is int:
            if type(a) is not int and not a.is_ground():
                _check_occurs(b, a, bindings)
            if type(a) is not int or a != b:
                bindings[b] = a
        elif a is not b:
            x, y = a.functor, b.functor
            if x != y or type(x) is not type(y) or type(a) is not type(b) or a.arity != b.arity:
                return None
            pending += zip(a.args, b.args)
    return bindings


def _check_occurs(variable: int, value: Value, bindings: Bindings) -> None:
    pending = free_variables([value])
    for other in pending:
        if other == variable:
            raise InputError("a variable is unified with a term that contains it")
        if other in bindings:
            pending += free_variables([bindings[other]])


def resolve(value: Value, bindings: Bindings, floor: int) -> Value:
    """Apply bindings. Unbound variables from 0 up become new run-time ones below `floor`."""
    while type(value) is int:
        if value not in bindings:
            return value if value < 0 else floor - 1 - value
        value = bindings[value]
    if value.is_ground():
        return value
    return _compound(value.functor, *[resolve(part, bindings, floor) for part in value.args])


def instantiate(value: Value, context: Sequence[Value] | Bindings) -> Value:
    """A compiled term with its clause's variables filled in."""
    if type(value) is int:
        return context[value]
    if value.is_ground():
        return value
    return _compound(value.functor, *[instantiate(part, context) for part in value.args])


def canonical(values: Sequence[Value]) -> tuple[Value, ...]:
    """Variables renumbered from -1 down, so that variants come out equal."""
    numbers = {variable: -1 - k for k, variable in enumerate(free_variables(values))}
    return tuple(instantiate(value, numbers) for value in values)


def apart(values: Sequence[Value]) -> list[Value]:
    """Variables renumbered from 0 up, so that unifying makes new ones of them."""
    numbers = {variable: k for k, variable in enumerate(free_variables(values))}
    return [instantiate(value, numbers) for value in values]


def lowest_variable(values: Iterable[Value]) -> int:
    return min(free_variables(values), default=0)


def check_size(values: Iterable[Value]) -> int:
    """Refuse terms that grow without end. Gives the number of their compound parts."""
    seen: set[int] = set()
    pending = [(value, 0, 0) for value in values]
    while pending:
        value, depth, length = pending.pop()
        if depth > TERM_DEPTH:
            raise too_deep()
        if length > LIST_LENGTH:
            raise LimitError(f"a list is longer than {LIST_LENGTH:,}")
        if type(value) is not int and value.args and id(value) not in seen:
            seen.add(id(value))
            pending += [(part, depth + 1, 0) for part in value.args]
            if value.functor == LIST:
                pending[-1] = (value.args[-1], depth, length + 1)
    return len(seen)
