"""Run a command to its end or to a deadline, and measure it with all its children."""

import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SAMPLE_SECONDS = 0.02
MEMORY_SHARE = 0.75  # of what is free at the start


class Run(NamedTuple):
    seconds: float
    peak_bytes: int  # resident, summed over the process tree
    stopped: str | None  # the limit that ended it: "time" or "memory"
    status: int
    output: str
    errors: str


def measure(command: list[str], folder: Path, deadline: float) -> Run:
    """All files go to `folder`, as a process that is stopped leaves them behind."""
    room = MEMORY_SHARE * psutil.virtual_memory().available
    finished, peak, stopped = threading.Event(), 0, None

    def watch() -> None:
        nonlocal peak, stopped
        while not stopped and not finished.wait(SAMPLE_SECONDS):
            peak = max(peak, _resident(process.pid))
            if peak > room or time.perf_counter() - start > deadline:
                stopped = "memory" if peak > room else "time"
                _kill_group(process.pid)

    start = time.perf_counter()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder)},
        start_new_session=True,
    ) as process:
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            output, errors = process.communicate()
            seconds = time.perf_counter() - start
        except KeyboardInterrupt:  # the terminal does not signal another process group
            _kill_group(process.pid)
            raise
        finally:
            finished.set()
            watcher.join()
    return Run(seconds, peak, stopped, process.returncode, output, errors)


def _resident(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
