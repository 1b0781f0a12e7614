"""An event's choice as SDD variables: it takes the first outcome whose coin lands true.

The last outcome needs no coin of its own.
"""

from collections.abc import Iterable
from itertools import accumulate

from cprbn.ground.theory import Event


def chances_of(event: Event) -> tuple[float, ...]:
    return (*event.chances, event.rest) if event.rest else event.chances


def coin_weights(choices: Iterable[tuple[Event, range]]) -> dict[int, float]:
    """They come from sums alone, so that small chances keep their digits."""
    weights = {}
    for event, coins in choices:
        chances = chances_of(event)
        left = list(accumulate(reversed(chances)))[::-1]
        for k, coin in enumerate(coins):
            weights[coin], weights[-coin] = chances[k] / left[k], left[k + 1] / left[k]
    return weights
