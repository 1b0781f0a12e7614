"""The graph of a network's relations, in Graphviz's DOT language."""

from collections.abc import Sequence

from cprbn.export.bayes.nodes import Kind, Node
from cprbn.export.labels import shortened
from cprbn.export.pictures.graphviz import html_text, tooltip
from cprbn.export.pictures.network import HEADER, STYLES, check_size
from cprbn.program.rules import Dependence


def relations_dot(dependences: Sequence[Dependence]) -> str:
    """An arrow's tooltip has its parent formulas."""
    numbers = {name: k for k, name in enumerate(dict.fromkeys(d.relation for d in dependences))}
    formulas: list[dict[int, list[str]]] = [{} for _ in numbers]
    for relation, parent, formula in dependences:
        if parent is not None:
            formulas[numbers[relation]].setdefault(numbers[parent], []).append(formula)
    check_size([Node(name, Kind.ATOM, parents=tuple(formulas[k])) for name, k in numbers.items()])
    lines = [HEADER]
    for name, k in numbers.items():
        lines.append(f"  n{k} [{STYLES[Kind.ATOM]} label=<{html_text(shortened(name, 60))}>]")
        for source, texts in formulas[k].items():
            lines.append(f"  n{source} -> n{k} [tooltip={tooltip('; '.join(texts))}]")
    return "\n".join([*lines, "}\n"])
