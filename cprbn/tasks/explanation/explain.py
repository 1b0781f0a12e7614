"""Why a query has its probability: the outcomes behind it, or what keeps it from holding."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from typing import NamedTuple

from cprbn.errors import Error, LimitError
from cprbn.export.labels import remark
from cprbn.graphs import reachable
from cprbn.ground.theory import Event, inputs_of
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.plan.rewrites.negation import stratify
from cprbn.program.probabilities import Distribution
from cprbn.program.rules import Program, Rule
from cprbn.program.terms import Term
from cprbn.tasks.explanation.conditions import Conditions
from cprbn.tasks.explanation.failures import failures
from cprbn.tasks.explanation.sensitivity import Sensitivity, is_written, sensitivity
from cprbn.tasks.faults import check_answerable, impossible_evidence
from cprbn.tasks.likelihood import outcomes_of
from cprbn.tasks.marginals import in_natural_order
from cprbn.tasks.naming import Lines, listed_atoms, with_helpers
from cprbn.tasks.prepare import Prepared, prepare
from cprbn.tasks.results import Explanation, Outcome
from cprbn.tasks.solve import solve

EXPLAINED_EVENTS = 1_000_000  # the events of the question, times its queries


class _View(NamedTuple):
    """The question, with stand-ins for chances of 0 so that the derivatives there exist."""

    prepared: Prepared
    real: dict[int, Sequence[float]]  # the chances of the events that have stand-ins, by position


def explain(program: Program, limits: Limits) -> dict[str, Explanation]:
    prepared = prepare(program)
    check_answerable(prepared, Method(), limits)
    count, events = len(prepared.asked), len(prepared.theory.events)
    if count > 1 and count * events > EXPLAINED_EVENTS:
        raise LimitError(
            f"there are too many queries to explain: {count:,}, over {events:,} events",
            advice="Pick one with -q.",
        )
    views = [_View(prepared, {})]
    if program.causal:  # a translation may rely on what cannot happen
        with suppress(Error):  # a world of probability 0 may be undefined, or out of reach
            views.insert(0, _opened(program, prepared, limits))
    goals = in_natural_order({program.label(goal): goal for goal in prepared.asked})
    return {label: _explanation(program, views, goal, limits) for label, goal in goals.items()}


def _opened(program: Program, prepared: Prepared, limits: Limits) -> _View:
    """`simplify` would settle a chance of 0 or 1, so a rule that has one is grounded without."""
    written: dict[int, Distribution] = {}  # by the identity of its stand-in
    rules = []
    for rule in program.rules:
        if rule.annotations and rule.distribution and _is_extreme(rule.heads, *rule.distribution):
            stand_in = _positive(*rule.distribution)
            written[id(stand_in)] = rule.distribution
            rule = rule._replace(distribution=stand_in)
        rules.append(rule)
    if written:
        prepared = prepare(program._replace(rules=tuple(rules)))
    real: dict[int, Sequence[float]] = {}

    def opened(position: int, event: Event) -> Event:
        if not event.rule or not is_written(event):
            return event
        if known := written.get(id(event.rule.distribution)):
            merged = len(event.heads) < len(known.chances)  # as they are all one atom
            chances = [math.fsum(known.chances)] if merged else known.chances
            real[position] = (*chances, known.rest)
        elif not event.rest:
            real[position] = outcomes_of(event)
            shares, rest = _positive(event.chances, 0.0)
            return event._replace(chances=shares, rest=rest)
        return event

    events = starmap(opened, enumerate(prepared.theory.events))
    theory = prepared.theory._replace(events=tuple(events))
    if prepared.stratified.undefined is not None:
        check_answerable(prepared._replace(stratified=stratify(theory)), Method(), limits)
    return _View(prepared._replace(theory=theory), real)


def _positive(chances: Sequence[float], rest: float) -> Distribution:
    """With no 0, and with each other chance near its own size."""
    total = 1 + [*chances, rest].count(0)
    return Distribution(tuple([(p or 1) / total for p in chances]), (rest or 1) / total)


def _is_extreme(heads: Sequence[object], chances: Sequence[float], rest: float) -> bool:
    return not all(chances) or (not rest and len(set(heads)) == 1)


def _explanation(program: Program, views: list[_View], goal: Term, limits: Limits) -> Explanation:
    real = views[-1].prepared
    view, found = views[-1], None
    if real.asked[goal] is not False:
        with suppress(LimitError):
            view, found = views[0], _sensitivity(views[0], goal, limits)
    found = found or _sensitivity(view, goal, limits)
    if found.log_evidence == -math.inf:
        raise impossible_evidence(real, Method(), limits)
    if found.log_probability == -math.inf:
        return Explanation(0.0, [], [], failures(program, goal, limits))

    theory, lines = view.prepared.theory, Lines()
    roots = {seen.atom: program.label(seen.goal) for seen in view.prepared.evidence}
    roots[view.prepared.asked[goal]] = program.label(goal)
    own = roots | listed_atoms(program, theory)
    labels = with_helpers(own, theory)
    events = {id(influence.event): influence.event for influence in found.influences}
    texts = {key: (lines(e.rule and e.rule.place), remark(e)) for key, e in events.items()}
    if not program.causal:  # one formula has an event for each case of its table
        condition = Conditions(theory, own)
        texts = {key: (line, text + condition(events[key])) for key, (line, text) in texts.items()}
    outcomes = [
        Outcome(labels[head], happened, derivative, chance, *texts[id(event)])
        for event, head, chance, happened, derivative in found.influences
        if head in labels  # or else an intervention struck it
    ]
    outcomes.sort(key=lambda o: (-round(o.happened, 9), -round(abs(o.derivative or 0), 9), o.atom))
    withheld = list(dict.fromkeys(lines(rule.place) for rule in _settled_rules(view, goal)))
    return Explanation(math.exp(found.log_probability), outcomes, withheld, [])


def _sensitivity(view: _View, goal: Term, limits: Limits) -> Sensitivity:
    prepared = view.prepared
    atom, evidence = prepared.asked[goal], prepared.literals()
    if not isinstance(atom, bool):
        return sensitivity(prepared.theory, atom, evidence, view.real, limits)
    log_evidence = solve(prepared.stratified.theory, [], evidence, Method(), limits).log_evidence
    return Sensitivity(log_evidence, 0.0 if atom else -math.inf, [])


def _settled_rules(view: _View, goal: Term) -> list[Rule]:
    """Those behind the question in which `simplify` has met a chance of 0 or 1."""
    theory, asked, evidence, *_ = view.prepared.grounding
    extreme = [
        (event.heads, event.rule)
        for event in theory.events
        if event.rule
        and event.rule.annotations
        and _is_extreme(event.heads, event.chances, event.rest)
    ]
    if not extreme:
        return []
    roots = [found.atom for _, instances in asked for found in instances if found.goal == goal]
    roots += [seen.atom for seen in evidence]
    behind = set(reachable(roots, inputs_of(theory).__getitem__))
    return [rule for heads, rule in extreme if not behind.isdisjoint(heads)]
