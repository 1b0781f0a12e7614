"""The built-ins as steps of a compiled clause."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from cprbn.errors import InputError, Place
from cprbn.ground.prolog.engine import Context
from cprbn.ground.prolog.unify import (
    Numbering,
    Value,
    decode,
    encode,
    instantiate,
    is_ground,
    lowest_variable,
    resolve,
    unify,
)
from cprbn.program.arithmetic import Dialect, UnboundError
from cprbn.program.builtins import BUILTINS, UNIFY
from cprbn.program.terms import Atom, Term, Var, arguments, predicate, variables
from cprbn.program.writer import show

Solver = Callable[[Context], Iterable[Context]]


def bind(context: Context, values: Sequence[Value], found: Sequence[Value]) -> Iterator[Context]:
    """The context with two rows of values unified, if they do unify."""
    bindings = unify(values, found)
    if bindings is not None:
        floor = lowest_variable(context)
        yield [resolve(value, bindings, floor) for value in context] if bindings else context


def bind_terms(
    context: Context, values: Sequence[Value], terms: Sequence[Term], names: dict[int, Var]
) -> Iterator[Context]:
    """As `bind`, for our terms. `names` has the context's variables, and all others are new."""
    numbers = Numbering({variable: number for number, variable in names.items()})
    return bind(context, values, [encode(term, numbers) for term in terms])


def assign(context: Context, slot: int, value: Value) -> Context:
    """Set a variable of our own, which nothing else is aliased with."""
    return [*context[:slot], value, *context[slot + 1 :]]


def builtin_solver(goal: Atom, numbers: Numbering, dialect: Dialect, place: Place | None) -> Solver:
    compiled = [encode(term, numbers) for term in arguments(goal)]
    if predicate(goal) == UNIFY:
        left, right = compiled
        return lambda c: bind(c, [instantiate(left, c)], [instantiate(right, c)])
    builtin = BUILTINS[predicate(goal)]

    def solve(context: Context) -> Iterator[Context]:
        values = [instantiate(value, context) for value in compiled]
        names: dict[int, Var] = {}
        terms = [decode(value, names) for value in values]
        try:
            solutions = builtin.solve(dialect, *terms)
        except UnboundError:
            waited = [arguments(goal)[k] for k in builtin.waits] or arguments(goal)
            where = f"in {show(goal)}"
            raise unbound(variables(waited), numbers, context, where, place) from None
        for solution in solutions:
            changed = [k for k, term in enumerate(terms) if solution[k] is not term]
            old, new = [values[k] for k in changed], [solution[k] for k in changed]
            yield from bind_terms(context, old, new, names)

    return solve


def unbound(
    candidates: Iterable[Var], numbers: Numbering, context: Context, where: str, place: Place | None
) -> InputError:
    name = next(v.written for v in candidates if not is_ground(context[numbers[v]]))
    return InputError(
        f"the variable {name} is unbound {where}",
        place and place.narrow(name),
        "Add a goal that gives it a value, or give it one in the query.",
    )
