"""What a question's child process and a pool's workers have in common."""

import multiprocessing
import os
import signal
import sys
from typing import Any, NoReturn

TICK = 0.1  # seconds between the parent's looks at the clock and the memory
CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")


def set_up_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes Ctrl-C, and kills this process
    # The native engine's matrices are thin: more threads gain nothing, and stall on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def end_with_parent() -> NoReturn:
    """Wait, in case the parent is killed before it can end this process."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
