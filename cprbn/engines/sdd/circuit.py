"""What both encodings share: building a vtree, watching the manager's size, and counting."""

import math
import os
import tempfile
from array import array
from collections.abc import Callable, Sequence
from typing import Any

from pysdd.sdd import SddManager, Vtree

from cprbn import progress
from cprbn.engines.result import Result

Sdd = Any
Circuit = Callable[[Sequence[float]], Result]  # from a part's chances

_GARBAGE = 1_000_000  # dead elements that are worth collecting
_HEAD_START = 0.15  # of a trial's budget, that it may spend however little is done


class OverBudget(Exception):
    """A trial compilation grew past its budget."""


def balanced[T](items: Sequence[T], join: Callable[[T, T], T]) -> T:
    while len(items) > 1:
        items = [*map(join, items[::2], items[1::2]), *items[len(items) // 2 * 2 :]]
    return items[0]


def nested[T](items: Sequence[T], join: Callable[[T, T], T]) -> T:
    """The first item joined with all the others, themselves so joined."""
    result = items[-1]
    for item in reversed(items[:-1]):
        result = join(item, result)
    return result


class VtreeBuilder:
    def __init__(self) -> None:
        self.variable_count = 0
        self._lines: list[str] = []

    def variables(self, count: int) -> tuple[range, list[int]]:
        """New variables, and the vtree's leaves for them."""
        first, leaf = self.variable_count + 1, len(self._lines)
        self.variable_count += count
        self._lines += [f"L {leaf + k} {first + k}" for k in range(count)]
        return range(first, first + count), list(range(leaf, leaf + count))

    def join(self, left: int, right: int) -> int:
        self._lines.append(f"I {len(self._lines)} {left} {right}")
        return len(self._lines) - 1

    def manager(self) -> Any:
        """A manager for the vtree whose root was made last. PySDD reads shapes only from files."""
        if not self._lines:
            self._lines.append("L 0 1")  # a manager needs a variable
        descriptor, path = tempfile.mkstemp(suffix=".vtree")
        try:
            with open(descriptor, "w") as file:
                file.write(f"vtree {len(self._lines)}\n" + "\n".join(self._lines) + "\n")
            vtree = Vtree.from_file(os.fsencode(path))
        finally:
            os.unlink(path)
        return SddManager.from_vtree(vtree)


class Watch:
    """Called between steps of a compilation, to collect garbage and to stop a trial."""

    def __init__(self, manager: Any, budget: float, steps: int | None) -> None:
        self._manager, self._budget, self._steps = manager, budget, steps
        self._collected = self._done = 0
        self.share = 1.0  # of the work that is done. A trial that lags far behind its budget stops

    def step(self) -> None:
        self._done += 1
        if self._steps:
            self.share = self._done / self._steps
        manager = self._manager
        size = manager.size()
        if size + self._collected > self._budget * min(1.0, _HEAD_START + 2 * self.share):
            raise OverBudget
        if size > _GARBAGE / 10 or not self._done % 256:
            progress.report("compiling", self._steps and self._done / self._steps)
        if size > _GARBAGE and manager.dead_size() > max(_GARBAGE, size / 2):
            manager.garbage_collect()
            self._collected += size - manager.size()


class Counter:
    """Weighted model counts in log space. Literals that get no weight have weight 1."""

    def __init__(self, root: Sdd, variable_count: int, weighted: Sequence[int]) -> None:
        self._wmc = root.wmc(log_mode=True)
        count = max(1, variable_count)
        self._weights = array("d", [0.0]) * (2 * count)
        self._places = [count + literal - (literal > 0) for literal in weighted]
        if not variable_count:  # the manager's one variable is a dummy
            self._weights[0] = -math.inf

    def count(self, weights: Sequence[float]) -> float:
        """The log count under plain weights for the `weighted` literals."""
        for place, weight in zip(self._places, weights):
            self._weights[place] = math.log(weight) if weight > 0 else -math.inf
        self._wmc.set_literal_weights_from_array(self._weights)
        return float(self._wmc.propagate())

    def shares(self, asked: Sequence[Sequence[int] | None], total: float) -> list[float]:
        """The derivatives of the last count in some literals, summed, over it. None gives 1."""
        if total == -math.inf:
            return []
        derivative = self._wmc.literal_derivative
        return [
            1.0
            if literals is None
            else sum([math.exp(derivative(k) - total) for k in literals], 0.0)
            for literals in asked
        ]
