"""The naive twin: a theory's answers by adding up its worlds, in exact fractions."""

from collections import Counter
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from tests.oracles import prolog, well_founded
from tests.oracles.prolog import OutOfScope, unify
from tests.oracles.terms import write

MOST_WORLDS = 600


class Truth(NamedTuple):
    marginals: dict[str, Fraction]  # of the atoms that can hold
    evidence: Fraction
    undefined: bool  # an atom that is asked or observed is undefined in some possible world
    doubtful: bool  # such an atom, or one that its rules mention, is


def enumerate_worlds(case):
    goals = [*case.queries, *(atom for atom, _ in case.evidence)]
    if case.domain is None:
        found = prolog.worlds(case.clauses, goals)
    else:
        ground = well_founded.Grounding(case)
        relevant = ground.ancestors(instances_of(goals, [rule.head for rule in ground.rules]))
        rules = [rule for rule in ground.rules if rule.head in relevant]
        found = well_founded.worlds(rules, ground.events, {})
    worlds = list(islice(found, MOST_WORLDS + 1))
    if len(worlds) > MOST_WORLDS:
        raise OutOfScope
    assert sum(world.chance for world in worlds) == 1

    asked = instances_of(case.queries, set().union(*(world.true for world in worlds)))
    joint, evidence = Counter(), Fraction(0)
    for world in worlds:
        if all((atom in world.true) == seen for atom, seen in case.evidence):
            evidence += world.chance
            joint.update(dict.fromkeys(asked & world.true, world.chance))
    undefined = set().union(*(world.undefined for world in worlds))
    marginals = {write(atom): chance / evidence for atom, chance in joint.items()}
    return Truth(marginals, evidence, bool(instances_of(goals, undefined)), bool(undefined))


def instances_of(goals, atoms):
    return {atom for atom in set(atoms) if any(unify(g, atom, {}) is not None for g in goals)}
