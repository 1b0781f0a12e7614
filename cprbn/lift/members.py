"""Classes of objects that nothing tells apart, and the members that stand for them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import comb, prod
from typing import NamedTuple

from cprbn.program.terms import Term
from cprbn.program.writer import show

_PIECES_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Class:
    sort: int
    pieces: tuple[range | str, ...]
    witnesses: int  # the first so many keep their names, to answer queries with variables
    kept: int  # the next so many stand for all but the witnesses

    def __iter__(self) -> Iterator[int | str]:
        return chain.from_iterable(p if isinstance(p, range) else (p,) for p in self.pieces)

    @cached_property
    def size(self) -> int:
        return sum([len(piece) if isinstance(piece, range) else 1 for piece in self.pieces])

    def __str__(self) -> str:
        words = [
            show(p) if isinstance(p, str) else f"{p[0]}..{p[-1]}" if len(p) > 1 else str(p[0])
            for p in self.pieces[:_PIECES_SHOWN]
        ]
        more = ", ..." * (len(self.pieces) > _PIECES_SHOWN)
        return words[0] if len(self.pieces) == 1 else f"{{{', '.join(words)}{more}}}"


class Member(NamedTuple):
    of: Class
    number: int


Members = frozenset[Member]


class Obstacle(Exception):
    """Why some classes cannot be lifted. With none named, none can."""

    def __init__(self, reason: str, members: Iterable[Member] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.classes = {member.of for member in members}
        self.ground_size = 0  # the events that there are without lifting, if that is known


class TooManyTies(Obstacle):
    """The members meet the rest of the theory in too many atoms. Fewer queries may do."""


def copies(extra: Collection[Member], beside: Collection[Member]) -> int:
    """How many sets of objects some members stand for, beside others that are fixed.

    All the sets that are ground look alike, so the first counts for all, and any other for none.
    """
    fixed = Counter(member.of for member in beside)
    wanted = Counter(member.of for member in extra)
    for of, count in wanted.items():
        free = [k for k in range(of.kept) if Member(of, k) not in beside]
        if any(Member(of, k) not in extra for k in free[:count]):
            return 0
    return prod(comb(of.size - of.witnesses - fixed[of], count) for of, count in wanted.items())


def constants_in(term: Term) -> Iterator[Term]:
    if isinstance(term, tuple):
        for part in term[1:]:
            yield from constants_in(part)
    else:
        yield term
