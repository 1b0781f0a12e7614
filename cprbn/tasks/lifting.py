"""Prepare a program with as many of its classes of objects lifted as can be."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from cprbn.errors import Error, ImpossibleEvidence, InputError, LimitError
from cprbn.ground.formulas.cut import FaintEvidence
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Theory, definition
from cprbn.lift.answers import instances_of, replaced, with_objects
from cprbn.lift.members import Class, Obstacle, TooManyTies
from cprbn.lift.program.aggregates import with_formulas
from cprbn.lift.program.classes import Survey, classes_of, is_promising, survey
from cprbn.lift.program.growth import predicted_events
from cprbn.lift.program.reduce import Reduced, reduce
from cprbn.limits import GROUND_EVENTS, Limits
from cprbn.plan.jobs import Method
from cprbn.plan.rewrites.negation import stratify
from cprbn.program.rules import Program
from cprbn.program.terms import Atom
from cprbn.tasks.prepare import Prepared, from_grounding, prepare
from cprbn.tasks.solve import solve

# Lifting leaves out what is less likely than exp(-depth), and goes deep only if that could show.
SHALLOW, DEEP = 345.0, 1e6
SMALLEST_CLASS = 6  # below this, or with more classes than the next, grounding is as quick
_MOST_CLASSES = 40
LARGE_CLASS = 200  # from here, lifting pays for questions other than marginals too
MARGIN = 23.0  # in logarithms, between the smallest result and what lifting has left out
_SURELY = 4  # the factor by which a predicted size may be too large
QUICK_TO_GROUND = 300_000  # events


class Lifting(NamedTuple):
    prepared: Prepared
    notes: list[str]  # what was lifted, and what prevented more
    is_lifted: bool = False
    scale: float = 0.0  # is to be added to log P(evidence)
    lost: float = -math.inf  # bounds the log probability of the worlds that were left out
    depth: float = SHALLOW
    ground_size: int = 0


class FewerQueries(LimitError):
    """The question cannot be lifted as a whole, but its queries may be one by one."""


def prepare_lifted(
    program: Program, method: Method, limits: Limits, depth: float = SHALLOW
) -> Lifting:
    """Only the engines `auto` and `lifted` lift, and `lifted` refuses if nothing can be."""
    forced, notes = method.engine == "lifted", list[str]()
    obstacles: list[Obstacle] = []
    if forced or (method.engine == "auto" and is_promising(program, SMALLEST_CLASS)):
        found = _lifted(program, forced, limits, depth, obstacles)
        notes = [f"not lifted: {obstacle.reason}" for obstacle in obstacles]
        if found:
            return found._replace(notes=found.notes + notes)
    reasons = "; ".join(obstacle.reason for obstacle in obstacles)
    size = max((obstacle.ground_size for obstacle in obstacles), default=0)
    is_tied = any(isinstance(obstacle, TooManyTies) for obstacle in obstacles)
    if is_tied and size > QUICK_TO_GROUND and len(program.queries) > 1:
        raise FewerQueries(f"the queries cannot be lifted together: {reasons}")
    if forced:
        raise InputError(f"nothing can be lifted: {reasons}", advice="Leave out --engine lifted.")
    if size > GROUND_EVENTS:
        raise LimitError(
            f"the model has about {size:.1g} ground events, and cannot be lifted: {reasons}",
            advice="--engine native tries to ground it all the same.",
        )
    with _explained(notes):
        return Lifting(prepare(program), notes, ground_size=size)


@contextmanager
def _explained(notes: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise with_notes(error, notes) from None


def with_notes(error: Error, notes: Sequence[str]) -> Error:
    lines = [error.advice, *(f"It is {note}." for note in notes if note.startswith("not"))]
    return type(error)(error.message, error.place, "\n".join(filter(None, lines)))


def _lifted(
    program: Program, forced: bool, limits: Limits, depth: float, obstacles: list[Obstacle]
) -> Lifting | None:
    """Each obstacle takes its classes out, and the others are tried again."""
    rewritten = with_formulas(program)
    try:
        found = survey(rewritten)
    except Obstacle as obstacle:
        obstacles.append(obstacle)
        return None
    smallest = 1 if forced else SMALLEST_CLASS
    classes, hindrances = classes_of(found, smallest)
    obstacles += hindrances
    if hindrances and (size := predicted_events(found)) > _SURELY * GROUND_EVENTS:
        hindrances[0].ground_size = int(size)
        return None
    if len(classes) > _MOST_CLASSES:
        largest = sorted(classes, key=lambda of: -of.size)[:_MOST_CLASSES]
        is_worth = forced or 2 * sum(of.size for of in largest) > sum(of.size for of in classes)
        classes = largest if is_worth else []
        obstacles.append(
            Obstacle(f"the data divides the objects into over {_MOST_CLASSES} classes")
        )
    while classes:
        try:
            return _attempt(found, classes, rewritten is not program, limits, depth)
        except Obstacle as obstacle:
            obstacles.append(obstacle)
            culprits = sorted(obstacle.classes, key=lambda of: of.size)
            # Of a pair of classes, the smaller may be all that is in the way.
            classes = [of for of in classes if culprits and of is not culprits[0]]
    if not obstacles:
        obstacles.append(Obstacle("the rules, the data or the question tell all objects apart"))
    return None


def _attempt(
    found: Survey, classes: Sequence[Class], is_rewritten: bool, limits: Limits, depth: float
) -> Lifting:
    from cprbn.lift.lift import lift

    reduced = reduce(found, classes)
    try:
        grounding, elimination, needed, size = lift(
            reduced, partial(_chances, limits=limits), depth
        )
    except Obstacle as obstacle:
        obstacle.reason = with_objects(obstacle.reason, reduced)
        raise
    except Error as error:
        if is_rewritten or isinstance(error, LimitError):  # grounding will tell if it is real
            raise Obstacle(with_objects(error.message, reduced)) from None
        raise _with_objects(error, reduced) from None
    try:
        prepared = _with_all_members(reduced, from_grounding(reduced.program, grounding))
    except (ImpossibleEvidence, FaintEvidence) as error:
        if elimination.lost == -math.inf:
            raise _with_objects(error, reduced) from None
        if depth < DEEP:
            return _attempt(found, classes, is_rewritten, limits, DEEP)
        if size > QUICK_TO_GROUND:
            raise doubted(error, elimination.lost) from None
        raise Obstacle("the evidence is too improbable") from None
    except InputError as error:
        raise _with_objects(error, reduced) from None
    notes = [
        f"{of}: {of.size:,} objects, "
        + ("counted by kinds" if of in elimination.in_pairs else "independent given the rest")
        for of in classes
        if of in needed or of.witnesses
    ]
    return Lifting(prepared, notes, bool(notes), elimination.scale, elimination.lost, depth, size)


def doubted(error: Error, lost: float) -> Error:
    """For evidence that has no world among those that lifting has kept."""
    doubt = f"Or else it is less likely than 1e{lost / math.log(10):.0f}, where lifting stops."
    return type(error)(error.message, error.place, "\n".join(filter(None, [error.advice, doubt])))


def _with_objects[E: Error](error: E, reduced: Reduced) -> E:
    message, advice = (with_objects(text, reduced) for text in (error.message, error.advice))
    return type(error)(message, error.place, advice)


def _with_all_members(reduced: Reduced, prepared: Prepared) -> Prepared:
    asked = {g: atom for goal, atom in prepared.asked.items() for g in instances_of(goal, reduced)}
    faults = {atom: _with_objects(fault, reduced) for atom, fault in prepared.faults.items()}
    return prepared._replace(asked=asked, faults=faults)


def _chances(theory: Theory, atoms: Sequence[int], limits: Limits) -> tuple[list[float], bool]:
    """Also whether an atom that can hold is too unlikely for a double."""
    from cprbn.lift.ground.template import UNDERFLOW

    method = Method(split="divorce")
    theory, settled = simplify(theory, atoms)
    if stratify(theory).undefined is not None:
        raise Obstacle("a member's atoms are on a loop through negation")
    unsettled = [atom for atom in atoms if atom not in settled]
    found = solve(theory, unsettled, [], method, limits).marginals
    chances = [float(settled[atom]) if atom in settled else found[atom] for atom in atoms]
    tiny = [atom for atom in unsettled if found[atom] < math.exp(UNDERFLOW)]
    rarest = sum(math.log(min(filter(None, (*e.chances, e.rest)))) for e in theory.events)
    if not tiny or rarest > UNDERFLOW:
        return chances, False
    some = len(theory.names)  # as evidence, whose probability is found in logarithms
    events = (*theory.events, *(definition(some, (atom,)) for atom in tiny))
    theory = theory._replace(names=(*theory.names, None), events=events)
    return chances, solve(theory, [], [some], method, limits).log_evidence > -math.inf


def some_true_instances(program: Program) -> list[Atom]:
    """Of a certain program's queries, on a domain with just enough of each large class."""
    classes: list[Class] = []
    if is_promising(program, LARGE_CLASS) and not any(rule.role for rule in program.rules):
        classes, _ = classes_of(found := survey(program), LARGE_CLASS)
    reduced = reduce(found, classes) if classes else None
    asked = prepare(reduced.program if reduced else program).asked
    names = reduced.objects if reduced else {}
    return [replaced(goal, names) for goal, holds in asked.items() if holds]
