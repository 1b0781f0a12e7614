"""Put numbers into the user's own text."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from cprbn.errors import Place, Source

_PEEK_BYTES = 1 << 16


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
    whole = "".join(pieces) + text[done:]
    return whole if "\r" in whole else whole.replace("\n", _line_end(Path(source.name)))


def _line_end(path: Path) -> str:
    """That of the file's first line. Reading has turned each into a line feed."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                line = file.readline(_PEEK_BYTES).replace(b"\0", b"")  # as UTF-16 has them
            if line.endswith(b"\r\n"):
                return "\r\n"
    return "\n"
