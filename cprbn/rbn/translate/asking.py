"""Queries, evidence and interventions, checked against a network's relations and objects."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from cprbn.errors import InputError, LimitError, Place
from cprbn.limits import COMPUTED_VALUES
from cprbn.program.terms import Var
from cprbn.rbn.meaning.formulas import Argument, Read, Relation
from cprbn.rbn.meaning.vocabulary import Vocabulary
from cprbn.rbn.read.data import Signature, truth_in, unknown
from cprbn.rbn.read.declarations import known_object
from cprbn.rbn.read.parser import parse_literal
from cprbn.rbn.read.syntax import Literal


class Stated(NamedTuple):
    read: Read
    holds: bool


def stated(literal: Literal, vocabulary: Vocabulary) -> Stated:
    """Each `_` becomes a variable."""
    (atom, given, holds), name = literal, literal.atom.name
    relation = vocabulary.relation(atom)
    if not isinstance(relation, Relation):
        raise InputError(f"{name.text} is an input relation, so it is not uncertain", name.place)
    arguments: list[Argument] = []
    for word, sort in zip(atom.arguments, relation.types):
        if word.text == "_" and not word.quoted:
            arguments.append(Var(f"x{len(arguments) + 1}#0"))
            continue
        arguments.append(known_object(word, vocabulary.objects))
        if sort and arguments[-1] not in sort.columns[0]:
            raise InputError(f"{word.text} is not a {sort.name}, as {name.text} needs", word.place)
    value = None if given is None or given.text == "_" else given.text
    if given and not relation.values:
        if (truth := truth_in(given)) is None:
            raise InputError(f"{name.text} is true or false, not {given.text}", given.place)
        value, holds = None, holds == truth
    elif given and value is not None and value not in relation.values:
        advice = f"Its values are {', '.join(relation.values)}."
        raise unknown(f"{value} is not a value of {name.text}", given, relation.values, advice)
    return Stated(Read(relation, tuple(arguments), value, name.place), holds)


def settled(literal: Literal, vocabulary: Vocabulary) -> Stated:
    """An observation or an intervention, which is about one atom and one value."""
    found = stated(literal, vocabulary)
    read = found.read
    if any(isinstance(argument, Var) for argument in read.arguments):
        raise InputError("this must be about one atom, so it cannot have a _", read.place)
    if read.relation.values and read.value is None:
        advice = f"Add one, as in ={read.relation.values[0]}."
        raise InputError(
            f"{read.relation.name} is categorical, and needs a value", read.place, advice
        )
    return found


def settled_by(text: Place, value: bool, vocabulary: Vocabulary) -> Stated:
    """The same of a literal that a caller gave as text, with a truth value."""
    read, holds = settled(parse_literal(text.source), vocabulary)
    return Stated(read, holds == value)


def asked(literal: Literal, vocabulary: Vocabulary) -> Read:
    read, holds = stated(literal, vocabulary)
    if not holds:
        raise InputError("a query is an atom, with no negation", read.place)
    return read


def unlisted(
    signatures: Iterable[Signature], listed: Iterable[Stated], vocabulary: Vocabulary
) -> Iterator[Stated]:
    """A relation that is fully observed is false wherever the data is silent."""
    seen = {(read.relation, read.arguments) for read, _ in listed}
    for name, _, values, is_closed in signatures:
        relation = vocabulary.relations.get(name.text)
        if relation and is_closed and not values:
            columns = [sort.columns[0] if sort else vocabulary.objects for sort in relation.types]
            if prod(map(len, columns)) > COMPUTED_VALUES:
                raise LimitError(f"this observes more than {COMPUTED_VALUES:,} atoms", name.place)
            for row in product(*columns):
                if (relation, row) not in seen:
                    yield Stated(Read(relation, row, None, name.place), False)
