"""Names that every tool reads: ASCII letters, digits and underscores."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from cprbn.export.bayes.nodes import Network
from cprbn.program.rules import fresh_name

_LONGEST = 100
_KEYWORDS = re.compile(
    "boolean|class|continuous|data|decision|default|discrete|function|instance|interval|label|net"
    "|network|node|normal|number|potential|probability|property|states|table|temporal|type|utility"
    "|variable"
)


class Names(NamedTuple):
    node: str
    states: list[str]


def names_in(network: Network) -> list[Names]:
    nodes = _distinct(node.label for node in network)
    states = {labels: _distinct(labels) for labels in {node.states for node in network}}
    return [Names(name, states[node.states]) for name, node in zip(nodes, network)]


def _distinct(labels: Iterable[str]) -> list[str]:
    """A label that is an identifier already keeps its spelling."""
    pairs = [(label, _identifier(label)) for label in labels]
    free = {name for label, name in pairs if name == label}
    taken = set(free)
    names = []
    for label, name in pairs:
        names.append(label if label in free else fresh_name(name, taken))
        free.discard(label)
    return names


def _identifier(label: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    text = "".join(f"u{ord(c):x}" if c.isalnum() and not c.isascii() else c for c in letters)
    text = re.sub(r"(?<!\w)-(?=\d)", "minus_", text).replace("\\+", "not_")
    name = "_".join(re.findall(r"\w+", text, re.ASCII))[:_LONGEST]
    if not name[:1].isalpha():
        return f"n{name}"
    return f"{name}_" if _KEYWORDS.fullmatch(name) else name
