"""Sorts: the argument positions that one object can pass between, and how the rules treat them.

A sort is opaque if its objects are only ever compared for equality. Then any two of them that have
the same facts and the same evidence can be exchanged, and nothing changes.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cprbn.errors import Place
from cprbn.graphs import reachable
from cprbn.lift.members import Obstacle
from cprbn.program.builtins import is_builtin, is_metacall
from cprbn.program.formulas import APPLY, references
from cprbn.program.goals import Body, Findall, IfThenElse, all_variables, body_of, calls, walk
from cprbn.program.rules import Definitions, Program, Rule
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    is_ground,
    matches,
    predicate,
    substitute,
    variables,
)
from cprbn.program.writer import show_predicate

_EQUALITIES = {("=", 2), ("==", 2), ("\\==", 2)}
Position = tuple[Predicate, int]


class Clause(NamedTuple):
    """A rule, a query or an observation."""

    atoms: tuple[Atom, ...]  # outside the body
    body: Body
    numbers: tuple[Term, ...]  # terms whose variables are computed with
    place: Place | None


def needed_rules(program: Program, defined: Definitions) -> Sequence[Rule]:
    def callees(key: Predicate) -> set[Predicate]:
        if is_metacall(key):
            raise Obstacle("call/N can run any goal")
        rules = [rule for rule, _ in defined.get(key, ()) if rule.body or rule.role]
        atoms = [
            a for rule in rules for a in (*calls(rule.body), *(r[1] for r in rule.references()))
        ]
        return set(map(predicate, atoms))

    def has_findall(body: Body) -> bool:
        return any(isinstance(goal, Findall) and not goal.fold for goal in walk(body))

    # These bodies are solved before grounding, where nothing sees that they count proofs.
    bodies = [*(q.body for q in program.queries), *(seen.body for seen in program.evidence)]
    called = reachable({predicate(atom) for body in bodies for atom in calls(body)}, callees)
    bodies += [rule.body for key in called for rule, _ in defined.get(key, ())]
    if any(map(has_findall, bodies)):
        raise Obstacle("findall decides what is asked or observed")
    roots = {predicate(a) for clause in question_of(program) for a in calls(clause.body)}
    reached = set(reachable(roots, callees))
    if reached.issuperset(defined):
        return program.rules
    return [rule for rule in program.rules if not reached.isdisjoint(map(predicate, rule.heads))]


def question_of(program: Program) -> Iterator[Clause]:
    for query in program.queries:
        yield Clause((), query.body + body_of(query.goal), (), query.place)
    for seen in program.evidence:
        yield Clause((), seen.body + body_of(seen.goal), (seen.value,), seen.place)


def clause_of(rule: Rule) -> Clause:
    given = rule.annotations or ()
    read = tuple(atom for _, atom in references(given)) if rule.role else ()
    return Clause(
        rule.heads + read, rule.body, tuple(_numbers(given)) if rule.role else given, rule.place
    )


def _numbers(formulas: Iterable[Term]) -> Iterator[Term]:
    for formula in formulas:
        if not isinstance(formula, tuple):
            yield formula
        elif formula[0] == APPLY:
            yield from _numbers(formula[2:])


def span_of(goal: Atom, body: Body, defined: Definitions) -> range | None:
    """The integers of a call of between/3, if its bounds are given or come from a lone fact."""
    if predicate(goal) != ("between", 3) or not isinstance(goal[3], Var):
        return None
    values: dict[Var, Term] = {}
    for other in body:
        match defined.get(predicate(other), ()) if isinstance(other, tuple) else ():
            case [(Rule((fact,), (), _, None), _)] if is_ground(fact) and isinstance(other, tuple):
                matches(other, fact, values)
    low, high = (substitute(bound, values) for bound in goal[1:3])
    return range(low, high + 1) if isinstance(low, int) and isinstance(high, int) else None


class Sorts:
    def __init__(self, clauses: Iterable[Clause], defined: Definitions) -> None:
        self._links: dict[Hashable, list[Hashable]] = {}
        self._named: list[tuple[Hashable, Term]] = []
        self._spans: list[tuple[Hashable, range]] = []
        self._reasons: list[tuple[Hashable, str, int]] = []  # with the clause's number
        self._positions: set[Position] = set()
        self._defined = defined
        self.clauses = list(clauses)
        for number, clause in enumerate(self.clauses):
            self._add(number, clause)
        self._sort: dict[Hashable, int] = {}
        for sort, start in enumerate(self._links):
            if start not in self._sort:
                self._sort.update(dict.fromkeys(reachable([start], self._links.__getitem__), sort))
        self.reasons: dict[int, str] = {}
        for slot, reason, number in self._reasons:
            if (sort := self._sort[slot]) not in self.reasons:
                place = self.clauses[number].place
                self.reasons[sort] = f"{reason} ({place})" if place else reason
        self.named: dict[int, set[Term]] = {}
        self.spans: dict[int, list[range]] = {}
        for slot, constant in self._named:
            self.named.setdefault(self._sort[slot], set()).add(constant)
        for slot, span in self._spans:
            self.spans.setdefault(self._sort[slot], []).append(span)

    def of_position(self, key: Predicate, position: int) -> int | None:
        """None if no clause uses it."""
        return self._sort.get((key, position))

    def positions_of(self, sorts: Collection[int]) -> list[Position]:
        return [position for position in self._positions if self._sort[position] in sorts]

    def of_variables(self, number: int) -> dict[Var, int]:
        """For the clause with this number."""
        clause = self.clauses[number]
        found = variables(clause.atoms + clause.numbers) | all_variables(clause.body)
        return {variable: self._sort[number, variable] for variable in found}

    def _slot(self, slot: Hashable) -> Hashable:
        self._links.setdefault(slot, [])
        return slot

    def _place(self, slot: Hashable, term: Term, number: int) -> None:
        self._slot(slot)
        if isinstance(term, Var):
            self._links[slot].append(self._slot((number, term)))
            self._links[number, term].append(slot)
        elif is_ground(term):
            self._named.append((slot, term))
        else:
            self._reasons.append((slot, "a term holds the objects", number))
            self._block(variables((term,)), number, "a term holds the objects")

    def _block(self, found: Iterable[Var], number: int, reason: str) -> None:
        self._reasons += [(self._slot((number, variable)), reason, number) for variable in found]

    def _add(self, number: int, clause: Clause) -> None:
        self._block(variables(clause.numbers), number, "a probability is computed from the objects")
        for goal in (*clause.atoms, *walk(clause.body)):
            if isinstance(goal, Findall | IfThenElse):
                is_fold = isinstance(goal, Findall) and goal.fold
                use = "aggregate_all gives a result that is not just compared" if is_fold else None
                use = use or "findall or an if-then-else takes the objects in order"
                self._block(all_variables((goal,)), number, use)
            elif not isinstance(goal, tuple):
                continue
            elif not is_builtin(key := predicate(goal)):
                for position, term in enumerate(arguments(goal)):
                    self._positions.add((key, position))
                    self._place((key, position), term, number)
            elif key in _EQUALITIES:
                for term in arguments(goal):
                    self._place((number, goal), term, number)
            elif (span := span_of(goal, clause.body, self._defined)) is not None:
                self._spans.append((self._slot((number, goal[3])), span))
                self._block(variables(goal[1:3]), number, "a range has a variable for a bound")
            else:
                reason = f"{show_predicate(key)} tells the objects apart"
                self._block(variables(goal), number, reason)
