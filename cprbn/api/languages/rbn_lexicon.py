"""The `Lexicon` of a relational Bayesian network."""

from typing import NamedTuple

from cprbn.api.asking import asking_of, given
from cprbn.errors import Place
from cprbn.program.formulas import Functions
from cprbn.rbn.meaning.resolve import resolve
from cprbn.rbn.read.files import Written
from cprbn.rbn.read.parser import parse_literal
from cprbn.rbn.read.syntax import Atom, Word, spelt


class NetworkLexicon(NamedTuple):
    written: Written
    functions: Functions

    def atom_of(self, literal: str) -> str:
        atom, value, holds = parse_literal(given(literal, "evidence").source)
        is_exclusion = value and not holds and self._values(atom.name.text)
        return _text(atom, value if is_exclusion else None)

    def spellings(self, heading: Place) -> dict[str, str]:
        atom, value, _ = parse_literal(heading.source)
        values = () if value else self._values(atom.name.text)
        return {name: f"{heading.source.text}={_written(name)}" for name in values}

    def names(self) -> set[str]:
        written = self.written
        names = {d.name.text for d in written.definitions if not d.is_macro}
        names.update(piece for piece in written.objects.pieces if isinstance(piece, str))
        return names.union(*(signature.values for signature in written.signatures.values()))

    def parameters(self) -> set[str]:
        return set(resolve(self.written, {}, self.functions).parameters)

    def check_parameter(self, name: str, value: float) -> None:
        values = asking_of((), {"parameters": {name: value}}).parameters
        resolve(self.written, values, self.functions)

    def _values(self, relation: str) -> tuple[str, ...]:
        signature = self.written.signatures.get(relation)
        return signature.values if signature else ()


def spelt_literal(place: Place) -> str:
    atom, value, holds = parse_literal(place.source)
    return "~" * (not holds) + _text(atom, value)


def _text(atom: Atom, value: Word | None) -> str:
    text = f"{atom.name.text}({','.join(_written(word.text) for word in atom.arguments)})"
    return f"{text}={_written(value.text)}" if value else text


def _written(word: str) -> str:
    return word if word == "_" else spelt(word)
