"""An execution model in Graphviz's DOT language, growing from left to right."""

from textwrap import wrap

from cprbn.export.labels import shortened
from cprbn.export.pictures.graphviz import html_text, tooltip
from cprbn.export.tree import Node, Tree, latest, remarks

_ATOM_WIDTH, _RULE_WIDTH, _RULE_LINES = 48, 30, 5  # characters and lines
_DIGITS = 4
_HEADER = """digraph tree {
  graph [rankdir=LR ordering=out fontname="Helvetica" fontsize=12 nodesep=0.14 ranksep=0.2 pad=0.15]
  node [fontname="Helvetica" fontsize=11 shape=box margin="0.06,0.03" width=0 height=0]
  edge [fontname="Helvetica" fontsize=10 color="#666666" arrowsize=0.6]"""
_STYLES = {
    "event": 'style="rounded,filled" fillcolor="#f3f3f3" color="#666666"',
    "leaf": 'style=filled fillcolor="#e6f0fb" color="#2f6db0"',
    "cut": 'style="rounded,dashed" color="#888888"',
}
_MARKED = 'style=filled fillcolor="#ffe9b8" color="#a86a00" penwidth=2'
_EXCLUDED = 'color="#bbbbbb" fontcolor="#888888"'


def to_dot(tree: Tree) -> str:
    lines = [_HEADER]
    if said := remarks(tree, _DIGITS):
        shown = [html_text(shortened(remark, 120)) for remark in latest(said, 20)]
        lines.append(f"  label=<{'<br/>'.join(shown)}>")
    several = len({atom for node in tree.nodes for atom in node.holds}) > 1
    for number, node in enumerate(tree.nodes):
        style = _EXCLUDED if node.excluded else _MARKED if node.holds else _STYLES[node.kind]
        hint = tooltip(node.source or ", ".join(node.state) or "nothing is true")
        lines.append(f"  n{number} [{style} tooltip={hint} label=<{_label(node, several)}>]")
        if node.parent is not None:
            outcome = html_text(shortened(node.outcome or "nothing", _ATOM_WIDTH))
            label = f'<b>{node.chance:.{_DIGITS}g}</b><br/><font point-size="9">{outcome}</font>'
            lines.append(f"  n{node.parent} -> n{number} [label=<{_cells(label)}>]")
    return "\n".join([*lines, "}\n"])


def _label(node: Node, several: bool) -> str:
    """No line may be empty: Graphviz 14 can crash when it frees one."""
    atoms = [html_text(shortened(atom, _ATOM_WIDTH)) for atom in latest(node.state)]
    state = "<br/>".join(atoms) or "{ }"
    chance = f"<b>{node.probability:.{_DIGITS}g}</b>"
    if node.kind == "event":
        rule = wrap(node.event, _RULE_WIDTH, max_lines=_RULE_LINES, placeholder="...") or ["event"]
        text = "<br/>".join(map(html_text, rule))
        below = f'<font point-size="9" color="#444444">{text}</font>'
    elif node.kind == "cut":
        below = f"{chance}, not followed"
    elif node.excluded:
        below = f"{chance}, against the evidence"
    else:
        marks = latest(node.holds) if several else []
        below = "<br/>".join(
            [chance, *(f"* {html_text(shortened(m, _ATOM_WIDTH))}" for m in marks)]
        )
    return _cells(state, below)


def _cells(*texts: str) -> str:
    rows = "<hr/>".join(f"<tr><td>{text}</td></tr>" for text in texts)
    return f'<table border="0" cellspacing="0" cellpadding="3" color="#bbbbbb">{rows}</table>'
