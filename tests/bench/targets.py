"""What a row must reach."""

import math
from collections.abc import Callable
from typing import NamedTuple

from tests.bench.process import Run


class Target(NamedTuple):
    name: str
    is_met: Callable[[Run, float], bool]  # by our run and the best peer's seconds, NaN if all fail
    patience: float = 20  # a peer is stopped after this many times our time
    accuracy: float = math.inf  # how far off an approximate answer may be, whatever its errors


def faster(times: float, patience: float = 20) -> Target:
    return Target(f"{times:g}× faster", lambda ours, best: best >= times * ours.seconds, patience)


def behind_by_at_most(seconds: float) -> Target:
    return Target(f"peer + {seconds:g} s", lambda ours, best: ours.seconds <= best + seconds)


def slower_by_at_most(times: float) -> Target:
    """A peer that is slower than we are cannot change the verdict, so it is soon stopped."""
    return Target(f"within {times:g}×", lambda ours, best: ours.seconds <= times * best, 1.5)


def about(seconds: float, gigabytes: float = math.inf) -> Target:
    """Up to a tenth more time passes."""
    return Target(
        f"about {seconds:g} s" + (f", {gigabytes:g} GB" if gigabytes < math.inf else ""),
        lambda ours, _: ours.seconds <= 1.1 * seconds and ours.peak_bytes <= 1e9 * gigabytes,
    )


def accurate(target: Target, accuracy: float) -> Target:
    return target._replace(name=f"{target.name}, ± {accuracy:g}", accuracy=accuracy)
