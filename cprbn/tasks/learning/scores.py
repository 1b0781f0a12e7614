"""The log-likelihood of planned cases for any chances, with its derivatives in them.

Parts of equal shape go through the engine as one batch, whichever case they come from, and those
that are equal go through once.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from cprbn.engines.native.slopes import Differentiator
from cprbn.ground.formulas.functions import Array
from cprbn.limits import Limits
from cprbn.plan.tables.parts import Part, Shape
from cprbn.plan.tape import Tape
from cprbn.tasks.learning.grounding import Switch
from cprbn.tasks.learning.planning import Planned
from cprbn.tasks.learning.problem import Case
from cprbn.tasks.likelihood import Layers, differentiate_layers, differentiator_for, swept_layers

_BATCH_CHANCES = 1_000_000


class _Batch(NamedTuple):
    differentiator: Differentiator
    rows: Array  # of positions on the tape: the chances of a part in some case
    uses: Array  # a row,
    users: Array  # and a case of whose likelihood it is a factor


class Score(NamedTuple):
    logs: Array  # for each case
    slopes: Array  # of their weighted sum, in each position on the tape


class Scorer:
    def __init__(self, plans: Sequence[Planned], tape: Tape, limits: Limits) -> None:
        self.cases: list[Case] = []
        self._tape, self._off, self._on = tape, *tape.positions((0.0, 1.0))
        self._sweeps: list[tuple[int, Layers]] = []
        alike: dict[Hashable, tuple[Differentiator, list[tuple[Array, Array, Array]]]] = {}
        for cases, plan, *_ in plans:
            numbers = len(self.cases) + np.arange(len(cases))
            if layers := swept_layers(plan, tape, limits):
                self._sweeps.append((len(self.cases), layers))
            self.cases += cases
            having = _having(cases)
            for job in () if layers else plan.jobs:
                if (key := _structure(job.shape)) not in alike:
                    alike[key] = differentiator_for(job, limits), []
                alike[key][1].extend(
                    (*self._rows(p, having, len(cases)), numbers) for p in job.parts
                )
        self._batches = [_batch(*entry) for entry in alike.values()]
        self.weights = np.array([case.weight for case in self.cases])
        self.planned = np.array(tape.forwards([]))  # the values that the plans were made with

    def _rows(self, part: Part, having: dict[int, list[int]], count: int) -> tuple[Array, Array]:
        """The part's distinct rows, and which of them each case has."""
        switches = {k: x for k, x in enumerate(part.chances) if isinstance(x, Switch)}
        settings = np.zeros((count, len(switches)), bool)
        for column, switch in zip(settings.T, switches.values()):
            column[having.get(switch.literal, [])] = True
            column ^= not switch.if_present
        distinct, uses = _distinct(settings)
        rows = np.tile(np.array(self._tape.positions(part.chances), np.int32), (len(distinct), 1))
        rows[:, list(switches)] = np.where(distinct, self._on, self._off)
        return rows, uses

    def __call__(self, inputs: Array) -> Score:
        """`inputs` is `planned` with other values for the stand-ins."""
        values = self._tape.forwards(inputs.tolist())
        numbers, slopes, logs = np.array(values), np.zeros(len(values)), np.zeros(len(self.cases))
        for differentiator, rows, uses, users in self._batches:
            weights = np.bincount(uses, self.weights[users], len(rows))
            size, found = 1 + _BATCH_CHANCES // (1 + rows.shape[1]), []
            for start in range(0, len(rows), size):
                some = rows[start : start + size]
                result = differentiator(numbers[some])
                found.append(result.log_evidence)
                shares = result.slopes * weights[start : start + size, None]
                slopes += np.bincount(some.ravel(), shares.ravel(), len(slopes))
            logs += np.bincount(users, np.concatenate(found)[uses], len(logs))
        flat = slopes.tolist()
        for case, layers in self._sweeps:
            logs[case] = differentiate_layers(layers, values, flat, self.cases[case].weight)[0]
        self._tape.backwards(values, flat)
        return Score(logs, np.array(flat))


def _having(cases: Sequence[Case]) -> dict[int, list[int]]:
    """The cases that have each literal."""
    found: dict[int, list[int]] = {}
    for k, case in enumerate(cases):
        for literal in case.literals:
            found.setdefault(literal, []).append(k)
    return found


def _structure(shape: Shape) -> Hashable:
    """Equal for equal shapes, even if they are from different plans."""
    return tuple(
        [(form and (form.domain, form.blocks, form.sums), *rest) for form, *rest in shape.slots]
    )


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The rows that differ, and the position of each row among them."""
    firsts: dict[bytes, int] = {}
    same = [firsts.setdefault(row.tobytes(), k) for k, row in enumerate(rows)]
    kept = list(firsts.values())
    return rows[kept], np.searchsorted(kept, same)


def _batch(differentiator: Differentiator, parts: Sequence[tuple[Array, Array, Array]]) -> _Batch:
    rows, uses, users = zip(*parts)
    starts = np.cumsum([0, *map(len, rows)])
    distinct, moved = _distinct(np.concatenate(rows))
    used = np.concatenate([start + some for start, some in zip(starts, uses)])
    return _Batch(differentiator, distinct, moved[used], np.concatenate(users))
