"""A theory without loops as a network of many-valued variables.

Atoms that are caused only by events with exclusive bodies, as the rows of a probability table
are, become the values of one variable. Any other event with several heads is a variable itself.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NamedTuple

from cprbn.graphs import Partition, components, postorder
from cprbn.ground.theory import Aggregate, Event, Literals, Theory, causes, definition, inputs_of
from cprbn.plan.forms import (
    NONE,
    Block,
    Cause,
    Condition,
    Form,
    Node,
    Sums,
    Test,
    are_exclusive,
    are_exhaustive,
    combinations,
    mask_of,
)
from cprbn.plan.rewrites.totals import ceiling
from cprbn.program.terms import predicate

# Causes share a table if it has no more entries than this, or this many for each cause.
_SMALL_TABLE = 32
_ENTRIES_PER_CAUSE = 8
_ENTRIES_PER_FULL_ROW = 2_000  # which cost less than the gate that the row would otherwise be

Row = tuple[Condition, tuple[int, ...], tuple[float, ...]]  # a cause, its values and their chances
Unit = tuple[int, ...]  # atoms that may turn out to be the values of one variable


class Network(NamedTuple):
    nodes: list[Node]  # each after its parents
    tests: dict[int, Test]  # what it means for each atom to hold


def build_network(theory: Theory, roots: Iterable[int]) -> Network:
    caused_by = causes(len(theory.names), theory.events)
    inputs = inputs_of(theory)
    atoms = postorder(roots, inputs.__getitem__)
    maker = _Maker(theory, caused_by, set(atoms))
    for level in _levels(_units(atoms, inputs, theory.events), inputs):
        maker.add_level(level)
    return Network(maker.nodes, maker.tests)


def _levels(units: Iterable[Unit], inputs: list[list[int]]) -> list[list[Unit]]:
    """Each unit reads only those of lower levels."""
    levels: list[list[Unit]] = []
    above = [0] * len(inputs)  # for each atom, the lowest level that can read it
    for unit in units:
        level = max([above[b] for atom in unit for b in inputs[atom]], default=0)
        for atom in unit:
            above[atom] = level + 1
        if level == len(levels):
            levels.append([])
        levels[level].append(unit)
    return levels


def _units(atoms: list[int], inputs: list[list[int]], events: Iterable[Event]) -> Iterator[Unit]:
    """Atoms that share a head make a unit, unless it would read itself. Causes come first."""
    wanted = set(atoms)
    heads = (wanted.intersection(event.heads) for event in events if len(event.heads) > 1)
    if not (shared := [group for group in heads if len(group) > 1]):
        yield from zip(atoms)
        return
    partition = Partition(len(inputs))
    for first, *others in shared:
        for head in others:
            partition.join(first, head)
    leader = {atom: partition.find(atom) for atom in atoms}
    members: dict[int, list[int]] = {}
    for atom in atoms:
        members.setdefault(leader[atom], []).append(atom)
    reads = {u: {leader[b] for atom in unit for b in inputs[atom]} for u, unit in members.items()}
    position = {atom: k for k, atom in enumerate(atoms)}
    for component in components(members, reads.__getitem__):
        if len(component) > 1 or component[0] in reads[component[0]]:
            yield from zip(
                sorted((a for u in component for a in members[u]), key=position.__getitem__)
            )
        else:
            yield tuple(sorted(members[component[0]]))


class _Passing(dict[int, Test]):
    """For each literal, the values of a variable under which it holds."""

    def __init__(self, tests: dict[int, Test], domains: list[int]) -> None:
        self._tests, self._domains = tests, domains
        self.trivial: set[int] = set()  # literals that hold always or never

    def __missing__(self, literal: int) -> Test:
        variable, mask = self._tests[abs(literal)]
        domain = self._domains[variable]
        found = self[literal] = variable, domain & (mask if literal > 0 else ~mask)
        if found[1] in (0, domain):
            self.trivial.add(literal)
        return found


class _Maker:
    def __init__(self, theory: Theory, caused_by: list[list[Event]], wanted: set[int]) -> None:
        self.nodes: list[Node] = []
        self.tests: dict[int, Test] = {}
        self._names, self._caused_by, self._wanted = theory.names, caused_by, wanted
        self._domains: list[int] = []
        self._passing = _Passing(self.tests, self._domains)
        self._choices: dict[int, dict[int, Test]] = {}  # by event, for each of its heads
        self._forms: dict[object, Form] = {}
        self._aggregates = {aggregate.atom: aggregate for aggregate in theory.aggregates}

    def add_level(self, units: list[Unit]) -> None:
        """Atoms of one predicate with the same parents are tried together, for certain rows."""
        siblings: dict[object, list[Unit]] = {}
        for unit in units:
            if unit[0] in self._aggregates:
                self._add_aggregate(self._aggregates[unit[0]])
            if unit[0] in self.tests:
                continue
            events = [event for atom in unit for event in self._caused_by[atom]]
            read = set().union(*[event.body for event in events])
            parents = frozenset([self._passing[literal][0] for literal in read])
            name = self._names[unit[0]]
            key = (predicate(name), parents) if name and parents else unit
            siblings.setdefault(key, []).append(unit)
        for group in siblings.values():
            if len(group) == 1 or not self._add_variable([a for unit in group for a in unit]):
                for unit in group:
                    if len(unit) == 1 or not self._add_variable(unit):
                        for atom in unit:
                            self._add_atom(atom)

    def _add_variable(self, atoms: Sequence[int]) -> bool:
        """Make the atoms the values of one variable, if no two of them can hold together."""
        value_of = {atom: value for value, atom in enumerate(atoms, 1)}
        events = {id(event): event for atom in atoms for event in self._caused_by[atom]}.values()
        if any(h in self._wanted and h not in value_of for event in events for h in event.heads):
            return False
        rows = [row for event in events if (row := self._row(event, value_of))]
        if not are_exclusive([condition for condition, _, _ in rows]):
            return False
        variable = self._node(rows)
        self.tests.update({atom: (variable, 1 << value) for atom, value in value_of.items()})
        return True

    def _add_atom(self, atom: int) -> None:
        rows: list[Row] = []
        for event in self._caused_by[atom]:
            if len(event.heads) > 1 and len(self._wanted.intersection(event.heads)) > 1:
                variable, mask = self._choice(event)[atom]
                if mask & self._domains[variable]:
                    rows.append((((variable, mask),), (1,), (1.0,)))
            elif row := self._row(event, {atom: 1}):
                rows.append(row)
        if len(rows) == 1 and len(rows[0][0]) == 1 and rows[0][1] == (1,):
            self.tests[atom] = rows[0][0][0]
        else:
            self.tests[atom] = (self._node(rows), 2)

    def _add_aggregate(self, aggregate: Aggregate) -> None:
        _, fold, start, body, weights, heads, totals = aggregate
        listed = (0, *sorted(set(weights))) if fold == "sum" else None
        value_of = {weight: value for value, weight in enumerate(listed or ())}
        items = [definition(w, (literal,)) for literal, w in zip(body, weights)]
        if start and not listed:
            items.append(definition(start, ()))
        rows = [self._row(item, value_of or {item.heads[0]: item.heads[0]}) for item in items]
        adding = Sums(listed, (0,), ceiling(aggregate)) if listed else None
        variable = self._node([row for row in rows if row], adding)
        sums = self.nodes[variable].form.sums
        position = {start + total: k for k, total in enumerate(sums.totals)} if sums else None
        self.tests[aggregate.atom] = (variable, 0)
        for head, total in zip(heads, totals):
            value = total if position is None else position.get(total)
            self.tests[head] = (variable, 0 if value is None else 1 << value)

    def _choice(self, event: Event) -> dict[int, Test]:
        if id(event) not in self._choices:
            heads = dict.fromkeys(head for head in event.heads if head in self._wanted)
            value_of = {head: value for value, head in enumerate(heads, 1)}
            row = self._row(event, value_of)
            variable = self._node([row] if row else [])
            self._choices[id(event)] = {h: (variable, 1 << v) for h, v in value_of.items()}
        return self._choices[id(event)]

    def _row(self, event: Event, value_of: dict[int, int]) -> Row | None:
        """None if the body cannot hold. Heads without a value count as nothing happening."""
        if (condition := self._condition(event.body)) is None:
            return None
        chances = {0: event.rest} if event.rest else {}
        for head, chance in zip(event.heads, event.chances):
            value = value_of.get(head, 0)
            chances[value] = chances[value] + chance if value in chances else chance
        return condition, tuple(chances), tuple(chances.values())

    def _condition(self, body: Literals) -> Condition | None:
        condition = tuple(map(self._passing.__getitem__, body))
        if len(dict(condition)) == len(body) and self._passing.trivial.isdisjoint(body):
            return condition
        masks: dict[int, int] = {}
        for variable, mask in condition:
            masks[variable] = masks.get(variable, -1) & mask
        if not all(masks.values()):
            return None
        return tuple([(v, mask) for v, mask in masks.items() if mask != self._domains[v]])

    def _node(self, rows: list[Row], sums: Sums | None = None) -> int:
        """A variable for the highest value that the rows pick, or for the sum of their weights."""
        slots: dict[int, int] = {}
        tests = dict.fromkeys(chain.from_iterable([condition for condition, _, _ in rows]))
        local = {test: (slots.setdefault(test[0], len(slots)), test[1]) for test in tests}
        pattern = tuple([(tuple(map(local.__getitem__, row[0])), row[1]) for row in rows])
        domains = tuple([self._domains[variable] for variable in slots])
        form = self._forms.get((pattern, domains, sums))
        if form is None:
            form = _form(pattern, domains)
            form = self._forms[pattern, domains, sums] = _summing(form, sums) if sums else form
        wide = {
            cause.first
            for block in form.blocks
            if len(block.parents) > 3 and not _fits(block.causes, block.parents, domains)
            for cause in block.causes
        }
        if wide:
            return self._node(self._with_short_conditions(rows, wide))
        self.nodes.append(Node(form, tuple(slots), tuple([c for row in rows for c in row[2]])))
        self._domains.append(form.domain)
        return len(self.nodes) - 1

    def _with_short_conditions(self, rows: list[Row], wide: set[int]) -> list[Row]:
        """A long conjunction becomes the denial of a disjunction, which the planner can split."""
        result, first = [], 0
        for condition, values, chances in rows:
            if first in wide:
                failures = [((v, self._domains[v] & ~mask),) for v, mask in condition]
                fails = self._node([(failure, (1,), (1.0,)) for failure in failures])
                condition = ((fails, NONE),)
            result.append((condition, values, chances))
            first += len(values)
        return result


def _summing(form: Form, sums: Sums) -> Form:
    totals = reduce(sums.extended, form.blocks, sums.totals)
    return replace(form, domain=(1 << len(totals)) - 1, sums=sums._replace(totals=totals))


def _fits(found: Sequence[Cause], parents: Sequence[int], domains: Sequence[int]) -> bool:
    entries = combinations(parents, domains)
    if entries <= max(_SMALL_TABLE, _ENTRIES_PER_CAUSE * len(found)):
        return True
    # So many rows that each read every parent tie those together, whether or not they are a table.
    full = sum([len(cause.condition) == len(parents) for cause in found])
    return full >= len(parents) and entries <= _ENTRIES_PER_FULL_ROW * full


def _form(pattern: Sequence[tuple[Condition, tuple[int, ...]]], domains: Sequence[int]) -> Form:
    found, first = [], 0
    for condition, values in pattern:
        found.append(Cause(condition, values, first))
        first += len(values)
    domain = mask_of(value for cause in found for value in cause.values)

    def is_table(group: list[Cause], parents: Sequence[int]) -> bool:
        return _fits(group, parents, domains) and are_exclusive([c.condition for c in group])

    if is_table(found, range(len(domains))):
        complete = are_exhaustive([cause.condition for cause in found], domains)
        block = Block(tuple(range(len(domains))), tuple(found))
        return Form(domain if complete else domain | NONE, (block,), first)
    by_parents: dict[tuple[int, ...], list[Cause]] = {}
    for cause in found:
        by_parents.setdefault(tuple(sorted(v for v, _ in cause.condition)), []).append(cause)
    blocks = [
        Block(parents, tuple(part))
        for parents, group in by_parents.items()
        for part in ([group] if is_table(group, parents) else [[cause] for cause in group])
    ]
    return Form(domain | NONE, tuple(blocks), first)
