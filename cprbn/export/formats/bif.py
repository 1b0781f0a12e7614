"""The Bayesian Interchange Format. Labels and evidence are comments, as pyAgrum refuses most
properties."""

from itertools import product

from cprbn.export.bayes.nodes import Network, Node
from cprbn.export.formats.identifiers import Names, names_in


def to_bif(network: Network) -> str:
    names = names_in(network)
    blocks = ["network theory {\n}\n", *map(_variable, network, names)]
    for node, name in zip(network, names):
        blocks.append(_probability(node, name, [names[parent] for parent in node.parents]))
    return "\n".join(blocks)


def _variable(node: Node, names: Names) -> str:
    lines = [f"// {node.label}" + (f": {node.remark}" if node.remark else "")]
    if node.observed is not None:
        lines.append(f"// evidence: {names.node} = {names.states[node.observed]}")
    lines.append(f"variable {names.node} {{")
    lines.append(f"  type discrete [ {len(names.states)} ] {{ {', '.join(names.states)} }};")
    return "\n".join([*lines, "}\n"])


def _probability(node: Node, names: Names, parents: list[Names]) -> str:
    given = f" | {', '.join(parent.node for parent in parents)}" if parents else ""
    lines = [f"probability ( {names.node}{given} ) {{"]
    for states, row in zip(product(*(parent.states for parent in parents)), node.rows):
        condition = f"({', '.join(states)})" if states else "table"
        lines.append(f"  {condition} {', '.join(map(repr, row))};")
    return "\n".join([*lines, "}\n"])
