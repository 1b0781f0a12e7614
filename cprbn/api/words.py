"""What the shell and the columns of cases need to know of a model's names."""

from typing import Any, NamedTuple, Protocol, cast

from cprbn.api.asking import given
from cprbn.api.goals import read_literals
from cprbn.api.languages import Reading, Theory
from cprbn.errors import Place
from cprbn.program.rules import Program
from cprbn.program.terms import arguments, predicate
from cprbn.program.writer import show


class Words(Protocol):
    def atom_of(self, literal: str) -> str:
        """What a ground literal settles, spelt in one way only."""

    def spellings(self, heading: Place) -> dict[str, str]:
        """The literal for each value of a categorical atom. None for any other."""

    def names(self) -> set[str]:
        """Of the predicates and constants."""

    def parameters(self) -> set[str]: ...

    def check_parameter(self, name: str, value: float) -> None:
        """Refuse a value that the parameter cannot have, whatever the others are."""


class _TheoryWords(NamedTuple):
    program: Program

    def atom_of(self, literal: str) -> str:
        ((goal, _, _),) = read_literals([(given(literal, "evidence"), True)])
        return show(goal)

    def spellings(self, heading: Place) -> dict[str, str]:
        return {}

    def names(self) -> set[str]:
        heads = [head for rule in self.program.rules for head in rule.heads]
        constants = {term for head in heads for term in arguments(head) if isinstance(term, str)}
        return set(map(show, constants | {predicate(head)[0] for head in heads}))

    def parameters(self) -> set[str]:
        return set()

    def check_parameter(self, name: str, value: float) -> None:
        pass


def words_of(reading: Reading) -> Words:
    if isinstance(reading, Theory):
        return _TheoryWords(reading.core)
    from cprbn.api.network_words import NetworkWords

    return NetworkWords(cast(Any, reading))
