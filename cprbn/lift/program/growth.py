"""Predict the ground size of a program whose long ranges cannot be lifted, from samples of them."""

import math
from itertools import pairwise
from random import Random

from cprbn.errors import Error
from cprbn.ground.question import instantiate
from cprbn.lift.program.classes import Survey
from cprbn.lift.program.ranges import with_listed_ranges
from cprbn.program.rules import Program

_LONG = 1000  # objects of a sort
_MOST_FACTS = 5000  # with more, grounding a sample is not quick
_SAMPLES = (8, 16, 32, 64, 128)
_ENOUGH_EVENTS = 10_000
_FASTER = 1.25  # a power of the sample's size that is clearly above 1


def predicted_events(found: Survey) -> float:
    """0 unless they grow faster than the samples do, at each doubling."""
    sorts = found.sorts
    hulls = {
        sort: range(min(span.start for span in spans), max(span.stop for span in spans))
        for sort, spans in sorts.spans.items()
        if max(map(len, spans)) >= _LONG
    }
    lengths = [max(map(len, sorts.spans[sort])) for sort in hulls if sort in sorts.reasons]
    if not lengths or len(found.facts) > _MOST_FACTS:
        return 0.0
    events: list[int] = []
    for size in _SAMPLES:
        try:
            events.append(len(instantiate(_sampled(found, hulls, size))[1].theory.events) + 1)
        except Error:
            return 0.0
        powers = [math.log2(more / fewer) for fewer, more in pairwise(events)]
        if min(powers, default=_FASTER) < _FASTER:
            return 0.0
        if len(powers) > 1 and events[-1] > _ENOUGH_EVENTS:
            break
    return float(events[-1] * (min(lengths) / size) ** round(powers[-1]))


def _sampled(found: Survey, hulls: dict[int, range], size: int) -> Program:
    """Samples are spread over the range, so that a test such as `X < 100` keeps its share."""
    sorts, random = found.sorts, Random(0)
    samples: dict[int, set[int]] = {}
    for sort, hull in hulls.items():
        parts = size if sort in sorts.reasons else 2
        samples[sort] = {hull[int((k + random.random()) * len(hull) / parts)] for k in range(parts)}
        samples[sort] |= {term for term in sorts.named.get(sort, ()) if isinstance(term, int)}
    program = with_listed_ranges(
        found, samples, lambda span, sort: (k for k in sorted(samples[sort]) if k in span)
    )
    return program._replace(rules=(*program.rules, *found.facts))
