"""The errors that cprbn raises, and the places in the user's text that they point at."""

import re
from typing import NamedTuple

EXCERPT_WIDTH = 100


class Source(NamedTuple):
    name: str
    text: str


class Place(NamedTuple):
    """A stretch of a source, usually one clause."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def narrow(self, word: str) -> Place:
        """The first occurrence of a name in this stretch, or else all of it."""
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        found = pattern.search(self.source.text, self.start, self.end)
        return Place(self.source, *found.span()) if found else self

    def excerpt(self) -> str:
        """The line, cut to a readable width, over a caret."""
        before = self.column - 1 if self.column < EXCERPT_WIDTH - 10 else EXCERPT_WIDTH // 2
        start = self.start - before
        line = self.source.text[start : start + EXCERPT_WIDTH].split("\n")[0].rstrip()
        shown = "".join(c if c.isprintable() else " " for c in line)
        return f"    {shown}\n    {' ' * before}^"

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Error(Exception):
    """The root of cprbn's errors. `str` gives the place, the cause, the line and any advice."""

    def __init__(self, message: str, place: Place | None = None, advice: str = "") -> None:
        super().__init__(message, place, advice)
        self.message, self.place, self.advice = message, place, advice

    def at(self, place: Place | None) -> Error:
        """This error with a place, if it has none yet."""
        return type(self)(self.message, self.place or place, self.advice)

    def __str__(self) -> str:
        lines = [self.message]
        if self.place:
            lines = [f"{self.place}: {self.message}", self.place.excerpt()]
        text = "\n".join([*lines, self.advice] if self.advice else lines)
        # What is quoted from a file must not reach a terminal as control characters.
        return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


class InputError(Error):
    """A fault in the model or the question."""


class ImpossibleEvidence(InputError):
    """The evidence has probability 0."""


class LimitError(Error):
    """A valid question that cannot be answered within the limits."""
