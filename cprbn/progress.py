"""Where long work says what it is doing. Nothing is shown unless a caller listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Takes the stage, and the share of it that is done if that is known.
Listener = Callable[[str, float | None], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listen: Listener | None) -> Iterator[None]:
    token = listener.set(listen)
    try:
        yield
    finally:
        listener.reset(token)


def report(stage: str, done: float | None = None) -> None:
    if listen := listener.get():
        listen(stage, done)
