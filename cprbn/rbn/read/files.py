"""A model and its data files, read and put together."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cprbn.cplogic.reader import SUFFIXES, read_program
from cprbn.errors import InputError, Source
from cprbn.files import read_source
from cprbn.rbn.read.data import Data, Input, Signature, add_row
from cprbn.rbn.read.declarations import declared_data, declared_objects, declared_values
from cprbn.rbn.read.facts import Usage, data_in
from cprbn.rbn.read.objects import Objects
from cprbn.rbn.read.parser import parse_model
from cprbn.rbn.read.rdef import read_rdef
from cprbn.rbn.read.syntax import (
    Atom,
    Combination,
    Comparison,
    Definition,
    Expression,
    Literal,
    Operation,
    Statements,
)
from cprbn.rbn.read.table import read_table


class Written(NamedTuple):
    """A network and its domain, with no name looked up yet."""

    definitions: tuple[Definition, ...]
    objects: Objects
    inputs: dict[str, Input]
    signatures: dict[str, Signature]
    evidence: tuple[Literal, ...]
    queries: tuple[Literal, ...]


def read_network(model: Source, data: Sequence[Path]) -> Written:
    statements = parse_model(model)
    if not any(statements):
        raise InputError(f"{model.name} has no statements")
    usage = usage_of(statements)
    if not data:
        _check_has_domain(statements)
    return together(statements, [read_data(path, usage) for path in data])


def usage_of(statements: Statements) -> Usage:
    defined = {d.name.text for d in statements.definitions if not d.is_macro}
    return Usage(arities_in(statements), defined, declared_values(statements))


def _check_has_domain(statements: Statements) -> None:
    relational = [d for d in statements.definitions if d.variables and not d.is_macro]
    if relational and not any(kind == "domain" for kind, _, _ in statements.declarations):
        raise InputError(
            f"{relational[0].name.text} takes objects, but there is no domain",
            relational[0].place,
            "Give a data file, or declare one, as in  domain person = {ann, bob};",
        )


def read_data(path: Path, usage: Usage) -> Data:
    """Of an .rdef with several domains or cases, the first, as in Primula."""
    if path.suffix.lower() == ".rdef":
        return with_formulas(read_rdef(path)[0][0], usage.defined)
    if path.suffix.lower() == ".csv":
        return read_table(path, usage)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a network's data file must end in .rdef, .csv, .pl or .cpl")
    return data_in(read_program([(read_source(path), path)]), usage)


def with_formulas(data: Data, defined: Collection[str]) -> Data:
    """An .rdef may serve several models, so what it observes of other relations is left out."""
    return data._replace(observed=[o for o in data.observed if o.atom.name.text in defined])


def together(statements: Statements, data: Sequence[Data]) -> Written:
    objects = Objects([*declared_objects(statements), *(o for some in data for o in some.objects)])
    data = [declared_data(statements, objects, arities_in(statements)), *data]
    inputs: dict[str, Input] = {}
    for given in (given for some in data for given in some.inputs):
        inputs[given.name] = _merged(inputs[given.name], given) if given.name in inputs else given
    signatures: dict[str, Signature] = {}
    for signature in (signature for some in data for signature in some.signatures):
        earlier = signatures.get(signature.name.text, signature)
        if earlier.values != signature.values:
            name = signature.name
            raise InputError(f"{name.text} is declared twice, with other values", name.place)
        if signature.name.text not in inputs or signature.types is not None:
            signatures[signature.name.text] = signature
        elif signature.values != inputs[signature.name.text].values:
            name = signature.name
            raise InputError(f"the data gives {name.text} other values than these", name.place)
    evidence = (*statements.evidence, *(seen for some in data for seen in some.observed))
    queries = (*statements.queries, *(query for some in data for query in some.queries))
    return Written(statements.definitions, objects, inputs, signatures, evidence, queries)


def _merged(first: Input, second: Input) -> Input:
    if not (first.rows or first.spans):
        return second
    if second.rows and (first.arity, first.kind) != (second.arity, second.kind):
        shapes = [f"{given.kind} of arity {given.arity}" for given in (second, first)]
        raise InputError(f"{first.name} is {shapes[0]} here, but {shapes[1]} before", second.place)
    rows = dict(first.rows)
    for row, value in second.rows.items():
        assert second.place
        add_row(rows, row, value, first.name, second.place)
    values = tuple(dict.fromkeys(first.values + second.values))
    return replace(first, rows=rows, spans=first.spans + second.spans, values=values)


def arities_in(statements: Statements) -> dict[str, int]:
    formulas = [formula for definition in statements.definitions for formula in definition.formulas]
    used = {atom.name.text: len(atom.arguments) for atom in _atoms(formulas) if not atom.is_macro}
    return used | {d.name.text: len(d.variables) for d in statements.definitions if not d.is_macro}


def _atoms(pending: list[Expression]) -> Iterator[Atom]:
    while pending:
        match pending.pop():
            case Atom() as atom:
                yield atom
            case Comparison(left, right):
                pending += (left, right)
            case Operation(_, operands):
                pending += operands
            case Combination(_, _, elements, _, constraint):
                pending += (*elements, constraint) if constraint else elements
