"""A ground theory written as rules again."""

from collections.abc import Callable, Iterator

from cprbn.ground.theory import Aggregate, Event, Theory
from cprbn.program.goals import Findall, Goal, Not
from cprbn.program.probabilities import Distribution
from cprbn.program.rules import Rule
from cprbn.program.terms import Atom, Real, Var

_ITEM, _WEIGHT, _RESULT = Var("Item"), Var("Weight"), Var("Result")


def as_goal(literal: int, name: Callable[[int], Atom]) -> Goal:
    return name(literal) if literal > 0 else Not((name(-literal),))


def as_rule(event: Event, name: Callable[[int], Atom]) -> Rule:
    heads, body = tuple(map(name, event.heads)), tuple([as_goal(b, name) for b in event.body])
    place = event.rule.place if event.rule else None
    if event.is_certain:
        return Rule(heads, body, place)
    known = Distribution(event.chances, event.rest)
    return Rule(heads, body, place, tuple(map(Real, event.chances)), known)


def as_rules(
    theory: Theory, name: Callable[[int], Atom], fresh: Callable[[str], str]
) -> Iterator[Rule]:
    """`name` tells the atoms apart, and `fresh` gives a name for a new predicate."""

    yield from (as_rule(event, name) for event in theory.events)

    def folded(whole: Aggregate) -> Iterator[Rule]:
        item, result = fresh(f"item_{whole.atom}"), fresh(f"{whole.fold}_{whole.atom}")
        yield Rule(((item, 0, whole.start),))
        for k, (literal, weight) in enumerate(zip(whole.body, whole.weights), 1):
            yield Rule(((item, k, weight),), (as_goal(literal, name),))
        fold = Findall(_WEIGHT, ((item, _ITEM, _WEIGHT),), _RESULT, whole.fold)
        yield Rule(((result, _RESULT),), (fold,))
        for head, total in zip(whole.heads, whole.totals):
            yield Rule((name(head),), ((result, _RESULT), ("=:=", _RESULT, total)))

    for whole in theory.aggregates:
        yield from folded(whole)
