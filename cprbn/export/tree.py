"""An execution model as it is shown: a tree of states, with an event at each fork."""

from collections.abc import Sequence
from typing import NamedTuple


class Node(NamedTuple):
    parent: int | None
    outcome: str | None  # what the parent's event caused, to get here
    chance: float  # of that outcome
    probability: float  # of getting here from the root
    state: tuple[str, ...]  # the atoms that are true, the latest last
    kind: str  # "event", "leaf", or "cut" where the tree goes on unseen
    source: str = ""  # of the event that happens here, as file:line
    event: str = ""  # its rule, and the values of the variables
    holds: tuple[str, ...] = ()  # in a leaf: the queries that hold, unless it is excluded
    excluded: bool = False  # in a leaf: it contradicts the evidence


class Tree(NamedTuple):
    nodes: list[Node]  # depth first
    always: tuple[str, ...]  # true in every world, and so in no state; plain facts are not listed
    evidence: float | None  # its probability, if there is any and the tree is whole
    marginals: dict[str, float]  # of the marked queries, from the leaves, if the tree is whole
    unseen: float  # the probability of the nodes at which it is cut
    relevant: bool  # it has only the events that the question depends on

    @property
    def is_cut(self) -> bool:
        return any(node.kind == "cut" for node in self.nodes)


def remarks(tree: Tree, digits: int) -> list[str]:
    """What is said below the tree."""
    lines = [f"Always true: {', '.join(latest(tree.always))}"] if tree.always else []
    if tree.relevant:
        lines.append("Only the events that the question depends on are shown.")
    if tree.is_cut:
        lines.append(
            f"The tree is cut at {len(tree.nodes):,} nodes. "
            f"The branches that are cut have probability {tree.unseen:.{digits}g}."
        )
    given = "" if tree.evidence is None else " | evidence"
    if tree.evidence is not None:
        lines.append(f"P(evidence) = {tree.evidence:.{digits}g}")
    return lines + [f"P({atom}{given}) = {p:.{digits}g}" for atom, p in tree.marginals.items()]


def latest(atoms: Sequence[str], most: int = 8) -> list[str]:
    """The last few atoms, after a count of the others."""
    hidden = len(atoms) - most
    return [f"({hidden:,} more)", *atoms[-most:]] if hidden > 1 else list(atoms)
