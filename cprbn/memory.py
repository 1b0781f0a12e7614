"""The memory that counts against a limit."""

import multiprocessing
import sys
from functools import cache

_OURS = 100e6  # about what cprbn and a model take before any work, which does count


def resident(pid: int | None = None) -> float:
    """In bytes, of this process unless another is named."""
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:  # it has just ended
        return 0


def handed_down(parent: int | None = None) -> float:
    """What a forked child shares with a large caller, such as a notebook. That does not count."""
    return 0 if sys.platform == "win32" else max(0, resident(parent) - _OURS)


def in_use() -> float:
    parent = multiprocessing.parent_process()
    return max(0, resident() - (_from_parent(parent.pid) if parent else 0))


_from_parent = cache(handed_down)
