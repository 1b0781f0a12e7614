"""The result of `tree`."""

from collections.abc import Sequence
from functools import partial

from cprbn.api.isolation.parent import isolated
from cprbn.api.results.tabular import Rows, Tabular
from cprbn.errors import LimitError
from cprbn.export import tree
from cprbn.limits import PICTURE_NODES, Limits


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
