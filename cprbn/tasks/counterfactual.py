"""A counterfactual as an ordinary program, which every engine and export then takes as it is.

The theory is grounded once, with the interventions under a switch, so that it has the events of
both worlds. Its twin is written as ground rules, in which `actual_p` is `p` in the actual world.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from cprbn.cplogic.library import with_library
from cprbn.errors import InputError
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Theory
from cprbn.ground.written import as_rules
from cprbn.plan.twin import Twin, twin
from cprbn.program.probabilities import Distribution
from cprbn.program.rewrite import intervene, names_in
from cprbn.program.rules import Intervention, Observation, Program, Query, Rule, fresh_name
from cprbn.program.terms import (
    Atom,
    Predicate,
    Real,
    Term,
    arguments,
    is_ground,
    make_atom,
    predicate,
)
from cprbn.tasks.prepare import Prepared, prepare

GROUND = "the two worlds of a counterfactual are joined after grounding"


@dataclass(frozen=True)
class TwinLabels:
    """Writes the twin's goals as the user asked for them."""

    label: Callable[[Term], str]
    goals: Mapping[Term, Term]  # the user's, for the atoms that stand for them
    actual: Mapping[Term, Term]  # for each atom of the actual world only, the user's

    def __call__(self, goal: Term) -> str:
        return self.label(self.goals.get(goal, goal))

    def apart(self, atom: Term) -> str:
        """For where both worlds are shown together."""
        return f"actual {self.label(self.actual[atom])}" if atom in self.actual else self(atom)


def imagine(
    program: Program, interventions: Sequence[Intervention], must_lift: bool = False
) -> Program:
    """The evidence is about the actual world, and the queries about the one that is changed."""
    if not program.causal:
        raise InputError(
            "a counterfactual needs a CP-theory: this model's formulas give probabilities, but fix "
            "no mechanisms that could be run again",
            advice="--do without --counterfactual gives the effect of an intervention.",
        )
    if not interventions:
        raise InputError("a counterfactual needs an intervention: say with --do what is imagined")
    switch = fresh_name("imagined", names_in(program))
    coin = Rule((switch,), (), None, (Real(0.5),), Distribution((0.5,), 0.5))
    either = intervene(program._replace(rules=(*program.rules, coin)), interventions, (switch,))
    detours = either.unlisted - program.unlisted
    either = with_library(either)
    prepared = prepare(either)
    theory = _without_detours(prepared, detours)
    names, observed = theory.names, [seen.atom for seen in prepared.evidence]
    both = twin(theory, names.index(switch), observed) if switch in names else None
    if both is None:  # the evidence means the same in either world
        return with_library(intervene(program, interventions))
    if must_lift:
        raise InputError(f"nothing can be lifted: {GROUND}", advice="Leave out --engine lifted.")
    return _written(either, prepared, both)


def _without_detours(prepared: Prepared, detours: Collection[Predicate]) -> Theory:
    """An intervention renames a whole head, and its other instances can have their names back."""
    theory = prepared.theory
    caused = Counter([head for event in theory.events for head in event.heads])
    uses = Counter([abs(literal) for event in theory.events for literal in event.body])
    real: dict[int, int] = {}
    events = []
    for event in theory.events:
        if len(event.body) == 1 and event.is_certain and caused[event.heads[0]] == 1:
            source = event.body[0]
            name = theory.names[source] if source > 0 and uses[source] == 1 else None
            if name and predicate(name) in detours:
                real[source] = event.heads[0]
                continue
        events.append(event)
    events = [
        event._replace(heads=tuple([real.get(head, head) for head in event.heads]))
        if not real.keys().isdisjoint(event.heads)
        else event
        for event in events
    ]
    return theory._replace(events=tuple(events))


def _written(program: Program, prepared: Prepared, both: Twin) -> Program:
    observed = [both.actual.get(seen.atom, seen.atom) for seen in prepared.evidence]
    theory, settled = simplify(both.theory, [*prepared.open_atoms(), *observed])
    names = _Names(names_in(program), both)
    rules = list(as_rules(theory, names.__getitem__, names.fresh))
    goals: dict[Term, Term] = {}

    def root(atom: int, value: bool | None, goal: Term) -> Atom:
        name = names[atom] if atom else names.fresh(f"none_{len(goals)}")
        if goals.setdefault(name, goal) != goal:  # one atom can answer several goals
            other, name = name, names.fresh(f"goal_{len(goals)}")
            rules.append(Rule((name,), (other,)))
            goals[name] = goal
        if value:
            rules.append(Rule((name,)))
        return name

    queries = [
        Query(root(atom, value, goal)) for goal, (atom, value) in _asked(prepared, settled).items()
    ]
    evidence = [
        Observation(root(atom, settled.get(atom), goal), str(value).lower(), (), place)
        for atom, (goal, _, value, place) in zip(observed, prepared.evidence)
    ]
    used = frozenset(map(predicate, names.used))
    own = {
        names[copy]: name
        for atom, copy in both.actual.items()
        if copy in names and (name := both.theory.names[atom])
    }
    actual: dict[Term, Term] = {
        seen.goal: goals[seen.goal]
        for seen, original in zip(evidence, prepared.evidence)
        if original.atom in both.actual
    }
    actual.update(pair for pair in own.items() if pair[0] not in actual)
    unlisted = {predicate(copy) for copy, a in own.items() if predicate(a) in program.unlisted}
    unlisted |= {
        key for rule in rules if ((key := predicate(rule.heads[0]))[0], 0) in names.helpers
    }
    return program._replace(
        rules=tuple(rules),
        queries=tuple(queries),
        evidence=tuple(evidence),
        declared=used - {predicate(head) for rule in rules for head in rule.heads},
        unlisted=program.unlisted | names.helpers | unlisted,
        label=TwinLabels(program.label, goals, actual),
    )


def _asked(prepared: Prepared, settled: Mapping[int, bool]) -> dict[Term, tuple[int, bool | None]]:
    """Each goal's atom and any settled value. A pattern has only the instances that can hold."""
    found: dict[Term, tuple[int, bool | None]] = {}
    for query, instances in prepared.grounding.asked:
        some = {
            goal: (atom, known if isinstance(known, bool) else settled.get(atom))
            for goal, atom in instances
            if (known := prepared.asked.get(goal)) is not None
        }
        if query.implied or not is_ground(query.goal):
            some = {goal: entry for goal, entry in some.items() if entry[1] is not False}
        found |= some if some or query.implied else {query.goal: (0, False)}
    return found


class _Names(dict[int, Atom]):
    """A different ground atom for each number: the user's own where there is one."""

    def __init__(self, taken: set[str], both: Twin) -> None:
        self.used: set[Atom] = set()
        self.helpers: set[Predicate] = set()
        self._taken, self._names = taken, both.theory.names
        self._originals = {copy: atom for atom, copy in both.actual.items()}
        self._twin_name = cache(lambda name: fresh_name(f"actual_{name}", taken))

    def fresh(self, wanted: str) -> str:
        name = fresh_name(wanted, self._taken)
        self.used.add(name)
        self.helpers.add(predicate(name))
        return name

    def __missing__(self, atom: int) -> Atom:
        name = self._names[self._originals.get(atom, atom)]
        if name is not None and atom in self._originals:
            name = make_atom(self._twin_name(predicate(name)[0]), arguments(name))
        if name is None or name in self.used or not is_ground(name):
            name = self.fresh(f"helper_{atom}")
        self.used.add(name)
        self[atom] = name
        return name
