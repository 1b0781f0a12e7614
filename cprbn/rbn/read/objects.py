"""Ordered sets of objects, in which a range of integers stays a range."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

Object = int | str

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def object_named(text: str) -> Object:
    return int(text) if _INTEGER.fullmatch(text) else text


class Objects:
    """Each object stands where it is first given."""

    def __init__(self, given: Iterable[Object | range] = ()) -> None:
        self.pieces: list[Object | range] = []
        self._singles: set[Object] = set()
        self._ranges: list[range] = []
        for piece in given:
            for new in self._missing(piece):
                self.pieces.append(new)
                if isinstance(new, range):
                    self._ranges.append(new)
                else:
                    self._singles.add(new)

    def __contains__(self, member: object) -> bool:
        return member in self._singles or (
            isinstance(member, int) and any(member in span for span in self._ranges)
        )

    def __iter__(self) -> Iterator[Object]:
        return chain.from_iterable(p if isinstance(p, range) else (p,) for p in self.pieces)

    def __len__(self) -> int:
        return len(self._singles) + sum(map(len, self._ranges))

    def covers(self, other: Objects) -> bool:
        return len(other) <= len(self) and not any(map(self._missing, other.pieces))

    def _missing(self, piece: Object | range) -> list[Object | range]:
        if not isinstance(piece, range):
            return [] if piece in self else [piece]
        points = [range(k, k + 1) for k in self._singles if isinstance(k, int) and k in piece]
        gaps, start = [], piece.start
        for taken in sorted([*self._ranges, *points], key=lambda span: span.start):
            gaps.append(range(start, min(taken.start, piece.stop)))
            start = max(start, taken.stop)
        return [gap for gap in (*gaps, range(start, piece.stop)) if gap]
