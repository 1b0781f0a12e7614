"""The values of nodes that read no atom, as functions of the numbers to be learnt, and back.

Nodes of one function and one depth are evaluated together. Each function's own derivatives are
central differences, which needs no second definition of it, and serves a caller's functions too.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cprbn.graphs import reachable
from cprbn.ground.formulas.functions import Array, Number, combine, evaluate
from cprbn.ground.formulas.graph import Applied, Graph
from cprbn.program.formulas import COMPLEMENT, SUM, UNKNOWN, Function

_STEP = 4e-6  # as a share of an operand,
_SMALL = 0.01  # which counts as at least this


class _Layer(NamedTuple):
    function: Function
    results: Array
    operands: Array  # a row for each operand, and a column for each result
    times: Array  # how often each occurs in a combination

    def __call__(self, value: Array, rest: Array) -> Number:
        """Axis 0 runs over the operands."""
        operands = list(map(Number, value, rest))
        if self.function.combines:
            return combine(self.function, list(zip(operands, self.times)))
        return evaluate(self.function, operands)

    def derivatives(self, numbers: Number) -> Array:
        """Of each result in each of its operands."""
        if self.function in (SUM, COMPLEMENT):
            return self.times if self.function == SUM else -self.times
        value, rest = (part[self.operands][:, None] for part in numbers)
        step = _STEP * np.maximum(_SMALL, abs(value[:, 0]))
        moves = np.eye(len(step))[:, :, None] * step
        here = Number(*(part[self.results] for part in numbers))

        def change(sign: int) -> Array:
            """In the smaller of a number and its complement, which has more digits to lose."""
            there = self(value + sign * moves, rest - sign * moves)
            is_small = abs(here.value) < abs(here.rest)
            return sign * np.where(is_small, there.value - here.value, here.rest - there.rest)

        up, down = change(1), change(-1)
        return np.where(np.isnan(up), down, np.where(np.isnan(down), up, (up + down) / 2)) / step


class Evaluator:
    def __init__(self, graph: Graph, roots: Sequence[int]) -> None:
        def operands(number: int) -> Sequence[int]:
            node = graph.nodes[number]
            return node.operands if isinstance(node, Applied) else ()

        order = sorted(reachable(roots, operands))  # a node comes after its operands
        self.position = {number: k for k, number in enumerate(order)}
        self._constants = np.zeros((2, len(order)))
        leaves, depths = [], dict[int, int]()
        alike: dict[tuple[int, Function, int], list[list[tuple[int, int]]]] = {}
        for k, number in enumerate(order):
            node = graph.nodes[number]
            depth = depths[number] = max([depths[x] + 1 for x in operands(number)], default=0)
            if not isinstance(node, Applied):
                self._constants[:, k] = node
            elif node.function.name == UNKNOWN:
                leaves.append((k, int(self._constants[0, self.position[node.operands[0]]])))
            else:
                own = [self.position[x] for x in node.operands]
                pairs = [*Counter(own).items()] if node.function.combines else [(x, 1) for x in own]
                alike.setdefault((depth, node.function, len(pairs)), []).append([(k, 0), *pairs])
        self._leaves, self._unknowns = np.array(leaves, np.intp).reshape(-1, 2).T
        self._layers = [
            _Layer(key[1], positions[0], positions[1:], times[1:])
            for key in sorted(alike, key=lambda key: key[0])
            for positions, times in [np.array(alike[key]).T]
        ]

    def forwards(self, unknowns: Array) -> Number:
        """The number at each position."""
        value, rest = self._constants.copy()
        value[self._leaves] = unknowns[self._unknowns]
        rest[self._leaves] = 1 - value[self._leaves]
        for layer in self._layers:
            found = layer(value[layer.operands], rest[layer.operands])
            value[layer.results], rest[layer.results] = found
        return Number(value, rest)

    def backwards(self, numbers: Number, slopes: Array, count: int) -> Array:
        """From the slopes in the positions, which are overwritten, to those in so many unknowns."""
        with np.errstate(all="ignore"):
            for layer in reversed(self._layers):
                above = slopes[layer.results]
                below = np.where(above, above * layer.derivatives(numbers), 0.0)
                np.add.at(slopes, layer.operands, below)
        return np.bincount(self._unknowns, slopes[self._leaves], count)
