"""Where long work says what it is doing. Nothing is shown unless a caller listens."""

from collections.abc import Callable
from contextvars import ContextVar

# Takes the stage, and the share of it that is done if that is known.
Listener = Callable[[str, float | None], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: float | None = None) -> None:
    if listen := listener.get():
        listen(stage, done)
