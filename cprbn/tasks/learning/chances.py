"""The events' chances as functions of the unknowns: from the graph of formulas onto the tape."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array, Number
from cprbn.ground.formulas.graph import Graph
from cprbn.ground.formulas.slopes import Evaluator
from cprbn.plan.tape import Tape
from cprbn.program.probabilities import Distribution

_ROUNDING = 1e-12  # by which a formula may exceed 1


class StandIns:
    """Chances to plan with. All are positive, and each is an input of the tape for a node."""

    def __init__(self, tape: Tape) -> None:
        self.outcomes: list[tuple[int, int, int]] = []  # a distribution, a node and its input
        self._tape = tape
        self._made: dict[tuple[int, ...], Distribution] = {}

    def __call__(self, heads: tuple[int, ...], rest: int | None) -> Distribution:
        nodes = heads if rest is None else (*heads, rest)
        key = (len(heads), *nodes)
        if key not in self._made:
            inputs = [self._tape.number(1 / len(nodes)) for _ in nodes]
            self.outcomes += [(len(self._made), n, x.position) for n, x in zip(nodes, inputs)]
            left = 0.0 if rest is None else inputs.pop()
            self._made[key] = Distribution(tuple(inputs), left)
        return self._made[key]


class Point(NamedTuple):
    numbers: Number  # of all nodes
    chances: Array  # of the stand-ins
    margins: Array  # by which each bounded node is above 0, and then below 1


class Chances:
    def __init__(
        self,
        graph: Graph,
        stand_ins: StandIns,
        bounded: Collection[int],
        idle: Collection[int],
        count: int,
    ) -> None:
        """The `bounded` nodes must be kept in [0, 1]. No possible world uses the `idle` ones."""
        self._events, nodes, self.inputs = np.array(stand_ins.outcomes, np.intp).reshape(-1, 3).T
        self._evaluator = evaluator = Evaluator(graph, nodes.tolist())
        self._nodes, self._bounded = (
            np.array([evaluator.position[node] for node in some], np.intp)
            for some in (nodes.tolist(), bounded)
        )
        self._is_idle = np.isin(self._events, self._events[np.isin(nodes, list(idle))])
        self._count = count

    def at(self, unknowns: Array) -> Point:
        value, rest = numbers = self._evaluator.forwards(unknowns)
        chances = np.where(self._is_idle, 0.5, np.clip(value[self._nodes], 0, 1))
        margins = np.concatenate([value[self._bounded], rest[self._bounded] + _ROUNDING])
        return Point(numbers, chances, margins)

    def gradient(self, point: Point, in_chances: Array, in_margins: Array) -> Array:
        """The slopes in the unknowns."""
        # An event's chances sum to 1, so what its slopes have in common is only a source of noise.
        means = np.bincount(self._events, point.chances * in_chances)
        own = np.where(self._is_idle, 0.0, in_chances - means[self._events])
        slopes = np.zeros(len(point.numbers.value))
        np.add.at(slopes, self._nodes, own)
        np.add.at(slopes, self._bounded, np.subtract(*np.split(in_margins, 2)))
        return self._evaluator.backwards(point.numbers, slopes, self._count)
