"""Compile rules for ProbLog's engine as it comes to them, and record the instances it finds."""

from collections.abc import Callable, Sequence
from functools import cache

from cprbn.errors import Error, Place
from cprbn.ground.builder import Builder
from cprbn.ground.prolog.body import Frame
from cprbn.ground.prolog.engine import Clause, Context, Engine
from cprbn.ground.prolog.index import Index
from cprbn.ground.prolog.shortcuts import ON_WHOLE_LISTS, with_lengths_folded
from cprbn.ground.prolog.steps import unbound
from cprbn.ground.prolog.subgoals import Subgoals
from cprbn.ground.prolog.unify import Value, decode, encode, instantiate, is_ground
from cprbn.ground.theory import Literals
from cprbn.ground.unknown import is_empty, unknown_predicate
from cprbn.program.goals import Body, body_of
from cprbn.program.rules import BLANK, Definitions, Program, Rule
from cprbn.program.schedule import open_predicates, schedule
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    list_items,
    make_atom,
    predicate,
    substitute,
    variables,
)
from cprbn.program.writer import show

# From an engine, a solution's context, its head values and its body's literals, to the literals
# under which the answer holds.
Recorder = Callable[[Engine, Context, list[Value], Literals], Literals]


class PrologGrounder:
    def __init__(
        self, program: Program, definitions: Definitions, modal: set[Predicate], builder: Builder
    ) -> None:
        self.subgoals = Subgoals(builder)
        self.dialect = program.dialect
        self._program, self._definitions, self._builder = program, definitions, builder
        self._database = self.subgoals.database
        self._opened = open_predicates(program.rules)
        self._predicates: dict[Predicate, int] = {}
        self._modal = modal
        self._copies: dict[tuple[Atom, Atom], int] = {}  # by call and answer

    def answers(self, goal: Atom, place: Place | None) -> list[Atom]:
        """Ground all that a goal depends on. Its answers are then atoms of the theory."""
        self._database.caller = place
        numbers = {variable: -1 - k for k, variable in enumerate(variables((goal,)))}
        values = tuple(encode(term, numbers) for term in arguments(goal))
        found: dict[Atom, None] = {}
        for answer, literals in self.subgoals.root((self.predicate(predicate(goal)), values)):
            atom = _atom(predicate(goal)[0], answer)
            found[atom] = None
            if literals != (number := self._builder.atom(atom),):
                self._builder.define(number, literals)
        return list(found)

    def predicate(self, key: Predicate) -> int:
        if key not in self._predicates:
            self._predicates[key] = self._database.predicate(key[1] + 1, self._finder(key))
        return self._predicates[key]

    def helper(self, head: Sequence[Term], body: Body, place: Place | None) -> int:
        """A predicate of one clause, whose answers pass on the literals of their bodies."""
        clause = self._clause(Frame(self, head, body, place), head, lambda *found: found[-1])
        return self._database.predicate(len(head) + 1, lambda _: [clause])

    def metacall(self, goal: Atom, place: Place | None) -> int:
        """A predicate over the variables of a goal that was put together at run time."""
        try:
            body = schedule(Rule(("call",), body_of(goal)), self._opened)
        except Error as error:
            raise error.at(place or self._database.caller) from None
        return self.helper(list(variables((goal,))), body, place)

    def _finder(self, key: Predicate) -> Callable[[Context], list[int]]:
        rules = self._definitions.get(key, [])
        index = Index([rule.heads[position] for rule, position in rules])
        compiled = cache(lambda number: self._rule(*rules[number]))
        shortcut = ON_WHOLE_LISTS.get(key) if key in self._program.supplied else None
        quick = cache(lambda rule: self._rule(rule, 0))

        def find(values: Context) -> list[int]:
            if not rules and not is_empty(key, self._program):
                raise unknown_predicate(key, self._program, self._database.caller)
            if shortcut and list_items(decode(values[1], {})) is not None:
                return [quick(shortcut)]
            return [compiled(number) for number in index.find(values)]

        return find

    def _rule(self, rule: Rule, position: int) -> int:
        self._builder.top_down.append(rule)
        head, body = rule.heads[position], with_lengths_folded(rule, schedule(rule, self._opened))
        frame = Frame(self, rule.heads + (rule.annotations or ()), body, rule.place)
        record = self._event(rule, position, frame) if rule.annotations else self._proof(rule)
        return self._clause(frame, arguments(head), record, predicate(head), rule)

    def _clause(
        self,
        frame: Frame,
        head: Sequence[Term],
        record: Recorder,
        key: Predicate | None = None,
        rule: Rule | None = None,
    ) -> int:
        compiled = [encode(term, frame.numbers) for term in head]
        node, token = frame.compile(), frame.slot()
        conditions = self.subgoals.conditions

        def answer(engine: Engine, call: Context, context: Context) -> Context | None:
            values, tokens = [instantiate(v, context) for v in compiled], frame.tokens(context)
            self.subgoals.step(values)
            literals = record(engine, context, values, conditions.literals(tokens))
            if not engine.proofs:
                if key and key in self._modal and literals:
                    literals = (self._copy(key, call, values, literals, rule),)
                return [*values, conditions.token(literals)]
            proved = (key or clause, *values)
            if key and engine.cycle_root and conditions.is_circular(proved, tokens):
                return None
            return [*values, conditions.proof(literals, (clause, *context), proved, tokens)]

        clause = self._database.add(Clause((*compiled, token), len(frame.numbers), node, answer))
        return clause

    def _copy(
        self, key: Predicate, call: Context, values: list[Value], body: Literals, rule: Rule | None
    ) -> int:
        """The atom for one call's answer, with one more way in which it can hold."""
        name = _atom(key[0], values)
        identity = (_atom(key[0], call[:-1]), name)
        if identity not in self._copies:
            self._copies[identity] = self._builder.helper(name)
        self._builder.define(self._copies[identity], body, rule)
        return self._copies[identity]

    def _proof(self, rule: Rule) -> Recorder:
        modal = predicate(rule.heads[0]) in self._modal

        def record(engine: Engine, _: Context, values: list[Value], body: Literals) -> Literals:
            if engine.proofs or modal or not body:
                return body
            atom = self.subgoals.keep(_atom(predicate(rule.heads[0])[0], values))
            self._builder.define(atom, body, rule)
            return (atom,)

        return record

    def _event(self, rule: Rule, position: int, frame: Frame) -> Recorder:
        slots = {variable: frame.numbers[variable] for variable in rule.event_variables()}
        modal = predicate(rule.heads[0]) in self._modal

        def record(engine: Engine, context: Context, _: list[Value], body: Literals) -> Literals:
            free = [variable for variable, k in slots.items() if not is_ground(context[k])]
            if free:
                needed = frame.mentioned(context)
                if culprits := [variable for variable in free if variable in needed]:
                    where = f"when the rule for {show(rule.heads[position])} fires"
                    where += ", so its events cannot be counted"
                    raise unbound(culprits, frame.numbers, context, where, rule.place)
            binding = {v: BLANK if v in free else decode(context[k], {}) for v, k in slots.items()}
            heads = tuple(substitute(head, binding) for head in rule.heads)
            atom = 0 if modal else self.subgoals.keep(heads[position])
            event = self._builder.fire(rule, tuple(binding.values()), heads, body, modal)
            if engine.proofs or modal:
                return (*body, self._builder.outcome(event, position))
            return (atom,)

        return record


def _atom(name: str, values: Sequence[Value]) -> Atom:
    names: dict[int, Var] = {}
    return make_atom(name, [decode(value, names) for value in values])
