"""Formulas and parent formulas as text, in the model's own names."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from cprbn.program.formulas import MAX, PRODUCT, SUM, Function
from cprbn.program.rules import Dependence, fresh_name
from cprbn.program.terms import Var
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.parents import parents, relations_read
from cprbn.rbn.meaning.traits import traits

_MOST_PARENTS = 100


def written_name(variable: Var) -> str:
    return variable.name.split("#")[0]


def dependences(definitions: Iterable[f.Defined]) -> Iterator[Dependence]:
    """One with no parent stands for a relation that reads nothing."""
    for defined in definitions:
        name = defined.relation.name
        every = dict.fromkeys(r for formula in defined.formulas for r in relations_read(formula))
        some = [parents(x, True, frozenset(every), _MOST_PARENTS + 1) for x in defined.formulas]
        head = _atom(name, defined.variables, _named(defined.variables, {}))
        if any(len(found) > _MOST_PARENTS for found in some):
            for other in every:
                line = f"{head} reads {other.name}, with too many parent formulas to list"
                yield Dependence(name, other.name, line)
            continue
        lines: dict[Dependence, None] = {}
        for read, bound, conditions in chain.from_iterable(some):
            used = f.free_variables(read, *conditions)
            bound = tuple(variable for variable in bound if variable in used)
            names = _named([*defined.variables, *bound], {})
            line = f"{_atom(name, defined.variables, names)} reads "
            line += _atom(read.relation.name, read.arguments, names)
            if bound:
                line += f" for each {', '.join(names[variable] for variable in bound)}"
            if conditions:
                line += " where " if bound else " if "
                line += " & ".join(_text(condition, names) for condition in conditions)
            lines[Dependence(name, read.relation.name, line)] = None
        yield from lines or [Dependence(name, None, f"{head} reads no uncertain atom")]


def _named(variables: Iterable[Var], outer: Mapping[Var, str]) -> dict[Var, str]:
    taken = set(outer.values())
    return {**outer, **{v: fresh_name(written_name(v), taken) for v in variables}}


def _atom(name: str, arguments: Iterable[f.Argument], names: Mapping[Var, str]) -> str:
    return f"{name}({','.join(_argument(argument, names) for argument in arguments)})"


def _argument(argument: f.Argument, names: Mapping[Var, str]) -> str:
    return names[argument] if isinstance(argument, Var) else str(argument)


def _function(function: Function) -> str:
    given = ", ".join(f"{argument:g}" for argument in function.arguments)
    return f"{function.name}({given})" if given else function.name


def _text(formula: f.Formula, names: Mapping[Var, str]) -> str:
    match formula:
        case f.Number(value, parameter):
            return parameter or f"{value:.15g}"
        case f.Read(relation, arguments, value) | f.Given(relation, arguments, value) if value:
            return f"{_atom(relation.name, arguments, names)} = {value}"
        case f.Read() | f.Given() | f.Amount():
            return _atom(formula.relation.name, formula.arguments, names)
        case f.Use(macro, arguments):
            return _atom(f"@{macro.name}", arguments, names)
        case f.Same(pair) | f.Not(f.Same(pair)):
            sign = " = " if isinstance(formula, f.Same) else " != "
            return sign.join(_argument(argument, names) for argument in pair)
        case f.Not(operand):
            return f"~{_text(operand, names)}"
        case f.Wif(condition, then, otherwise):
            return "({} : {}, {})".format(*(_text(p, names) for p in (condition, then, otherwise)))
        case f.Applied(function, operands):
            return f"{_function(function)}{{{', '.join(_text(o, names) for o in operands)}}}"
    assert isinstance(formula, f.Combine)
    if listed := f.operands_of(formula, SUM, PRODUCT, MAX):
        product = " & " if traits(formula).boolean else " * "
        operator = {SUM: " + ", PRODUCT: product, MAX: " | "}[formula.function]
        return f"({operator.join(_text(operand, names) for operand in listed)})"
    parts = []
    for element, bound, guard in formula.parts:
        inner = _named(bound, names)
        constraint = "" if guard == f.TRUE else f" : {_text(guard, inner)}"
        parts.append(f"{_text(element, inner)} | {', '.join(inner[v] for v in bound)}{constraint}")
    return f"{_function(formula.function)}{{{'; '.join(parts)}}}"
