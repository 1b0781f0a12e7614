"""What the API needs of a model's language."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from cprbn.api.asking import Asking
from cprbn.errors import Place
from cprbn.program.rules import Program
from cprbn.tasks.question import Question

# Gives an atom as results have it. Unlike a lexicon, it does not hold on to the model.
Spelling = Callable[[Place], str]


class Lexicon(Protocol):
    """What the shell and the columns of cases need to know of a model's names."""

    def atom_of(self, literal: str) -> str:
        """What a ground literal settles, spelt in one way only."""

    def spellings(self, heading: Place) -> dict[str, str]:
        """The literal for each value of a categorical atom. Empty for any other atom."""

    def names(self) -> set[str]:
        """Of the predicates and constants."""

    def parameters(self) -> set[str]: ...

    def check_parameter(self, name: str, value: float) -> None:
        """Refuse a value that the parameter cannot have, whatever the others are."""


class Reading(Protocol):
    """A model that has been read."""

    def files(self) -> set[Path]:
        """Those that it was read from, which no command may overwrite."""

    def program(self, asking: Asking) -> tuple[Program, Question]:
        """The core program, and a caller's question in its terms."""

    def lexicon(self) -> Lexicon: ...

    def spelling(self) -> Spelling: ...
