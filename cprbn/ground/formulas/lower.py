"""Replace each event whose chances are formulas by events whose chances are numbers."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import numpy as np

from cprbn import progress
from cprbn.errors import Error, InputError, LimitError
from cprbn.ground.formulas.cut import Cut
from cprbn.ground.formulas.faint import write_cases
from cprbn.ground.formulas.functions import FAINT, Array, Number
from cprbn.ground.formulas.graph import Graph
from cprbn.ground.formulas.instances import Formula, Instances
from cprbn.ground.formulas.mixture import is_wide_sum, mixture_of, write_mixture
from cprbn.ground.formulas.tables import Scope, Table, Tables, TooManyCases, joined
from cprbn.ground.formulas.writer import Rows, Writer, rows_of
from cprbn.ground.theory import Event, Theory, definition
from cprbn.limits import FORMULA_DEPTH
from cprbn.program.probabilities import ROUNDING_EXCESS
from cprbn.program.terms import Atom, Term

_FEW_ATOMS = 4  # are tabulated without looking for a total
_MANY_ATOMS = 8  # above this, a table leaves out the cases that the evidence excludes


class Lowering:
    def __init__(
        self, graph: Graph, names: list[Atom | None], label: Callable[[Term], str]
    ) -> None:
        """New atoms are added to `names`."""
        self.graph = graph
        self.folded = Tables(graph, folding=True)
        self.writer = Writer(names, self.folded)
        self.faults: dict[int, InputError] = {}  # each is an error if its atom can hold
        self.assumed: set[int] = set()  # observed atoms, without whose values the rows are too few
        self.cut: Cut | None = None
        self._names, self._label = names, label
        self._plain = Tables(graph, folding=False)
        self._rows_by_shape: dict[tuple[int, ...], Rows] = {}

    def lower(self, formulas: Iterable[Formula], observed: Mapping[int, bool]) -> None:
        """Write events to the writer."""
        given = [self._given(*formula, observed) for formula in formulas]
        # Sums come last, when it is known which of them have a total anyway.
        given.sort(key=lambda pair: is_wide_sum(self.graph, pair[1][0], self.folded))
        for done, (event, roots) in enumerate(given):
            progress.report("tabulating formulas", done / len(given))
            place = event.rule.place if event.rule else None
            try:
                self._write(event, roots)
            except TooManyCases:
                raise LimitError(
                    f"{self.subject(event)} reads {len(self.graph.atoms_of(roots)):,} uncertain "
                    f"atoms, and takes a table of more than {self.folded.most:,} cases",
                    place,
                    "Observe some of them, or round the weights so that more sums coincide.",
                ) from None
            except Error as error:
                raise error.at(place) from None

    def theory(self, instances: Instances) -> Theory:
        """With the events that have been written in place of the formulas."""
        facts = [definition(atom, ()) for atom, holds in instances.settled.items() if holds]
        events = (*facts, *instances.plain_events(), *self.writer.events)
        aggregates = (*instances.theory.aggregates, *self.writer.aggregates())
        return Theory(tuple(self._names), events, aggregates)

    def subject(self, event: Event) -> str:
        name = self._names[event.heads[0]]
        return "this formula" if name is None else f"the formula for {self._label(name)}"

    def _given(
        self, event: Event, roots: tuple[int, ...], observed: Mapping[int, bool]
    ) -> tuple[Event, tuple[int, ...]]:
        atoms = self.graph.atoms_of(roots)
        known = {a: self.graph.constant(observed[a]) for a in atoms if a in observed}
        if len(atoms) <= _MANY_ATOMS or not known:
            return event, roots
        self.assumed.update(known)
        return event, self.graph.replaced(roots, known)

    def _write(self, event: Event, roots: tuple[int, ...]) -> None:
        linear = len(roots) == 1 and is_wide_sum(self.graph, roots[0], self.folded)
        if linear and (mixture := mixture_of(self.graph, roots[0], self.folded)):
            write_mixture(mixture, event, self.writer)
            return
        fault, cases = 0, []
        for literals, (*chances, rest, wrong) in self.writer.cases(self._rows(event, roots)):
            body = event.body + literals
            cases.append(event._replace(chances=tuple(chances), rest=rest, body=body))
            if wrong:
                if not fault:
                    fault = self.writer.atom()
                    self.faults[fault] = self.out_of_range(event, wrong)
                self.writer.events.append(definition(fault, body))
        write_cases(cases, self.writer)

    def out_of_range(self, event: Event, value: float) -> InputError:
        fault = "has no value" if np.isnan(value) else "leaves [0, 1]"
        return InputError(
            f"{self.subject(event)} {fault} in some possible world",
            event.rule and event.rule.place,
            "ll-reg needs a sum of 0 or more, and atleast and exactly need elements in [0, 1]."
            if np.isnan(value)
            else f"It can come to {value:.10g}, which is not a probability.",
        )

    def _rows(self, event: Event, roots: tuple[int, ...]) -> Rows:
        atoms = self.graph.atoms_of(roots)
        if len(atoms) > _FEW_ATOMS:
            with suppress(TooManyCases):
                tables = [self.folded[root] for root in roots]
                if self.folded.cases(tables) <= 2 ** len(atoms):
                    return self._rows_of(event, tables, self.folded)
        if 2 ** len(atoms) > self.folded.most:
            raise TooManyCases
        # With their atoms renumbered, the instances of a formula share one table.
        local = {atom: self.graph.indicator(k) for k, atom in enumerate(atoms, 1)}
        shape = self.graph.replaced(roots, local)
        if shape not in self._rows_by_shape:
            tables = [self._plain[root] for root in shape]
            self._rows_by_shape[shape] = self._rows_of(event, tables, self._plain)
        axes, entries = self._rows_by_shape[shape]
        return Rows([(atoms[k - 1], classes) for k, classes in axes], entries)

    def _rows_of(self, event: Event, heads: list[Table], tables: Tables) -> Rows:
        scope, table = chances_of(heads, tables)
        chances = table[..., :-1]
        too_faint = chances < -FORMULA_DEPTH
        largest = float(chances[too_faint].max(initial=-np.inf))
        if largest > (self.cut.log if self.cut else -np.inf):
            self.cut = Cut(largest, self.subject(event), event.rule and event.rule.place)
        chances[too_faint] = 0
        return rows_of(scope, table)


def chances_of(heads: list[Table], tables: Tables) -> tuple[Scope, Array]:
    """An entry has each head's chance, the rest, and a value that is no probability or else 0.

    A chance that is too small for a double is given as its logarithm, which is negative.
    """
    scope = joined(heads)
    numbers = [tables.spread(head, scope) for head in heads]
    wrong: Array = 0.0
    for value, _ in numbers:
        wrong = np.where((value >= 0) & (value <= 1 + ROUNDING_EXCESS), wrong, value)
    # Several heads are the values of one variable, and leave nothing.
    columns = [*(number.value for number in numbers), numbers[0].rest if len(heads) == 1 else 0.0]
    # Where there is no value, any distribution will do, as that is a fault if it can happen.
    columns = [np.where(np.isnan(wrong), 1 / len(columns), np.clip(c, 0, 1)) for c in columns]
    for k, head in enumerate(heads):
        if head.odds is not None:
            odds = tables.spread(Table(head.scope, Number(head.odds, head.odds)), scope).value
            columns[k] = np.where(odds < -FAINT, odds, columns[k])
            if len(heads) == 1:
                columns[-1] = np.where(odds > FAINT, -odds, columns[-1])
    table = [np.broadcast_to(column, tables.shape(scope)) for column in (*columns, wrong)]
    return scope, np.stack(table, axis=-1) + 0.0


def logs_of(chances: Array) -> Array:
    """Of numbers from `chances_of`."""
    with np.errstate(divide="ignore"):
        return np.where(chances < 0, chances, np.log(np.abs(chances)))
