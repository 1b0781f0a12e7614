"""The conditions under which answers hold.

Every predicate on ProbLog's engine has one more argument, a token that stands for a conjunction
of the theory's literals. An answer that holds in every world has the empty conjunction.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from cprbn.errors import LimitError
from cprbn.graphs import reachable
from cprbn.ground.builder import Builder
from cprbn.ground.prolog.unify import Constant, Value
from cprbn.ground.theory import Literals
from cprbn.limits import FINDALL_LISTS
from cprbn.program.terms import Term

_MOST_KNOWN = 500  # literals in all the states of a count. Beyond that, any count may occur


class Conditions:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._literals: list[Literals] = []
        self._tokens: dict[Hashable, Value] = {}
        self._proofs: dict[int, tuple[Hashable, list[int]]] = {}  # what it proves, and from what
        self._proved: set[Hashable] = set()

    def token(self, literals: Literals, identity: Hashable = None) -> Value:
        """Tokens differ if their literals or their identities do."""
        token = self._tokens.get((literals, identity))
        if token is None:
            token = self._tokens[literals, identity] = Constant(len(self._literals))
            self._literals.append(literals)
        return token

    def literals(self, tokens: Iterable[Value]) -> Literals:
        return tuple({b: None for token in tokens for b in self._literals[token.functor]})

    def proof(self, literals: Literals, identity: Hashable, of: Hashable, by: list[Value]) -> Value:
        token = self.token(literals, identity)
        self._proofs[token.functor] = (of, [step.functor for step in by])
        self._proved.add(of)
        return token

    def is_circular(self, of: Hashable, by: list[Value]) -> bool:
        """Whether a proof would use an atom to prove that same atom."""
        if of not in self._proved:
            return False
        proofs, start = self._proofs, [token.functor for token in by]
        used = reachable(start, lambda step: proofs[step][1] if step in proofs else ())
        return any(step in proofs and proofs[step][0] == of for step in used)

    def any_of(self, conditions: Iterable[Literals]) -> Literals:
        """One condition, of at most one literal, for some of several."""
        bodies = list(dict.fromkeys(conditions))
        if () in bodies:
            return ()
        if len(bodies) == 1 and len(bodies[0]) == 1 and bodies[0][0] > 0:
            return bodies[0]
        helper = self._builder.helper()
        for body in bodies:
            self._builder.define(helper, body)
        return (helper,)

    def firsts[T](
        self, answers: Sequence[tuple[T, Literals]]
    ) -> Iterator[tuple[T | None, Literals]]:
        """When each answer is the first that holds, and last of all when None does."""
        none_yet: Literals = ()
        for answer, condition in answers:
            yield answer, none_yet + condition
            if not condition:
                return
            none_yet = self.any_of([(*none_yet, -self.any_of([condition])[0])])
        yield None, none_yet

    def sublists(
        self, answers: Sequence[tuple[Term, Literals]]
    ) -> Iterator[tuple[list[Term], Literals]]:
        """Each list of the answers that hold together, and when it is the whole list."""
        cells: dict[tuple[int, Term], int] = {}  # lists share their beginnings; 0 is the empty one
        states: dict[int, tuple[Literals, frozenset[int]]] = {0: ((), frozenset())}
        for answer, condition in answers:
            literal = self.any_of([condition])
            after: dict[int, list[tuple[Literals, frozenset[int]]]] = {}
            for cell, (when, known) in states.items():
                surely = known.issuperset(condition)
                if surely or not self._contradicts(known, condition, literal):
                    longer = cells.setdefault((cell, answer), len(cells) + 1)
                    taken = (when, known) if surely else (when + literal, known.union(condition))
                    after.setdefault(longer, []).append(taken)
                if not surely:
                    skipped = ((*when, -literal[0]), known | {-literal[0]})
                    after.setdefault(cell, []).append(skipped)
            if len(after) > FINDALL_LISTS:
                raise LimitError(
                    f"this findall has {len(answers)} answers, most of them uncertain, which "
                    f"make more than {FINDALL_LISTS:,} different lists",
                    advice="aggregate_all/3 gives a count, a sum or an extreme without lists.",
                )
            states = {cell: self._merge(ways) for cell, ways in after.items()}
        links = list(cells)
        for cell, (when, _) in states.items():
            items = []
            while cell:
                cell, item = links[cell - 1]
                items.append(item)
            yield items[::-1], when

    def counts(self, conditions: Sequence[Literals]) -> Callable[[int], bool] | None:
        """Whether so many can hold together, as far as shared atoms and events tell, if quickly.

        What follows a count is ground for each one, and might fail on one that no world has.
        """
        event_of = self._builder.event_of_outcome

        def subject(literal: int) -> Hashable:
            return ("event", event_of[abs(literal)]) if abs(literal) in event_of else abs(literal)

        last = {subject(part): k for k, parts in enumerate(conditions) for part in parts}
        states = {frozenset[int](): 1}  # by what is known and still matters, a bit for each count
        for k, condition in enumerate(conditions):
            after: dict[frozenset[int], int] = {}
            for known, bits in states.items():
                ways = []
                if not self._contradicts(known, condition, ()):
                    ways.append((known.union(condition), bits << 1))
                if not known.issuperset(condition):
                    ways.append((known if condition[1:] else known | {-condition[0]}, bits))
                for facts, moved in ways:
                    kept = frozenset([part for part in facts if last[subject(part)] > k])
                    after[kept] = after.get(kept, 0) | moved
            if sum(map(len, after)) > _MOST_KNOWN:
                return None
            states = after
        possible = reduce(or_, states.values(), 0)
        return lambda count: bool(possible >> count & 1)

    def _merge(
        self, ways: list[tuple[Literals, frozenset[int]]]
    ) -> tuple[Literals, frozenset[int]]:
        if len(ways) == 1:
            return ways[0]
        known = frozenset.intersection(*(facts for _, facts in ways))
        return self.any_of(when for when, _ in ways), known

    def _contradicts(self, known: frozenset[int], condition: Literals, literal: Literals) -> bool:
        if any(-part in known for part in condition + literal):
            return True
        event_of = self._builder.event_of_outcome
        events = {event_of[part] for part in condition if part in event_of and part not in known}
        return any(event_of.get(part) in events for part in known)
