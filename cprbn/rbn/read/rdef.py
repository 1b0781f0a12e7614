"""Read one of Primula's .rdef files."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path

from cprbn.errors import InputError, LimitError
from cprbn.limits import COMPUTED_VALUES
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
from cprbn.rbn.read.declarations import known_object
from cprbn.rbn.read.objects import Objects, object_named
from cprbn.rbn.read.syntax import Atom, Literal, Word
from cprbn.rbn.read.xml import Element, read_xml

EVERYTHING = "Domain"
_KINDS = {"boolean": BOOLEAN, "numeric": NUMERIC, "categorical": CATEGORICAL}
_TUPLE = re.compile(r"\(([^()]*)\)")


def read_rdef(path: Path) -> list[list[Data]]:
    """For each domain in the file, its data with each observed case, or with none."""
    return [list(domain.cases()) for domain in read_domains(path)]


def read_domains(path: Path) -> list[Domain]:
    root = read_xml(path)
    relations: dict[str, Element] = {}
    for relation in root.all("Relations", "Rel"):
        name = relation.word("name").text
        if relations.setdefault(name, relation) is not relation:
            raise InputError(f"{name} is declared twice", relation.place)
    domains = list(root.all("Data", "DataForInputDomain"))
    if not domains:
        raise InputError("this file has no <DataForInputDomain> inside <Data>", root.place)
    return [Domain(relations, domain) for domain in domains]


def _choice(element: Element, attribute: str, options: list[str]) -> str:
    word = element.word(attribute, options[0])
    if word.text.lower() not in options:
        raise InputError(f"{attribute} is {' or '.join(options)}, not {word.text}", word.place)
    return word.text.lower()


def _is_input(relation: Element) -> bool:
    return _choice(relation, "type", ["predefined", "probabilistic"]) == "predefined"


def _split(text: str, element: Element) -> tuple[Word, ...]:
    return tuple(Word(part.strip(), element.place) for part in text.split(",") if text.strip())


def _types(relation: Element) -> tuple[Word, ...]:
    arity = number_in(relation.word("arity"), "an arity")
    types = _split(relation.word("argtypes", "").text, relation)
    if not types and arity in range(100):
        return (Word(EVERYTHING, relation.place),) * int(arity)
    if arity and len(types) != arity:
        raise InputError(
            f"the arity is {arity:g}, but {len(types)} types are given", relation.place
        )
    return types[: int(arity)]


def _values(relation: Element) -> tuple[str, ...]:
    if _choice(relation, "valtype", list(_KINDS)) != "categorical":
        return ()
    return tuple(word.text for word in _split(relation.word("values").text, relation))


class Domain:
    def __init__(self, relations: Mapping[str, Element], element: Element) -> None:
        self.relations, self.element = relations, element
        listed = sorted(element.all("Domain", "obj"), key=lambda o: number_in(o.word("ind"), "ind"))
        names = [obj.word("name") for obj in listed]
        for simple in (*element.all("Domain", "simpledomain"), *element.all("simpledomain")):
            names += _split(simple.word("allnames").text.strip("()"), simple)
        seen: set[str] = set()
        for name in names:
            if name.text in seen:
                raise InputError(f"two objects are named {name.text}", name.place)
            seen.add(name.text)
        self._objects = Objects(object_named(name.text) for name in names)
        self._rows: dict[str, dict[Row, float | str]] = {
            name: {} for name, relation in relations.items() if _is_input(relation)
        }

    def cases(self) -> Iterator[Data]:
        entries = list(self.element.all("PredefinedRels", "d"))
        # The members of a type are listed before any product of types is taken.
        for entry in sorted(entries, key=lambda entry: entry.word("args").text.startswith("[")):
            self._add_input(entry)
        inputs = [self._input(name, rows) for name, rows in self._rows.items()]
        cases: list[Element | None] = list(self.element.all("ProbabilisticRelsCase"))
        for case in cases or [None]:
            signatures = [
                Signature(relation.word("name"), _types(relation), _values(relation), closed)
                for relation in self.relations.values()
                if not _is_input(relation)
                for default in [truth_in(relation.word("default", "?"))]
                for closed in [bool(case and _types(relation) and default is False)]
            ]
            observed = [seen for d in (case.all("d") if case else ()) for seen in self._observed(d)]
            yield Data(self._objects.pieces, inputs, signatures, observed)

    def _relation(self, entry: Element) -> Element:
        name = entry.word("rel")
        if name.text not in self.relations:
            raise unknown(f"{name.text} is not among the <Relations>", name, list(self.relations))
        return self.relations[name.text]

    def tuples(self, entry: Element) -> list[tuple[Word, ...]]:
        text, arity = entry.word("args").text, len(_types(self._relation(entry)))
        if text.startswith("[") and text.endswith("]"):
            columns = [self._members(name) for name in _split(text[1:-1], entry)]
            if prod(map(len, columns)) > COMPUTED_VALUES:
                raise LimitError(f"this is more than {COMPUTED_VALUES:,} tuples", entry.place)
            found = list(product(*columns))
        elif _TUPLE.sub("", text).strip():
            raise InputError("args is a run of tuples, such as (a,b)(b,c)", entry.place)
        else:
            found = [_split(inside, entry) for inside in _TUPLE.findall(text)]
        for row in found:
            if len(row) != arity:
                shown, name = ",".join(word.text for word in row), entry.word("rel").text
                raise InputError(f"{name} has arity {arity}, and is given ({shown})", entry.place)
        return found

    def _members(self, name: Word) -> list[Word]:
        if name.text == EVERYTHING:
            return [Word(str(member), name.place) for member in self._objects]
        if name.text not in self._rows or len(_types(self.relations[name.text])) != 1:
            raise unknown(f"{name.text} is not a type", name, list(self._rows))
        return [Word(str(row[0]), name.place) for row, v in self._rows[name.text].items() if v]

    def _add_input(self, entry: Element) -> None:
        relation, name, given = self._relation(entry), entry.word("rel").text, entry.word("val")
        if name not in self._rows:
            raise InputError(f"{name} is probabilistic, so it cannot be predefined", entry.place)
        value: float | str = given.text
        if _choice(relation, "valtype", list(_KINDS)) == "numeric":
            value = number_in(given, f"a value of {name}")
        elif not (values := _values(relation)):
            value = float(_truth(given))
        elif value not in values:
            raise unknown(f"{value} is not a value of {name}", given, values)
        for words in self.tuples(entry):
            row = tuple(known_object(word, self._objects) for word in words)
            add_row(self._rows[name], row, value, name, entry.place)

    def _input(self, name: str, rows: dict[Row, float | str]) -> Input:
        relation = self.relations[name]
        kind, given = (
            _KINDS[_choice(relation, "valtype", list(_KINDS))],
            relation.word("default", "?"),
        )
        default = number_in(given, "a default") if kind == NUMERIC and given.text != "?" else None
        if default is None and (kind == NUMERIC or (kind == BOOLEAN and truth_in(given))):
            if len(rows) == prod(len(self._members(sort)) for sort in _types(relation)):
                default = 0.0  # for tuples outside its types
            elif kind == BOOLEAN:
                raise InputError(
                    f'Primula does not honour default="true", so {name} must list every tuple',
                    relation.place,
                    'Write default="false", and list the true tuples.',
                )
        if kind == BOOLEAN:
            rows = {row: value for row, value in rows.items() if value}
        arity = len(_types(relation))
        return Input(name, arity, kind, rows, relation.place, (), default, _values(relation))

    def _observed(self, entry: Element) -> Iterator[Literal]:
        name, given = entry.word("rel"), entry.word("val")
        if _is_input(self._relation(entry)):
            raise InputError(f"{name.text} is predefined, so it cannot be observed", entry.place)
        for words in self.tuples(entry):
            yield Literal(Atom(name, words), given, True)


def _truth(word: Word) -> bool:
    truth = truth_in(word)
    if truth is None:
        raise InputError(f"a Boolean value is true or false, not {word.text}", word.place)
    return truth
