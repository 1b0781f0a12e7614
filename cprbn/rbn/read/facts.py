"""Facts as a domain: each constant is an object, and each predicate an input relation.

A fact with one argument more than the model gives its relation ends with the value. A fact about a
relation that has a formula is an observation.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.program.rules import Observation, Program, Query, Rule
from cprbn.program.terms import Predicate, Real, Term, Var, arguments, is_compound, predicate
from cprbn.program.writer import show
from cprbn.rbn.read.data import (
    BOOLEAN,
    CATEGORICAL,
    NUMERIC,
    Data,
    Input,
    Row,
    add_row,
    is_number,
    number_in,
    truth_in,
    unknown,
)
from cprbn.rbn.read.objects import Object, object_named
from cprbn.rbn.read.syntax import Atom, Literal, Word


class Usage(NamedTuple):
    """What a model says about the names that its data may use."""

    arities: Mapping[str, int]
    defined: Collection[str]  # these have formulas
    values: Mapping[str, tuple[str, ...]]

    def literal(self, name: Word, words: tuple[Word, ...], holds: bool = True) -> Literal:
        valued = len(words) == self.arities.get(name.text, len(words)) + 1
        return Literal(
            Atom(name, words[: len(words) - valued]), words[-1] if valued else None, holds
        )


def data_in(program: Program, usage: Usage) -> Data:
    def literal(goal: Term, place: Place | None, holds: bool = True) -> Literal:
        assert place
        if is_compound(goal, "\\+", 1) and isinstance(goal, tuple):
            return literal(goal[1], place, not holds)
        if not isinstance(goal, str | tuple):
            raise InputError(f"{show(goal)} is not an atom", place)
        words = tuple(_word(term, place) for term in arguments(goal))
        return usage.literal(Word(predicate(goal)[0], place), words, holds)

    clauses: list[Rule | Observation | Query] = [
        *program.rules,
        *program.evidence,
        *program.queries,
    ]
    for clause in clauses:
        if clause.body or getattr(clause, "annotations", None):
            raise InputError(
                "the data of a relational Bayesian network is plain facts", clause.place
            )
    facts = [literal(rule.heads[0], rule.place) for rule in program.rules]
    data = data_of(facts, sorted(program.declared), usage)
    observed = [literal(seen.goal, seen.place, seen.value == "true") for seen in program.evidence]
    queries = [literal(query.goal, query.place) for query in program.queries]
    return data._replace(observed=[*data.observed, *observed], queries=queries)


def data_of(facts: list[Literal], declared: Iterable[Predicate], usage: Usage) -> Data:
    """The `declared` relations exist even if they have no facts."""
    observed = [fact for fact in facts if fact.atom.name.text in usage.defined]
    by_name: dict[str, list[Literal]] = {}
    objects: list[Object] = []
    for fact in facts:
        name = fact.atom.name.text
        # A relation of one argument that no formula reads can still be a type.
        if name not in usage.defined and (name in usage.arities or len(fact.atom.arguments) == 1):
            by_name.setdefault(name, []).append(fact)
            objects += _row(fact)
    inputs = [_input(name, some, usage.values.get(name, ())) for name, some in by_name.items()]
    for name, arity in declared:
        if name not in by_name and name not in usage.defined:
            values = usage.values.get(name, ())
            valued = usage.arities.get(name) == arity - 1
            kind = CATEGORICAL if values else NUMERIC if valued else BOOLEAN
            inputs.append(Input(name, arity - valued, kind, {}, None, values=values))
    return Data(objects, inputs, (), observed)


def _word(term: Term, place: Place) -> Word:
    if isinstance(term, Var):
        return Word("_", place)
    if not isinstance(term, str | int | Real):
        raise InputError(f"an object is a name or an integer, not {show(term)}", place)
    return Word(str(term), place, quoted=isinstance(term, str))


def _row(fact: Literal) -> Row:
    for word in (*fact.atom.arguments, *filter(None, [fact.value])):
        if word.text == "_" and not word.quoted:
            raise InputError(
                "a fact cannot have a variable", word.place, "A name with a capital needs quotes."
            )
    return tuple(object_named(word.text) for word in fact.atom.arguments)


def _kind(given: list[Word]) -> str:
    if all(truth_in(word) is not None for word in given):
        return BOOLEAN
    return NUMERIC if any(map(is_number, given)) else CATEGORICAL


def _input(name: str, facts: list[Literal], declared: tuple[str, ...]) -> Input:
    arity, place = len(facts[0].atom.arguments), facts[0].atom.name.place
    kind = CATEGORICAL if declared else _kind([fact.value for fact in facts if fact.value])
    rows: dict[Row, float | str] = {}
    for fact in facts:
        at, given = fact.atom.name.place, fact.value
        value: float | str
        if len(fact.atom.arguments) != arity:
            raise InputError(f"the facts about {name} differ in their number of arguments", at)
        if kind == BOOLEAN:
            value = float(given is None or bool(truth_in(given)))
        elif given is None:
            raise InputError(f"this fact about {name} needs a value as its last argument", at)
        elif declared and given.text not in declared:
            raise unknown(f"{given.text} is not a value of {name}", given, declared)
        else:
            value = number_in(given, f"a value of {name}") if kind == NUMERIC else given.text
        add_row(rows, _row(fact), value, name, at)
    if kind == BOOLEAN:
        rows = {row: value for row, value in rows.items() if value}
    values = declared or tuple(dict.fromkeys(v for v in rows.values() if isinstance(v, str)))
    return Input(name, arity, kind, rows, place, values=values, is_numbered=bool(declared))
