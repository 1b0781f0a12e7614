"""Graph algorithms that keep their own stack, as theories can be a million steps deep."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator

type Successors[V] = Callable[[V], Iterable[V]]


def reachable[V: Hashable](roots: Iterable[V], successors: Successors[V]) -> list[V]:
    """The roots and all that they reach, nearest first."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for vertex in found:
        for other in successors(vertex):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def postorder[V: Hashable](roots: Iterable[V], successors: Successors[V]) -> list[V]:
    """What the roots reach, depth first. Without cycles, each vertex follows its successors."""
    order: list[V] = []
    seen: set[V] = set()
    path: list[V] = []
    pending = [iter(roots)]
    while pending:
        for vertex in pending[-1]:
            if vertex not in seen:
                seen.add(vertex)
                if others := successors(vertex):
                    path.append(vertex)
                    pending.append(iter(others))
                    break
                order.append(vertex)
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order


def components[V: Hashable](roots: Iterable[V], successors: Successors[V]) -> Iterator[list[V]]:
    """The strongly connected components that the roots reach, each after its successors."""
    position: dict[V, int] = {}  # on `unplaced`, or -1 once in a component
    unplaced: list[V] = []
    boundaries: list[int] = []
    path: list[V] = []
    pending = [iter(roots)]
    while pending:
        for vertex in pending[-1]:
            at = position.get(vertex)
            if at is None:
                if not (others := successors(vertex)):
                    position[vertex] = -1
                    yield [vertex]
                    continue
                position[vertex] = len(unplaced)
                boundaries.append(len(unplaced))
                unplaced.append(vertex)
                path.append(vertex)
                pending.append(iter(others))
                break
            if at >= 0:
                while boundaries[-1] > at:
                    boundaries.pop()
        else:
            pending.pop()
            if path and position[path.pop()] == boundaries[-1]:
                start = boundaries.pop()
                component = unplaced[start:]
                del unplaced[start:]
                for member in component:
                    position[member] = -1
                yield component


def shortest_path[V: Hashable](start: V, goal: V, successors: Successors[V]) -> list[V] | None:
    previous = {start: start}
    queue = deque([start])
    while queue and goal not in previous:
        vertex = queue.popleft()
        for other in successors(vertex):
            if other not in previous:
                previous[other] = vertex
                queue.append(other)
    if goal not in previous:
        return None
    path = [goal]
    while path[-1] != start:
        path.append(previous[path[-1]])
    return path[::-1]


class Partition:
    """Disjoint sets of the numbers below a size."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def find(self, member: int) -> int:
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    def join(self, first: int, second: int) -> None:
        self._parent[self.find(second)] = self.find(first)

    def groups(self) -> list[list[int]]:
        found: dict[int, list[int]] = {}
        for member in range(len(self._parent)):
            found.setdefault(self.find(member), []).append(member)
        return list(found.values())


def membership[V: Hashable](groups: Iterable[Iterable[V]]) -> dict[V, int]:
    """The number of the group that each vertex is in."""
    return {vertex: number for number, group in enumerate(groups) for vertex in group}
