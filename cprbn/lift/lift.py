"""Ground a program with its classes lifted."""

from typing import NamedTuple

from cprbn import progress
from cprbn.ground.formulas.instances import Formula
from cprbn.ground.formulas.lower import Lowering
from cprbn.ground.question import Grounding, instantiate
from cprbn.ground.theory import Aggregate, Event, Theory
from cprbn.lift.answers import about_witnesses, for_class, replaced
from cprbn.lift.ground.eliminate import Elimination, eliminate
from cprbn.lift.ground.items import Ground, check, items_of
from cprbn.lift.ground.template import Solve
from cprbn.lift.members import Class, Member, Obstacle, constants_in, copies
from cprbn.lift.program.reduce import Reduced
from cprbn.program.terms import Term

_FEW_EVENTS = 2000


class Lifted(NamedTuple):
    grounding: Grounding  # about named objects and witnesses
    elimination: Elimination
    classes: set[Class]  # that the question depends on
    ground_size: int  # the events that there are without lifting


def lift(reduced: Reduced, solve: Solve, depth: float) -> Lifted:
    """What is less likely than exp(-depth) may be left out, and the result says how much was."""
    program = reduced.program
    builder, grounding = instantiate(program)
    for rule in builder.top_down:
        if rule.role or reduced.is_about_members(rule):
            raise Obstacle(f"a rule about the objects needs Prolog's own search ({rule.place})")
    progress.report("lifting")
    asked = [found for some in grounding.asked if (found := about_witnesses(some, reduced))]
    shown: dict[Term, Term] = {name: for_class(m) for name, m in reduced.members.items()}
    shown |= {name: reduced.objects[name] for name in reduced.witnesses}
    evidence = [seen._replace(goal=replaced(seen.goal, shown)) for seen in grounding.evidence]
    grounding = grounding._replace(asked=asked)
    ground = items_of(builder, grounding, reduced.members, program.label)
    ground.evidence = list(evidence)
    firsts = {member: name for name, member in reduced.members.items() if not member.number}
    to_first = {name: firsts[Member(m.of, 0)] for name, m in reduced.members.items()}

    def twin(atom: int) -> int:
        return builder.numbers[replaced(builder.names[atom], to_first)]

    about = [*(item.members for item in ground.items), ground.members(o.atom for o in evidence)]
    size = sum(copies(item.members, ()) for item in ground.items)
    if size < _FEW_EVENTS:  # then grounding is quicker than a large table
        ground.most_cases //= 4
    try:
        _check_evidence(grounding, ground, reduced)
        check(ground)
        elimination = eliminate(ground, twin, solve, depth)
    except Obstacle as obstacle:
        obstacle.ground_size = size
        raise
    made = {seen.atom for seen in ground.evidence} - {seen.atom for seen in evidence}
    classes = {member.of for members in (*about, ground.counted) for member in members}
    ground.names[:] = [name and replaced(name, reduced.objects) for name in ground.names]
    return Lifted(_lowered(ground, grounding, made), elimination, classes, size)


def _check_evidence(grounding: Grounding, ground: Ground, reduced: Reduced) -> None:
    """The atom for a ground conjunction has no arguments, so it would not stand for its like."""
    for seen in grounding.evidence:
        named = {reduced.members[c] for c in constants_in(seen.goal) if c in reduced.members}
        if hidden := named - ground.members([seen.atom]):
            raise Obstacle(f"an evidence rule observes a compound goal ({seen.place})", hidden)


def _lowered(ground: Ground, grounding: Grounding, made: set[int]) -> Grounding:
    parts = [item.what for item in ground.items]
    lowering = Lowering(ground.graph, ground.names, ground.label)
    observed = {seen.atom: seen.value for seen in ground.evidence}
    lowering.lower([part for part in parts if isinstance(part, Formula)], observed)
    events = (*(part for part in parts if isinstance(part, Event)), *lowering.writer.events)
    aggregates = (*(p for p in parts if isinstance(p, Aggregate)), *lowering.writer.aggregates())
    theory, faults = (
        Theory(tuple(ground.names), events, aggregates),
        ground.faults | lowering.faults,
    )
    return Grounding(
        theory, grounding.asked, ground.evidence, faults, lowering.assumed | made, lowering.cut
    )
