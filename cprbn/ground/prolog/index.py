"""Find the clauses that may match a call, in the order in which they were written."""

from collections.abc import Sequence

from cprbn.ground.prolog.unify import Constant, Value
from cprbn.program.terms import Atom, Term, Text, Var, arguments, split

_FEW = 4  # clauses, which are tried without looking inside the arguments
_MOST_PLACES = 32  # that are looked at in one call

Path = tuple[int, ...]  # to an argument, to one of its arguments, and so on


class Index:
    """Indexes each place in the heads by its symbol, when a call first binds that place."""

    def __init__(self, heads: Sequence[Atom]) -> None:
        self._heads = [arguments(head) for head in heads]
        self._by_path: dict[Path, dict[object, list[int]]] = {}

    def find(self, values: Sequence[Value]) -> Sequence[int]:
        best: Sequence[int] = range(len(self._heads))
        places: list[tuple[Path, Value]] = [((k,), value) for k, value in enumerate(values)]
        for path, value in places:  # which grows meanwhile
            if type(value) is not int and len(best) > 1:
                table = self._by_path.get(path) or self._table(path)
                key = value.functor if type(value) is Constant else (value.functor, value.arity)
                named, general = table.get(key, []), table[None]
                if len(named) + len(general) < len(best):
                    best = sorted(named + general) if general else named
                if min(len(named), len(best)) > _FEW and len(places) < _MOST_PLACES:
                    places += [((*path, k), part) for k, part in enumerate(value.args)]
        return best

    def _table(self, path: Path) -> dict[object, list[int]]:
        table = self._by_path[path] = {None: []}
        for number, head in enumerate(self._heads):
            if (term := _part(head[path[0]], path[1:])) is not None:
                table.setdefault(_symbol(term), []).append(number)
        return table


def _part(term: Term, path: Path) -> Term | None:
    """The part at a place, or a variable above it. None if the term has no such place."""
    for position in path:
        if isinstance(term, Var):
            break
        if not isinstance(term, tuple) or position + 1 >= len(parts := split(term)):
            return None
        term = parts[position + 1]
    return term


def _symbol(term: Term) -> object:
    if isinstance(term, Var):
        return None
    if isinstance(term, tuple):
        return term[0], len(split(term)) - 1
    if isinstance(term, Text):
        return f'"{term.value}'
    return (term, 0) if isinstance(term, str) else term + 0
