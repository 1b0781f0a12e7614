"""The joint effect of all the copies of some components, for each value of their inputs."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import log_sum
from cprbn.lift.ground.coding import Coding
from cprbn.lift.ground.items import Ground
from cprbn.lift.ground.pairs import Coupling, count_pairs
from cprbn.lift.ground.powers import LINEAR_DEPTH, Outcomes, Powers, Wave, outcomes_of
from cprbn.lift.ground.template import Gate, Template
from cprbn.lift.members import Members, TooManyTies

_NOTHING: Outcomes = {0: Wave(0, np.zeros(1))}


class Effect(NamedTuple):
    coding: Coding
    inputs: tuple[int, ...]
    # For each value of the inputs: log P(the copies' evidence), and the outcomes given that.
    rows: dict[tuple[bool, ...], tuple[float, Outcomes]]
    lost: float  # a bound on the log probability of what was left out, the evidence included


def effect_of(
    independent: Sequence[tuple[Template, int]],
    coupling: Coupling | None,
    ground: Ground,
    beside: Members,
    depth: float,
) -> Effect:
    """Each independent template comes with the number of its copies."""
    singles = coupling.singles if coupling else []
    counted = [*((single.template, single.size) for single in singles), *independent]
    templates = [t for t, _ in independent] + (coupling.templates() if coupling else [])
    cases = [case for template in templates for some in template.cases.values() for case in some]
    guesses = {atom for single in singles for atom in single.guesses}

    def is_outside(atom: int) -> bool:
        return ground.members([atom]) <= beside and atom not in guesses

    gates: list[Gate] = sorted({g for case in cases for g in case.fired if is_outside(g.head)})
    inputs = tuple(sorted({atom for t in templates for atom in t.inputs if is_outside(atom)}))
    if 2 ** len(inputs) > ground.most_cases:
        raise TooManyTies(f"the members read {len(inputs)} other atoms, which have too many cases")
    crowds = {crowd: ground.crowds[crowd] for case in cases for crowd, _ in case.shares}
    coding = Coding(counted, gates, crowds)
    powers = Powers(coding.join, depth)
    known: dict[object, tuple[float, Outcomes]] = {}
    rows = {}
    lost = max(template.lost for template in templates) if coupling else -math.inf
    for row in product((False, True), repeat=len(inputs)):
        values, parts, copies = dict(zip(inputs, row)), [], []
        if coupling:
            found, noise = count_pairs(coupling, coding, values, _digits(coupling, depth))
            parts.append(_normalised(found))
            lost = max(lost, noise)
        for number, (template, times) in enumerate(independent, len(singles)):
            key = number, tuple(values[atom] for atom in template.inputs)
            if key not in known:
                weight, one = _one_copy(template, number, values, coding)
                known[key] = (weight, powers.power(one, times))
            weight, outcomes = known[key]
            parts.append((weight * times, outcomes))
            copies.append((weight, template.lost, times))
        lost = max(lost, _lost_by_a_copy(copies))
        weight = sum(weight for weight, _ in parts)
        rows[row] = weight, reduce(powers.product, [outcomes for _, outcomes in parts])
    # What is cut from one copy is cut from each, and in each of the steps of squaring.
    repeats = math.log(100 * sum(times for _, times in counted) ** 2)
    lost = max(lost, powers.cut + max(weight for weight, _ in rows.values()))
    return Effect(coding, inputs, rows, lost + repeats)


def _lost_by_a_copy(copies: Sequence[tuple[float, float, int]]) -> float:
    """With the evidence on all the others. Each kind has its weight, its loss and its number."""
    bounds = [float(np.logaddexp(weight, lost)) for weight, lost, _ in copies]
    if not bounds or -math.inf in bounds:
        return -math.inf
    whole = sum(bound * times for bound, (_, _, times) in zip(bounds, copies))
    return whole + max(lost - bound for bound, (_, lost, _) in zip(bounds, copies))


def _digits(coupling: Coupling, depth: float) -> int:
    """How many decimal places a count of pairs is right to. Each costs time."""
    if depth <= LINEAR_DEPTH:
        return 50
    signed = sum(single.size for single in coupling.singles if single.guesses)
    return min(400 + signed, math.ceil(depth / math.log(10)))


def _normalised(outcomes: Outcomes) -> tuple[float, Outcomes]:
    total = log_sum([log_sum(wave.logs) for wave in outcomes.values()])
    return total, {s: Wave(w.start, w.logs - total) for s, w in outcomes.items()} or _NOTHING


def _one_copy(
    template: Template, number: int, values: Mapping[int, bool], coding: Coding
) -> tuple[float, Outcomes]:
    cases = template.given(values)
    terms = [
        (coding.state(case), Wave(coding.total(number, case), np.log([case.chance])))
        for case in cases
        if case.agrees
    ]
    weight, outcomes = _normalised(outcomes_of(terms))
    against = math.fsum(case.chance for case in cases if not case.agrees)
    return math.log1p(-against) if against < 0.5 else weight, outcomes
