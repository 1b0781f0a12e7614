"""Formulas as rules that compute their values, each of which holds in some worlds.

A multiset is a certain list of keys. Each key has exactly one value in a world, and a recursion
over the list folds those values. ProbLog tables the partial results.
"""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import count
from typing import Any

from cprbn.errors import InputError, Place
from cprbn.program.formulas import APPLY, EACH, ONLY, READ, Function
from cprbn.program.goals import Body, Findall, Goal, Not, calls, visible_variables
from cprbn.program.rules import ELEMENT, Program, Rule, fresh_name
from cprbn.program.terms import (
    NIL,
    Atom,
    Predicate,
    Real,
    Term,
    Var,
    arguments,
    general_atom,
    make_atom,
    make_list,
    predicate,
)

_KEY, _KEYS = Var("Key"), Var("Keys")
_FIRST, _REST, _RESULT = Var("First"), Var("Rest"), Var("Result")


def without_formulas(program: Program) -> Program:
    if not any(rule.role for rule in program.rules):
        return program
    lowering = _Lowering(program)
    rules = [made for rule in program.rules for made in lowering.rules(rule)]
    return program._replace(rules=tuple(rules), declared=program.declared | lowering.declared)


def _step(name: str, a: Term, b: Term) -> Term:
    if name == "n-or":
        return ("+", a, ("*", ("-", 1, a), b))
    return ({"sum": "+", "prod": "*"}.get(name, name), a, b)


def _empty(name: str) -> int:
    return int(name in ("prod", "min"))


def _scalar(function: Function, x: Term, *more: Term) -> Term:
    """Comparisons are done with sign/1, so that they need no branch."""

    def reaches(count: float) -> Term:
        return ("max", 0, ("sign", ("-", x, int(count) - 1)))

    def equals(count: float) -> Term:
        return ("-", 1, ("abs", ("sign", ("-", x, int(count)))))

    match function.name, function.arguments:
        case "complement", _:
            return ("-", 1, x)
        case "weighed", _:
            return ("+", ("*", x, more[0]), ("*", ("-", 1, x), more[1]))
        case "probability", _:  # ProbLog also tries combinations that no world has
            return ("min", 1, ("max", 0, x))
        case "nonzero", _:
            return ("abs", ("sign", x))
        case "reaches", (least,):
            return reaches(least)
        case "equals", (exact,):
            return equals(exact)
        case "counts", chances:
            tests = [*map(equals, range(len(chances) - 1)), reaches(len(chances) - 1)]
            return _sum([("*", Real(chance), test) for chance, test in zip(chances, tests)])
        case "softmax", (position,):
            scores = (x, *more)
            top = reduce(lambda a, b: ("max", a, b), scores)
            weights = [("exp", ("-", score, top)) for score in scores]
            return ("/", weights[int(position)], _sum(weights))
        case "l-reg", _:
            return ("/", ("exp", ("min", x, 0)), ("+", 1, ("exp", ("-", ("abs", x)))))
        case "esum", _:
            return ("exp", ("-", x))
        case "invsum", _:
            return ("/", 1, ("max", 1, x))
    assert function.name == "ll-reg"
    return ("/", x, ("+", 1, ("abs", x)))


def _sum(terms: Sequence[Term]) -> Term:
    return reduce(lambda a, b: ("+", a, b), terms)


class _Lowering:
    def __init__(self, program: Program) -> None:
        self.declared: set[Predicate] = set()
        atoms = [atom for rule in program.rules for atom in (*rule.heads, *calls(rule.body))]
        self._taken = {name for name, _ in (*map(predicate, atoms), *program.declared)}
        # A multiset of one element needs no keys.
        self._single = {predicate(t[2][1]) for t in _applications(program) if t[1] == ONLY}
        self._names: dict[tuple[Predicate, str], str] = {}
        self._pending: list[Rule] = []
        self._clauses = count(1)
        self._place: Place | None = None
        self._goals: dict[Goal, None] = {}
        self._values: dict[Term, Var] = {}
        self._variables: set[str] = set()

    def rules(self, rule: Rule) -> Iterator[Rule]:
        if not rule.role:
            yield rule
            return
        self._place, self._goals, self._values = rule.place, {}, {}
        self._variables = {variable.name for variable in rule.event_variables()}
        results = [self._named(self._expression(term), "P") for term in rule.annotations or ()]
        body, head = (*rule.body, *self._goals), rule.heads[0]
        if rule.role != ELEMENT:
            yield Rule(rule.heads, body, rule.place, tuple(results))
        elif predicate(head) in self._single:
            yield Rule((self._atom(head, "value", *results),), body, rule.place)
        else:
            local = [v for v in visible_variables(rule.body) if v not in arguments(head)]
            key = make_atom(f"element_{next(self._clauses)}", local)
            yield Rule((self._atom(head, "key", key),), rule.body, rule.place)
            yield Rule((self._atom(head, "value", key, *results),), body, rule.place)
        yield from self._pending
        self._pending = []

    def _atom(self, of: Atom, role: str, *more: Term) -> Atom:
        if (predicate(of), role) not in self._names:
            self._names[predicate(of), role] = fresh_name(f"{predicate(of)[0]}_{role}", self._taken)
        atom = make_atom(self._names[predicate(of), role], (*arguments(of), *more))
        self.declared.add(predicate(atom))
        return atom

    def _add(self, head: Atom, *body: Goal) -> None:
        self._pending.append(Rule((head,), body, self._place))

    def _variable(self, meaning: Term, wanted: str) -> Var:
        if meaning not in self._values:
            self._values[meaning] = Var(fresh_name(wanted, self._variables))
        return self._values[meaning]

    def _named(self, expression: Term, wanted: str) -> Term:
        if not isinstance(expression, tuple):
            return expression
        variable = self._variable(expression, wanted)
        self._goals["is", variable, expression] = None
        return variable

    def _expression(self, term: Any) -> Term:
        if not isinstance(term, tuple):
            plain: Term = term
            return plain
        if term[0] == READ:
            return self._lookup(term[1], "bit", term)
        function, operands = term[1], term[2:]
        if function.code:
            raise InputError(f"ProbLog cannot express the function {function.name}", self._place)
        if operands and isinstance(operands[0], tuple) and operands[0][0] == EACH:
            if function == ONLY:
                return self._lookup(operands[0][1], "value", term)
            return self._lookup(operands[0][1], function.name.replace("-", "_"), term, function)
        values = [self._expression(operand) for operand in operands]
        if not function.combines:
            return _scalar(function, *[self._named(value, "S") for value in values])
        if function.name == "mean":
            return ("/", _sum(values), len(values))
        if function.name == "n-or":
            values = [("-", 1, value) for value in values]
            return ("-", 1, reduce(partial(_step, "prod"), values))
        return reduce(partial(_step, function.name), values)

    def _lookup(self, of: Atom, role: str, meaning: Term, function: Function | None = None) -> Var:
        """A variable for a value, which a goal of the rule gives."""
        general = general_atom(predicate(of))
        if (predicate(of), role) not in self._names:
            if function:
                self._fold(general, role, function.name, bool(function.arguments))
            elif role == "bit":
                self._add(self._atom(general, role, 1), general)
                self._add(self._atom(general, role, 0), Not((general,)))
        value = self._variable(meaning, "V")
        counts = map(int, function.arguments) if function else ()
        self._goals[self._atom(of, role, *counts, value)] = None
        return value

    def _fold(self, of: Atom, role: str, name: str, is_threshold: bool) -> None:
        def over(*more: Term) -> Atom:
            return self._atom(of, f"{role}_over", *more)

        keys = Findall(_KEY, (self._atom(of, "key", _KEY),), _KEYS, distinct=True)
        first, longer = self._atom(of, "value", _KEY, _FIRST), make_list([_KEY], _KEYS)
        if is_threshold:
            needed, fewer, other = Var("K"), Var("Fewer"), Var("Other")
            self._add(self._atom(of, role, needed, _RESULT), keys, over(needed, _KEYS, _RESULT))
            met = ("=<" if name == "atleast" else "=:=", needed, 0)
            self._add(over(needed, NIL, 1), met)
            self._add(over(needed, NIL, 0), Not((met,)))
            mixed = ("+", ("*", _FIRST, other), ("*", ("-", 1, _FIRST), _REST))
            both = (over(fewer, _KEYS, other), over(needed, _KEYS, _REST), ("is", _RESULT, mixed))
            self._add(over(needed, longer, _RESULT), first, ("is", fewer, ("-", needed, 1)), *both)
            return
        whole: Body = (over(_KEYS, _RESULT),)
        if name == "mean":
            mean = ("/", _REST, ("max", 1, Var("N")))
            whole = (over(_KEYS, _REST), ("length", _KEYS, Var("N")), ("is", _RESULT, mean))
        self._add(self._atom(of, role, _RESULT), keys, *whole)
        self._add(over(NIL, _empty(name)))
        self._add(over(make_list([_KEY]), _FIRST), first)
        step = ("is", _RESULT, _step("sum" if name == "mean" else name, _FIRST, _REST))
        more = ("=", _KEYS, make_list([Var("_#next")], Var("_#others")))
        self._add(over(longer, _RESULT), more, first, over(_KEYS, _REST), step)


def _applications(program: Program) -> Iterator[tuple[Any, ...]]:
    pending: list[Any] = [t for rule in program.rules if rule.role for t in rule.annotations or ()]
    while pending:
        term = pending.pop()
        if isinstance(term, tuple) and term[0] == APPLY:
            yield term
            pending += term[2:]
