"""Take a program as far as the planner: ground it, simplify it and stratify it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from cprbn.errors import ImpossibleEvidence, InputError
from cprbn.ground.demand import Grounder
from cprbn.ground.question import Grounding, Observed, ground
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Theory
from cprbn.plan.rewrites.negation import Stratified, stratify
from cprbn.program.rules import Program
from cprbn.program.terms import Term, is_ground


class Prepared(NamedTuple):
    grounding: Grounding
    theory: Theory  # simplified
    stratified: Stratified
    asked: dict[Term, int | bool]  # each atom to report, and its number or its settled value
    evidence: list[Observed]  # but for what holds anyway
    faults: dict[int, InputError]  # each is an error if its atom can hold
    label: Callable[[Term], str]

    def literals(self) -> list[int]:
        return [seen.literal for seen in self.evidence]

    def open_atoms(self) -> list[int]:
        return list({atom: None for atom in self.asked.values() if not isinstance(atom, bool)})


def prepare(program: Program, grounder: Grounder = "auto", *, assume: bool = True) -> Prepared:
    return from_grounding(program, ground(program, grounder, assume=assume))


def from_grounding(program: Program, grounding: Grounding) -> Prepared:
    theory, settled = simplify(grounding.theory, [*grounding.roots(), *grounding.faults])
    for atom, fault in grounding.faults.items():
        if settled.get(atom):
            raise fault
    faults = {atom: fault for atom, fault in grounding.faults.items() if atom not in settled}
    facts = plain_facts(program)
    asked: dict[Term, int | bool] = {}
    for query, instances in grounding.asked:
        if query.implied or not is_ground(query.goal):
            instances = [found for found in instances if settled.get(found.atom, True)]
            if query.implied:
                instances = [found for found in instances if found.goal not in facts]
            elif not instances:
                asked[query.goal] = False
        asked.update({goal: settled.get(atom, atom) for goal, atom in instances})
    for seen in grounding.evidence:
        if settled.get(seen.atom, seen.value) != seen.value:
            if grounding.cut:
                grounding.cut.check(-math.inf)
            cause = "nothing can make {} true" if seen.value else "{} is always true"
            cause = cause.format(program.label(seen.goal))
            cause += ", given the other observations" * bool(grounding.assumed)
            raise ImpossibleEvidence(f"the evidence is impossible: {cause}", seen.place)
    evidence = [seen for seen in grounding.evidence if seen.atom not in settled]
    return Prepared(grounding, theory, stratify(theory), asked, evidence, faults, program.label)


def plain_facts(program: Program) -> set[object]:
    if not any(query.implied for query in program.queries):
        return set()
    return {rule.heads[0] for rule in program.rules if not rule.body and not rule.annotations}
