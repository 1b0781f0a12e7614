"""An event's choice as SDD variables: it takes the first outcome whose coin lands true.

The last outcome needs no coin of its own.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate


def coin_weights(choices: Iterable[tuple[Sequence[float], range]]) -> dict[int, float]:
    """They come from sums alone, so that small chances keep their digits."""
    weights = {}
    for chances, coins in choices:
        left = list(accumulate(reversed(chances)))[::-1]
        for k, coin in enumerate(coins):
            weights[coin], weights[-coin] = chances[k] / left[k], left[k + 1] / left[k]
    return weights
