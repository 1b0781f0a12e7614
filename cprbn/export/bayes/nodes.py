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
