"""Rule bodies: a tuple of goals, each an atom to call or one of the control constructs here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from cprbn.errors import InputError
from cprbn.program.builtins import is_builtin
from cprbn.program.terms import LIST, Atom, Term, Var, operands, predicate, variables
from cprbn.program.writer import show


@dataclass(frozen=True, slots=True)
class Not:
    body: Body
    shared: tuple[Var, ...] = ()  # its variables that are not local; `schedule` fills this in
    probes: bool = False  # it is the inner half of `\+ \+`, which may meet unbound variables


@dataclass(frozen=True, slots=True)
class Or:
    branches: tuple[Body, ...]


@dataclass(frozen=True, slots=True)
class IfThenElse:
    condition: Body
    then: Body
    otherwise: Body


@dataclass(frozen=True, slots=True)
class Findall:
    """`findall`, or with a fold `aggregate_all`, which ranges over distinct answers."""

    template: Term
    body: Body
    result: Term
    fold: str | None = None  # "sum", "max" or "min". A count is a sum of ones
    distinct: bool = False  # each answer is listed once, however many proofs it has


type Goal = Atom | Not | Or | IfThenElse | Findall
type Body = tuple[Goal, ...]

FAIL: Body = ("fail",)
CONTROL = {
    *((name, 2) for name in (",", ";", "->", "\\=", "forall")),
    *((name, 1) for name in ("\\+", "not", "once")),
    ("findall", 3),
    ("$distinct", 3),
    ("aggregate_all", 3),
    ("true", 0),
}


def body_of(term: Term) -> Body:
    """The body that a term stands for when it is called."""
    goals: list[Goal] = []
    for part in operands(term, ","):
        if isinstance(part, Var):
            goals.append(("call", part))
        elif not isinstance(part, str | tuple) or part[:1] == (LIST,):
            raise InputError(f"{show(part)} cannot be called as a goal")
        elif predicate(part) == ("call", 1) and _is_control(part[1]):
            goals += body_of(part[1])  # so that its negations can wait for the goals outside
        elif predicate(part) not in CONTROL:
            goals.append(part)
        elif isinstance(part, tuple):
            goals.append(_control(part[0], *part[1:]))
    return tuple(goals)


def is_plain(goal: Term) -> TypeGuard[Atom]:
    """Whether it is an atom that rules may define, rather than control or a built-in."""
    if not isinstance(goal, str | tuple):
        return False
    return predicate(goal) not in CONTROL and not is_builtin(predicate(goal))


def _is_control(term: Term) -> bool:
    return isinstance(term, tuple) and predicate(term) in CONTROL


def _control(name: str, first: Term, *more: Term) -> Goal:
    match name, first:
        case "\\+" | "not", _:
            body = body_of(first)
            if len(body) == 1 and isinstance(body[0], Not):
                body = (Not(body[0].body, probes=True),)
            return Not(body)
        case "\\=", _:
            return Not((("=", first, more[0]),))
        case "forall", _:
            return Not((*body_of(first), Not(body_of(more[0]))))
        case "once", _:
            return IfThenElse(body_of(first), (), FAIL)
        case "findall" | "$distinct", _:
            return Findall(first, body_of(more[0]), more[1], distinct=name != "findall")
        case "aggregate_all", "count":
            return Findall(1, body_of(more[0]), more[1], "sum")
        case "aggregate_all", ("sum" | "max" | "min" as fold, template):
            return Findall(template, body_of(more[0]), more[1], fold)
        case "aggregate_all", ("bag", template):
            return Findall(template, body_of(more[0]), more[1])
        case "aggregate_all", _:
            raise InputError(
                f"aggregate_all takes count, sum(X), max(X), min(X) or bag(X), not {show(first)}"
            )
        case "->", _:
            return IfThenElse(body_of(first), body_of(more[0]), FAIL)
    branches: list[Body] = []
    rest: Term = (";", first, more[0])
    while isinstance(rest, tuple) and predicate(rest) == (";", 2):
        match rest[1]:
            case ("->", condition, then):
                choice = IfThenElse(body_of(condition), body_of(then), body_of(rest[2]))
                return Or((*branches, (choice,))) if branches else choice
        branches.append(body_of(rest[1]))
        rest = rest[2]
    return Or((*branches, body_of(rest)))


def inner_bodies(goal: Goal) -> tuple[Body, ...]:
    match goal:
        case Not() | Findall():
            return (goal.body,)
        case Or():
            return goal.branches
        case IfThenElse():
            return (goal.condition, goal.then, goal.otherwise)
    return ()


def alternatives(goal: Or | IfThenElse) -> tuple[Body, ...]:
    """The goals that have succeeded, for each way through a choice."""
    return goal.branches if isinstance(goal, Or) else (goal.condition + goal.then, goal.otherwise)


def walk(body: Body) -> Iterator[Goal]:
    """Every goal of a body, nested ones included."""
    for goal in body:
        yield goal
        if not isinstance(goal, str | tuple):
            for inner in inner_bodies(goal):
                yield from walk(inner)


def calls(body: Body) -> list[Atom]:
    return [goal for goal in walk(body) if isinstance(goal, str | tuple)]


def map_calls(body: Body, change: Callable[[Atom], Atom]) -> Body:
    def mapped(goal: Goal) -> Goal:
        inner = [map_calls(part, change) for part in inner_bodies(goal)]
        match goal:
            case Not():
                return Not(inner[0], goal.shared, goal.probes)
            case Findall():
                return replace(goal, body=inner[0])
            case Or():
                return Or(tuple(inner))
            case IfThenElse():
                return IfThenElse(*inner)
        return change(goal)

    return tuple(map(mapped, body))


def all_variables(body: Body) -> dict[Var, None]:
    found: dict[Var, None] = {}
    for goal in walk(body):
        if isinstance(goal, tuple):
            found.update(variables(goal))
        elif isinstance(goal, Findall):
            found.update(variables((goal.template, goal.result)))
    return found


def visible_variables(body: Body) -> dict[Var, None]:
    """The variables that are not local to a negation or a findall."""
    found: dict[Var, None] = {}
    for goal in body:
        if isinstance(goal, tuple):
            found.update(variables(goal))
        elif isinstance(goal, Findall):
            found.update(variables((goal.result,)))
        elif isinstance(goal, Or | IfThenElse):
            for branch in alternatives(goal):
                found.update(visible_variables(branch))
    return found
