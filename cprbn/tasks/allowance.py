"""Share the limits between an exact attempt and the approximation that may have to follow it."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from cprbn import progress
from cprbn.engines.approximate.budget import Budget
from cprbn.limits import GIGABYTE, Limits
from cprbn.plan.costs import free_memory

_SECONDS = 25.0  # for drawing, if there is no time limit
_DRAWING_SHARE = 0.5
_LAST_SHARE = 0.8  # of the time limit. The rest is for reading the model and for the output


class _Late(Exception):
    pass


class Allowance(NamedTuple):
    limits: Limits
    start: float  # on the monotonic clock

    def moment(self, share: float) -> float:
        """When a share of the time limit has passed."""
        return self.start + share * (self.limits.seconds or math.inf)

    def left(self, share: float = _LAST_SHARE) -> float:
        return self.moment(share) - time.monotonic()

    def from_now(self) -> Allowance:
        """With what is left of the time limit."""
        seconds = self.limits.seconds and max(1e-3, self.left(1.0))
        return Allowance(self.limits._replace(seconds=seconds), time.monotonic())

    def room(self) -> Limits:
        """The limits, less the memory that is in use."""
        return self.limits._replace(gigabytes=free_memory(self.limits) / GIGABYTE)

    def budget(self) -> Budget:
        memory = self.room().memory()
        if self.limits.seconds is None:
            return Budget(_SECONDS, memory, time.monotonic() + _LAST_SHARE * _SECONDS)
        return Budget(_DRAWING_SHARE * self.limits.seconds, memory, self.moment(_LAST_SHARE))

    @contextmanager
    def until(self, share: float) -> Iterator[None]:
        """Leave the block, at its next report of progress, once a share of the time has passed."""
        outer = progress.listener.get()

        def listen(stage: str, done: float | None) -> None:
            if self.left(share) < 0:
                raise _Late
            if outer:
                outer(stage, done)

        with suppress(_Late), progress.listening(listen):
            yield
