"""Quicker rules with the same answers, for idioms on lists that tabling makes costly."""

from dataclasses import replace

from cprbn.program.goals import Body, Findall, all_variables
from cprbn.program.rules import Rule
from cprbn.program.terms import Predicate, Var, is_compound, predicate, variables

LENGTH = "length"  # a fold that only this grounder knows

_N, _ITEMS, _ITEM = Var("N"), Var("Items"), Var("Item")
# The library's rules keep the answers of every tail. These take their place where the second
# argument is a whole list.
ON_WHOLE_LISTS: dict[Predicate, Rule] = {
    predicate(head): Rule((head,), (("$numbered", _ITEMS, first, _N, _ITEM),))
    for head, first in [
        (("member", _ITEM, _ITEMS), 0),
        (("nth0", _N, _ITEMS, _ITEM), 0),
        (("nth1", _N, _ITEMS, _ITEM), 1),
    ]
}


def with_lengths_folded(rule: Rule, body: Body) -> Body:
    """Count the proofs of a `findall` whose list is only measured, instead of making every list.

    The body is the rule's, in running order. An uncertain rule needs the lists for its events.
    """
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
