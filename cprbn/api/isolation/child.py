"""The child process's side of `parent.py`: it does the work that it is sent."""

import gc
import multiprocessing
import os
import signal
import stat
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from cprbn import progress
from cprbn.api.isolation.processes import TICK, end_with_parent, set_up_child
from cprbn.errors import Error, LimitError
from cprbn.limits import too_deep

if TYPE_CHECKING:
    from cprbn.api.isolation.relay import Size

# PySDD recurses over a vtree. Only the pages that are used cost memory. Windows allows no more.
_STACK_BYTES = 255 << 20 if sys.platform == "win32" else 1 << 30
_RECURSION_LIMIT = 400_000
_GARBAGE = 200_000  # new objects that are worth a search for cycles


class Order(NamedTuple):
    function: Callable[[Any], object]  # of the child's state
    crew: Size | None  # of the parent's executor


def serve(state: object, order: Order, pipe: Any, stays: bool) -> None:
    set_up_child()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.disable()  # the stages make millions of tuples, and hardly a cycle
    if stays:
        gc.freeze()
    if stays or order.crew:  # a broken pool waits until nothing can read its queue
        parent = multiprocessing.parent_process()
        assert parent is not None
        _let_go(keep={pipe.fileno(), parent.sentinel})
    sys.setrecursionlimit(_RECURSION_LIMIT)
    threading.stack_size(_stack_bytes())
    threading.Thread(target=_take_orders, args=(state, order, pipe), daemon=True).start()
    end_with_parent()


def _stack_bytes() -> int:
    """The whole stack counts against `ulimit -v`, so it takes at most a quarter of that."""
    if sys.platform == "win32":
        return _STACK_BYTES
    import resource

    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    shares = [cap // 4 >> 20 << 20 for cap in caps if cap != resource.RLIM_INFINITY]
    return min([_STACK_BYTES, *shares])


def _let_go(keep: set[int]) -> None:
    """Of the parent's pipes and sockets, whose other ends would otherwise never see them close."""
    with suppress(OSError), open(os.devnull, "r+b") as nothing:
        for descriptor in set(map(int, os.listdir("/dev/fd"))) - {1, 2, *keep}:
            with suppress(OSError):
                mode = os.fstat(descriptor).st_mode
                if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
                    os.dup2(nothing.fileno(), descriptor)


def _take_orders(state: object, order: Order, pipe: Any) -> None:
    try:
        while True:
            _work(state, order, pipe)
            if gc.get_count()[0] > _GARBAGE:
                gc.collect()
            order = pipe.recv()
    finally:
        os._exit(1)


def _work(state: object, order: Order, pipe: Any) -> None:
    last: tuple[str, float] = ("", 0.0)

    def forward(stage: str, done: float | None) -> None:
        nonlocal last
        if stage != last[0] or time.monotonic() - last[1] > TICK:
            last = (stage, time.monotonic())
            pipe.send(("progress", (stage, done)))

    def call(request: object) -> Any:
        pipe.send(("request", request))
        return pipe.recv()

    try:
        crew: Any = nullcontext()
        if order.crew:
            from cprbn.api.isolation.relay import relayed

            crew = relayed(call, order.crew)
        with progress.listening(forward), crew:
            pipe.send(("result", order.function(state)))
    except Error as error:
        # A bare copy. Dask has tracebacks pickled, and rebuilding one keeps the caller's frames.
        pipe.send(("error", type(error)(*error.args)))
    except RecursionError:
        pipe.send(("error", too_deep()))
    except MemoryError:
        pipe.send(("error", LimitError("the machine ran out of memory")))
    except BaseException:
        pipe.send(("error", RuntimeError(f"a fault in cprbn:\n{traceback.format_exc()}")))
