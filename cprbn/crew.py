"""Who runs independent pieces of work: this process, unless a caller names others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple


class Crew(NamedTuple):
    map: Callable[..., Iterator[Any]] = map
    workers: int = 1  # pieces that run at once
    sharers: int = 0  # the workers that count against this process's memory limit


ALONE = Crew()
_crew: ContextVar[Crew] = ContextVar("crew", default=ALONE)


def crew() -> Crew:
    return _crew.get()


@contextmanager
def using(some: Crew) -> Iterator[None]:
    token = _crew.set(some)
    try:
        yield
    finally:
        _crew.reset(token)
