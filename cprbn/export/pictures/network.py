"""A Bayesian network in Graphviz's DOT language, with a bar for each posterior."""

from collections.abc import Mapping, Sequence

from cprbn.errors import LimitError
from cprbn.export.bayes.nodes import Kind, Network, Node
from cprbn.export.labels import shortened
from cprbn.export.pictures.graphviz import html_text, tooltip
from cprbn.limits import PICTURE_ARROWS, PICTURE_NODES

# For some of the nodes, the probability of each state but the first.
Posteriors = Mapping[int, Sequence[float]]

_LABEL_WIDTH = 60  # characters
_BAR_WIDTH = 60  # points
HEADER = """digraph network {
  graph [fontname="Helvetica" fontsize=10 fontcolor="#555555" nodesep=0.25 ranksep=0.35 pad=0.15]
  node [fontname="Helvetica" fontsize=11 shape=box margin="0.08,0.03" width=0 height=0]
  edge [color="#666666" arrowsize=0.7]"""
_OBSERVED = 'style="rounded,filled" fillcolor="#ffe9b8" color="#a86a00" penwidth=2'
STYLES = {
    Kind.ATOM: 'style="rounded,filled" fillcolor="#e6f0fb" color="#2f6db0"',
    Kind.CHOICE: 'style=filled fillcolor="#f3f3f3" color="#666666"',
    Kind.HELPER: 'style="rounded,dashed" color="#888888" fontcolor="#444444" fontsize=10',
}


def check_size(network: Network) -> None:
    nodes, arrows = len(network), sum(len(node.parents) for node in network)
    if nodes > PICTURE_NODES or arrows > PICTURE_ARROWS:
        raise LimitError(
            f"the network is too large to draw: it has {nodes:,} nodes and {arrows:,} arrows, and "
            f"a picture holds {PICTURE_NODES:,} and {PICTURE_ARROWS:,}",
            advice="Ask about fewer atoms, or write a .net or .bif file.",
        )


def to_dot(network: Network, posteriors: Posteriors) -> str:
    observed = any(node.observed is not None for node in network)
    caption = "Probabilities given the evidence" if observed else "Probabilities with no evidence"
    # No label may have an empty line: Graphviz 14 can crash when it frees one.
    lines = [HEADER, f'  label="{caption}"']
    for number, node in enumerate(network):
        style = STYLES[node.kind] if node.observed is None else _OBSERVED
        label = _label(node, posteriors.get(number, ()))
        hint = tooltip(node.remark or node.label)
        lines.append(f"  n{number} [{style} tooltip={hint} label=<{label}>]")
        lines += [f"  n{parent} -> n{number}" for parent in node.parents]
    return "\n".join([*lines, "}\n"])


def _label(node: Node, posterior: Sequence[float]) -> str:
    if node.observed is not None:
        rows = [f'<td colspan="3">observed <b>{node.states[node.observed]}</b></td>']
    elif node.kind is Kind.ATOM:
        rows = [_bar(probability) for probability in posterior]
    else:
        rows = [
            f'<td align="left">{_text(state, size=9)}</td>{_bar(probability)}'
            for state, probability in zip(node.states[1:], posterior)
        ]
    if not rows:
        return _text(node.label)
    cells = "".join(
        f"<tr>{row}</tr>" for row in [f'<td colspan="3">{_text(node.label)}</td>', *rows]
    )
    return f'<table border="0" cellspacing="0" cellpadding="2">{cells}</table>'


def _text(label: str, size: int | None = None) -> str:
    text = html_text(shortened(label, _LABEL_WIDTH))
    return f'<font point-size="{size}">{text}</font>' if size else text


def _bar(probability: float) -> str:
    """Two cells: a bar and its number."""
    filled = round(probability * _BAR_WIDTH)
    parts = "".join(
        f'<td width="{width}" height="7" fixedsize="true" bgcolor="{colour}"></td>'
        for width, colour in ((filled, "#2f6db0"), (_BAR_WIDTH - filled, "#cdd5de"))
        if width
    )
    size = f'width="{_BAR_WIDTH}" height="7" fixedsize="true"'
    bar = f'<table border="0" cellspacing="0" cellpadding="0" {size}><tr>{parts}</tr></table>'
    return f'<td>{bar}</td><td align="right">{_text(_number(probability), size=10)}</td>'


def _number(probability: float) -> str:
    """Three significant digits, except that nothing uncertain is shown as 1."""
    text = f"{probability:.3g}"
    return ">0.999" if text == "1" and probability < 1 - 1e-12 else text
