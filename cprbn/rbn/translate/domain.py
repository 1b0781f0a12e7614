"""A domain as facts. Only the input relations that some rule reads are written."""

from collections.abc import Callable, Iterable, Sequence

from cprbn.errors import Place
from cprbn.program.goals import Body, Not
from cprbn.program.rules import Rule
from cprbn.program.terms import Atom, Predicate, Real, Term, Var, make_atom, predicate
from cprbn.rbn.meaning.formulas import Amount, Given
from cprbn.rbn.read.data import BOOLEAN, NUMERIC, ORDER, Input
from cprbn.rbn.read.objects import Object, Objects
from cprbn.rbn.translate.names import Names

_LONGEST_LIST = 2_000  # a longer range of integers is left to between/3
_X, _Y, _VALUE, _ANY = Var("X"), Var("Y"), Var("Value"), Var("_#any")


class Domain:
    def __init__(self, objects: Objects, names: Names, place: Place) -> None:
        self.rules: list[Rule] = []
        self.declared: set[Predicate] = set()
        self._objects, self._names, self._place = objects, names, place
        self._predicates: dict[object, str] = {}
        self._all_integers = not any(isinstance(piece, str) for piece in objects.pieces)

    def any_object(self, variable: Var) -> Atom:
        return self._goal(
            "object", None, [variable], lambda name: self._members(name, self._objects, None)
        )

    def given(self, given: Given) -> Atom:
        relation = given.relation
        if relation.kind == BOOLEAN or given.value is not None:
            return self._stored(relation, [*given.arguments, *filter(None, [given.value])])
        if relation.kind == ORDER:
            return self._goal(
                "", relation, given.arguments, lambda name: self._order(name, relation)
            )

        def listed(name: str) -> None:
            row = _row(relation)
            self._add(make_atom(name, row), (self._stored(relation, [*row, _ANY]),), relation)

        return self._goal(f"has_{relation.name}", relation, given.arguments, listed)

    def amount(self, amount: Amount, value: Var, is_listed: bool) -> Atom:
        """`is_listed` says that the tuple is known to be."""
        relation = amount.relation
        if is_listed or relation.default is None:
            return self._stored(relation, [*amount.arguments, value])

        def total(name: str) -> None:
            row, default = _row(relation), Real(relation.default or 0)
            self._add((name, *row, _VALUE), (self._stored(relation, [*row, _VALUE]),), relation)
            self._add(
                (name, *row, default), (Not((self._stored(relation, [*row, _ANY]),)),), relation
            )

        return self._goal(
            f"{relation.name}_or_default", relation, [*amount.arguments, value], total
        )

    def _goal(
        self, wanted: str, of: Input | None, values: Sequence[Term], define: Callable[[str], None]
    ) -> Atom:
        """With no name wanted, the relation's own."""
        if (wanted, of) not in self._predicates:
            own = of and not wanted and self._names.atom(of.name, ())
            name = self._predicates[wanted, of] = str(own) if own else self._names.fresh(wanted)
            self.declared.add((name, len(values)))
            define(name)
        return make_atom(self._predicates[wanted, of], values)

    def _stored(self, relation: Input, values: Sequence[Term]) -> Atom:
        def facts(name: str) -> None:
            if relation.kind == BOOLEAN and relation.arity == 1:
                self._members(name, relation.columns[0], relation)
                return
            for row, value in relation.rows.items():
                last = [] if relation.kind == BOOLEAN else [value]
                terms = [*row, *(map(Real, last) if relation.kind == NUMERIC else last)]
                self._add(make_atom(name, terms), (), relation)

        return self._goal("", relation, values, facts)

    def _members(self, name: str, members: Objects, relation: Input | None) -> None:
        for piece in members.pieces:
            if isinstance(piece, range) and len(piece) > _LONGEST_LIST:
                # between/3 takes only integers, so among other objects it must not test.
                count = ("between", piece[0], piece[-1], _X if self._all_integers else _Y)
                self._add(
                    (name, _X), (count,) if self._all_integers else (count, ("=", _X, _Y)), relation
                )
                continue
            listed: Iterable[Object] = piece if isinstance(piece, range) else [piece]
            for member in listed:
                self._add((name, member), (), relation)

    def _order(self, name: str, relation: Input) -> None:
        position, first, second = self._names.fresh("position"), Var("I"), Var("J")
        self.declared.add(predicate((position, _X, first)))
        body = ((position, _X, first), (position, _Y, second), ("<", first, second))
        self._add((name, _X, _Y), body, None)
        for number, member in enumerate(self._objects, 1):
            self._add((position, member, number), (), None)

    def _add(self, head: Atom, body: Body, relation: Input | None) -> None:
        self.rules.append(Rule((head,), body, (relation and relation.place) or self._place))


def _row(relation: Input) -> list[Term]:
    return [Var(f"X{k + 1}") for k in range(relation.arity)]
