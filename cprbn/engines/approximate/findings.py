"""A part's noisy-or findings, and the part with rank-one terms in place of some of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from cprbn.engines.native.tensors import Array
from cprbn.plan.forms import BOOLEAN, NONE, Block, Cause, Condition, Form
from cprbn.plan.tables.decomposition import gates_of
from cprbn.plan.tables.parts import Shape, Slot

_CERTAIN = -1000.0  # stands for log 0, and gives exactly 0 again


class Findings(NamedTuple):
    """A finding is off with the product of its misses, over the triggers that hold."""

    variables: list[int]
    triggers: list[Condition]  # the distinct conditions of their causes
    log_misses: Array  # by trigger and finding
    log_leak_misses: Array  # by finding, for the causes that need no trigger


class Draws(NamedTuple):
    """For each trigger and each test asked, the draws in which it holds."""

    triggers: list[Array]
    asked: list[Array]


class Proposal(Protocol):
    """The posterior given the findings kept, times exp(tilt) for each trigger that holds."""

    log_total: float

    def draw(self, count: int, random: np.random.Generator) -> Draws: ...


class Family(Protocol):
    """The proposals that keep the same findings exact."""

    kept: list[int]  # positions among the findings
    pass_seconds: float  # predicted, for making a proposal, and again for each batch of draws
    draw_seconds: float

    def tilted(self, tilts: Array) -> Proposal: ...


def findings_of(shape: Shape) -> list[int]:
    """The noisy-ors that are known to be on. Each ties all its causes together."""
    return [
        variable
        for variable in sorted(gates_of(shape))
        for form, _, domain in [shape.slots[variable]]
        if form and not form.sums and form.domain == BOOLEAN and domain == BOOLEAN - NONE
    ]


def read_findings(shape: Shape, chances: Sequence[float]) -> Findings:
    variables, offsets = findings_of(shape), shape.offsets()
    domains = [slot.domain for slot in shape.slots]
    rows: dict[Condition, int] = {(): 0}
    places, hits = [], []
    for column, variable in enumerate(variables):
        form, parents, _ = shape.slots[variable]
        assert form is not None
        for condition, values, first in form.causes():
            tests = [(parents[slot], mask & domains[parents[slot]]) for slot, mask in condition]
            if 1 in values and all(mask for _, mask in tests):
                trigger = tuple(sorted((v, mask) for v, mask in tests if mask != domains[v]))
                places.append((rows.setdefault(trigger, len(rows)), column))
                hits.append(chances[offsets[variable] + first + values.index(1)])
    logs = np.zeros((len(rows), len(variables)))
    with np.errstate(divide="ignore"):
        misses = np.maximum(np.log1p(-np.minimum(hits, 1.0)), _CERTAIN)
    np.add.at(logs, tuple(np.array(places, np.intp).reshape(-1, 2).T), misses)
    return Findings(variables, list(rows)[1:], logs[1:], logs[0])


def log_chances(findings: Findings, columns: Sequence[int], draws: Draws, count: int) -> Array:
    """For each draw, the log of the chance that each of some findings is on."""
    logs = np.tile(findings.log_leak_misses[columns], (count, 1))
    for rows, misses in zip(draws.triggers, findings.log_misses[:, columns]):
        logs[rows] += misses
    with np.errstate(divide="ignore"):
        return np.log(np.negative(np.expm1(logs, out=logs), out=logs), out=logs)


def without(shape: Shape, dropped: Collection[int]) -> Shape:
    """Some findings lose their causes. Every chance keeps its place."""
    slots = [
        slot._replace(form=replace(slot.form, blocks=())) if slot.form and v in dropped else slot
        for v, slot in enumerate(shape.slots)
    ]
    return shape._replace(slots=tuple(slots))


def tiltable(findings: Findings) -> list[int]:
    """The triggers on one variable. A factor on more would tie them together again."""
    return [k for k, trigger in enumerate(findings.triggers) if len(trigger) == 1]


def with_tilts(shape: Shape, findings: Findings) -> Shape:
    """A slot for each tiltable trigger, whose one chance is a factor where the trigger holds."""
    slots = []
    for k in tiltable(findings):
        ((variable, mask),) = findings.triggers[k]
        block = Block((0,), (Cause(((0, mask),), (0,), 0),))
        slots.append(Slot(Form(BOOLEAN, (block,), 1), (variable,), NONE))
    return shape._replace(slots=(*shape.slots, *slots))
