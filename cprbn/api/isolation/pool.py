"""A pool of local processes that can be ended at once."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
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
    """`multiprocessing.Pool` would wait for ever for a worker that the system has killed."""
    results, manager = pool._result_queue, pool._executor_manager_thread
    pool.kill_workers()
    # The pool's thread may be halfway through a result. It waits for the other half for as long
    # as this process keeps the workers' end of the pipe open.
    results._writer.close()
    if manager:
        manager.join()  # which reaps the workers


def _start_worker() -> None:
    set_up_child()
    threading.Thread(target=end_with_parent, daemon=True).start()
