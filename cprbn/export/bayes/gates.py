"""Add nodes that read conditions on earlier ones, divorcing parents to keep each table small."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product
from typing import NamedTuple

from cprbn.errors import LimitError
from cprbn.export.bayes.nodes import Kind, Node, Row
from cprbn.limits import NETWORK_ENTRIES

MOST_ROWS = 32  # five Boolean parents. One parent with many states can force more
FALSE, TRUE = (1.0, 0.0), (0.0, 1.0)


class Test(NamedTuple):
    """Holds if a node is in one of some states."""

    node: int
    states: frozenset[int]


Conjunction = tuple[Test, ...]


def is_true(node: int) -> Test:
    return Test(node, frozenset({1}))


class Gates:
    """A network that is being built. A helper node is named after the `owner` that it serves."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._entries = 0
        self._helpers: Counter[tuple[str, str]] = Counter()

    def add(self, node: Node, row: Callable[..., Row]) -> int:
        """Add a node, given the row of its table for each state of its parents."""
        sizes = [len(self.nodes[parent].states) for parent in node.parents]
        self._entries += math.prod(sizes) * len(node.states)
        if self._entries > NETWORK_ENTRIES:
            raise LimitError(
                f"the network's tables would have more than {NETWORK_ENTRIES:,} entries",
                advice="A network holds only what the queries and evidence depend on: ask less.",
            )
        rows = tuple(row(*states) for states in product(*map(range, sizes)))
        self.nodes.append(node._replace(rows=rows))
        return len(self.nodes) - 1

    def helper(self, owner: str, role: str) -> Node:
        self._helpers[owner, role] += 1
        return Node(f"{owner} [{role} {self._helpers[owner, role]}]", Kind.HELPER)

    def negation(self, test: Test) -> Test:
        return Test(test.node, frozenset(range(len(self.nodes[test.node].states))) - test.states)

    def switch(
        self, node: Node, ways: Iterable[Conjunction], owner: str, on: Row = TRUE, off: Row = FALSE
    ) -> int:
        """Add a node whose row is `on` where any of the conjunctions holds, and elsewhere `off`."""
        kept: list[Conjunction] = []
        for way in dict.fromkeys(ways):
            way = self._narrowed(way, owner)
            if self._rows(*kept, way) > MOST_ROWS and self._rows(*kept) > 2:
                kept = [self._gate(kept, owner, "or")]
            if self._rows(*kept, way) > MOST_ROWS and kept and len(way) > 1:
                way = self._gate([way], owner, "and")
            kept.append(way)
        return self._tabulate(node, kept, on, off)

    def _narrowed(self, tests: Conjunction, owner: str) -> Conjunction:
        kept: Conjunction = ()
        for test in dict.fromkeys(tests):
            if self._rows(kept, (test,)) > MOST_ROWS and self._rows(kept) > 2:
                kept = self._gate([kept], owner, "and")
            kept += (test,)
        return kept

    def _gate(self, ways: Sequence[Conjunction], owner: str, role: str) -> Conjunction:
        return (is_true(self._tabulate(self.helper(owner, role), ways, TRUE, FALSE)),)

    def _tabulate(self, node: Node, ways: Sequence[Conjunction], on: Row, off: Row) -> int:
        parents = _parents(ways)
        checks = [[(parents.index(test.node), test.states) for test in way] for way in ways]

        def row(*states: int) -> Row:
            holds = any(all(states[k] in wanted for k, wanted in way) for way in checks)
            return on if holds else off

        return self.add(node._replace(parents=parents), row)

    def _rows(self, *ways: Conjunction) -> int:
        return math.prod(len(self.nodes[parent].states) for parent in _parents(ways))


def _parents(ways: Iterable[Conjunction]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(test.node for test in chain.from_iterable(ways)))
