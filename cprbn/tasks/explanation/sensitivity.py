"""For one atom under evidence: what happened if it holds, and how its probability can be moved."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cprbn.graphs import reachable
from cprbn.ground.theory import Event, Literals, Theory, definition, inputs_of
from cprbn.limits import Limits
from cprbn.plan.rewrites.negation import stratify
from cprbn.plan.rewrites.systems import Extension
from cprbn.tasks.likelihood import Likelihood, outcomes_of

# Both figures are differences. One below this share of its terms is rounding, and is given as 0.
_ROUNDING = 1e-11


class Influence(NamedTuple):
    """Of one head of one event."""

    event: Event
    head: int
    chance: float
    happened: float  # that the event caused this head, given the evidence and the atom
    derivative: float | None  # in the chance, at the cost of "nothing happens"; None if unknown


class Sensitivity(NamedTuple):
    log_evidence: float
    log_probability: float  # of the atom, given the evidence; if -inf, there are no influences
    influences: list[Influence]


def is_written(event: Event) -> bool:
    """Whether its chances stand in a rule."""
    return not event.is_certain and event.rule is not None and bool(event.rule.annotations)


def sensitivity(
    theory: Theory,
    atom: int,
    evidence: Sequence[int],
    chances: Mapping[int, Sequence[float]],
    limits: Limits,
) -> Sensitivity:
    """`chances` has the real ones of some written events, by position, which may have more zeros.

    A head is left out if the atom does not depend on it, not even through the evidence.
    """
    inputs = inputs_of(theory).__getitem__
    behind = set(reachable([atom], inputs))
    needed = behind.union(reachable(map(abs, evidence), inputs))
    result = Extension(theory)
    kept = {k: event for k, event in enumerate(theory.events) if not needed.isdisjoint(event.heads)}
    written = {k: event for k, event in kept.items() if is_written(event)}
    # Its position stands in for its binding, to find an event again once it is stratified.
    result.events += [Event(*event[:5], (k,)) for k, event in kept.items()]
    fires = _body_atoms(written.values(), result)
    # Soft evidence on the atom. By its chance, one plan serves with the atom observed and without.
    passes = result.atom()
    guard = Event((passes,), (0.5,), 0.5, (-atom,))
    result.events += [definition(passes, (atom,)), guard]
    aggregates = tuple(whole for whole in theory.aggregates if whole.atom in needed)
    planned = stratify(result.theory()._replace(aggregates=aggregates)).theory

    asked = list(dict.fromkeys(map(abs, fires.values())))
    likelihood = Likelihood(planned, [*evidence, passes], limits, asked)
    numbers = {event.binding[0]: k for k, event in enumerate(planned.events) if is_written(event)}
    real: list[Sequence[float]] = list(map(outcomes_of, planned.events))
    for key, k in numbers.items():
        real[k] = chances.get(key, real[k])
    at = planned.events.index(guard)
    given, holding = (likelihood([*real[:at], (p, 1 - p), *real[at + 1 :]]) for p in (1.0, 0.0))
    if holding.log_evidence == -math.inf:
        return Sensitivity(given.log_evidence, -math.inf, [])
    log_probability = min(0.0, holding.log_evidence - given.log_evidence)

    def influences(position: int, event: Event) -> Iterator[Influence]:
        k, body = numbers[position], fires.get(event.body)
        own, before, after = real[k], given.slopes[k], holding.slopes[k]
        holds = holding.marginals[abs(body)] if body else 1.0
        fired = holds if body is None or body > 0 else 1 - holds
        mean = sum([p * slope for p, slope in zip(own, after) if p])
        for head, chance, was, now in zip(event.heads, own, before, after):
            # Where the body fails, the outcome that was drawn is as likely as ever.
            happened = chance * _difference(fired + now, mean, holds) if chance else 0.0
            rate = _difference(now + before[-1], was + after[-1])
            known = math.isfinite(rate)
            if head in behind or (known and rate):
                derivative = rate * math.exp(log_probability) if known else None
                yield Influence(event, head, chance, min(1.0, max(0.0, happened)), derivative)

    found = [influence for entry in written.items() for influence in influences(*entry)]
    return Sensitivity(given.log_evidence, log_probability, found)


def _body_atoms(events: Iterable[Event], result: Extension) -> dict[Literals, int]:
    """A literal for each body that is not empty."""
    found: dict[Literals, int] = {}
    for body in dict.fromkeys(event.body for event in events if event.body):
        found[body] = result.atom() if body[1:] else body[0]
        if body[1:]:
            result.events.append(definition(found[body], body))
    return found


def _difference(more: float, less: float, also: float = 0.0) -> float:
    """`also` is any other term whose rounding is in them."""
    value = more - less
    return 0.0 if abs(value) < _ROUNDING * (more + less + also) else value
