"""Find the predicates whose meaning depends on which arguments a call binds.

With `first(X) :- once(p(X))`, the call `first(b)` succeeds in worlds where `first(X)` gives `a`
alone. So such an atom has no one truth value, and each call needs a copy of its own.
"""

from collections.abc import Collection, Iterable

from cprbn.program.builtins import BUILTINS, is_metacall, is_test
from cprbn.program.goals import (
    Body,
    Findall,
    Goal,
    IfThenElse,
    Not,
    Or,
    all_variables,
    alternatives,
    walk,
)
from cprbn.program.rules import Rule
from cprbn.program.schedule import Variables, grounded, open_predicates
from cprbn.program.terms import Predicate, Var, predicate, variables


def modal_predicates(rules: Collection[Rule]) -> set[Predicate]:
    general = [rule for rule in rules if rule.body and variables(rule.heads)]
    modal: set[Predicate] = set()
    if not any(_looks_at(goal, modal) for rule in general for goal in walk(rule.body)):
        return modal
    opened = open_predicates(rules)
    several = [set(map(predicate, rule.heads)) for rule in rules if len(rule.heads) > 1]
    while True:
        before = len(modal)
        for rule in general:
            if _is_modal(rule.body, variables(rule.heads), set(), modal, opened):
                modal.update(map(predicate, rule.heads))
        for keys in several:  # the heads of one event are grounded together
            if keys & modal:
                modal |= keys
        if len(modal) == before:
            return modal


def _is_modal(
    body: Body, given: Iterable[Var], sure: Variables, modal: set[Predicate], opened: set[Predicate]
) -> bool:
    """`given` are the variables that the caller may or may not have bound."""
    given = set(given) - sure
    for goal in body:
        if not given.isdisjoint(_looks_at(goal, modal)):
            return True
        ways = alternatives(goal) if isinstance(goal, Or | IfThenElse) else ()
        if any(_is_modal(way, given, sure, modal, opened) for way in ways):
            return True
        if not given.isdisjoint(inside := all_variables((goal,))):
            given.update(inside)
        sure = grounded((goal,), sure, opened)
        given -= sure
    return False


def _looks_at(goal: Goal, modal: set[Predicate]) -> Collection[Var]:
    """The variables for which a goal does one thing if they are bound, and another if not."""
    if isinstance(goal, Findall):
        return variables((goal.template,)) | all_variables(goal.body)
    if isinstance(goal, IfThenElse):
        return () if all(map(is_test, goal.condition)) else all_variables(goal.condition)
    if isinstance(goal, Not):  # any other negation waits for its variables
        looks = any(_inspects(inner) for inner in walk((goal,)))
        return all_variables(goal.body) if looks else ()
    if isinstance(goal, tuple):
        key = predicate(goal)
        return variables(goal) if key in modal or is_metacall(key) or _inspects(goal) else ()
    return ()


def _inspects(goal: Goal) -> bool:
    builtin = BUILTINS.get(predicate(goal)) if isinstance(goal, tuple) else None
    return goal.probes if isinstance(goal, Not) else bool(builtin and builtin.inspects)
