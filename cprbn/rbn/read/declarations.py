"""The domain that a model's own `domain`, `input` and `values` statements give."""

from collections.abc import Container, Iterable, Mapping
from itertools import islice

from cprbn.errors import InputError
from cprbn.rbn.read.data import (
    BOOLEAN,
    CATEGORICAL,
    NUMERIC,
    Data,
    Input,
    Row,
    Signature,
    add_row,
    number_in,
    truth_in,
    unknown,
)
from cprbn.rbn.read.objects import Object, Objects, object_named
from cprbn.rbn.read.syntax import Declaration, Member, Statements, Word

_SUGGESTIONS = 10_000


def declared_objects(statements: Statements) -> list[Object | range]:
    return [
        key if isinstance(key, range) else object_named(key[0].text)
        for kind, _, members in statements.declarations
        for key, _ in members
        if kind == "domain" and key
    ]


def declared_values(statements: Statements) -> dict[str, tuple[str, ...]]:
    declarations = statements.declarations
    return {n.text: _values(n, members) for kind, n, members in declarations if kind == "values"}


def declared_data(statements: Statements, objects: Objects, arities: Mapping[str, int]) -> Data:
    """`arities` says how the model uses each name."""
    values: dict[str, Signature] = {}
    for kind, name, members in statements.declarations:
        if kind == "values":
            _check_new(name, values)
            values[name.text] = Signature(name, values=_values(name, members))
    inputs: dict[str, Input] = {}
    for declaration in statements.declarations:
        kind, name, members = declaration
        if kind != "values":
            _check_new(name, inputs)
            if kind == "domain" and any(m.value or not _is_single(m) for m in members):
                raise InputError("a domain lists single objects", name.place)
            listed = values.pop(name.text).values if name.text in values else ()
            arity = 1 if kind == "domain" else arities.get(name.text, 1)
            inputs[name.text] = _input(declaration, objects, arity, listed)
    return Data((), list(inputs.values()), list(values.values()))


def known_object(word: Word, objects: Objects) -> Object:
    found = object_named(word.text)
    if found not in objects:
        names = [name for name in islice(objects.pieces, _SUGGESTIONS) if isinstance(name, str)]
        advice = (
            "" if objects else "No domain is declared: give a data file, or a domain statement."
        )
        raise unknown(f"{word.text} is not an object of the domain", word, names, advice)
    return found


def _check_new(name: Word, earlier: Container[str]) -> None:
    if name.text in earlier:
        raise InputError(f"{name.text} is declared twice", name.place)


def _is_single(member: Member) -> bool:
    return isinstance(member.key, range) or len(member.key) == 1


def _values(name: Word, members: Iterable[Member]) -> tuple[str, ...]:
    keys = [None if m.value or isinstance(m.key, range) else m.key for m in members]
    names = tuple(key[0].text for key in keys if key and len(key) == 1)
    if not names or len(set(names)) < len(keys):
        raise InputError(f"the values of {name.text} must be distinct names", name.place)
    return names


def _input(given: Declaration, objects: Objects, used: int, values: tuple[str, ...]) -> Input:
    _, name, members = given
    arities = {1 if isinstance(key, range) else len(key) for key, _ in members}
    if len(arities) > 1:
        raise InputError(f"the tuples of {name.text} differ in length", name.place)
    numeric = any(value and truth_in(value) is None for _, value in members)
    kind = CATEGORICAL if values else NUMERIC if numeric else BOOLEAN
    rows: dict[Row, float | str] = {}
    spans = []
    for key, value in members:
        if isinstance(key, range):
            if value or kind != BOOLEAN or not objects.covers(Objects([key])):
                raise InputError("a range takes no value, and must lie in a domain", name.place)
            spans.append(key)
            continue
        row, place = tuple(known_object(word, objects) for word in key), (*key, name)[0].place
        if kind == BOOLEAN:
            add_row(rows, row, float(value is None or bool(truth_in(value))), name.text, place)
        elif value is None:
            raise InputError(f"this tuple of {name.text} has no value, as others do", place)
        elif kind == NUMERIC:
            add_row(rows, row, number_in(value, f"a value of {name.text}"), name.text, place)
        elif value.text in values:
            add_row(rows, row, value.text, name.text, place)
        else:
            raise unknown(f"{value.text} is not a value of {name.text}", value, values)
    if kind == BOOLEAN:
        rows = {row: value for row, value in rows.items() if value}
    arity = min(arities, default=used)
    return Input(name.text, arity, kind, rows, name.place, tuple(spans), values=values)
