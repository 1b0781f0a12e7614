"""From the answers about a class's witnesses to the answers about all its members."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations, product
from math import perm, prod
from typing import Any

from cprbn.ground.question import Asked
from cprbn.lift.members import Class, Member, constants_in
from cprbn.lift.program.reduce import Reduced
from cprbn.program.terms import Term, Var

MOST_LISTED = 10_000  # instances of one answer; beyond this it is given once, for the class
_NAME = re.compile(r"'?(\$member\d+_\d+\$)'?")


def replaced(term: Any, values: Mapping[Term, Term]) -> Any:
    if isinstance(term, tuple):
        return (term[0], *[replaced(part, values) for part in term[1:]])
    return values.get(term, term)


def for_class(member: Member) -> Var:
    """Prints as the class. Primes tell several of its members apart."""
    return Var(str(member.of) + "'" * member.number)


def about_witnesses(asked: Asked, reduced: Reduced) -> Asked | None:
    """Without the instances that others stand for. None if the query itself is one."""
    if not _stands_for_others(asked.query.goal, reduced):
        return None
    kept = [found for found in asked.instances if _stands_for_others(found.goal, reduced)]
    return asked._replace(instances=kept)


def _witnesses(goal: Term, reduced: Reduced) -> dict[Class, list[Term]]:
    found: dict[Class, list[Term]] = {}
    for name in dict.fromkeys(constants_in(goal)):
        if name in reduced.witnesses:
            found.setdefault(reduced.witnesses[name].of, []).append(name)
    return found


def _stands_for_others(goal: Term, reduced: Reduced) -> bool:
    in_order = all(
        reduced.witnesses[name].number == k
        for names in _witnesses(goal, reduced).values()
        for k, name in enumerate(names)
    )
    return in_order and reduced.members.keys().isdisjoint(constants_in(goal))


def instances_of(goal: Term, reduced: Reduced) -> Iterator[Term]:
    """The goals that one about witnesses stands for."""
    witnesses = _witnesses(goal, reduced)
    names = [name for own in witnesses.values() for name in own]
    if prod(perm(of.size, len(own)) for of, own in witnesses.items()) > MOST_LISTED:
        yield replaced(goal, {name: for_class(reduced.witnesses[name]) for name in names})
        return
    for choice in product(*(permutations(of, len(own)) for of, own in witnesses.items())):
        yield replaced(goal, dict(zip(names, sum(choice, ()))))


def with_objects(text: str, reduced: Reduced) -> str:
    """A message, with real objects for the members that it names."""
    return _NAME.sub(lambda name: str(reduced.objects[name[1]]), text)
