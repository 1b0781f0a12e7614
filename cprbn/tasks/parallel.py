"""Where a task hands out independent pieces of work. They run here unless a caller says where."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Crew(NamedTuple):
    map: Callable[..., Iterator[Any]] = map
    workers: int = 1  # pieces that run at once
    sharers: int = 1  # of those, how many share the memory limit


_ALONE = Crew()
_crew: ContextVar[Crew] = ContextVar("crew")


def crew() -> Crew:
    return _crew.get(_ALONE)


@contextmanager
def using(some: Crew) -> Iterator[None]:
    token = _crew.set(some)
    try:
        yield
    finally:
        _crew.reset(token)


def mapped(function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
    """As `map`: lazy and in order. A piece may run twice, and all of it must be picklable."""
    return crew().map(function, *arguments)
