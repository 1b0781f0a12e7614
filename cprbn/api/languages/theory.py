"""A CP-theory as a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cprbn.api.asking import Asking, given
from cprbn.api.languages.reading import Lexicon, Spelling
from cprbn.api.languages.theory_question import read_literals, read_question, spelt_goal
from cprbn.cplogic.reader import read_program
from cprbn.errors import InputError, Place, Source
from cprbn.program.formulas import Functions
from cprbn.program.rules import Program
from cprbn.program.terms import arguments, predicate
from cprbn.program.writer import show
from cprbn.tasks.question import Question


class CPTheory(NamedTuple):
    core: Program
    paths: Sequence[Path] = ()

    def files(self) -> set[Path]:
        clauses = (self.core.rules, self.core.queries, self.core.evidence)
        consulted = {
            clause.place.source.name for some in clauses for clause in some if clause.place
        }
        return {*self.paths, *map(Path, consulted)}

    def program(self, asking: Asking) -> tuple[Program, Question]:
        return self.core, read_question(asking)

    def lexicon(self) -> Lexicon:
        return _Lexicon(self.core)

    def spelling(self) -> Spelling:
        return spelt_goal


def read_theory(
    sources: Sequence[tuple[Source, Path | None]],
    paths: Sequence[Path],
    functions: Functions,
    tables: Sequence[Path] = (),
) -> CPTheory:
    if functions:
        raise InputError("only a relational Bayesian network has combination functions")
    return CPTheory(read_program(sources, tables), paths)


class _Lexicon(NamedTuple):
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
