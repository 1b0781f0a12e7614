"""A pool of local processes that can be ended at once."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from cprbn.api.isolation.processes import CONTEXT, end_with_parent, set_up_child


@contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    """A pool that starts when it is first used, and leaves no process behind however it ends."""
    pool = ProcessPoolExecutor(count, CONTEXT, initializer=_start_worker)
    try:
        yield pool
    finally:
        _kill(pool)


def processes_of(executor: Any) -> list[Any]:
    return list((getattr(executor, "_processes", None) or {}).values())


def _kill(pool: Any) -> None:
    """End a process pool at once, which it has no public way to do before Python 3.14.

    `multiprocessing.Pool` has one, but waits for ever for a worker that the system has killed.
    loky's fails on a cancelled future.
    """
    # A broken pool fails every pending future, and before 3.12 a cancelled one makes that raise.
    for item in list(pool._pending_work_items.values()):
        item.future = Future()
    for process in processes_of(pool):
        process.kill()
    # The pool's threads may be halfway through a piece. They wait for its other half for as long
    # as this process keeps the workers' ends of the pipes open.
    pool._call_queue._reader.close()
    pool._result_queue._writer.close()
    pool.shutdown()


def _start_worker() -> None:
    set_up_child()
    threading.Thread(target=end_with_parent, daemon=True).start()
