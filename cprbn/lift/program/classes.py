"""Divide each opaque sort into classes: objects with the same ranges, facts and evidence."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from cprbn.lift.members import Class, Obstacle
from cprbn.lift.program.sorts import Clause, Sorts, clause_of, needed_rules, question_of
from cprbn.program.goals import calls, is_plain
from cprbn.program.rules import Observation, Program, Rule, definitions
from cprbn.program.terms import (
    Atom,
    Compound,
    Predicate,
    Term,
    arguments,
    is_ground,
    predicate,
    variables,
)

_HOLE = object()
_MOST_REASONS = 3
_SHARE = 4


class Survey(NamedTuple):
    """The part of a program that its question needs, with its data set apart."""

    program: Program  # has the rules, queries and observations that are clauses of the sorts
    facts: list[Rule]
    observed: list[Observation]
    sorts: Sorts


def is_promising(program: Program, smallest: int) -> bool:
    """A quick look for a range, or for facts that are alike but for one argument."""
    alike: Counter[Hashable] = Counter()
    for rule in program.rules:
        if rule.body:
            if any(predicate(goal) == ("between", 3) for goal in calls(rule.body)):
                return True
        elif isinstance(fact := rule.heads[0], tuple):
            alike[fact[0], rule.annotations] += 1
            if alike[fact[0], rule.annotations] >= smallest:
                return True
    return False


def survey(program: Program) -> Survey:
    rules: dict[bool, list[Rule]] = {False: [], True: []}
    defined = definitions(program.rules)
    for rule in needed_rules(program, defined):
        rules[len(rule.heads) == 1 and rule.is_fact()].append(rule)
    evidence: dict[bool, list[Observation]] = {False: [], True: []}
    for seen in program.evidence:
        evidence[not seen.body and is_plain(seen.goal) and is_ground(seen.goal)].append(seen)
    general = program._replace(rules=tuple(rules[False]), evidence=tuple(evidence[False]))
    clauses = [*map(clause_of, general.rules), *question_of(general)]
    return Survey(general, rules[True], evidence[True], Sorts(clauses, defined))


def sorts_of(atom: Term, sorts: Sorts) -> list[int | None]:
    assert isinstance(atom, str | tuple)
    return [sorts.of_position(predicate(atom), k) for k in range(len(arguments(atom)))]


def classes_of(found: Survey, smallest: int) -> tuple[list[Class], list[Obstacle]]:
    """Those with so many objects beyond their witnesses, and why long ranges are in none."""
    sorts, program = found.sorts, found.program
    most: Counter[int] = Counter()  # variables of each sort in one clause
    asked: Counter[int] = Counter()
    for number, clause in enumerate(sorts.clauses):
        own = sorts.of_variables(number) if _has_variables(clause) else {}
        most |= Counter(own.values())
        if 0 <= number - len(program.rules) < len(program.queries):
            goal = program.queries[number - len(program.rules)].goal
            asked |= Counter(own[variable] for variable in variables((goal,)) if variable in own)
    opaque = {sort: dict[Term, list[Hashable]]() for sort in most if sort not in sorts.reasons}
    if opaque:
        _add_patterns(found, opaque)
    classes = []
    for sort, patterns in opaque.items():
        groups = _alike(patterns, sorts.spans.get(sort, ()), sorts.named.get(sort, set()))
        every = [Class(sort, pieces, asked[sort], most[sort]) for pieces in groups]
        large = [
            replace(of, kept=min(of.kept, anonymous))
            for of in every
            if (anonymous := of.size - of.witnesses) >= smallest
        ]
        # A few objects that happen to be alike, among many that are not, are quicker to ground.
        if smallest == 1 or _SHARE * sum(of.size for of in large) >= sum(of.size for of in every):
            classes += large
    ranges = (sort for sort, spans in sorts.spans.items() if max(map(len, spans)) >= smallest)
    blocked = sorts.reasons if smallest == 1 and not classes else ranges
    reasons = dict.fromkeys(sorts.reasons[sort] for sort in blocked if sort in sorts.reasons)
    return classes, [Obstacle(reason) for reason in list(reasons)[:_MOST_REASONS]]


def _add_patterns(found: Survey, opaque: dict[int, dict[Term, list[Hashable]]]) -> None:
    """For each object, its facts and observations with a hole in its place."""
    data: dict[Predicate, list[tuple[Compound, Hashable]]] = {}
    for atom, kind in chain(
        ((fact.heads[0], fact.annotations) for fact in found.facts),
        ((seen.goal, seen.value) for seen in found.observed),
    ):
        if isinstance(atom, tuple):
            data.setdefault((atom[0], len(atom) - 1), []).append((atom, kind))
    for rows in data.values():
        sorts = sorts_of(rows[0][0], found.sorts)
        for at, sort in enumerate(sorts, 1):
            if sort in opaque:
                patterns, others = opaque[sort], [k for k, s in enumerate(sorts, 1) if s == sort]
                for row, mark in rows:
                    own, pattern = row[at], [*row, mark]
                    for k in others:
                        if k == at or row[k] == own:
                            pattern[k] = _HOLE
                    patterns.setdefault(own, []).append(tuple(pattern))


def _has_variables(clause: Clause) -> bool:
    return bool(clause.body or variables(clause.atoms))


def _alike(
    patterns: dict[Term, list[Hashable]], spans: Sequence[range], named: set[Term]
) -> Iterator[tuple[range | str, ...]]:
    spans = list(dict.fromkeys(spans))
    groups: dict[Hashable, list[range | str]] = {}
    listed = {term for term in (*patterns, *named) if isinstance(term, int)} if spans else set()
    cuts = {end for span in spans for end in (span.start, span.stop)}
    for start, stop in pairwise(sorted(cuts | listed | {k + 1 for k in listed})):
        if start not in listed and (inside := tuple(span for span in spans if start in span)):
            groups.setdefault((inside, frozenset()), []).append(range(start, stop))
    for term, own in patterns.items():
        if isinstance(term, int | str) and term not in named:
            inside = tuple(span for span in spans if term in span) if term in listed else ()
            piece = term if isinstance(term, str) else range(term, term + 1)
            groups.setdefault((inside, _as_multiset(own)), []).append(piece)
    return (tuple(_joined(pieces)) for pieces in groups.values())


def _as_multiset(patterns: list[Hashable]) -> frozenset[Hashable]:
    distinct = frozenset(patterns)
    return (
        distinct
        if len(distinct) == len(patterns)
        else frozenset([*Counter(patterns).items(), None])
    )


def _joined(pieces: Iterable[range | str]) -> list[range | str]:
    joined: list[range | str] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if isinstance(piece, range) and isinstance(last, range) and last.stop == piece.start:
            joined[-1] = range(last.start, piece.stop)
        else:
            joined.append(piece)
    return joined


def atom_of(fact: Rule | Observation) -> Atom:
    atom = fact.heads[0] if isinstance(fact, Rule) else fact.goal
    assert isinstance(atom, str | tuple)
    return atom
