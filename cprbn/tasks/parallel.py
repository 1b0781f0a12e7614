"""Where a task hands out independent pieces of work, to the caller's executor if there is one."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from cprbn.crew import crew

__all__ = ["crew", "mapped"]

T = TypeVar("T")


def mapped(function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
    """As `map`: lazy and in order. A piece may run twice, and all of it must be picklable."""
    return crew().map(function, *arguments)
