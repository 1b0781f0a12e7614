"""Hugin's NET language."""

from collections import Counter
from collections.abc import Iterator

from cprbn.export.bayes.nodes import Network, Node
from cprbn.export.formats.identifiers import Names, names_in

_WIDTH, _HEIGHT = 140, 40  # of a node in Hugin's window


def to_hugin(network: Network) -> str:
    names = names_in(network)
    blocks = [f"net\n{{\n  node_size = ({_WIDTH} {_HEIGHT});\n}}\n"]
    blocks += map(_declaration, network, names, _positions(network))
    for node, name in zip(network, names):
        parents = [names[parent] for parent in node.parents]
        given = f" | {' '.join(parent.node for parent in parents)}" if parents else ""
        blocks.append(f"potential ({name.node}{given})\n{{\n  data = {_data(node, parents)};\n}}\n")
    return "\n".join(blocks)


def _declaration(node: Node, names: Names, position: tuple[int, int]) -> str:
    attributes = {
        "label": _string(node.label),
        "position": f"({position[0]} {position[1]})",
        "states": f"({' '.join(map(_string, names.states))})",
    }
    if node.remark:
        attributes["HR_Desc"] = _string(node.remark)
    if node.observed is not None:
        attributes["evidence"] = _string(names.states[node.observed])
    lines = "".join(f"  {key} = {value};\n" for key, value in attributes.items())
    return f"node {names.node}\n{{\n{lines}}}\n"


def _data(node: Node, parents: list[Names]) -> str:
    """The rows, in a level of parentheses for each parent."""
    groups = [f"({' '.join(map(repr, row))})" for row in node.rows]
    for depth, parent in reversed(list(enumerate(parents, 1))):
        size, gap = len(parent.states), "\n" + " " * (len("  data = ") + depth)
        groups = [f"({gap.join(groups[k : k + size])})" for k in range(0, len(groups), size)]
    return groups[0]


def _positions(network: Network) -> Iterator[tuple[int, int]]:
    """Each node in a row below its parents. Hugin's y axis points up."""
    depths: list[int] = []
    for node in network:
        depths.append(max((depths[parent] + 1 for parent in node.parents), default=0))
    bottom = max(depths)
    filled: Counter[int] = Counter()
    for depth in depths:
        yield filled[depth] * (_WIDTH + 20), (bottom - depth) * 2 * _HEIGHT
        filled[depth] += 1


def _string(text: str) -> str:
    """Not every reader knows an escape for the double quote, so it becomes two single ones."""
    return '"' + text.replace("\\", "\\\\").replace('"', "''") + '"'
