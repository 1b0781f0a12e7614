"""Cut a network, under its evidence, into parts that can be solved one by one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from cprbn.graphs import Partition, membership, postorder, reachable
from cprbn.plan.forms import BOOLEAN, NONE, Form, Node, Test, mask_of


class Slot(NamedTuple):
    form: Form | None  # None for an observed parent, whose own causes are in another part
    parents: tuple[int, ...]
    domain: int  # the values that the evidence leaves it


class Shape(NamedTuple):
    """All of a part but its numbers. Parts of equal shape share one plan and one circuit."""

    slots: tuple[Slot, ...]  # each after its parents
    asked: tuple[Test, ...]

    def offsets(self) -> list[int]:
        """Where each slot's chances start among the part's."""
        counts = (slot.form.chance_count if slot.form else 0 for slot in self.slots)
        return list(accumulate(counts, initial=0))

    def depths(self) -> list[int]:
        """The length of the longest chain of parents behind each slot."""
        depths: list[int] = []
        for slot in self.slots:
            depths.append(max([depths[parent] + 1 for parent in slot.parents], default=0))
        return depths


class Part(NamedTuple):
    shape: Shape
    chances: list[float]  # of all its nodes, in order
    asked: list[Test]  # as the network numbers them
    owns_evidence: bool  # P(evidence) is the product over the parts that do


def is_fixed(domain: int) -> bool:
    return not domain & (domain - 1)


def restrict(nodes: Sequence[Node], evidence: Iterable[Test]) -> list[int] | None:
    """Each variable's values under the evidence and what it plainly implies. None if it clashes."""
    domains = [node.form.domain for node in nodes]
    for variable, mask in evidence:
        domains[variable] &= mask
    for variable in reversed(range(len(nodes))):
        form, parents, _ = nodes[variable]
        domain = domains[variable]
        if not domain:
            return None
        if domain == form.domain or form.sums or (form.blocks[1:] and form.domain > BOOLEAN):
            continue
        able = []
        for cause in form.causes():
            outcomes = mask_of(cause.values)
            if outcomes & domain & ~NONE:
                able.append(cause)
            elif len(cause.condition) == 1 and not outcomes & NONE:
                slot, mask = cause.condition[0]
                domains[parents[slot]] &= ~mask
        if not domain & NONE and len(able) == 1:
            for slot, mask in able[0].condition:
                domains[parents[slot]] &= mask
    return domains


class Cutter:
    def __init__(
        self, nodes: Sequence[Node], domains: Sequence[int], asked: Iterable[Test]
    ) -> None:
        self._nodes, self._domains = nodes, domains
        # A parent with a known value carries no dependence.
        self._open = [[p for p in node.parents if not is_fixed(domains[p])] for node in nodes]
        self._asked: dict[int, list[Test]] = {}
        for test in dict.fromkeys(asked):
            self._asked.setdefault(test[0], []).append(test)
        observed = [v for v, node in enumerate(nodes) if domains[v] != node.form.domain]
        self._behind_evidence = set(reachable(observed, self._open.__getitem__))

    def components(self) -> list[list[int]]:
        """The independent sets of the variables that matter."""
        roots = [*self._behind_evidence, *self._asked]
        return self._connected(sorted(reachable(roots, self._open.__getitem__)))

    def whole(self, component: list[int]) -> Part:
        return self._part(component, component, owns_evidence=True)

    def by_query(self, component: list[int]) -> Iterator[Part]:
        """A part for the evidence, and one for each query beyond it, with just its ancestors."""
        behind = self._behind_evidence
        cores = self._connected([variable for variable in component if variable in behind])
        core_of = membership(cores)
        yield from map(self.whole, cores)
        done = set(core_of)
        for variable in reversed(component):
            if variable in self._asked and variable not in done:
                cone = postorder([variable], lambda v: () if v in behind else self._open[v])
                touched = dict.fromkeys(core_of[v] for v in cone if v in behind)
                members = [v for k in touched for v in cores[k]]
                members += [v for v in cone if v not in behind]
                yield self._part(members, [v for v in cone if v not in done], owns_evidence=False)
                done.update(cone)

    def _connected(self, variables: list[int]) -> list[list[int]]:
        position = {variable: k for k, variable in enumerate(variables)}
        partition = Partition(len(variables))
        for k, variable in enumerate(variables):
            for parent in self._open[variable]:
                partition.join(position[parent], k)
        return [[variables[k] for k in group] for group in partition.groups()]

    def _part(self, members: list[int], answered: list[int], *, owns_evidence: bool) -> Part:
        local: dict[int, int] = {}
        slots: list[Slot] = []
        chances: list[float] = []
        for variable in members:
            form, parents, numbers = self._nodes[variable]
            for parent in parents:
                if parent not in local:
                    local[parent] = len(slots)
                    slots.append(Slot(None, (), self._domains[parent]))
            local[variable] = len(slots)
            slots.append(Slot(form, tuple([local[p] for p in parents]), self._domains[variable]))
            chances += numbers
        asked = [test for variable in answered for test in self._asked.get(variable, ())]
        shape = Shape(tuple(slots), tuple([(local[variable], mask) for variable, mask in asked]))
        return Part(shape, chances, asked, owns_evidence)
