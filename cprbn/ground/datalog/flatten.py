"""Rule bodies as alternative conjunctions of literals, where they can be written so."""

from collections.abc import Callable
from itertools import product

from cprbn.program.builtins import BUILTINS, UNIFY, is_test
from cprbn.program.goals import (
    Body,
    Findall,
    Goal,
    IfThenElse,
    Not,
    Or,
    all_variables,
    visible_variables,
)
from cprbn.program.rules import Rule
from cprbn.program.terms import Atom, Var, predicate, variables

MOST_ALTERNATIVES = 64

# Defines an atom over some variables by a body.
Namer = Callable[[list[Var], Body], Atom]


def flatten(rule: Rule, name: Namer) -> list[Body] | None:
    """Each negation in the result is of one atom, and has no variables of its own."""
    bodies = _alternatives(rule.body)
    if bodies is None:
        return None
    in_head = variables(rule.heads + (rule.annotations or ()))
    return [
        tuple(_literal(goal, in_head | visible_variables(body), name) for goal in body)
        for body in bodies
    ]


def _alternatives(body: Body) -> list[Body] | None:
    choices: list[list[Body]] = []
    count = 1
    for goal in body:
        if isinstance(goal, IfThenElse) and all(map(is_test, goal.condition)):
            goal = Or((goal.condition + goal.then, (Not(goal.condition), *goal.otherwise)))
        if isinstance(goal, IfThenElse | Findall):
            return None
        choices.append([] if isinstance(goal, Or) else [(goal,)])
        for branch in goal.branches if isinstance(goal, Or) else ():
            if (inner := _alternatives(branch)) is None:
                return None
            choices[-1] += inner
        count *= len(choices[-1])
        if count > MOST_ALTERNATIVES:
            return None
    return [tuple(goal for part in parts for goal in part) for parts in product(*choices)]


def _literal(goal: Goal, outer: dict[Var, None], name: Namer) -> Goal:
    if not isinstance(goal, Not):
        return goal
    inside = all_variables(goal.body)
    shared = [variable for variable in inside if variable in outer]
    atom = goal.body[0] if len(goal.body) == 1 and len(shared) == len(inside) else None
    if isinstance(atom, str | tuple) and (
        predicate(atom) == UNIFY or predicate(atom) not in BUILTINS
    ):
        return goal
    return Not((name(shared, goal.body),))
