"""An elimination as products of two tensors at a time, for the native engine.

A tensor is a number: first the factors, then a marker for each variable asked, then the results.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.factors import Combination

_LARGE = 20_000  # entries, above which a pass over memory is worth avoiding
_PRODUCTS_PER_PASS = 24  # a matrix product does about this many in the time that moving one takes
COPIES = 5  # of the largest tensor, that a step holds at once
UNIT = -1  # the tensor without variables that is 1


class Step(NamedTuple):
    left: int
    right: int
    result: int


class Contraction(NamedTuple):
    scopes: dict[int, frozenset[int]]  # of each tensor
    sizes: list[int]  # of each variable
    steps: list[Step]  # the last gives the total
    read_from: dict[int, int]  # for each variable asked, a first tensor whose gradient has it
    wanted: set[int]  # the tensors whose gradients are needed
    markers: dict[int, int]  # tensors of ones, and the variable of each
    rows: dict[int, int]  # the most that each sparse tensor lists

    def entries(self, tensor: int) -> int:
        return math.prod(map(self.sizes.__getitem__, self.scopes[tensor]))

    def work(self, step: Step) -> int:
        """The entries of a step's result, or the terms that a sparse one gathers."""
        entries = self.entries(step.result)
        if step.right not in self.rows:
            return entries
        others = self.scopes[step.left] - self.scopes[step.right]
        rows = min(self.rows[step.right], self.entries(step.right))
        return max(entries, rows * math.prod([self.sizes[variable] for variable in others]))

    def kept(self) -> set[int]:
        """The dense tensors that wait for the way back."""
        kept = {a for x, y, _ in self.steps for a, b in ((x, y), (y, x)) if b in self.wanted}
        return kept - self.markers.keys() - self.rows.keys()

    def peak_entries(self) -> int:
        """What is kept for the way back, and a few copies of the largest tensor."""
        largest = max(map(self.work, self.steps))
        return sum(map(self.entries, self.kept())) + 2 * sum(self.rows.values()) + COPIES * largest

    def without(self, variables: Iterable[int]) -> Contraction:
        """The same steps, once some variables have one value each. Their markers become factors."""
        fixed = frozenset(variables)
        return self._replace(
            scopes={tensor: scope - fixed for tensor, scope in self.scopes.items()},
            read_from={v: tensor for v, tensor in self.read_from.items() if v not in fixed},
            markers={tensor: v for tensor, v in self.markers.items() if v not in fixed},
        )

    def reading(self, group: int, groups: int) -> Contraction:
        """The same steps, for the marginals of only one in so many of the variables asked."""
        read_from = dict(list(self.read_from.items())[group::groups])
        return self._replace(read_from=read_from, wanted=_above(read_from.values(), self.steps))


def _above(tensors: Iterable[int], steps: list[Step]) -> set[int]:
    """Some tensors, and all that are made from them."""
    found = set(tensors)
    for left, right, result in steps:
        if left in found or right in found:
            found.add(result)
    return found


def contract(plan: Decomposition, asked: Iterable[int], factors: Iterable[int] = ()) -> Contraction:
    """For the marginals of some variables, and the gradients of some factors."""
    return _Planner(plan, asked).finish(factors)


class _Planner:
    def __init__(self, plan: Decomposition, asked: Iterable[int]) -> None:
        self._buckets = plan.elimination.buckets
        self._sizes = [domain.bit_count() for domain in plan.domains]
        self._scopes = dict(enumerate(map(frozenset, plan.scopes())))
        self._sparse = {
            k: self._sizes[factor.carry] * self._sizes[factor.picked]
            for k, factor in enumerate(plan.factors)
            if isinstance(factor, Combination)
        }
        self._constants = [k for k, scope in self._scopes.items() if not scope]
        self._unread = {variable for variable in asked if self._sizes[variable] > 1}
        dense = {v for k, scope in self._scopes.items() if k not in self._sparse for v in scope}
        self._markers = dict(enumerate(self._unread - dense, len(self._scopes)))
        self._scopes.update({k: frozenset([v]) for k, v in self._markers.items()})
        self._leaves = len(self._scopes)
        self._scopes[UNIT] = frozenset()
        self._uses = Counter(variable for scope in self._scopes.values() for variable in scope)
        self._entries = {k: self._count(scope) for k, scope in self._scopes.items()}
        self._steps: list[Step] = []
        self._read_from: dict[int, int] = {}

    def finish(self, differentiated: Iterable[int]) -> Contraction:
        marker_of = {variable: k for k, variable in self._markers.items()}
        results: dict[int, list[int]] = {}
        for k, (variable, factors, children, _) in enumerate(self._buckets):
            tensors = [*factors, *(t for child in children for t in results.pop(child))]
            results[k] = self._multiply(
                tensors + ([marker_of[variable]] if variable in marker_of else [])
            )
        total = UNIT
        for tensor in [*self._constants, *(t for tensors in results.values() for t in tensors)]:
            total = self._pair(total, tensor)
        if not self._steps:
            self._pair(UNIT, UNIT)
        wanted = _above([*self._read_from.values(), *differentiated], self._steps)
        return Contraction(
            self._scopes,
            self._sizes,
            self._steps,
            self._read_from,
            wanted,
            self._markers,
            self._sparse,
        )

    def _multiply(self, tensors: list[int]) -> list[int]:
        """The product, as one tensor or as a large one and a small one that is still to come."""
        dense = sorted((t for t in tensors if t not in self._sparse), key=self._entries.__getitem__)
        sparse = [t for t in tensors if t in self._sparse]
        if len(dense) > 1 and not sparse and self._entries[dense[-1]] > _LARGE:
            large = dense.pop()
            small, *others = sorted(
                dense, key=lambda t: -len(self._scopes[t] & self._scopes[large])
            )
            for tensor in others:
                if self._merging_pays(large, small, tensor):
                    small = self._pair(small, tensor)
                else:
                    large, small = self._pair(large, small), tensor
            return [large, small]
        product, *others = (dense or [UNIT]) + sparse
        for tensor in others or [UNIT] * any(self._uses[v] == 1 for v in self._scopes[product]):
            product = self._pair(product, tensor)
        return [product]

    def _merging_pays(self, large: int, first: int, second: int) -> bool:
        a, b, c = self._scopes[large], self._scopes[first], self._scopes[second]
        ab, bc, abc = self._kept(a, b), self._kept(b, c), self._kept(a, b, c)
        in_turn = self._cost(a, b, ab) + self._cost(ab, c, abc)
        return self._cost(b, c, bc) + self._cost(a, bc, abc) < in_turn

    def _cost(self, a: frozenset[int], b: frozenset[int], result: frozenset[int]) -> float:
        return sum(map(self._count, (a, b, result))) + self._count(a | b) / _PRODUCTS_PER_PASS

    def _kept(self, *scopes: frozenset[int]) -> frozenset[int]:
        """The variables of some tensors that other tensors have too."""
        union, uses = frozenset().union(*scopes), self._uses
        inner = [v for v in union if uses[v] <= len(scopes)]
        return union.difference([v for v in inner if uses[v] <= sum([v in s for s in scopes])])

    def _count(self, scope: frozenset[int]) -> int:
        return math.prod(map(self._sizes.__getitem__, scope))

    def _pair(self, left: int, right: int) -> int:
        a, b, uses = self._scopes[left], self._scopes[right], self._uses
        for tensor in (left, right):
            if tensor < self._leaves and tensor not in self._sparse:
                for variable in self._unread & self._scopes[tensor]:
                    self._unread.remove(variable)
                    self._read_from[variable] = tensor
        for variable in a & b:
            uses[variable] -= 1
        result = len(self._scopes)
        scope = self._scopes[result] = frozenset([v for v in a | b if uses[v] > 1])
        self._entries[result] = self._count(scope)
        self._steps.append(Step(left, right, result))
        return result
