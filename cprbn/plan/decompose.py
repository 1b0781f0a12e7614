"""Elimination orders from tree decompositions."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import combinations

from cprbn.graphs import reachable


def elimination_order(scopes: Iterable[Sequence[int]], *, thorough: bool = False) -> list[int]:
    """An order of low width for the graph in which each scope is a clique."""
    numbers: dict[int, int] = {}
    edges: set[tuple[int, int]] = set()
    for scope in scopes:
        edges.update(combinations(sorted({numbers.setdefault(v, len(numbers)) for v in scope}), 2))
    vertices = list(numbers)
    if len(vertices) < 3:
        return vertices
    try:
        import goatd
    except ImportError:  # it has no wheel for this platform
        return [vertices[k] for k in minimum_degree(len(vertices), edges)]
    graph = goatd.Graph(len(vertices), sorted(edges))
    found = goatd.decompose(graph, order="portfolio" if thorough else "minfill")
    return [vertices[k] for k in _leaves_first(found.bags, found.edges)]


def _leaves_first(bags: list[list[int]], edges: list[tuple[int, int]]) -> list[int]:
    neighbours: list[list[int]] = [[] for _ in bags]
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    top_down: dict[int, None] = {}
    seen: set[int] = set()
    for root in sorted(range(len(bags)), key=lambda bag: -len(bags[bag])):
        if root not in seen:
            for bag in reachable([root], neighbours.__getitem__):
                seen.add(bag)
                top_down.update(dict.fromkeys(bags[bag]))
    return list(top_down)[::-1]


def minimum_degree(size: int, edges: Iterable[tuple[int, int]]) -> list[int]:
    neighbours: list[set[int]] = [set() for _ in range(size)]
    for a, b in edges:
        neighbours[a].add(b)
        neighbours[b].add(a)
    queue = sorted((len(around), vertex) for vertex, around in enumerate(neighbours))
    order: dict[int, None] = {}
    while queue:
        degree, vertex = heapq.heappop(queue)
        if vertex not in order and degree == len(neighbours[vertex]):
            order[vertex] = None
            for other in neighbours[vertex]:
                neighbours[other] |= neighbours[vertex]
                neighbours[other] -= {vertex, other}
                heapq.heappush(queue, (len(neighbours[other]), other))
    return list(order)
