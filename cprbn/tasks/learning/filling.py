"""Put numbers into the user's own text."""

from collections.abc import Iterable
from decimal import Decimal

from cprbn.errors import Place, Source


def numeral(value: float) -> str:
    """Without an exponent, which Primula does not read."""
    text = f"{Decimal(repr(value)):f}"
    return text if "." in text else f"{text}.0"


def filled(source: Source, changes: Iterable[tuple[Place, str]]) -> str:
    """A space keeps a replacement from joining the word before it."""
    text, pieces, done = source.text, [], 0
    for (_, start, end), new in sorted(changes, key=lambda change: change[0].start):
        touches = text[start - 1 : start].isalnum() and text[start] in "#$"
        pieces += [text[done:start], " " * touches, new]
        done = end
    return "".join(pieces) + text[done:]
