"""Ground a program for its queries and evidence."""

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import ImpossibleEvidence, InputError, Place
from cprbn.ground.builder import Builder
from cprbn.ground.demand import Grounder, ground_roots
from cprbn.ground.formulas.cut import Cut
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Theory
from cprbn.program.goals import Body, body_of, is_plain, visible_variables
from cprbn.program.rules import Observation, Program, Query, Rule, check_truth
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    is_compound,
    is_ground,
    make_atom,
    matches,
    predicate,
    substitute,
    variables,
)
from cprbn.program.writer import show


class Instance(NamedTuple):
    goal: Term
    atom: int


class Asked(NamedTuple):
    query: Query
    instances: list[Instance]  # of a query with variables, all that can hold and maybe more


class Observed(NamedTuple):
    goal: Term
    atom: int
    value: bool
    place: Place | None

    @property
    def literal(self) -> int:
        return self.atom if self.value else -self.atom


class Grounding(NamedTuple):
    theory: Theory
    asked: list[Asked]
    evidence: list[Observed]
    faults: Mapping[int, InputError] = {}  # each is an error if its atom can hold
    assumed: AbstractSet[int] = frozenset()  # the theory holds only where these are as observed
    cut: Cut | None = None

    def roots(self) -> list[int]:
        asked = [atom for _, instances in self.asked for _, atom in instances]
        return asked + [seen.atom for seen in self.evidence]


def ground(program: Program, grounder: Grounder = "auto", *, assume: bool = True) -> Grounding:
    """With `assume`, the table of a wide formula leaves out what the evidence excludes."""
    builder, grounding = instantiate(program, grounder)
    if not builder.has_formulas:
        return grounding
    from cprbn.ground.formulas.instances import Instances
    from cprbn.ground.formulas.lower import Lowering

    instances = Instances(grounding.theory, builder.numbers, [*grounding.roots(), *builder.read])
    lowering = Lowering(instances.graph, list(grounding.theory.names), program.label)
    lowering.lower(instances.formulas(), {o.atom: o.value for o in grounding.evidence if assume})
    theory = lowering.theory(instances)
    return grounding._replace(
        theory=theory, faults=lowering.faults, assumed=lowering.assumed, cut=lowering.cut
    )


def instantiate(program: Program, grounder: Grounder = "auto") -> tuple[Builder, Grounding]:
    """The events of formulas have no chances yet."""
    progress.report("grounding")
    queries, evidence = _unfolded(program, grounder)
    observed = [_literal(observation) for observation in evidence]
    goals = [(q.goal, q.place) for q in queries] + [(o.goal, o.place) for o in observed]
    builder, instances = _instances(program, goals, grounder)
    theory = builder.theory(program.hidden)
    groups = list(zip(observed, instances[len(queries) :]))
    general = [i.atom for seen, found in groups if not is_ground(seen.goal) for i in found]
    settled = simplify(theory, general)[1] if general else {}
    result = []
    for seen, found in groups:
        if not is_ground(seen.goal):
            found = [instance for instance in found if settled.get(instance.atom, True)]
            if not found and seen.value == "true":
                raise ImpossibleEvidence(
                    f"the evidence is impossible: nothing can make {show(seen.goal)} true",
                    seen.place,
                )
        result += [Observed(*instance, seen.value == "true", seen.place) for instance in found]
    return builder, Grounding(theory, list(map(Asked, queries, instances)), result)


def _literal(observation: Observation) -> Observation:
    """The observation with its value checked, and with no negation around its goal."""
    goal, value, _, place = observation
    check_truth(value, place)
    while isinstance(goal, tuple) and (is_compound(goal, "\\+", 1) or is_compound(goal, "not", 1)):
        goal, value = goal[1], "false" if value == "true" else "true"
    return Observation(goal, value, (), place)


def _unfolded(program: Program, grounder: Grounder) -> tuple[list[Query], list[Observation]]:
    """The queries and evidence, those with a body repeated for each of its solutions."""
    items: list[Query | Observation] = [*program.queries, *program.evidence]
    rules = {
        k: _rule(f"$solution{k}", item.body, item.place, item)
        for k, item in enumerate(items)
        if item.body
    }
    if not rules:
        return list(program.queries), list(program.evidence)
    extended = program._replace(rules=(*program.rules, *rules.values()))
    goals: list[tuple[Term, Place | None]] = [(r.heads[0], r.place) for r in rules.values()]
    builder, instances = _instances(extended, goals, grounder)
    _, settled = simplify(builder.theory(), (atom for found in instances for _, atom in found))
    solutions = dict(zip(rules, instances))
    queries, evidence = [], []
    for k, item in enumerate(items):
        bindings: list[dict[Var, Term]] = [] if item.body else [{}]
        for solution, atom in solutions.get(k, ()):
            if isinstance(item, Observation) and atom not in settled:
                raise InputError("the body of an evidence rule must be certain", item.place)
            if settled.get(atom, True):
                bindings.append({})
                matches(rules[k].heads[0], solution, bindings[-1])
        for values in bindings:
            goal = substitute(item.goal, values)
            if isinstance(item, Query):
                queries.append(item._replace(goal=goal, body=()))
            else:
                evidence.append(Observation(goal, substitute(item.value, values), (), item.place))
    return queries, evidence


def _rule(name: str, body: Body, place: Place | None, item: Query | Observation | None) -> Rule:
    """A rule for the values that a body gives its variables, or those of an item."""
    shown = visible_variables(body)
    if item:
        wanted = variables(
            [item.goal, item.value] if isinstance(item, Observation) else [item.goal]
        )
        shown = {variable: None for variable in shown if variable in wanted}
    return Rule((make_atom(name, list(shown)),), body, place)


def _instances(
    program: Program, goals: Sequence[tuple[Term, Place | None]], grounder: Grounder
) -> tuple[Builder, list[list[Instance]]]:
    """Any goal but a plain atom is asked through a rule of its own."""
    rules: list[Rule] = []
    roots: list[Atom] = []
    for goal, place in goals:
        if is_plain(goal):
            roots.append(goal)
        else:
            rules.append(_rule(f"$goal{len(rules)}", body_of(goal), place, None))
            roots.append(rules[-1].heads[0])
    program = program._replace(rules=(*program.rules, *rules))
    builder = ground_roots(program, {r: place for r, (_, place) in zip(roots, goals)}, grounder)
    matching = _matching(builder, [root for root in roots if not is_ground(root)])
    instances = []
    for root, (goal, _) in zip(roots, goals):
        found = []
        for atom in matching.get(root, [root]):
            values: dict[Var, Term] = {}
            if root is not goal:
                matches(root, atom, values)
            shown = atom if root is goal else substitute(goal, values)
            found.append(Instance(shown, builder.atom(atom)))
        instances.append(found)
    return builder, instances


def _matching(builder: Builder, patterns: list[Atom]) -> dict[Atom, list[Atom]]:
    """The ground atoms that match each pattern, looked up by the pattern's ground arguments."""
    found: dict[Atom, list[Atom]] = {pattern: [] for pattern in patterns}
    index: dict[Predicate, dict[tuple[int, ...], dict[tuple[Term, ...], list[Atom]]]] = {}
    for pattern in found:
        fixed = tuple(k for k, term in enumerate(arguments(pattern), 1) if is_ground(term))
        table = index.setdefault(predicate(pattern), {}).setdefault(fixed, {})
        table.setdefault(tuple(pattern[k] for k in fixed), []).append(pattern)
    names = {name for name, _ in index}
    for atom in (
        [atom for atom in builder.numbers if isinstance(atom, tuple) and atom[0] in names]
        if patterns
        else ()
    ):
        for fixed, table in index.get(predicate(atom), {}).items():
            for pattern in table.get(tuple(atom[k] for k in fixed), ()):
                if matches(pattern, atom, {}) and is_ground(atom):
                    found[pattern].append(atom)
    return found
