"""Count the proofs of a `findall` whose list is only measured, instead of making every list."""

from dataclasses import replace

from cprbn.program.goals import Body, Findall, all_variables
from cprbn.program.rules import Rule
from cprbn.program.terms import Var, is_compound, variables

LENGTH = "length"  # a fold that only this grounder knows


def with_lengths_folded(rule: Rule, body: Body) -> Body:
    """The body is the rule's, in running order. In an uncertain rule each list is an event."""
    goals = list(body)
    for at, goal in enumerate(() if rule.annotations else body):
        if not isinstance(goal, Findall) or goal.fold or goal.distinct:
            continue
        listed = goal.result
        users = [k for k, other in enumerate(body) if listed in all_variables((other,))]
        if not isinstance(listed, Var) or len(users) != 2 or users[0] != at:
            continue
        use = body[users[1]]
        if isinstance(use, tuple) and is_compound(use, "length", 2) and use[1] == listed:
            others = variables((*rule.heads, goal.template, use[2])) | all_variables(goal.body)
            if listed not in others:
                goals[at] = replace(goal, template=1, fold=LENGTH)
                goals[users[1]] = ("=", listed, use[2])
    return tuple(goals)
