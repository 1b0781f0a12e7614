"""The ground theory as items, each with the members that it is about."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from cprbn.errors import InputError
from cprbn.graphs import components, membership, reachable
from cprbn.ground.builder import Builder
from cprbn.ground.formulas.graph import Applied, Graph
from cprbn.ground.formulas.instances import Formula, Instances
from cprbn.ground.question import Grounding, Observed
from cprbn.ground.theory import Aggregate, Event, definition
from cprbn.lift.members import Member, Members, Obstacle, constants_in, copies
from cprbn.limits import MEMBER_CASES
from cprbn.program.formulas import COMPLEMENT, MAX, MEAN, MIN, NOISY_OR, PRODUCT, SUM, Function
from cprbn.program.terms import Atom, Term

NOBODY: Members = frozenset()
_MOST_REPEATS = 10_000  # of one element, under a function that needs them listed


class Share(NamedTuple):
    """What some members add to a crowd: the part of a multiset that all their like make up."""

    crowd: int  # an atom that stands for the function's value on that part
    node: int


class Item(NamedTuple):
    what: Event | Formula | Share | Aggregate
    members: Members
    heads: tuple[int, ...]
    reads: tuple[int, ...]


class Ground:
    """A theory while its members are being eliminated."""

    def __init__(
        self, graph: Graph, names: list[Atom | None], label: Callable[[Term], str]
    ) -> None:
        self.graph, self.names, self.label = graph, names, label
        self.most_cases = MEMBER_CASES
        self.items: list[Item] = []
        self.about: dict[int, Members] = {}  # for each atom that is about any
        self.counted: set[Member] = set()  # those that a multiset ranges over
        self.crowds: dict[int, Function] = {}
        self.tests: dict[int, int] = {}  # the atom for each node that tests a count
        self.evidence: list[Observed] = []
        self.faults: dict[int, InputError] = {}

    def members(self, atoms: Iterable[int]) -> Members:
        return NOBODY.union(*(self.about.get(atom, NOBODY) for atom in atoms))

    def atom(self, members: Members) -> int:
        self.names.append(None)
        self.about[len(self.names) - 1] = members
        return len(self.names) - 1

    def add(self, what: Event | Formula | Share | Aggregate, members: Members = NOBODY) -> None:
        self.items.append(self.item(what, members))

    def item(self, what: Event | Formula | Share | Aggregate, members: Members) -> Item:
        heads: tuple[int, ...]
        if isinstance(what, Share):
            heads, reads = (what.crowd,), self.graph.atoms[what.node]
        elif isinstance(what, Formula):
            heads = what.event.heads
            reads = (*map(abs, what.event.body), *self.graph.atoms_of(what.nodes))
        else:
            heads, reads = what.heads, tuple(map(abs, what.body))
        return Item(what, members | self.members((*heads, *reads)), heads, reads)

    def inputs(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for item in self.items:
            for head in item.heads:
                found.setdefault(head, []).extend(item.reads)
        return found

    def describe(self, atoms: Iterable[int]) -> str:
        """The first of some atoms that has a name."""
        named = (self.label(name) for atom in atoms if (name := self.names[atom]) is not None)
        return next(named, "a subformula")


class _Crowds(Instances):
    """Gives each multiset a crowd in place of the elements that are about further members."""

    ground: Ground
    members_in: Callable[[Iterable[Term]], Members]

    def combine(self, function: Function, multiset: int, elements: Sequence[Event]) -> int:
        graph, ground = self.graph, self.ground
        fixed = ground.members([multiset])
        inner = SUM if function == MEAN else function
        operands, shares, size = list[int](), list[tuple[int, Members]](), 0
        for event in elements:
            node, extra = self.nodes(event)[0], self.members_in(event.binding) - fixed
            ground.counted |= extra
            size += (times := copies(extra, fixed))
            if ground.members(graph.atoms[node]) <= fixed:
                operands += self._repeated(inner, node, times, extra)
            else:
                shares.append((node, fixed | extra))
        if shares:
            if inner not in (SUM, MAX, MIN, PRODUCT, NOISY_OR):
                raise Obstacle(f"the value of {function.name} needs all its elements", shares[0][1])
            ground.crowds[crowd := ground.atom(fixed)] = inner
            for node, members in shares:
                ground.add(Share(crowd, node), members)
            operands = [
                *([graph.apply(inner, operands)] if operands else []),
                graph.indicator(crowd),
            ]
        whole = graph.apply(inner, operands)
        return (
            graph.apply(Function("over", (max(1, size),)), [whole]) if function == MEAN else whole
        )

    def _repeated(self, function: Function, node: int, times: int, extra: Members) -> list[int]:
        apply = self.graph.apply
        if times <= 1 or function in (MAX, MIN):
            return [node] * min(times, 1)
        if function == SUM:
            return [apply(PRODUCT, [self.graph.constant(times), node])]
        power = Function("power", (times,))
        if function == NOISY_OR:
            return [apply(COMPLEMENT, [apply(power, [apply(COMPLEMENT, [node])])])]
        if function != PRODUCT and times > _MOST_REPEATS:
            raise Obstacle(f"the value of {function.name} needs all its elements", extra)
        return [apply(power, [node])] if function == PRODUCT else [node] * times


def items_of(
    builder: Builder,
    grounding: Grounding,
    members: Mapping[Term, Member],
    label: Callable[[Term], str],
) -> Ground:
    """Only what the question needs."""

    def members_in(terms: Iterable[Term]) -> Members:
        return frozenset(members[c] for term in terms for c in constants_in(term) if c in members)

    crowds = _Crowds(grounding.theory, builder.numbers, [*grounding.roots(), *builder.read])
    ground = crowds.ground = Ground(crowds.graph, list(grounding.theory.names), label)
    crowds.members_in = members_in
    for atom, name in enumerate(builder.names):
        if isinstance(name, tuple) and (about := members_in([name])):
            ground.about[atom] = about
    for event in crowds.theory.events:  # a helper for an event's several bodies has no name
        if len(event.body) == 1 and builder.names[abs(event.body[0])] is None:
            ground.about[abs(event.body[0])] = members_in(event.binding)
    for event in crowds.plain_events():
        ground.add(event, members_in(event.binding))
    for aggregate in crowds.theory.aggregates:
        ground.add(aggregate)
    for formula in crowds.formulas():
        ground.add(_hoisted(formula, ground), members_in(formula.event.binding))
    for root in dict.fromkeys(grounding.roots()):
        if crowds.settled.get(root):
            ground.add(definition(root, ()))
    inputs = ground.inputs()
    needed = set(reachable(grounding.roots(), lambda atom: inputs.get(atom, ())))
    ground.items = [item for item in ground.items if not needed.isdisjoint(item.heads)]
    return ground


def _hoisted(formula: Formula, ground: Ground) -> Formula | Event:
    """A test on a count is decided once, however many members' atoms repeat it."""
    event, node = formula.event, ground.graph.nodes[formula.nodes[0]]
    key, function = formula.nodes[0], node.function if isinstance(node, Applied) else SUM
    is_test = function.name in ("reaches", "equals") and not function.code
    if not is_test or ground.members(ground.graph.atoms[key]):
        return formula
    if key not in ground.tests:
        ground.tests[key] = ground.atom(NOBODY)
        ground.add(Formula(event._replace(heads=(ground.tests[key],), body=()), formula.nodes))
    return definition(event.heads[0], (*event.body, ground.tests[key]))


def check(ground: Ground) -> None:
    """For what no elimination can handle."""
    inputs = ground.inputs()
    loops = list(components(inputs, lambda atom: inputs.get(atom, ())))
    loop_of = membership(loops)
    for item in ground.items:
        # Feedback is guessed and then checked, which would let a loop be its own cause.
        fed = {loop_of[atom] for atom in item.reads}
        for head in item.heads:
            if loop_of[head] in fed and ground.members([head]) != item.members:
                name = ground.describe([head, *loops[loop_of[head]]])
                reason = f"{name} is on a loop that runs through several objects"
                raise Obstacle(reason, item.members)
    for item in ground.items:
        for crowd in ground.crowds.keys() & item.reads:
            if item.members != ground.members([crowd]):
                reason = f"{ground.describe(item.heads)} reads a total over a whole class"
                raise Obstacle(reason, item.members)
