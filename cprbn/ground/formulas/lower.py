"""Replace each event whose chances are formulas by events whose chances are numbers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from cprbn import progress
from cprbn.errors import Error, InputError, LimitError
from cprbn.ground.formulas.functions import Array
from cprbn.ground.formulas.graph import Graph
from cprbn.ground.formulas.instances import Instances
from cprbn.ground.formulas.mixture import is_wide_sum, mixture_of, write_mixture
from cprbn.ground.formulas.tables import Table, Tables, TooManyCases, joined
from cprbn.ground.formulas.writer import Rows, Writer, rows_of
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Event, Theory, definition
from cprbn.limits import FORMULA_CASES
from cprbn.program.probabilities import ROUNDING_EXCESS
from cprbn.program.rules import CHANCE, ELEMENT
from cprbn.program.terms import Atom, Term

_FEW_ATOMS = 4  # are tabulated without looking for a total
_MANY_ATOMS = 8  # above this, a table leaves out the cases that the evidence excludes


class Lowered(NamedTuple):
    theory: Theory
    faults: dict[int, InputError]  # each is an error if its atom can hold
    assumed: set[int]  # observed atoms, without whose values the theory is incomplete


def lower(
    theory: Theory,
    numbers: Mapping[Atom, int],
    read: Sequence[int],
    observed: Mapping[int, bool],
    label: Callable[[Term], str],
) -> Lowered:
    """`read` has the atoms that the formulas read."""
    roles: dict[str | None, list[Event]] = {None: [], CHANCE: [], ELEMENT: []}
    for event in theory.events:
        roles[event.rule and event.rule.role].append(event)
    # Until a formula is evaluated, its event can go either way.
    guards = [abs(literal) for event in roles[ELEMENT] for literal in event.body]
    others = theory._replace(events=(*roles[None], *roles[CHANCE]))
    settled = simplify(others, [*read, *guards])[1]
    elements = [e for e in roles[ELEMENT] if all(settled[abs(b)] == (b > 0) for b in e.body)]
    lowering = _Lowering(theory, label)
    instances = Instances(lowering.graph, elements, numbers, settled)
    lowering.writer.events += roles[None]
    events = [lowering.given(event, instances.nodes(event), observed) for event in roles[CHANCE]]
    # Sums come last, when it is known which of them have a total anyway.
    events.sort(key=lambda pair: is_wide_sum(lowering.graph, pair[1][0], lowering.folded))
    for done, (event, roots) in enumerate(events):
        progress.report("tabulating formulas", done / len(events))
        try:
            lowering.write(event, roots)
        except TooManyCases:
            raise LimitError(
                f"{lowering.subject(event)} reads {len(lowering.graph.atoms_of(roots)):,} "
                f"uncertain atoms, and takes a table of more than {FORMULA_CASES:,} cases",
                event.rule and event.rule.place,
                "Observe some of them, or round the weights so that more of their sums coincide.",
            ) from None
        except Error as error:
            raise error.at(event.rule and event.rule.place) from None
    return Lowered(lowering.writer.theory(), lowering.faults, lowering.assumed)


class _Lowering:
    def __init__(self, theory: Theory, label: Callable[[Term], str]) -> None:
        self.graph = Graph()
        self.folded = Tables(self.graph, folding=True)
        self.writer = Writer(theory, self.folded)
        self.faults: dict[int, InputError] = {}
        self.assumed: set[int] = set()
        self._names, self._label = theory.names, label
        self._plain = Tables(self.graph, folding=False)
        self._rows_by_shape: dict[tuple[int, ...], Rows] = {}

    def subject(self, event: Event) -> str:
        name = self._names[event.heads[0]]
        return "this formula" if name is None else f"the formula for {self._label(name)}"

    def given(
        self, event: Event, roots: tuple[int, ...], observed: Mapping[int, bool]
    ) -> tuple[Event, tuple[int, ...]]:
        atoms = self.graph.atoms_of(roots)
        known = {a: self.graph.constant(observed[a]) for a in atoms if a in observed}
        if len(atoms) <= _MANY_ATOMS or not known:
            return event, roots
        self.assumed.update(known)
        return event, self.graph.replaced(roots, known)

    def write(self, event: Event, roots: tuple[int, ...]) -> None:
        linear = len(roots) == 1 and is_wide_sum(self.graph, roots[0], self.folded)
        if linear and (mixture := mixture_of(self.graph, roots[0], self.folded)):
            write_mixture(mixture, event, self.writer)
            return
        fault = 0
        for literals, (*chances, rest, wrong) in self.writer.cases(self._rows(roots)):
            body = event.body + literals
            self.writer.events.append(event._replace(chances=tuple(chances), rest=rest, body=body))
            if wrong:
                if not fault:
                    fault = self.writer.atom()
                    self.faults[fault] = self._out_of_range(event, wrong)
                self.writer.events.append(definition(fault, body))

    def _out_of_range(self, event: Event, value: float) -> InputError:
        fault = "has no value" if np.isnan(value) else "leaves [0, 1]"
        return InputError(
            f"{self.subject(event)} {fault} in some possible world",
            event.rule and event.rule.place,
            "ll-reg needs a sum of 0 or more, and atleast and exactly need elements in [0, 1]."
            if np.isnan(value)
            else f"It can come to {value:.10g}, which is not a probability.",
        )

    def _rows(self, roots: tuple[int, ...]) -> Rows:
        atoms = self.graph.atoms_of(roots)
        if len(atoms) > _FEW_ATOMS:
            with suppress(TooManyCases):
                tables = [self.folded[root] for root in roots]
                if self.folded.cases(tables) <= 2 ** len(atoms):
                    return _chances(tables, self.folded)
        if 2 ** len(atoms) > FORMULA_CASES:
            raise TooManyCases
        # With their atoms renumbered, the instances of a formula share one table.
        local = {atom: self.graph.indicator(k) for k, atom in enumerate(atoms, 1)}
        shape = self.graph.replaced(roots, local)
        if shape not in self._rows_by_shape:
            tables = [self._plain[root] for root in shape]
            self._rows_by_shape[shape] = _chances(tables, self._plain)
        axes, entries = self._rows_by_shape[shape]
        return Rows([(atoms[k - 1], classes) for k, classes in axes], entries)


def _chances(heads: list[Table], tables: Tables) -> Rows:
    """An entry has each head's chance, the rest, and a value that is no probability or else 0."""
    scope = joined(heads)
    numbers = [tables.spread(head, scope) for head in heads]
    wrong: Array = 0.0
    for value, _ in numbers:
        wrong = np.where((value >= 0) & (value <= 1 + ROUNDING_EXCESS), wrong, value)
    # Several heads are the values of one variable, and leave nothing.
    columns = [*(number.value for number in numbers), numbers[0].rest if len(heads) == 1 else 0.0]
    # Where there is no value, any distribution will do, as that is a fault if it can happen.
    columns = [np.where(np.isnan(wrong), 1 / len(columns), np.clip(c, 0, 1)) for c in columns]
    table = [np.broadcast_to(column, tables.shape(scope)) for column in (*columns, wrong)]
    return rows_of(scope, np.stack(table, axis=-1) + 0.0)
