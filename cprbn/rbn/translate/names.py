"""The core's predicates for a network's relations, and the way back to the model's own words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cprbn.program.builtins import BUILTINS
from cprbn.program.goals import CONTROL
from cprbn.program.rules import fresh_name
from cprbn.program.terms import Atom, Predicate, Term, arguments, make_atom, predicate
from cprbn.program.writer import show
from cprbn.rbn.meaning.formulas import Argument, Relation
from cprbn.rbn.meaning.vocabulary import Vocabulary
from cprbn.rbn.read.syntax import spelt

_RESERVED = {name for name, _ in (*BUILTINS, *CONTROL)} | {"call", "query", "evidence", "="}


@dataclass(frozen=True)
class Labels:
    """Writes `r()`, `r(a,b)` and `colour(a)=red`."""

    relations: Mapping[str, tuple[str, bool]]  # by predicate: the name, and if it is categorical

    def __call__(self, goal: Term) -> str:
        if not isinstance(goal, str | tuple) or predicate(goal)[0] not in self.relations:
            return show(goal)
        name, categorical = self.relations[predicate(goal)[0]]
        words = [spelt(term) if isinstance(term, str) else show(term) for term in arguments(goal)]
        value = f"={words.pop()}" if categorical else ""
        return f"{name}({','.join(words)}){value}"


class Names:
    def __init__(self, vocabulary: Vocabulary) -> None:
        own = [*vocabulary.relations, *vocabulary.inputs]
        self._taken = {*_RESERVED, *own}
        self._own = {name: self.fresh(f"my_{name}") if name in _RESERVED else name for name in own}
        self.labels = Labels(
            {self._own[n]: (n, bool(r.values)) for n, r in vocabulary.relations.items()}
        )
        self.helpers: set[Predicate] = set()

    def fresh(self, wanted: str) -> str:
        return fresh_name(wanted, self._taken)

    def atom(self, name: str, values: Iterable[Term]) -> Atom:
        """For a relation of the model's own."""
        return make_atom(self._own[name], list(values))

    def uncertain(self, relation: Relation, given: Iterable[Argument], value: str | None) -> Atom:
        return self.atom(relation.name, given if value is None else (*given, value))

    def helper(self, wanted: str, values: Iterable[Term]) -> Atom:
        """With a new predicate."""
        atom = make_atom(self.fresh(wanted.replace("-", "_")), list(values))
        self.helpers.add(predicate(atom))
        return atom
