"""What one part may spend.

Work is sized by predicted seconds, so that a run can be repeated. The clock only cuts it short.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

_PASSES = 30  # over the tables of the findings kept, that the seconds would pay for
_FEWEST_PASSES = 4
_TABLE_SHARE = 0.5  # of the memory; the draws take the rest


class Budget(NamedTuple):
    seconds: float
    memory: float  # in bytes
    deadline: float  # on the monotonic clock

    def affords(self, pass_seconds: float, table_bytes: float) -> bool:
        return _PASSES * pass_seconds <= self.seconds and self.allows(0, table_bytes)

    def allows(self, pass_seconds: float, table_bytes: float) -> bool:
        """Whether it can be done at all."""
        in_time = _FEWEST_PASSES * pass_seconds <= self.seconds
        return in_time and table_bytes <= _TABLE_SHARE * self.memory

    def share(self, fraction: float, pieces_left: int) -> Budget:
        """For the next of several pieces of work."""
        deadline = time.monotonic() + self.time_left() / pieces_left
        return Budget(fraction * self.seconds, self.memory, deadline)

    def most_draws(self, bytes_each: float) -> int:
        return int((1 - _TABLE_SHARE) * self.memory / bytes_each)

    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def batches(self, seconds_each: float) -> Iterator[float]:
        """The share that is spent before each batch that it pays for. There is at least one."""
        most, slowest = max(1, int(self.seconds / seconds_each)), 0.0
        for done in range(most):
            start = time.monotonic()
            yield done / most
            slowest = max(slowest, time.monotonic() - start)
            if self.time_left() < slowest:
                return
