"""Say which case of a formula's table an event stands for."""

from collections.abc import Mapping

from cprbn.export.labels import shortened
from cprbn.graphs import reachable
from cprbn.ground.formulas.faint import is_rank
from cprbn.ground.theory import Event, Theory, inputs_of

_WIDTH = 200


class Conditions:
    def __init__(self, theory: Theory, labels: Mapping[int, str]) -> None:
        """`labels` has the modeller's own atoms."""
        self._labels, self._inputs = labels, inputs_of(theory)
        self._totals = {
            head: (whole, total)
            for whole in theory.aggregates
            for head, total in zip(whole.heads, whole.totals)
        }
        self._texts = {atom: "" for atom, name in enumerate(theory.names) if is_rank(name)}

    def __call__(self, event: Event) -> str:
        """What to add to its rule's text."""
        parts = dict.fromkeys(filter(None, map(self._literal, event.body)))
        return shortened(f" if {', '.join(parts)}", _WIDTH) if parts else ""

    def _literal(self, literal: int) -> str:
        if literal not in self._texts:
            self._texts[literal] = (
                self._named(literal) or self._count(literal) or self._some(literal)
            )
        return self._texts[literal]

    def _named(self, literal: int) -> str:
        label = self._labels.get(abs(literal))
        return "~" * (literal < 0) + label if label else ""

    def _count(self, literal: int) -> str:
        if abs(literal) not in self._totals:
            return ""
        whole, total = self._totals[abs(literal)]
        items = list(map(self._named, whole.body))
        if whole.fold != "sum" or len(set(whole.weights)) != 1 or not all(items):
            return ""
        count = (total - whole.start) // whole.weights[0]
        return f"{'not ' * (literal < 0)}exactly {count} of {_listed(items)}"

    def _some(self, literal: int) -> str:
        """For a helper: the nearest of the modeller's atoms that settle it."""
        behind = reachable([abs(literal)], lambda a: () if a in self._labels else self._inputs[a])
        items = [self._labels[atom] for atom in behind if atom in self._labels]
        return f"one case of {_listed(items)}" if items else ""


def _listed(items: list[str]) -> str:
    return "{" + ", ".join(items[:3]) + f", and {len(items) - 3:,} more" * (len(items) > 3) + "}"
