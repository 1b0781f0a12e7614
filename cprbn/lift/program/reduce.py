"""The program with only a few members of each class: as many as one clause can tell apart."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cprbn.lift.members import Class, Member, Obstacle
from cprbn.lift.program.classes import Survey, atom_of, sorts_of
from cprbn.lift.program.ranges import with_listed_ranges
from cprbn.lift.program.sorts import Position
from cprbn.program.goals import body_of, calls
from cprbn.program.rules import Program, Rule
from cprbn.program.terms import Atom, Term, Var, arguments, make_atom, predicate

_MOST_LISTED = 200_000  # objects of one range that are in no class


class Reduced(NamedTuple):
    program: Program
    members: dict[Term, Member]  # by the names that they have in the program
    objects: dict[Term, Term]  # for each such name, the object that it replaces
    witnesses: dict[Term, Member]
    positions: set[Position]  # the arguments that members can be

    def is_about_members(self, rule: Rule) -> bool:
        """Whether a variable can be one. The grounder's own rules can be asked about too."""
        return any(
            isinstance(term, Var) and (predicate(atom), k) in self.positions
            for atom in (*rule.heads, *calls(rule.body))
            for k, term in enumerate(arguments(atom))
        )


def reduce(found: Survey, classes: Sequence[Class]) -> Reduced:
    return _Reducer(found, classes).reduced()


class _Reducer:
    def __init__(self, found: Survey, classes: Sequence[Class]) -> None:
        self._found, self._sorts = found, {of.sort for of in classes}
        self._result = Reduced(found.program, {}, {}, {}, set())
        self._names: dict[tuple[int | None, Term], Term] = {}
        self._dropped: dict[int | None, list[range]] = {}
        self._dropped_singles: set[tuple[int | None, Term]] = set()
        for number, of in enumerate(classes):
            self._add(number, of)

    def _add(self, number: int, of: Class) -> None:
        for piece in of.pieces:
            if isinstance(piece, range) and len(piece) > 1:
                self._dropped.setdefault(of.sort, []).append(piece)
            else:
                self._dropped_singles.add(
                    (of.sort, piece[0] if isinstance(piece, range) else piece)
                )
        for k, member in enumerate(islice(of, of.witnesses + of.kept)):
            name = self._names[of.sort, member] = f"$member{number}_{k}$"
            self._result.objects[name] = member
            if k < of.witnesses:
                self._result.witnesses[name] = Member(of, k)
            else:
                self._result.members[name] = Member(of, k - of.witnesses)

    def reduced(self) -> Reduced:
        program = with_listed_ranges(self._found, self._sorts, self._within)
        ranges = program.declared - self._found.program.declared
        self._result.positions.update((key, 0) for key in ranges)
        self._result.positions.update(self._found.sorts.positions_of(self._sorts))
        goals = [*(query.goal for query in program.queries), *(o.goal for o in program.evidence)]
        if any(
            predicate(atom) == ("between", 3) for goal in goals for atom in calls(body_of(goal))
        ):
            raise Obstacle("between/3 is itself asked or observed")
        facts = [f._replace(heads=(a,)) for f in self._found.facts if (a := self._kept(atom_of(f)))]
        observed = [
            o._replace(goal=a) for o in self._found.observed if (a := self._kept(atom_of(o)))
        ]
        program = program._replace(
            rules=(*program.rules, *facts), evidence=(*program.evidence, *observed)
        )
        return self._result._replace(program=program)

    def _name(self, sort: int | None, term: Term) -> Term | None:
        """None for an object that is left out."""
        if sort not in self._sorts or (sort, term) in self._names:
            return self._names.get((sort, term), term)
        spans = self._dropped.get(sort, ()) if isinstance(term, int) else ()
        dropped = (sort, term) in self._dropped_singles or any(term in span for span in spans)
        return None if dropped else term

    def _kept(self, atom: Atom) -> Atom | None:
        names = list(map(self._name, sorts_of(atom, self._found.sorts), arguments(atom)))
        kept = [name for name in names if name is not None]
        return make_atom(predicate(atom)[0], kept) if len(kept) == len(names) else None

    def _within(self, span: range, sort: int | None) -> Iterator[Term]:
        rest = list(_without(span, self._dropped.get(sort, ())))
        if sum(map(len, rest)) > _MOST_LISTED:
            raise Obstacle(f"more than {_MOST_LISTED:,} objects of a range are in no class")
        yield from (k for gap in rest for k in gap if (sort, k) not in self._dropped_singles)
        for (own, member), name in self._names.items():
            if own == sort and isinstance(member, int) and member in span:
                yield name


def _without(span: range, taken: Iterable[range]) -> Iterator[range]:
    start = span.start
    for piece in sorted(taken, key=lambda piece: piece.start):
        yield range(start, min(piece.start, span.stop))
        start = max(start, piece.stop)
    yield range(start, span.stop)
