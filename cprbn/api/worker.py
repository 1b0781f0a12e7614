"""Run work in a child process that can be timed, capped and killed.

PySDD and clingo ignore signals while they run, and PySDD exits the process if memory runs out.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

from cprbn import progress
from cprbn.errors import Error, LimitError
from cprbn.limits import GIGABYTE, Limits, too_deep

T = TypeVar("T")

_TICK = 0.1  # seconds between looks at the clock and the memory
# PySDD recurses over a vtree. Only the pages that are used cost memory. Windows allows no more.
_STACK_BYTES = 255 << 20 if sys.platform == "win32" else 1 << 30
_RECURSION_LIMIT = 400_000
_STARVED = (1, -9)  # PySDD's own exit, and the system's kill


def isolated(work: Callable[[], T], limits: Limits) -> T:
    """The result of `work`, or its error. No process is left behind, however this ends."""
    context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, sender), daemon=True)
    try:
        with warnings.catch_warnings():
            # Forking beside threads is safe here: the child shares no lock with them.
            warnings.simplefilter("ignore", DeprecationWarning)
            child.start()
        sender.close()
        return cast(T, _await(child, receiver, limits))
    finally:
        if child.pid is not None:
            child.kill()
            child.join()
        receiver.close()


def _await(child: Any, receiver: Any, limits: Limits) -> object:
    start = checked = time.monotonic()
    stage: tuple[str, float | None] = ("starting", None)
    while True:
        if receiver.poll(min(_TICK, limits.seconds or _TICK)):
            try:
                kind, value = receiver.recv()
            except EOFError:
                child.join()
                cause = "lack of memory" if child.exitcode in _STARVED else "a fault in a library"
                raise LimitError(
                    f"the work was cut off while {stage[0]} (exit code {child.exitcode}), "
                    f"most likely by {cause}"
                ) from None
            if kind == "result":
                return value
            if kind == "error":
                raise value
            stage = value
        now = time.monotonic()
        limits.check_time(now - start, stage[0])
        if now - checked >= _TICK:
            checked = now
            progress.report(*stage)
            if _resident(child.pid) > limits.memory():
                limit = f"{limits.memory() / GIGABYTE:.3g} GB"
                raise LimitError(f"the memory limit of {limit} was reached while {stage[0]}")


def _resident(pid: int) -> int:
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:  # it has just ended
        return 0


def _serve(work: Callable[[], object], sender: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes Ctrl-C, and kills this process
    # The native engine's matrices are thin: more threads gain nothing, and stall on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # the stages make millions of tuples, and hardly a cycle
    sys.setrecursionlimit(_RECURSION_LIMIT)
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_work, args=(work, sender), daemon=True).start()
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)  # the parent was killed


def _work(work: Callable[[], object], sender: Any) -> None:
    last: tuple[str, float] = ("", 0.0)

    def forward(stage: str, done: float | None) -> None:
        nonlocal last
        if stage != last[0] or time.monotonic() - last[1] > _TICK:
            last = (stage, time.monotonic())
            sender.send(("progress", (stage, done)))

    try:
        with progress.listening(forward):
            sender.send(("result", work()))
    except Error as error:
        sender.send(("error", error))
    except RecursionError:
        sender.send(("error", too_deep()))
    except MemoryError:
        sender.send(("error", LimitError("the machine ran out of memory")))
    except BaseException:
        sender.send(("error", RuntimeError(f"a fault in cprbn:\n{traceback.format_exc()}")))
