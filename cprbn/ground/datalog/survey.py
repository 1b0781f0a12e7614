"""What can be told about predicates from the program alone."""

from typing import NamedTuple

from cprbn.graphs import components
from cprbn.ground.unknown import is_empty
from cprbn.program.builtins import is_builtin, is_metacall
from cprbn.program.goals import Body, Goal, IfThenElse, Not, Or, calls
from cprbn.program.rules import Definitions, Program, Rule
from cprbn.program.terms import Atom, Predicate, is_ground, predicate


class Survey(NamedTuple):
    tables: set[Predicate]  # their rules, and all that those call, are ground literals already
    certain: set[Predicate]  # the same in every world, and worked out while grounding


def literal_of(goal: Goal) -> tuple[Atom, bool] | None:
    """The atom and the sign, if a goal is just an atom or its negation."""
    if isinstance(goal, str | tuple):
        return goal, True
    if isinstance(goal, Not) and len(goal.body) == 1 and isinstance(goal.body[0], str | tuple):
        return goal.body[0], False
    return None


def survey(program: Program, definitions: Definitions, roots: list[Predicate]) -> Survey:
    callees: dict[Predicate, dict[Predicate, None]] = {}

    def successors(key: Predicate) -> dict[Predicate, None]:
        rules = {id(r): r for r, _ in definitions.get(key, ()) if r.body or r.role}.values()
        callees[key] = {predicate(atom): None for rule in rules for atom in calls(rule.body)}
        callees[key] |= {predicate(a): None for rule in rules for _, a in rule.references()}
        return callees[key]

    # A formula needs the atoms that it reads in the theory, even those that are certain.
    read = {predicate(a) for rule in program.rules if rule.role for _, a in rule.references()}
    tables: set[Predicate] = set()
    certain: set[Predicate] = set()
    for component in components(roots, successors):
        key, members = component[0], set(component)
        if is_builtin(key) or not (key in definitions or is_empty(key, program)):
            if not is_metacall(key):
                certain.add(key)
            continue
        rules = {id(r): r for member in component for r, _ in definitions.get(member, ())}.values()
        below = {callee for member in component for callee in callees[member]} - members
        ground = below <= tables and all(map(_is_instance, rules))
        if ground:
            tables |= members
        if members & read:
            continue
        if below <= certain and not any(
            rule.annotations or (rule.body and (ground or _denies(rule.body, members)))
            for rule in rules
        ):
            certain |= members
    return Survey(tables, certain)


def _is_instance(rule: Rule) -> bool:
    """Whether a rule is ground, with known chances and only literals in its body."""
    if (rule.annotations and not rule.distribution) or not all(map(is_ground, rule.heads)):
        return False
    return not rule.body or all((pair := literal_of(g)) and is_ground(pair[0]) for g in rule.body)


def _denies(body: Body, keys: set[Predicate]) -> bool:
    """Whether a body can hold because an atom of some predicates does not."""
    for goal in body:
        if isinstance(goal, Or):
            denies = any(_denies(branch, keys) for branch in goal.branches)
        elif isinstance(goal, IfThenElse):
            denies = _denies((Not(goal.condition), *goal.then, *goal.otherwise), keys)
        else:
            denies = not isinstance(goal, str | tuple) and any(
                predicate(atom) in keys for atom in calls((goal,))
            )
        if denies:
            return True
    return False
