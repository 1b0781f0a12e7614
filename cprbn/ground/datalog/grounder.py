"""Run the rewritten rules on clingo, and read the instances back."""

import json
from collections.abc import Callable, Sequence, Sized
from operator import itemgetter
from typing import Any

import clingo

from cprbn import progress
from cprbn.errors import Error, InputError, LimitError
from cprbn.ground.builder import Builder
from cprbn.ground.datalog.magic import Instance, Rewriting
from cprbn.limits import COMPUTED_VALUES, DERIVED_ATOMS, ENDLESS, RECURSION_DEPTH, TOO_DEEP
from cprbn.program.builtins import BUILTINS
from cprbn.program.rules import BLANK
from cprbn.program.terms import (
    Atom,
    Term,
    Var,
    arguments,
    is_ground,
    matches,
    predicate,
    substitute,
)

_CALLS_BETWEEN_CHECKS = 1000
_LINES_PER_CALL = 5  # counting what clingo has derived takes a pass over its predicates
_SHORT_CHAIN = 3  # values each computed from the last, which need not be a recursion


class Endless(LimitError):
    """The built-ins keep giving new values."""


def run(rewriting: Rewriting, builder: Builder, prolog: Callable[[Atom], list[Atom]]) -> None:
    """`prolog` grounds the goals that are not function-free."""
    control = clingo.Control(["--warn=none"])
    control.add("\n".join([*rewriting.lines, "#show."]))
    try:
        control.ground(context=_Python(rewriting, builder, prolog, control.symbolic_atoms))
    except Error as error:  # clingo wraps a callback's error in a new one of its kind
        raise error.args[0] from None
    with control.solve(yield_=True) as models:
        # One string for all rows: reading symbols one by one takes ten times as long.
        text = str(clingo.Function("", [*next(iter(models)).symbols(shown=True), _END, _END]))
    rows = json.loads(text.replace("(", "[").replace(")", "]"))[:-2]
    terms = rewriting.constants.terms
    recorders = [_recorder(instance, builder) for instance in rewriting.instances]
    for row in rows:
        recorders[row[0]]([terms[number] for number in row[1:-1]])


_END = clingo.Number(0)  # so that a tuple of no rows or one has no trailing comma


class _Python:
    def __init__(
        self,
        rewriting: Rewriting,
        builder: Builder,
        prolog: Callable[[Atom], list[Atom]],
        derived: Sized,
    ) -> None:
        self._constants, self._callbacks = rewriting.constants, rewriting.callbacks
        self._dialect, self._prolog = builder.dialect, prolog
        self._most = len(self._constants) + COMPUTED_VALUES
        self._derived, self._stride = derived, 1 + len(rewriting.lines) // _LINES_PER_CALL
        self._calls = self._counted_at = 0
        self._derived_before = 0  # when a long chain of values was first seen
        self._depths: dict[int, int] = {}  # for a computed value, how long a chain has led to it

    def solve(self, number: clingo.Symbol, *inputs: clingo.Symbol) -> list[clingo.Symbol]:
        goal, given, wanted, place, is_compared = self._callbacks[number.number]
        terms = self._constants.terms
        numbers, known = [symbol.number for symbol in inputs], len(terms)
        asked = substitute(goal, {v: terms[number] for v, number in zip(given, numbers)})
        builtin = BUILTINS.get(predicate(goal))
        if builtin:
            solutions = builtin.solve(self._dialect, *arguments(asked))
        else:
            solutions = [arguments(answer) for answer in self._prolog(asked)]
            if not all(map(is_ground, solutions)):
                raise InputError("an answer holds a variable")
        results = []
        for solution in solutions:
            values: dict[Var, Term] = {}
            if all(a == b or matches(a, b, values) for a, b in zip(arguments(asked), solution)):
                outputs = [clingo.Number(self._constants[values[v]]) for v in wanted]
                results.append(outputs[0] if len(outputs) == 1 else clingo.Tuple_(outputs))
        self._calls += 1
        if not self._calls % _CALLS_BETWEEN_CHECKS:
            progress.report("grounding")
        if len(terms) > known:
            depth = 1 + max([self._depths.get(number, 0) for number in numbers], default=0)
            if excess := self._excess(depth, is_compared):
                raise Endless(excess, place, ENDLESS)
            self._depths.update(dict.fromkeys(range(known, len(terms)), depth))
        return results

    def _excess(self, depth: int, is_compared: bool) -> str | None:
        """The limit that a new value passes, at the end of a chain of this many."""
        if depth > RECURSION_DEPTH:
            return f"{TOO_DEEP}, each with a new value"
        if len(self._constants) > self._most:
            return f"grounding computes more than {COMPUTED_VALUES:,} different values"
        may_be_endless = depth > _SHORT_CHAIN and not is_compared
        if may_be_endless and self._calls >= self._counted_at + self._stride:
            self._counted_at, derived = self._calls, len(self._derived)
            self._derived_before = self._derived_before or derived
            if derived > self._derived_before + DERIVED_ATOMS:
                return f"a recursion still computes new values after {DERIVED_ATOMS:,} inferences"
        return None


def _recorder(instance: Instance, builder: Builder) -> Callable[[list[Term]], None]:
    """Adds the rule's instance for a row of values. Every atom is picked out of one list."""
    rule = instance.rule
    places: dict[Any, int] = {variable: k for k, variable in enumerate(instance.variables)}

    def picker(terms: Sequence[Term]) -> Callable[[list[Term]], Any]:
        return itemgetter(*[places.setdefault(term, len(places)) for term in terms])

    def atom_picker(atom: Atom) -> Callable[[list[Term]], Any]:
        return picker([atom] if isinstance(atom, str) else atom)

    heads = [atom_picker(head) for head in rule.heads]
    body = [(atom_picker(atom), 1 if positive else -1) for atom, positive in instance.body]
    binding = [
        places.setdefault(v if v in places else BLANK, len(places)) for v in rule.event_variables()
    ]
    constants = list(places)[len(instance.variables) :]
    number_of = builder.atom

    def record(row: list[Term]) -> None:
        row += constants
        literals = tuple([sign * number_of(pick(row)) for pick, sign in body])
        if rule.annotations:
            values = tuple([row[k] for k in binding])
            builder.fire(rule, values, tuple([pick(row) for pick in heads]), literals)
        else:
            builder.define(number_of(heads[0](row)), literals, rule)

    return record
