"""Write tables as events with exclusive bodies, and the totals that they read as aggregates."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array
from cprbn.ground.formulas.tables import Scope, Tables, Term
from cprbn.ground.theory import Aggregate, Event, Literals, definition
from cprbn.program.terms import Atom

_FEW_CLASSES = 8

Classes = tuple[tuple[int, ...], ...]  # of a variable's values, by their positions


class Rows(NamedTuple):
    """A table without the distinctions that make no difference."""

    axes: list[tuple[int, Classes]]
    entries: list[Any]  # for each choice of classes, the last variable changing fastest


def rows_of(scope: Scope, table: Array) -> Rows:
    """The table has an axis for each variable, and one more for the numbers of an entry."""
    axes = []
    for axis, variable in enumerate(scope):
        alike: dict[bytes, list[int]] = {}
        for position, part in enumerate(np.moveaxis(table, axis, 0)):
            alike.setdefault(part.tobytes(), []).append(position)
        table = table.take([positions[0] for positions in alike.values()], axis)
        if len(alike) > 1:
            axes.append((variable, tuple(map(tuple, alike.values()))))
    return Rows(axes, table.reshape(-1, table.shape[-1]).tolist())


class Writer:
    def __init__(self, names: list[Atom | None], tables: Tables) -> None:
        self.events: list[Event] = []
        self.names, self._tables = names, tables
        self._aggregates: dict[int, Aggregate] = {}  # by variable
        self._results: dict[int, dict[int, int]] = {}
        self._made: dict[Hashable, Any] = {}

    def atom(self, name: Atom | None = None) -> int:
        self.names.append(name)
        return len(self.names) - 1

    def aggregates(self) -> list[Aggregate]:
        return [
            found._replace(heads=tuple(results.values()), totals=tuple(results))
            for variable, found in self._aggregates.items()
            if (results := self._results[variable])
        ]

    def cases(self, rows: Rows) -> Iterator[tuple[Literals, Any]]:
        """Each entry, and the literals under which it applies."""
        choices = product(*[self._literals(*axis) for axis in rows.axes])
        return zip((sum(choice, ()) for choice in choices), rows.entries)

    def exclusive_atoms(self, count: int, kind: str = "$case") -> list[int]:
        """Their common name has the planner try them as the values of one variable."""
        name = f"{kind}{len(self.names)}"
        return [self.atom(name) for _ in range(count)]

    def _literals(self, variable: int, classes: Classes) -> Sequence[Literals]:
        if variable > 0:
            return (-variable,), (variable,)
        if (variable, classes) not in self._made:
            self._made[variable, classes] = self._class_literals(variable, classes)
        found: Sequence[Literals] = self._made[variable, classes]
        return found

    def _class_literals(self, variable: int, classes: Classes) -> list[Literals]:
        """The class of the highest total is "none of the others", so a count can stop early."""
        top = max(classes, key=max) if len(classes) <= _FEW_CLASSES else None
        members = {
            k: [self._result(variable, at) for at in c]
            for k, c in enumerate(classes)
            if c is not top
        }
        if all(len(results) == 1 for results in members.values()):
            atoms = {k: results[0] for k, results in members.items()}
        else:
            atoms = dict(zip(members, self.exclusive_atoms(len(members))))
            self.events += [definition(atoms[k], (r,)) for k in members for r in members[k]]
        others = tuple(-atom for atom in atoms.values())
        return [(atoms[k],) if k in atoms else others for k in range(len(classes))]

    def _result(self, variable: int, position: int) -> int:
        if variable not in self._aggregates:
            fold, terms = self._tables.totals[variable]
            body, weights = zip(*[item for term in terms for item in self._items(term)])
            self._aggregates[variable] = Aggregate(self.atom(), fold, 0, body, weights, (), ())
            self._results[variable] = {}
        results, total = self._results[variable], self._tables.values[variable][position]
        return results.get(total) or results.setdefault(total, self.atom())

    def _items(self, term: Term) -> list[tuple[int, int]]:
        """A literal for each weight above 0 that a term can have."""
        if len(term.weights) == 2 and term.scope[0] > 0 and not min(term.weights):
            return [(term.scope[0] if term.weights[1] else -term.scope[0], max(term.weights))]
        if term not in self._made:
            weights = sorted(set(term.weights) - {0})
            rank = {weight: k for k, weight in enumerate(weights)}
            table = np.reshape(
                [rank.get(w, -1) for w in term.weights], (*self._tables.shape(term.scope), 1)
            )
            cases = [(body, k) for body, (k,) in self.cases(rows_of(term.scope, table)) if k >= 0]
            atoms = self.exclusive_atoms(len(weights))
            self.events += [definition(atoms[k], body) for body, k in cases]
            self._made[term] = list(zip(atoms, weights))
        items: list[tuple[int, int]] = self._made[term]
        return items
