"""A pool of local processes that can be ended at once."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Executor


@contextmanager
def local_processes(count: int) -> Iterator["Executor"]:
    """A pool that starts when it is first used, and leaves no process behind however it ends."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")
    pool = ProcessPoolExecutor(count, context, initializer=_start_worker)
    try:
        yield pool
    finally:
        _kill(pool)


def _kill(pool: Any) -> None:
    """End a process pool at once, which it has no public way to do before Python 3.14."""
    from concurrent.futures import Future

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
    import multiprocessing

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes Ctrl-C
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=end_with_parent, daemon=True).start()


def processes_of(executor: Any) -> list[Any]:
    return list((getattr(executor, "_processes", None) or {}).values())
