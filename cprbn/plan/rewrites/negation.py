"""Unroll loops through negation, by the alternating fixpoint of the well-founded semantics.

Each round is a copy of the loop that reads its negated atoms from the round before. The rounds
alternate between what is possible and what is certain, and each pair settles one such atom more.
"""

from typing import NamedTuple

from cprbn.errors import InputError, LimitError
from cprbn.graphs import membership
from cprbn.ground.theory import Theory, definition
from cprbn.limits import LOOP_RULES
from cprbn.plan.rewrites.systems import Extension, System, describe, extract, find_loops


class Stratified(NamedTuple):
    theory: Theory  # its loops are all positive
    doubts: dict[int, int]  # for each atom on a loop through negation, one for "it is undefined"
    undefined: int | None  # holds where any of those does


def stratify(theory: Theory) -> Stratified:
    denials = [event for event in theory.events if event.body and min(event.body) < 0]
    loops = find_loops(theory) if denials or theory.aggregates else []
    loop_of = membership(loops)
    for aggregate in theory.aggregates:
        if aggregate.atom in loop_of:
            loop = describe(loops[loop_of[aggregate.atom]], theory)
            raise InputError(f"an aggregate depends on its own result, through {loop}")
    negative = {
        loop_of[head]
        for event in denials
        for head in event.heads
        if head in loop_of and any(loop_of.get(-b) == loop_of[head] for b in event.body)
    }
    if not negative:
        return Stratified(theory, {}, None)
    result = Extension(theory)
    doubts: dict[int, int] = {}
    for system in extract(theory.events, [loops[number] for number in sorted(negative)], result):
        negated = {
            -b for bodies in system.values() for body in bodies for b in body
        } & system.keys()
        if 2 * len(negated) * sum(map(len, system.values())) + len(result.events) > LOOP_RULES:
            raise LimitError(
                f"{describe(system, theory)} goes through negation, and unrolling it would take "
                f"more than {LOOP_RULES:,} rules"
            )
        true = possible = {atom: result.atom() for atom in system}  # all false, having no causes
        for _ in range(len(negated) + 1):
            possible = _round(system, true, result)
            true = _round(system, possible, result)
        for atom in system:
            doubts[atom] = result.atom()
            result.events.append(definition(atom, (true[atom],)))
            result.events.append(definition(doubts[atom], (possible[atom], -true[atom])))
    undefined = result.atom()
    result.events += [definition(undefined, (doubt,)) for doubt in doubts.values()]
    return Stratified(result.theory(), doubts, undefined)


def _round(system: System, before: dict[int, int], result: Extension) -> dict[int, int]:
    copies = {atom: result.atom() for atom in system}
    renamed = copies | {-atom: -earlier for atom, earlier in before.items()}
    for atom, bodies in system.items():
        for body in bodies:
            result.events.append(definition(copies[atom], tuple(renamed.get(b, b) for b in body)))
    return copies
