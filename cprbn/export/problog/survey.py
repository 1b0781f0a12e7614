"""What a program calls and mentions, and where stock ProbLog may misread or cannot run it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cprbn.errors import InputError
from cprbn.export.problog.support import (
    FINDALL_ORDER,
    MISSING_FUNCTIONS,
    SMALLEST_PROBABILITY,
    STAND_INS,
)
from cprbn.export.problog.syntax import subterms
from cprbn.graphs import reachable
from cprbn.program.builtins import ARITHMETIC, BUILTINS, UNIFY, is_builtin, is_metacall
from cprbn.program.goals import CONTROL, Findall, body_of, calls, walk
from cprbn.program.probabilities import is_mark
from cprbn.program.rules import Program, Rule, definitions
from cprbn.program.schedule import schedule
from cprbn.program.terms import Predicate, Real, Term, arguments, predicate, variables
from cprbn.program.writer import show, show_predicate

_COMPOSERS = {("=..", 2), ("functor", 3)}
_METACALLS = {("call", arity) for arity in range(1, 10)}


class Survey(NamedTuple):
    names: set[str]  # of the predicates, defined or called
    empty: list[Predicate]  # called, and allowed to have no clauses
    call_arities: set[int]  # of the call/N that it makes
    callable: set[Predicate]  # what those may reach
    goal_terms: Sequence[Term]  # the conjunctions that they may run
    needed: list[Rule]  # for the question, which is among them


def survey(program: Program) -> Survey:
    question = [(q.goal, q.body, q.place) for q in program.queries]
    question += [(seen.goal, seen.body, seen.place) for seen in program.evidence]
    asked = [Rule(("question",), body + body_of(goal), place) for goal, body, place in question]
    every = [*program.rules, *asked]
    defined = definitions(program.rules)
    called = {predicate(atom) for rule in every for atom in calls(rule.body)}
    arities = {key[1] for key in called if is_metacall(key)}
    data = _data(every) if arities else []
    closures = {predicate(term) for term in data if isinstance(term, str | tuple)}
    candidates = {*defined, *program.declared, *BUILTINS, *CONTROL, *_METACALLS, UNIFY}
    while True:  # call/N and the control constructs, once callable, make calls of their own
        callable_ = _callable(closures, arities, candidates, bool(called & _COMPOSERS))
        more = {key[1] for key in callable_ & _METACALLS} | ({1} if callable_ & CONTROL else set())
        if more <= arities:
            break
        arities |= more

    def callees(key: Predicate) -> list[Predicate]:
        direct = [predicate(atom) for rule, _ in defined.get(key, ()) for atom in calls(rule.body)]
        return [*callable_] if is_metacall(key) else direct

    roots = [predicate(atom) for rule in asked for atom in calls(rule.body)]
    if not program.queries:
        roots += defined.keys() - program.unlisted
    reached = set(reachable(roots, callees))
    needed = [rule for rule in program.rules if any(predicate(h) in reached for h in rule.heads)]
    names = {name for name, _ in (*defined, *called, *program.declared)}
    conjunctions = [term for term in data if isinstance(term, tuple) and term[0] == ","]
    undefined = {k for k in (called | callable_).difference(CONTROL, defined) if not is_builtin(k)}
    empty = sorted(undefined if program.unknown_fails else undefined & program.declared)
    return Survey(names, empty, arities, callable_, conjunctions, [*needed, *asked])


def check_expressible(found: Survey) -> None:
    for rule in found.needed:
        expressions = list(rule.annotations or ()) if rule.distribution is None else []
        expressions += [g.template for g in walk(rule.body) if isinstance(g, Findall) and g.fold]
        for atom in calls(rule.body):
            key = predicate(atom)
            if key in BUILTINS and key[0].startswith("$") and key not in STAND_INS:
                lacking = show_predicate(predicate(rule.heads[0]))
                raise InputError(f"ProbLog has no equivalent of {lacking}", rule.place)
            expressions += arguments(atom) if key in ARITHMETIC else ()
        for term in subterms(expressions):
            if isinstance(term, tuple) and predicate(term) in MISSING_FUNCTIONS:
                raise InputError(f"ProbLog's arithmetic has no {term[0]}", rule.place)


def caveats(found: Survey, translated: Sequence[Rule]) -> Iterator[str]:
    """The known ways in which stock ProbLog may misread these rules."""
    goals = [goal for rule in translated for goal in walk(rule.body)]
    atoms = [goal for goal in goals if isinstance(goal, tuple)]
    known = [rule.distribution for rule in translated if rule.distribution]
    if any(0 < p < SMALLEST_PROBABILITY for chances, rest in known for p in (*chances, rest)):
        yield f"reads a probability under {SMALLEST_PROBABILITY:g} as 0, and there is one here"
    unsettled = [rule.annotations for rule in translated if rule.distribution is None]
    if any(written and not any(map(is_mark, written)) for written in unsettled):
        yield f"reads a computed probability under {SMALLEST_PROBABILITY:g} as 0"
    computed = subterms(atom[2] for atom in atoms if predicate(atom) == ("is", 2))
    if any(isinstance(t, Real) or (isinstance(t, tuple) and t[0] == "/") for t in computed):
        yield "rounds the result of is/2 to 15 decimal places"
    if any(isinstance(goal, Findall) for goal in goals):
        yield FINDALL_ORDER
    if any(predicate(atom) == ("compare", 3) for atom in atoms):
        yield "orders quoted atoms and strings by their quotes"
    for term in found.goal_terms:
        with suppress(InputError):  # not a goal after all
            body = body_of(term)
            if variables([term]) and calls(schedule(Rule((), body), (), set())) != calls(body):
                yield f"runs the goal {show(term)} from left to right, waiting for no variable"


def _data(rules: Sequence[Rule]) -> list[Term]:
    """The terms that can become the value of a variable."""
    found: list[Term] = []
    for rule in rules:
        for goal in (*rule.heads, *walk(rule.body)):
            if isinstance(goal, Findall):
                found += (goal.template, goal.result)
            elif isinstance(goal, tuple) and predicate(goal) not in ARITHMETIC:
                found += goal[1:]
    return subterms(found)


def _callable(
    closures: set[Predicate], arities: set[int], candidates: set[Predicate], composes: bool
) -> set[Predicate]:
    if composes:
        names = {name for name, _ in closures}
        return {key for key in candidates if key[0] in names}
    return candidates & {(name, size + extra - 1) for name, size in closures for extra in arities}
