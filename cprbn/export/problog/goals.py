"""Bodies in the constructs that stock ProbLog has: no if-then-else, no meta-call, no output."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

from cprbn.export.problog.aggregates import ITEM, fold_name
from cprbn.export.problog.support import STAND_INS, is_reserved, stock_arithmetic
from cprbn.export.problog.syntax import occurrences
from cprbn.program.arithmetic import Dialect
from cprbn.program.builtins import BUILTINS, COMPARISONS, UNIFY, is_metacall
from cprbn.program.goals import (
    FAIL,
    Body,
    Findall,
    Goal,
    IfThenElse,
    Not,
    Or,
    all_variables,
    body_of,
    visible_variables,
)
from cprbn.program.rules import Rule, fresh_name
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    general_atom,
    make_atom,
    make_list,
    predicate,
    variables,
)

_OUTPUT = {"nl", "write", "writeln", "writenl", "debugprint"}
_MANY_SOLUTIONS = {"between", "arg"}


class Vocabulary:
    """The names of a translation's predicates. None of them is one of ProbLog's own."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self.renamed: dict[Predicate, str] = {}
        self.support: dict[str, str] = {}
        self.items: list[Rule] = []  # the clause that gives each aggregate its items

    def fresh(self, wanted: str) -> str:
        name = fresh_name(wanted, self._taken)
        return self.fresh(f"my_{name}") if is_reserved((name, 0)) else name

    def user_atom(self, atom: Atom) -> Atom:
        key = predicate(atom)
        if not is_reserved(key):
            return atom
        if key not in self.renamed:
            self.renamed[key] = self.fresh(f"my_{key[0]}")
        return make_atom(self.renamed[key], arguments(atom))

    def support_atom(self, name: str, values: Iterable[Term]) -> Atom:
        if name not in self.support:
            self.support[name] = self.fresh(name)
        return (self.support[name], *values)


def lower(body: Body, outside: Iterable[Term], words: Vocabulary, dialect: Dialect) -> Body:
    """A scheduled body for ProbLog. `outside` has the terms that share its variables."""
    return _Lowering(occurrences(outside, body), words, dialect).body(body)


def dispatch_rules(arities: Iterable[int], callable_: Iterable[Predicate]) -> Iterator[Rule]:
    """call/N as a table of the predicates that it may reach.

    ProbLog's own call/N cannot run a conjunction, and it can be made to load a file.
    """
    goals: list[tuple[Atom, Body]] = []
    for name, size in sorted(callable_):
        goal = general_atom((name, size))
        guard: Body = ()
        if (name, size) == (";", 2):  # also the functor of an if-then-else
            choice = ("->", Var("If"), Var("Then"))
            goals.append(((";", choice, Var("Else")), ()))
            guard = (Not((("=", goal[1], choice),)),)
        if (name, size) == ("aggregate_all", 3):
            folds = [(fold, Var("X1")) for fold in ("sum", "max", "min", "bag")]
            goals += [((name, fold, *arguments(goal)[1:]), ()) for fold in ("count", *folds)]
        else:
            goals.append((goal, guard))
    for arity in sorted(arities):
        for goal, guard in goals:
            values = arguments(goal)
            if (given := len(values) - arity + 1) >= 0:
                closure = make_atom(predicate(goal)[0], values[:given])
                yield Rule((("call", closure, *values[given:]),), guard + body_of(goal))


class _Lowering:
    def __init__(self, counts: Counter[Var], words: Vocabulary, dialect: Dialect) -> None:
        self.counts, self.words, self.dialect = counts, words, dialect
        self.numbers = count()

    def body(self, body: Body) -> Body:
        return tuple(lowered for goal in body for lowered in self._goal(goal))

    def _goal(self, goal: Goal) -> Body:
        match goal:
            case Not():
                return (Not(self.body(goal.body)),)
            case Or():
                return (Or(tuple(map(self.body, goal.branches))),)
            case Findall() if goal.distinct:  # its body is one atom
                return (("all_or_none", goal.template, *self.body(goal.body), goal.result),)
            case Findall() if goal.fold:
                return (self._aggregate(goal),)
            case Findall():
                return (Findall(goal.template, self.body(goal.body), goal.result),)
            case IfThenElse():
                condition = self.body(goal.condition)
                taken = self._first_solution(goal.condition, condition) + self.body(goal.then)
                if goal.otherwise == FAIL:
                    return taken
                return (Or((taken, (Not(condition), *self.body(goal.otherwise)))),)
        return self._call(goal)

    def _call(self, atom: Atom) -> Body:
        key, values = predicate(atom), arguments(atom)
        if is_metacall(key):
            return (self.words.support_atom("solve", values),)
        if key in STAND_INS:
            return (self.words.support_atom(STAND_INS[key], values),)
        if key == ("is", 2):
            return (("is", values[0], stock_arithmetic(values[1], self.dialect, kept=True)),)
        if key in COMPARISONS:
            return ((key[0], *[stock_arithmetic(v, self.dialect, kept=False) for v in values]),)
        if key == ("between", 3) and values[1] in ("inf", "infinite"):
            return (("=<", values[0], values[2]),)
        if key in BUILTINS and key[0] in _OUTPUT:
            return ()
        return (self.words.user_atom(atom),)

    def _aggregate(self, goal: Findall) -> Atom:
        """A call of a fold, on a term that names the goal and holds what the rule may bind."""
        inside = occurrences((goal.template,), goal.body)
        shared = [variable for variable in inside if self.counts[variable] > inside[variable]]
        body, value = self.body(goal.body), goal.template
        if not isinstance(value, int):
            value = Var("_#value")
            body += self._call(("is", value, goal.template))
        shown = variables((goal.template,)) | visible_variables(goal.body)
        answer = Var("_#answer")
        body += (("numbervars", make_list(list(shown)), answer),)  # an answer may have blanks
        name = make_atom(f"goal_{len(self.words.items) + 1}", shared)
        self.words.items.append(Rule((self.words.support_atom(ITEM, [name, answer, value]),), body))
        return self.words.support_atom(f"aggregate_{fold_name(goal)}", [name, goal.result])

    def _first_solution(self, condition: Body, lowered: Body) -> Body:
        if not all_variables(condition) or all(map(_has_one_solution, condition)):
            return lowered
        inside = occurrences((), condition)
        seen = visible_variables(condition)
        passed_on = [variable for variable in seen if self.counts[variable] > inside[variable]]
        holds: Body = (Not((Not(lowered),)),)
        if not passed_on:
            return holds
        # findall weighs every subset of the uncertain answers, so it is the last resort.
        template = passed_on[0] if len(passed_on) == 1 else make_list(passed_on)
        number = next(self.numbers)
        answers, others = Var(f"_#answers{number}"), Var(f"_#others{number}")
        known: Body = (("ground", template),)
        first = (Findall(template, lowered, answers), ("=", answers, make_list([template], others)))
        return (Or((known + holds, (Not(known), *first))),)


def _has_one_solution(goal: Goal) -> bool:
    if not isinstance(goal, str | tuple):
        return isinstance(goal, Not | Findall)
    key = predicate(goal)
    return key == UNIFY or (key in BUILTINS and key[0] not in _MANY_SOLUTIONS)
