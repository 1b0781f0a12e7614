"""Orders of a graph's vertices, from a tree decomposition. Each scope is a clique of the graph."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from cprbn.graphs import reachable

# Min-fill is slow on a large, wide graph, and gives at best a quarter of minimum degree's width.
_LARGE, _PAST_MENDING = 3_000, 300

Edges = list[tuple[int, int]]
Scopes = Iterable[Sequence[int]]


def elimination_order(scopes: Scopes, *, thorough: bool = False) -> list[int]:
    """An order in which no vertex has many neighbours left when it is eliminated."""
    bags, neighbours = _decompose(scopes, thorough)
    largest_first = sorted(range(len(bags)), key=lambda bag: -len(bags[bag]))
    top_down = (bag for tree in _trees(largest_first, neighbours) for bag in tree)
    return list({vertex: None for bag in top_down for vertex in bags[bag]})[::-1]


def sweep_orders(scopes: Scopes) -> list[list[int]]:
    """Two orders in which few vertices at a time have neighbours still to come.

    Each walks the decomposition from one end of its longest path, with side branches first.
    """
    bags, neighbours = _decompose(scopes, thorough=False)
    orders: list[dict[int, None]] = [{}, {}]
    for tree in _trees(range(len(bags)), neighbours):
        for order in orders:
            tree = reachable(tree[-1:], neighbours.__getitem__)
            below: dict[int, int] = {}
            for bag in reversed(tree):
                below[bag] = 1 + sum(below.get(other, 0) for other in neighbours[bag])
            pending = [tree[0]]
            while pending:
                bag = pending.pop()
                order.update(dict.fromkeys(bags[bag]))
                children = (other for other in neighbours[bag] if below[other] < below[bag])
                pending += sorted(children, key=below.__getitem__, reverse=True)
    return [list(order) for order in orders]


def _trees(roots: Iterable[int], neighbours: list[list[int]]) -> Iterator[list[int]]:
    seen: set[int] = set()
    for root in roots:
        if root not in seen:
            tree = reachable([root], neighbours.__getitem__)
            seen.update(tree)
            yield tree


def _decompose(scopes: Scopes, thorough: bool) -> tuple[list[list[int]], list[list[int]]]:
    """The bags, and the neighbours of each."""
    numbers: dict[int, int] = {}
    edges: set[tuple[int, int]] = set()
    for scope in scopes:
        edges.update(combinations(sorted({numbers.setdefault(v, len(numbers)) for v in scope}), 2))
    vertices = list(numbers)
    if len(vertices) < 3:
        return [vertices], [[]]
    try:
        import goatd
    except ImportError:  # it has no wheel for this platform
        bags, links = minimum_degree(len(vertices), sorted(edges))
    else:
        graph = goatd.Graph(len(vertices), sorted(edges))
        found = goatd.decompose(graph, order="mindegree") if len(vertices) > _LARGE else None
        if found is None or max(map(len, found.bags)) <= _PAST_MENDING:
            found = goatd.decompose(graph, order="portfolio" if thorough else "minfill")
        bags, links = found.bags, found.edges
    neighbours: list[list[int]] = [[] for _ in bags]
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    return [[vertices[k] for k in bag] for bag in bags], neighbours


def minimum_degree(size: int, edges: Edges) -> tuple[list[list[int]], Edges]:
    """A decomposition with a bag for each vertex."""
    around: list[set[int]] = [set() for _ in range(size)]
    for a, b in edges:
        around[a].add(b)
        around[b].add(a)
    queue = sorted((len(others), vertex) for vertex, others in enumerate(around))
    position: dict[int, int] = {}
    while queue:
        degree, vertex = heapq.heappop(queue)
        if vertex not in position and degree == len(around[vertex]):
            position[vertex] = len(position)
            for other in around[vertex]:
                around[other] |= around[vertex]
                around[other] -= {vertex, other}
                heapq.heappush(queue, (len(around[other]), other))
    links = [
        (v, min(others, key=position.__getitem__)) for v, others in enumerate(around) if others
    ]
    return [[*others, vertex] for vertex, others in enumerate(around)], links
