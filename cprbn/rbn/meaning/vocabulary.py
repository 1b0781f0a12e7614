"""The relations of a network on its domain."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from cprbn.cplogic.headings import ONLY_ATOMS, Heading
from cprbn.errors import InputError, LimitError, Place
from cprbn.limits import COMPUTED_VALUES
from cprbn.rbn.meaning.formulas import Relation
from cprbn.rbn.read.data import BOOLEAN, ORDER, Input, Row, Signature, unknown
from cprbn.rbn.read.files import Written
from cprbn.rbn.read.objects import Objects
from cprbn.rbn.read.rdef import EVERYTHING
from cprbn.rbn.read.syntax import Atom, Definition, Word

_BUILT_IN = {"less": 2, "pred": 2, "zero": 1, "last": 1}


class Vocabulary(NamedTuple):
    objects: Objects
    relations: dict[str, Relation]
    inputs: dict[str, Input]  # the built-in ones join it as they are used
    unformulated: set[str]  # declared as probabilistic, but not defined

    def relation(self, atom: Atom) -> Relation | Input:
        word, name = atom.name, atom.name.text
        if name in _BUILT_IN and name not in self.relations and name not in self.inputs:
            self.inputs[name] = _built_in(name, self.objects, word.place)
        found = self.relations.get(name) or self.inputs.get(name)
        if name in self.unformulated:
            raise InputError(f"{name} is probabilistic, but has no formula", word.place)
        if found is None:
            advice = "An input relation comes from a data file or an input statement."
            advice = ONLY_ATOMS if isinstance(word.place.source, Heading) else advice
            raise unknown(
                f"{name} is not a relation", word, [*self.relations, *self.inputs], advice
            )
        check_arity(atom, found.arity if isinstance(found, Input) else len(found.types))
        return found

    def partial(self) -> frozenset[Relation]:
        """The relations that lack an atom for some tuple of objects."""
        return frozenset(
            relation
            for relation in self.relations.values()
            if any(sort and len(sort.columns[0]) < len(self.objects) for sort in relation.types)
        )

    def sort(self, word: Word | None) -> Input | None:
        """None for every object."""
        if word is None:
            return None
        types = {n: i for n, i in self.inputs.items() if i.arity == 1 and i.kind == BOOLEAN}
        alike = [given for name, given in types.items() if name.lower() == word.text.lower()]
        if word.text in types or (len(alike) == 1 and word.text != EVERYTHING):
            return types.get(word.text, alike[0])
        if word.text.lower() == EVERYTHING.lower():
            return None
        advice = f"Declare it, as in  domain {word.text} = {{a, b}};  or give a data file."
        raise unknown(f"{word.text} is not a type", word, list(types), advice)


def check_arity(atom: Atom, arity: int) -> None:
    if len(atom.arguments) != arity:
        name, given = "@" * atom.is_macro + atom.name.text, len(atom.arguments)
        raise InputError(f"{name} has arity {arity}, but is used with {given}", atom.name.place)


def vocabulary_of(written: Written) -> Vocabulary:
    # Primula 3 wants the built-in relations declared, with no tuples.
    inputs = {n: i for n, i in written.inputs.items() if not _only_declares_built_in(i)}
    definitions = [definition for definition in written.definitions if not definition.is_macro]
    unformulated = written.signatures.keys() - {d.name.text for d in definitions}
    found = Vocabulary(written.objects, {}, inputs, unformulated)
    for definition in definitions:
        name = definition.name.text
        if name in found.relations:
            raise InputError(f"{name} has two formulas", definition.place)
        if name in inputs:
            where = f" ({inputs[name].place})" if inputs[name].place else ""
            raise InputError(f"{name} has a formula, but is an input{where}", definition.place)
        found.relations[name] = _relation(definition, written.signatures, found)
    return found


def _only_declares_built_in(given: Input) -> bool:
    from_rdef = given.place is not None and given.place.source.name.lower().endswith(".rdef")
    return from_rdef and not given.rows and _BUILT_IN.get(given.name) == given.arity


def _relation(
    definition: Definition, declared: Mapping[str, Signature], known: Vocabulary
) -> Relation:
    name, place = definition.name.text, definition.place
    signature = declared.get(name, Signature(definition.name))
    types = signature.types
    if types is not None and len(types) != len(definition.variables):
        raise InputError(
            f"{name} is declared with arity {len(types)} ({signature.name.place})", place
        )
    if definition.is_softmax and len(definition.formulas) != len(signature.values):
        scores, values = len(definition.formulas), len(signature.values) or "no"
        raise InputError(
            f"SOFTMAX has {scores} scores, but {name} has {values} declared values",
            place,
            f"List one value for each score, as in  values {name} = {{red, green}};",
        )
    if signature.values and not definition.is_softmax:
        raise InputError(f"{name} is categorical, so its formula must be a SOFTMAX", place)
    words = [variable.type for variable in definition.variables] if types is None else types
    return Relation(name, tuple(map(known.sort, words)), signature.values)


def _built_in(name: str, objects: Objects, place: Place) -> Input:
    """The order in which the objects were declared."""
    if _BUILT_IN[name] == 2 and len(objects) > COMPUTED_VALUES:
        raise LimitError(f"{name} works on at most {COMPUTED_VALUES:,} objects", place)
    if name == "less":
        return Input(name, 2, ORDER, {}, place, ascends=True)
    rows: list[Row] = list(pairwise(objects)) if name == "pred" else []
    if name != "pred" and objects:
        end = 0 if name == "zero" else -1
        piece = objects.pieces[end]
        rows = [(piece[end] if isinstance(piece, range) else piece,)]
    listed = dict.fromkeys(rows, 1.0)
    return Input(name, _BUILT_IN[name], BOOLEAN, listed, place, ascends=name == "pred")
