"""Find the clauses that may match a call, in the order in which they were written."""

from collections.abc import Sequence

from cprbn.ground.prolog.unify import Constant, Value
from cprbn.program.terms import Atom, Term, Text, Var, arguments, split


class Index:
    """Indexes each argument by its outermost symbol, when a call first binds that argument."""

    def __init__(self, heads: Sequence[Atom]) -> None:
        self._heads = [arguments(head) for head in heads]
        self._by_position: dict[int, dict[object, list[int]]] = {}

    def find(self, values: Sequence[Value]) -> Sequence[int]:
        best: Sequence[int] = range(len(self._heads))
        for position, value in enumerate(values):
            if type(value) is not int and len(best) > 1:
                table = self._by_position.get(position) or self._table(position)
                key = value.functor if type(value) is Constant else (value.functor, value.arity)
                named, general = table.get(key, []), table[None]
                if len(named) + len(general) < len(best):
                    best = sorted(named + general) if general else named
        return best

    def _table(self, position: int) -> dict[object, list[int]]:
        table = self._by_position[position] = {None: []}
        for number, head in enumerate(self._heads):
            table.setdefault(_symbol(head[position]), []).append(number)
        return table


def _symbol(term: Term) -> object:
    if isinstance(term, Var):
        return None
    if isinstance(term, tuple):
        return term[0], len(split(term)) - 1
    if isinstance(term, Text):
        return f'"{term.value}'
    return (term, 0) if isinstance(term, str) else term + 0
