"""Compile a scheduled body into nodes for ProbLog's engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from operator import eq
from typing import Any, Protocol

from cprbn.errors import Error, InputError, Place
from cprbn.ground.prolog.aggregates import results
from cprbn.ground.prolog.engine import Context, Engine, LateCall, Step
from cprbn.ground.prolog.shortcuts import LENGTH
from cprbn.ground.prolog.steps import assign, bind, bind_terms, builtin_solver, unbound
from cprbn.ground.prolog.subgoals import Answer, Subgoals
from cprbn.ground.prolog.unify import (
    Constant,
    Numbering,
    Value,
    apart,
    canonical,
    decode,
    encode,
    instantiate,
    is_ground,
)
from cprbn.ground.theory import Literals
from cprbn.program.arithmetic import Dialect, evaluate
from cprbn.program.builtins import is_builtin, is_metacall
from cprbn.program.goals import (
    Body,
    Findall,
    Goal,
    IfThenElse,
    Not,
    Or,
    all_variables,
    alternatives,
    visible_variables,
)
from cprbn.program.terms import (
    Atom,
    Compound,
    Predicate,
    Term,
    Var,
    arguments,
    make_atom,
    make_list,
    predicate,
    substitute,
    variables,
)
from cprbn.program.writer import show


class Linker(Protocol):
    """Gives the nodes of the predicates that a body calls."""

    subgoals: Subgoals
    dialect: Dialect

    def predicate(self, key: Predicate) -> int: ...

    def helper(self, head: Sequence[Term], body: Body, place: Place | None) -> int: ...

    def metacall(self, goal: Atom, place: Place | None) -> int: ...


class Frame:
    """The variables of one clause, ours among them, as its body is compiled."""

    def __init__(
        self, linker: Linker, head: Sequence[Term], body: Body, place: Place | None
    ) -> None:
        """`head` has the terms that the clause shares with what is outside its body."""
        self._head, self._body = head, body
        self.numbers = Numbering()
        self._linker, self._place = linker, place
        self._subgoals, self._database = linker.subgoals, linker.subgoals.database
        self._token_slots: list[int] = []
        self._marks: dict[int, int] = {}  # by a choice's id, the slot for the branch taken

    def slot(self) -> int:
        return self.numbers[Var(f"#{len(self.numbers)}")]

    def tokens(self, context: Context) -> list[Value]:
        return [token for k in self._token_slots if type(token := context[k]) is not int]

    def mentioned(self, context: Context) -> dict[Var, None]:
        """The clause's variables, but for those that the branches taken so far leave blank."""
        return variables(self._head) | self._mentioned(self._body, context)

    def _mentioned(self, body: Body, context: Context) -> dict[Var, None]:
        found: dict[Var, None] = {}
        for goal in body:
            if not isinstance(goal, Or | IfThenElse):
                found.update(visible_variables((goal,)))
            elif id(goal) not in self._marks:  # part of a condition, which has a frame of its own
                first, *others = [self._mentioned(way, context) for way in alternatives(goal)]
                found.update({v: None for v in first if all(v in other for other in others)})
            elif is_ground(mark := context[self._marks[id(goal)]]):
                found.update(self._mentioned(alternatives(goal)[mark.functor], context))
            else:  # not reached yet
                found.update(visible_variables((goal,)))
        return found

    def compile(self) -> int | None:
        return (
            self._database.each([self._goal(goal) for goal in self._body]) if self._body else None
        )

    def _token_slot(self) -> int:
        self._token_slots.append(self.slot())
        return self._token_slots[-1]

    def _mark(self, choice: Or | IfThenElse) -> int:
        return self._marks.setdefault(id(choice), self.slot())

    def _step(self, solve: Callable[[Context], Iterable[Context]]) -> int:
        def located(_: Engine, context: Context) -> list[Context]:
            place = self._place or self._database.caller
            try:
                return list(solve(context))
            except Error as error:
                raise error.at(place) from None

        return self._database.add(Step(located))

    def _goal(self, goal: Goal) -> int:
        match goal:
            case Not():
                return self._negation(goal)
            case Or():
                return self._choice(self._mark(goal), goal.branches)
            case IfThenElse():
                return self._if_then_else(goal)
            case Findall():
                return self._aggregate(goal, goal.fold) if goal.fold else self._findall(goal)
        key = predicate(goal)
        if is_metacall(key):
            return self._metacall(arguments(goal))
        if is_builtin(key):
            return self._step(builtin_solver(goal, self.numbers, self._linker.dialect, self._place))
        values = [*(encode(term, self.numbers) for term in arguments(goal)), self._token_slot()]
        call = self._database.call(self._linker.predicate(key), values, self._place)
        return self._database.add(call)

    def _choice(self, slot: int, branches: Sequence[Body]) -> int:
        def mark(value: Value) -> Callable[[Context], list[Context]]:
            return lambda c: (
                [assign(c, slot, value)] if not is_ground(c[slot]) or c[slot] == value else []
            )

        nodes = []
        for number, branch in enumerate(branches):
            marked = self._step(mark(Constant(number)))
            nodes.append(self._database.each([marked, *map(self._goal, branch)]))
        return self._database.either(nodes)

    def _subgoal(self, head: Sequence[Term], body: Body) -> Callable[[Context], Any]:
        """Gives, for a context, the goal that solves a body for the terms of a head."""
        node = self._linker.helper(head, body, self._place)
        compiled = [encode(term, self.numbers) for term in head]
        return lambda context: (node, canonical([instantiate(v, context) for v in compiled]))

    def _negation(self, goal: Not) -> int:
        subgoal = cache(lambda shared: self._subgoal(shared, goal.body))
        whole, slot = subgoal(goal.shared), self._token_slot()

        def solve(context: Context) -> Iterator[Context]:
            asked, flounders = whole(context), None
            if not all(map(is_ground, asked[1])):
                mentioned = self.mentioned(context)  # a blank is the negation's own variable
                shared = tuple(variable for variable in goal.shared if variable in mentioned)
                asked = subgoal(shared)(context)
                if not goal.probes and not all(map(is_ground, asked[1])):
                    flounders = unbound(shared, self.numbers, context, "in a negation", self._place)
            literals = self._subgoals.negation(asked, flounders)
            if literals is not None:
                yield assign(context, slot, self._subgoals.conditions.token(literals))

        return self._step(solve)

    def _if_then_else(self, goal: IfThenElse) -> int:
        inside = list(all_variables(goal.condition))
        subgoal, slot = self._subgoal(inside, goal.condition), self._token_slot()
        mark, conditions = self._mark(goal), self._subgoals.conditions

        def solve(context: Context) -> Iterator[Context]:
            answers = self._subgoals.nested(subgoal(context), proofs=False)
            if len({values for values, _ in answers}) > 1:  # only then does their order matter
                answers = self._subgoals.nested(subgoal(context), proofs=True)
            elif answers:
                answers = [(answers[0][0], conditions.any_of(when for _, when in answers))]
            for values, literals in conditions.firsts(answers):
                chosen = assign(context, mark, Constant(int(values is None)))
                chosen = assign(chosen, slot, conditions.token(literals))
                current = [context[self.numbers[variable]] for variable in inside]
                yield from bind(chosen, current, apart(values or ()))

        choice = self._choice(mark, (goal.then, goal.otherwise))
        return self._database.each([self._step(solve), choice])

    def _findall(self, goal: Findall) -> int:
        subgoal = self._subgoal([goal.template, *all_variables(goal.body)], goal.body)
        result, slot = encode(goal.result, self.numbers), self._token_slot()
        conditions = self._subgoals.conditions

        def solve(context: Context) -> Iterator[Context]:
            proofs = self._subgoals.nested(subgoal(context), proofs=not goal.distinct)
            if goal.distinct:
                proofs = [(v, conditions.any_of(whens)) for v, whens in _by_answer(proofs).items()]
            answers = [(decode(values[0], {}), when) for values, when in proofs]
            for items, literals in conditions.sublists(answers):
                found = make_list([_copy(item, k) for k, item in enumerate(items)])
                chosen = assign(context, slot, conditions.token(literals))
                yield from bind_terms(chosen, [instantiate(result, context)], [found], {})

        return self._step(solve)

    def _aggregate(self, goal: Findall, fold: str) -> int:
        subgoal = self._subgoal([goal.template, *all_variables(goal.body)], goal.body)
        result, slot = encode(goal.result, self.numbers), self._token_slot()
        conditions = self._subgoals.conditions

        def solve(context: Context) -> Iterator[Context]:
            found = self._subgoals.nested(subgoal(context), proofs=fold == LENGTH)
            answers = (
                [(v, [when]) for v, when in found] if fold == LENGTH else _by_answer(found).items()
            )
            if not all(is_ground(values[0]) for values, _ in answers):
                where, names = "in what is aggregated", variables((goal.template,))
                raise unbound(names, self.numbers, context, where, self._place)
            items = [
                (evaluate(decode(values[0], {}), self._linker.dialect), conditions.any_of(whens))
                for values, whens in answers
            ]
            given = instantiate(result, context)
            is_wanted: Callable[[Any], bool] | None = None
            if is_ground(given):
                is_wanted = partial(eq, decode(given, {}))
            elif fold == LENGTH:
                is_wanted = conditions.counts([when for _, when in found])
            for total, literals in results(fold, items, self._subgoals.builder, is_wanted):
                chosen = assign(context, slot, conditions.token(literals))
                yield from bind_terms(chosen, [given], [total], {})

        return self._step(solve)

    def _metacall(self, terms: Compound) -> int:
        compiled, slot = [encode(term, self.numbers) for term in terms], self._token_slot()
        linked = cache(lambda goal: self._linker.metacall(goal, self._place))

        def target(context: Context) -> Any:
            names: dict[int, Var] = {}
            closure, *extra = [decode(instantiate(value, context), names) for value in compiled]
            place = self._place or self._database.caller
            if isinstance(closure, Var):
                raise unbound(variables(terms), self.numbers, context, "as a goal", place)
            if not isinstance(closure, str | tuple):
                raise InputError(f"{show(closure)} cannot be called as a goal", place)
            goal = make_atom(predicate(closure)[0], [*arguments(closure), *extra])
            return self._database.call(linked(goal), [*names, slot], self._place)

        return self._database.add(LateCall(target))


def _by_answer(found: Iterable[Answer]) -> dict[tuple[Value, ...], list[Literals]]:
    answers: dict[tuple[Value, ...], list[Literals]] = {}
    for values, when in found:
        answers.setdefault(values, []).append(when)
    return answers


def _copy(term: Term, number: int) -> Any:
    """A term with variables of its own."""
    return substitute(term, {v: Var(f"{v.name}#{number}") for v in variables((term,))})
