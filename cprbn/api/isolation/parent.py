"""Run work in a child process that can be timed, capped and killed, or kept for more.

PySDD and clingo ignore signals while they run, and PySDD exits the process if memory runs out.
"""

import os
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from cprbn import progress
from cprbn.api.isolation.child import Order, serve
from cprbn.api.isolation.processes import CONTEXT, TICK
from cprbn.errors import InputError, LimitError
from cprbn.limits import GIGABYTE, Limits
from cprbn.memory import handed_down, resident

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from cprbn.api.isolation.relay import Relay


_STARVED = (1, -9)  # PySDD's own exit, and the system's kill
_MOST_IDLE = 4
_IDLE_SHARE = 0.25  # of the memory limit


@dataclass(frozen=True)
class Work[T]:
    """A function of some state.

    With a `key`, the child waits for more work with that key until `dismiss`, and keeps its copy of
    the state with any changes. The function must then be picklable.
    """

    function: Callable[[Any], T]
    state: object
    executor: Executor | None = None
    key: object = None

    def __call__(self) -> T:
        return self.function(self.state)


class _Died(LimitError):
    pass


class _Child:
    def __init__(self, limits: Limits) -> None:
        self.gigabytes, self.owner = limits.gigabytes, os.getpid()
        self.is_lean = True  # it holds little of the memory limit
        self._process: Any = None
        self._pipe: Any = None
        self._shared = cache(handed_down)

    def start[T](self, work: Work[T], order: Order) -> None:
        self._pipe, theirs = CONTEXT.Pipe()
        arguments = (work.state, order, theirs, work.key is not None)
        self._process = CONTEXT.Process(target=serve, args=arguments, daemon=True)
        with theirs, warnings.catch_warnings():
            # Forking beside threads is safe here: the child shares no lock with them.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._process.start()

    def send(self, message: object) -> None:
        with suppress(OSError):  # `outcome` will find it dead
            self._pipe.send(message)

    def stop(self) -> None:
        if self._process and self._process.pid is not None and self.owner == os.getpid():
            self._process.kill()
            self._process.join()
            self._pipe.close()

    def outcome(self, limits: Limits, start: float, relay: Relay | None) -> tuple[str, Any]:
        """A result or an error."""
        checked = time.monotonic()
        stage: tuple[str, float | None] = ("starting", None)
        while True:
            kind, value = self._receive(min(TICK, limits.seconds or TICK), stage[0])
            if kind in ("result", "error"):
                return kind, value
            if kind == "progress":
                stage = value
            elif kind == "request" and relay:
                self.send(relay.reply(value))
            now = time.monotonic()
            limits.check_time(now - start, stage[0])
            if now - checked >= TICK:
                checked = now
                progress.report(*stage)
                own = resident(self._process.pid) - self._shared()
                self.is_lean = own < _IDLE_SHARE * limits.memory()
                if own + (relay.resident() if relay else 0) > limits.memory():
                    limit = f"{limits.memory() / GIGABYTE:.3g} GB"
                    raise LimitError(f"the memory limit of {limit} was reached while {stage[0]}")

    def _receive(self, seconds: float, stage: str) -> tuple[str, Any]:
        with suppress(EOFError, OSError):
            # Another thread's child may hold the pipe open, so its end is not the only sign.
            is_alive = self._process.is_alive()
            if self._pipe.poll(seconds):
                return cast(tuple[str, Any], self._pipe.recv())
            if is_alive:
                return "nothing", None
        self._process.join()
        code = self._process.exitcode
        cause = "lack of memory" if code in _STARVED else "a fault in a library"
        raise _Died(
            f"the work was cut off while {stage} (exit code {code}), most likely by {cause}"
        )


# By key, the longest idle first. Each use is one atomic step, as `dismiss` can run at any moment.
_idle: dict[object, _Child] = {}


def isolated[T](work: Callable[[], T], limits: Limits) -> T:
    """The result of `work`, or its error. After a limit or Ctrl-C, no process is left behind."""
    whole: Work[T] = work if isinstance(work, Work) else Work(_call, work)
    start = time.monotonic()
    with ExitStack() as stack:
        relay = None
        if whole.executor is not None:
            from cprbn.api.isolation.relay import Relay

            relay = stack.enter_context(Relay(whole.executor))
        if child := _idle.pop(whole.key, None):
            if (child.owner, child.gigabytes) == (os.getpid(), limits.gigabytes):
                with suppress(_Died):
                    return _run(child, whole, limits, start, relay, is_new=False)
            child.stop()
        try:
            return _run(_Child(limits), whole, limits, start, relay, is_new=True)
        except _Died as error:
            raise LimitError(error.message) from None


def dismiss(key: object) -> None:
    """End the child that is waiting for work with this key, if there is one."""
    if child := _idle.pop(key, None):
        child.stop()


def _call[T](work: Callable[[], T]) -> T:
    return work()


def _run[T](
    child: _Child, work: Work[T], limits: Limits, start: float, relay: Relay | None, is_new: bool
) -> T:
    is_kept = False
    try:
        order = Order(work.function, relay.size if relay else None)
        if is_new:
            child.start(work, order)
        else:
            child.send(order)
        kind, value = child.outcome(limits, start, relay)
        is_sound = kind == "result" or isinstance(value, InputError)
        if work.key is not None and is_sound and child.is_lean:
            is_kept = _idle.setdefault(work.key, child) is child
            for key in list(_idle)[:-_MOST_IDLE]:
                dismiss(key)
    finally:
        if not is_kept:
            child.stop()
    if kind == "result":
        return cast(T, value)
    try:
        raise value
    finally:
        del value  # or a cycle through the traceback would keep the model, and so its child
