"""What a row must reach."""

import math
from collections.abc import Callable
from typing import NamedTuple

from tests.bench.process import Run


class Target(NamedTuple):
    name: str
    is_met: Callable[[Run, Run], bool]  # by our run and the best peer's: NaN seconds if all fail
    patience: float = 20  # a peer is stopped after this many times our time
    accuracy: float = math.inf  # how far off an approximate answer may be, whatever its errors


def faster(times: float, patience: float = 20) -> Target:
    return Target(
        f"{times:g}× faster", lambda ours, best: best.seconds >= times * ours.seconds, patience
    )


def behind_by_at_most(seconds: float) -> Target:
    return Target(
        f"peer + {seconds:g} s", lambda ours, best: ours.seconds <= best.seconds + seconds
    )


def slower_by_at_most(times: float) -> Target:
    """A peer that is slower than we are cannot change the verdict, so it is soon stopped."""
    return Target(
        f"within {times:g}×", lambda ours, best: ours.seconds <= times * best.seconds, 1.5
    )


def costlier_by_at_most(times: float) -> Target:
    def is_met(ours: Run, best: Run) -> bool:
        return ours.seconds <= times * best.seconds and ours.peak_bytes <= times * best.peak_bytes

    return Target(f"within {times:g}× in time and memory", is_met)


def about(seconds: float, gigabytes: float = math.inf) -> Target:
    """Up to a tenth more time passes."""
    return Target(
        f"about {seconds:g} s" + (f", {gigabytes:g} GB" if gigabytes < math.inf else ""),
        lambda ours, _: ours.seconds <= 1.1 * seconds and ours.peak_bytes <= 1e9 * gigabytes,
    )


def accurate(target: Target, accuracy: float) -> Target:
    return target._replace(name=f"{target.name}, ± {accuracy:g}", accuracy=accuracy)
