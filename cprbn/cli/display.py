"""Progress on a terminal, for work that takes over a second."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from cprbn import progress
from cprbn.limits import Limits

_PATIENCE = 1.0  # seconds


@contextmanager
def watched(limits: Limits) -> Iterator[None]:
    """Show progress, and hold the whole command, reading included, to its time limit."""
    start = time.monotonic()
    bar: Any = None

    def listen(stage: str, done: float | None) -> None:
        nonlocal bar
        elapsed = time.monotonic() - start
        limits.check_time(elapsed, stage)
        if elapsed > _PATIENCE and sys.stderr.isatty():
            bar = bar or stack.enter_context(_bar())
            task = bar.tasks[0]
            task.total = None if done is None else 1.0
            bar.update(
                task.id, description=f"{stage} {elapsed:.0f} s", completed=done, refresh=True
            )

    with ExitStack() as stack, progress.listening(listen):
        yield


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn

    bar = Progress(
        SpinnerColumn(),
        "{task.description}",
        BarColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("")
    return bar
