"""Run a task's pieces on the caller's executor, from the child process that the task is in.

A task calls `crew().map`. For a question that has an executor, `parent.py` does this:

    parent: with Relay(executor) as relay:      and gives `relay.size` to the child
    child:  with relayed(call, size): work()    `call(request)` sends it, and waits for the reply
    parent: sends back `relay.reply(request)`   for each request; that takes at most a `TICK`

The parent adds `relay.resident()` to the child's memory. Requests and replies are plain data.
"""

import itertools
import os
import pickle
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any, NamedTuple

from cprbn import progress
from cprbn.api.isolation.pool import processes_of
from cprbn.api.isolation.processes import TICK
from cprbn.crew import Crew, using
from cprbn.errors import Error, InputError, LimitError

_AHEAD = 3  # pieces handed out for each worker, so that a slow one does not idle the others


class Size(NamedTuple):
    workers: int
    sharers: int


class Request(NamedTuple):
    """Start some pieces, and give the outcome of one if it is ready."""

    started: list[tuple[int, bytes, bytes]]  # a number, a function and its arguments
    awaited: int


Call = Callable[[Request], bytes | None]
_numbers = itertools.count()


def relayed(call: Call, size: Size) -> AbstractContextManager[None]:
    """The child's side."""
    return using(Crew(partial(_map, call, _AHEAD * size.workers), *size))


def _map(
    call: Call, ahead: int, function: Callable[..., Any], *arguments: Iterable[Any]
) -> Iterator[Any]:
    packed, rows = pickle.dumps(function), zip(*arguments)
    pending: deque[int] = deque()
    while True:
        more = itertools.islice(rows, ahead - len(pending))
        started = [(next(_numbers), packed, pickle.dumps(row)) for row in more]
        pending.extend(number for number, _, _ in started)
        if not pending:
            return
        if (reply := call(Request(started, pending[0]))) is not None:
            pending.popleft()
            result, error = pickle.loads(reply)
            if error:
                raise error
            yield result


def _perform(function: bytes, arguments: bytes) -> bytes:
    """On a worker. Only it and the child unpickle, so the caller loads no engine."""
    try:
        with progress.listening(None):  # a forked worker has its parent's display
            return pickle.dumps((pickle.loads(function)(*pickle.loads(arguments)), None))
    except Error as error:
        return _failure(error)
    except MemoryError:
        return _failure(LimitError("a worker ran out of memory"))
    except Exception:
        return _failure(RuntimeError(f"a fault in cprbn, on a worker:\n{traceback.format_exc()}"))


def _failure(error: Exception) -> bytes:
    return pickle.dumps((None, error))


class Relay(AbstractContextManager["Relay"]):
    """The parent's side. Leaving it cancels what has not begun, and keeps the executor open."""

    def __init__(self, executor: Executor) -> None:
        if not callable(getattr(executor, "submit", None)):
            raise InputError(
                f"the executor must be a concurrent.futures.Executor, not {executor!r}"
            )
        self._executor: Any = executor
        if hasattr(executor, "get_executor"):  # a Dask client, whose futures are of another kind
            self._executor = executor.get_executor(pure=False)
        self._futures: dict[int, Future[bytes]] = {}
        self.size = _size_of(self._executor)

    def reply(self, request: Request) -> bytes | None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of forking beside threads, and of large pieces
                for number, *piece in request.started:
                    self._futures[number] = self._executor.submit(_perform, *piece)
            if not wait([self._futures[request.awaited]], TICK).done:
                # A pool waits for ever for the rest of a result that a dead worker was sending.
                if any(process.exitcode for process in processes_of(self._executor)):
                    raise BrokenExecutor("a worker was ended abruptly")
                return None
            return self._futures.pop(request.awaited).result()
        except Exception as error:  # `_perform` raises none, so it is the executor's own
            return _failure(
                LimitError(
                    f"the executor failed: {type(error).__name__}: {error}",
                    advice="Each worker needs the same cprbn, and room for the memory limit.",
                )
            )

    def resident(self) -> int:
        """The bytes that a local pool's processes hold, but for what they share with the parent."""
        import psutil

        total = 0
        for process in processes_of(self._executor):
            with suppress(psutil.Error):
                total += psutil.Process(process.pid).memory_full_info().uss
        return total

    def __exit__(self, *_: object) -> None:
        for future in self._futures.values():
            future.cancel()


def _size_of(executor: Any) -> Size:
    """An executor has no public way to tell."""
    if client := getattr(executor, "_client", None):
        return Size(max(1, sum(client.nthreads().values())), 0)
    if workers := getattr(executor, "_max_workers", None):
        return Size(workers, workers)
    return Size(os.cpu_count() or 1, 0)
