"""The results of the methods other than queries and samples, as tables and pictures."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from cprbn.api.showing import Rows, Tabular
from cprbn.api.worker import isolated
from cprbn.errors import LimitError
from cprbn.export import tree
from cprbn.limits import PICTURE_NODES, Limits
from cprbn.tasks import results

WITHHELD = "a chance of exactly 0 or 1 is left out, and its derivative withheld"


class MostProbable(Tabular, results.MostProbable):
    """The values that `mpe` finds."""

    def _columns(self) -> Sequence[str]:
        return ("atom", "value")

    def _rows(self) -> Rows:
        return self.assignment.items()

    def _caption(self) -> str:
        return f"Probability {self.probability:.6g}, log {self.log_probability:.6g}."


class Explanations(Tabular, dict[str, results.Explanation]):
    """An explanation for each query. The table has a row for each outcome and each failure."""

    def _columns(self) -> Sequence[str]:
        return ("query", "probability", *results.Outcome._fields, "note")

    def _rows(self) -> Rows:
        for query, (chance, outcomes, withheld, failures) in self.items():
            notes = [(None, source, WITHHELD) for source in withheld]
            rows: list[tuple[object, ...]] = [(*outcome, None) for outcome in outcomes]
            rows += [
                (atom, None, None, None, source, None, note)
                for atom, source, note in [
                    *notes,
                    *((f.atom, f.source, f.reason) for f in failures),
                ]
            ]
            yield from ((query, chance, *row) for row in rows or [(None,) * 7])


class Tree(Tabular, tree.Tree):
    """An execution model. Jupyter draws it, or lists its nodes if it is too large to draw."""

    def _columns(self) -> Sequence[str]:
        return tree.Node._fields

    def _rows(self) -> Rows:
        return self.nodes

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """A notebook prefers HTML to SVG, so the picture takes its place."""
        if len(self.nodes) > PICTURE_NODES:
            return {}
        try:
            svg = isolated(partial(_drawn, self), Limits())
        except LimitError:  # there is no Graphviz
            return {}
        return {"image/svg+xml": svg, "text/html": svg[svg.index("<svg") :]}


def _drawn(found: tree.Tree) -> str:
    from cprbn.tasks.tree import picture

    return picture(found, ".svg")


class Network(NamedTuple):
    """`atoms` has each atom's node in a .net or .bif file, and `evidence` each observed state."""

    atoms: dict[str, str]
    evidence: dict[str, str]
    text: str  # of the file
    suffix: str

    def __repr__(self) -> str:
        return f"<a network, as {len(self.text):,} characters of {self.suffix}>"

    def _repr_svg_(self) -> str | None:
        return self.text if self.suffix == ".svg" else None
