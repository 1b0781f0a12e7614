"""What a caller asks of a model, and the program that asks it."""

from typing import NamedTuple

from cprbn.cplogic.library import with_library
from cprbn.ground.unknown import is_empty, unknown_predicate
from cprbn.program.rewrite import intervene
from cprbn.program.rules import Intervention, Observation, Program, Query
from cprbn.program.terms import general_atom, predicate


class Question(NamedTuple):
    queries: tuple[Query, ...] = ()  # these replace the model's own
    evidence: tuple[Observation, ...] = ()  # these add to the model's own
    interventions: tuple[Intervention, ...] = ()
    counterfactual: bool = False  # the evidence is about the world without the interventions
    must_lift: bool = False


def pose(program: Program, question: Question) -> Program:
    """The whole program: with the question, its interventions made, and the library it needs."""
    if question.interventions:
        defined = {predicate(head) for rule in program.rules for head in rule.heads}
        for atom, _, place in question.interventions:
            if predicate(atom) not in defined and not is_empty(predicate(atom), program):
                raise unknown_predicate(predicate(atom), program, place)
        program = program._replace(problog_text=None)
    program = program._replace(
        queries=question.queries or program.queries or every_atom(program),
        evidence=program.evidence + question.evidence,
    )
    if question.counterfactual:
        from cprbn.tasks.counterfactual import imagine

        return imagine(program, question.interventions, question.must_lift)
    return with_library(intervene(program, question.interventions))


def every_atom(program: Program) -> tuple[Query, ...]:
    """A query for each predicate that is more than plain facts."""
    places = {
        predicate(head): rule.place
        for rule in reversed(program.rules)
        if rule.body or rule.annotations
        for head in rule.heads
    }
    return tuple(
        Query(general_atom(key), (), place, implied=True)
        for key, place in reversed(places.items())
        if key not in program.unlisted
    )
