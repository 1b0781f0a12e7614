"""Prolog facts as a domain: each constant is an object, and each predicate an input relation.

A fact with one argument more than the model gives its relation ends with the value. A fact about a
relation that has a formula is an observation.
"""

from collections.abc import Collection, Mapping

from cprbn.errors import InputError, Place
from cprbn.program.rules import Observation, Program, Query, Rule
from cprbn.program.terms import Real, Term, Var, arguments, is_compound, predicate
from cprbn.program.writer import show
from cprbn.rbn.read.data import BOOLEAN, CATEGORICAL, NUMERIC, Data, Input, Row, add_row, number_in
from cprbn.rbn.read.objects import Object, object_named
from cprbn.rbn.read.syntax import Atom, Literal, Word


def data_in(program: Program, arities: Mapping[str, int], defined: Collection[str]) -> Data:
    """`arities` says how the model uses each name."""

    def literal(goal: Term, place: Place | None, holds: bool = True) -> Literal:
        assert place
        if is_compound(goal, "\\+", 1) and isinstance(goal, tuple):
            return literal(goal[1], place, not holds)
        if not isinstance(goal, str | tuple):
            raise InputError(f"{show(goal)} is not an atom", place)
        name, words = predicate(goal)[0], tuple(_word(term, place) for term in arguments(goal))
        valued = len(words) == arities.get(name, len(words)) + 1
        atom = Atom(Word(name, place), words[: len(words) - valued])
        return Literal(atom, words[-1] if valued else None, holds)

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
    observed = [fact for fact in facts if fact.atom.name.text in defined]
    observed += [literal(seen.goal, seen.place, seen.value == "true") for seen in program.evidence]
    by_name: dict[str, list[Literal]] = {}
    objects: list[Object] = []
    for fact in facts:
        name = fact.atom.name.text
        if name not in defined:
            by_name.setdefault(name, []).append(fact)
            objects += _row(fact) if name in arities or len(fact.atom.arguments) == 1 else ()
    inputs = [_input(name, some) for name, some in by_name.items() if name in arities]
    inputs += [
        _input(name, some)  # a type that only a head names
        for name, some in by_name.items()
        if name not in arities and all(len(fact.atom.arguments) == 1 for fact in some)
    ]
    inputs += [
        Input(name, arity, BOOLEAN, {}, None)
        for name, arity in sorted(program.declared)
        if name not in by_name and name not in defined
    ]
    return Data(objects, inputs, (), observed, [literal(q.goal, q.place) for q in program.queries])


def _word(term: Term, place: Place) -> Word:
    if isinstance(term, Var):
        return Word("_", place)
    if not isinstance(term, str | int | Real):
        raise InputError(f"an object is a name or an integer, not {show(term)}", place)
    return Word(str(term), place, quoted=isinstance(term, str))


def _row(fact: Literal) -> Row:
    for word in fact.atom.arguments:
        if word.text == "_" and not word.quoted:
            raise InputError(
                "a fact cannot have a variable", word.place, "A name with a capital needs quotes."
            )
    return tuple(object_named(word.text) for word in fact.atom.arguments)


def _input(name: str, facts: list[Literal]) -> Input:
    first = facts[0]
    arity, place = len(first.atom.arguments), first.atom.name.place
    kind = BOOLEAN if first.value is None else CATEGORICAL if first.value.quoted else NUMERIC
    rows: dict[Row, float | str] = {}
    for fact in facts:
        at, given = fact.atom.name.place, fact.value
        if len(fact.atom.arguments) != arity or (given is None) != (kind == BOOLEAN):
            raise InputError(f"the facts about {name} differ in their number of arguments", at)
        value: float | str = given.text if given else 1.0
        if given and kind == NUMERIC:
            value = number_in(given, f"a value of {name}")
        add_row(rows, _row(fact), value, name, at)
    values = tuple(dict.fromkeys(value for value in rows.values() if isinstance(value, str)))
    return Input(name, arity, kind, rows, place, values=values)
