"""The faults that only inference reveals: what is undefined, and impossible evidence."""

import math
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from cprbn import progress
from cprbn.engines.result import TooHard
from cprbn.errors import ImpossibleEvidence, InputError, LimitError
from cprbn.graphs import components, shortest_path
from cprbn.ground.question import Observed
from cprbn.ground.theory import Event, Theory
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.writer import show
from cprbn.tasks.prepare import Prepared
from cprbn.tasks.solve import solve

_CLASH_SEARCH_SECONDS = 3.0
_MOST_LINES = 50


def check_answerable(prepared: Prepared, method: Method, limits: Limits) -> None:
    """Refuse an atom or a probability that some world leaves undefined, and too faint evidence."""
    theory, doubts, undefined = prepared.stratified
    if prepared.faults:
        given = [seen.literal for seen in _assumed(prepared)]
        chances = solve(theory, list(prepared.faults), given, method, limits).marginals
        for atom, chance in chances.items():
            if chance:
                raise prepared.faults[atom]
    if (cut := prepared.grounding.cut) and prepared.evidence:
        with suppress(TooHard):  # and an approximation could not see such chances anyway
            cut.check(solve(theory, [], prepared.literals(), method, limits).log_evidence)
    if undefined is None:
        return
    solution = solve(theory, list(doubts.values()), [undefined], method, limits)
    if solution.log_evidence > -math.inf:
        suspects = {atom for atom, doubt in doubts.items() if solution.marginals[doubt]}
        raise _negative_loop(prepared.theory, suspects)


def _assumed(prepared: Prepared) -> list[Observed]:
    return [seen for seen in prepared.evidence if seen.atom in prepared.grounding.assumed]


def _negative_loop(theory: Theory, undefined: Collection[int]) -> InputError:
    links: dict[int, dict[int, tuple[int, Event]]] = {atom: {} for atom in undefined}
    for cause in theory.events:
        for head in links.keys() & cause.heads:
            for literal in cause.body:
                if abs(literal) in links and (literal < 0 or literal not in links[head]):
                    links[head][abs(literal)] = (literal, cause)
    start, denied = next(
        (atom, other)
        for members in map(set, components(sorted(links), links.__getitem__))
        for atom in sorted(members)
        for other, (literal, _) in links[atom].items()
        if literal < 0 and other in members
    )
    loop = shortest_path(denied, start, links.__getitem__) or []
    first = next((k for k in (-1, *range(len(loop))) if theory.names[loop[k]]), 0)
    loop = loop[first:] + loop[:first]
    lines, places = [], []
    event: Event | None = None
    head, negations = loop[0], 0
    for atom, other in zip(loop, [*loop[1:], loop[0]]):
        literal, through = links[atom][other]
        event, negations = event or through, negations + (literal < 0)
        if (name := theory.names[other]) is not None:  # helper atoms are passed over
            place = event.rule.place if event.rule else None
            needs = "\\+" * negations + show(name)
            where = f"  ({place})" if place else ""
            lines.append(f"  {show(theory.names[head] or '_')} depends on {needs}{where}")
            places.append(place)
            head, event, negations = other, None, 0
    return InputError(
        f"a loop through negation leaves {show(theory.names[loop[0]] or 'a goal')} "
        "neither true nor false in some possible world",
        next(filter(None, places), None),
        "\n".join(["The loop:", *_shortened(lines)]),
    )


def impossible_evidence(prepared: Prepared, method: Method, limits: Limits) -> InputError:
    """Names a set of observations that clash, from which none can be left out if time allows."""
    progress.report("looking for the clash in the evidence")
    deadline = time.monotonic() + _CLASH_SEARCH_SECONDS

    def clashes(evidence: list[Observed]) -> bool:
        if time.monotonic() > deadline:
            return False
        literals = [seen.literal for seen in evidence]
        try:
            return (
                solve(prepared.stratified.theory, [], literals, method, limits).log_evidence
                == -math.inf
            )
        except LimitError:
            return False

    assumed = _assumed(prepared)
    others = [seen for seen in prepared.evidence if seen.atom not in prepared.grounding.assumed]
    clash = assumed + _minimal(assumed, others, clashes)
    lines = [
        f"  {prepared.label(seen.goal)} is {str(seen.value).lower()}"
        + (f"  ({seen.place})" if seen.place and seen.place.source.name != "<evidence>" else "")
        for seen in clash
        if seen.goal  # lifting makes some of its own
    ]
    cause = "this observation has" if len(lines) == 1 else "these observations together have"
    return ImpossibleEvidence(
        f"the evidence is impossible: {cause} probability 0",
        clash[-1].place,
        "\n".join(_shortened(lines)),
    )


def _minimal(
    kept: list[Observed], candidates: list[Observed], clashes: Callable[[list[Observed]], bool]
) -> list[Observed]:
    """The candidates that are needed for a clash with those kept, found by halving."""
    if len(candidates) < 2:
        return candidates
    half = len(candidates) // 2
    first, second = candidates[:half], candidates[half:]
    second = [] if clashes(kept + first) else _minimal(kept + first, second, clashes)
    first = [] if second and clashes(kept + second) else _minimal(kept + second, first, clashes)
    return first + second


def _shortened(lines: list[str]) -> list[str]:
    extra = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"  and {extra:,} more"] if extra > 0 else lines
