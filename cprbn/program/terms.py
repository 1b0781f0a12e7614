"""Prolog terms as plain values.

An atom is a `str`, an integer an `int`, and a compound a tuple `(functor, *arguments)`. A list is
one flat compound `(LIST, *items, tail)`, so that a long list is not a deep term. These hash and
compare at the speed of C, which ProbLog's own terms do not.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

LIST = "[|]"
NIL = "[]"


@dataclass(frozen=True, slots=True)
class Var:
    """A variable. Each `_` has a name of its own that starts with `_#`."""

    name: str

    @property
    def written(self) -> str:
        return "_" if self.name.startswith("_#") else self.name


@dataclass(frozen=True, slots=True)
class Text:
    """A double-quoted string."""

    value: str


class Real(float):
    """A float that, as in Prolog, is a different term from the integer of equal value."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and float.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class LongReal(Real):
    """A float written with more digits than a double holds."""

    digits: str


_CONSTANTS = frozenset([str, int, Real])

Compound = tuple[Any, ...]
Atom = str | Compound  # in the logical sense: what can be true or false
Term = Atom | int | Real | Text | Var
Predicate = tuple[str, int]


def predicate(atom: Atom) -> Predicate:
    return (atom, 0) if isinstance(atom, str) else (atom[0], len(atom) - 1)


def arguments(atom: Atom) -> Compound:
    return () if isinstance(atom, str) else atom[1:]


def make_atom(name: str, values: Sequence[Term]) -> Atom:
    return (name, *values) if values else name


def general_atom(key: Predicate) -> Atom:
    """The predicate with a variable for each argument."""
    return make_atom(key[0], [Var(f"X{k + 1}") for k in range(key[1])])


def make_list(items: Sequence[Term], tail: Term = NIL) -> Term:
    if isinstance(tail, tuple) and tail[0] == LIST:
        return (LIST, *items, *tail[1:])
    return (LIST, *items, tail) if items else tail


def list_items(term: Term) -> Compound | None:
    """The items of a proper list."""
    if isinstance(term, tuple) and term[0] == LIST and term[-1] == NIL:
        return term[1:-1]
    return () if term == NIL else None


def split(term: Compound) -> Compound:
    """A compound as Prolog sees it: a list is its first item and the rest."""
    return (LIST, term[1], (LIST, *term[2:])) if term[0] == LIST and len(term) > 3 else term


def is_compound(term: object, name: str, arity: int) -> bool:
    return isinstance(term, tuple) and term[0] == name and len(term) == arity + 1


def operands(term: Term, operator: str) -> list[Term]:
    """The terms that a chain of one binary operator joins, however it is bracketed."""
    found: list[Term] = []
    pending = [term]
    while pending:
        part = pending.pop()
        if isinstance(part, tuple) and part[0] == operator and len(part) == 3:
            pending += (part[2], part[1])
        else:
            found.append(part)
    return found


def variables(terms: Iterable[Term]) -> dict[Var, None]:
    """The variables of some terms, as a set in order of appearance."""
    found: dict[Var, None] = {}
    for term in terms:
        if isinstance(term, Var):
            found[term] = None
        elif isinstance(term, tuple) and not _CONSTANTS.issuperset(map(type, term)):
            found.update(variables(term))
    return found


def is_ground(term: Term) -> bool:
    if isinstance(term, tuple):
        return _CONSTANTS.issuperset(map(type, term)) or not variables(term)
    return not isinstance(term, Var)


def substitute(term: Any, values: Mapping[Var, Term]) -> Any:
    if isinstance(term, Var):
        return values.get(term, term)
    if not isinstance(term, tuple):
        return term
    parts = [substitute(part, values) for part in term]
    return make_list(parts[1:-1], parts[-1]) if term[0] == LIST else tuple(parts)


def matches(pattern: Term, ground: Term, values: dict[Var, Term]) -> bool:
    """Whether a ground term is an instance of a pattern, whose variables go into `values`."""
    if isinstance(pattern, Var):
        return values.setdefault(pattern, ground) == ground
    if not (isinstance(pattern, tuple) and isinstance(ground, tuple)):
        return pattern == ground
    if pattern[0] == LIST == ground[0] and len(pattern) < len(ground):
        ground = (*ground[: len(pattern) - 1], (LIST, *ground[len(pattern) - 1 :]))
    return len(pattern) == len(ground) and all(
        matches(part, value, values) for part, value in zip(pattern, ground)
    )


def standard_order(term: Term) -> Compound:
    """A sort key: variables, then numbers by value, atoms, strings and compounds."""
    if isinstance(term, Var):
        return (0, term.name)
    if isinstance(term, str):
        return (2, term)
    if isinstance(term, Text):
        return (3, term.value)
    if not isinstance(term, tuple):
        return (1, term + 0, isinstance(term, int))
    if term[0] == LIST:  # the key of each cell in turn, without the nesting
        cells = [part for item in term[1:-1] for part in (4, 2, LIST, standard_order(item))]
        return (*cells, *standard_order(term[-1]))
    return (4, len(term) - 1, term[0], *[standard_order(part) for part in term[1:]])
