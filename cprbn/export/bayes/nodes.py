"""A Bayesian network as plain data."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

BOOLEAN = ("false", "true")
Row = tuple[float, ...]  # a probability for each state


class Kind(Enum):
    ATOM = "atom"
    CHOICE = "choice"  # state 0 is "nothing happens", and state k is the rule's kth head
    HELPER = "helper"  # a function of its parents


class Node(NamedTuple):
    label: str
    kind: Kind
    states: tuple[str, ...] = BOOLEAN
    parents: tuple[int, ...] = ()  # positions in the network
    rows: tuple[Row, ...] = ()  # for each state of the parents, the last parent changing fastest
    origin: int | None = None  # in the theory: an open atom's number, or a choice's event's
    remark: str = ""  # a choice's rule
    observed: int | None = None  # a state


Network = Sequence[Node]  # each node follows its parents


def atoms_only(network: Network) -> Network:
    """For a picture: each atom's parents are the nearest atoms behind it.

    Atoms that share a choice, as the values of a categorical atom do, depend on each other too.
    """
    atoms: list[Node] = []
    behind: list[tuple[int, ...]] = []  # for each node, the nearest atoms at or behind it
    choices: list[set[int]] = []  # for each node, the choices that no atom screens from it
    readers: dict[int, list[int]] = {}  # of each choice
    for number, node in enumerate(network):
        nearest = {atom: None for parent in node.parents for atom in behind[parent]}
        own = {choice for parent in node.parents for choice in choices[parent]}
        if node.kind is Kind.CHOICE:
            own.add(number)
        elif node.kind is Kind.ATOM:
            for choice in sorted(own):
                nearest |= dict.fromkeys(readers.setdefault(choice, []))
                readers[choice].append(len(atoms))
            atoms.append(node._replace(parents=tuple(nearest)))
            nearest, own = {len(atoms) - 1: None}, set()
        behind.append(tuple(nearest))
        choices.append(own)
    return atoms
