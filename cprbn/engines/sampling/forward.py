"""Run a schedule in many worlds at once, forcing and weighing what is observed."""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cprbn.engines.native.tensors import Array
from cprbn.engines.sampling.bits import Bits, constant, pack, unpack
from cprbn.engines.sampling.schedule import Causing, Coin, Loop, Schedule
from cprbn.ground.theory import Aggregate, Literals

_BATCH_BITS = 1 << 28
_LARGEST_BATCH, _SMALLEST_BATCH = 1 << 14, 1 << 8
_STEP_SECONDS = 6e-6
_WORLD_SECONDS = 5e-9  # for one toss, or for weighing one coin
_LOOP_ROUNDS = 10  # about how often a coin on a loop is looked at


class Weighted(NamedTuple):
    bits: Bits  # a row for each atom asked
    log_weights: Array  # -inf where the evidence fails


def batch_size(rows: int) -> int:
    """The worlds to draw at once. The limits play no part, so that they change no world."""
    return max(_SMALLEST_BATCH, min(_LARGEST_BATCH, _BATCH_BITS >> rows.bit_length()))


def predicted_seconds(plan: Schedule, count: int) -> float:
    coins = plan.coins()
    looping = sum([len(stage.coins) for stage in plan.stages if isinstance(stage, Loop)])
    terms = sum([len(stage.body) for stage in plan.stages if isinstance(stage, Aggregate)])
    tosses = sum([bool(c.tails_up) + (c.head in plan.observed) for c in coins])
    steps = plan.size() + terms + _LOOP_ROUNDS * looping
    return _STEP_SECONDS * (1 + steps) + _WORLD_SECONDS * count * (1 + tosses + terms)


def forward(
    plan: Schedule, count: int, random: np.random.Generator, given: Mapping[int, Bits] = {}
) -> Weighted:
    worlds = _Worlds(count, random, dict(given))
    for stage in plan.stages:
        if isinstance(stage, Aggregate):
            worlds.add_up(stage)
        elif isinstance(stage, Loop):
            worlds.close(stage)
        elif stage.atom in plan.observed:
            worlds.force(stage, plan.observed[stage.atom])
        else:
            worlds.cause(stage)
    agreeing = worlds.holds(tuple([a if value else -a for a, value in plan.observed.items()]))
    worlds.log_weights[~unpack(agreeing, count)] = -math.inf
    bits = np.array([worlds.values[atom] for atom in plan.asked], np.uint8)
    return Weighted(bits.reshape(len(plan.asked), len(agreeing)), worlds.log_weights)


class _Worlds:
    """No array of bits is changed once it is made, so that they can be shared."""

    def __init__(self, count: int, random: np.random.Generator, values: dict[int, Bits]) -> None:
        self.values, self.log_weights = values, np.zeros(count)
        self._count, self._random = count, random
        self._none, self._all = constant(False, count), constant(True, count)
        self._undecided: dict[int | None, Bits] = {}  # by event: where its coins have all failed

    def holds(self, literals: Literals, within: Bits = None) -> Bits:
        bits = self._all if within is None else within
        for literal in literals:
            bits = bits & (self.values[literal] if literal > 0 else ~self.values[-literal])
        return bits

    def _live(self, coin: Coin, body: Literals) -> Bits:
        """Where a coin is to be tossed."""
        return self.holds(body, self._undecided.get(coin.event))

    def _settle(self, coin: Coin, up: Bits) -> None:
        if coin.is_last:
            self._undecided.pop(coin.event, None)
        else:
            self._undecided[coin.event] = self._undecided.get(coin.event, self._all) & ~up

    def _toss(self, coin: Coin, live: Bits) -> Bits:
        up = live
        if coin.tails_up:
            up = live & pack(self._random.random(self._count) < coin.drawn)
        if coin.drawn != coin.heads_up:
            self._weigh(up, coin.heads_up / coin.drawn)
            self._weigh(live & ~up, coin.tails_up / (1 - coin.drawn))
        return up

    def _weigh(self, where: Bits, factor: float) -> None:
        self.log_weights += np.where(unpack(where, self._count), _log(factor), 0.0)

    def cause(self, stage: Causing) -> None:
        bits = self._none
        for coin in stage.coins:
            up = self._toss(coin, self._live(coin, coin.body))
            self._settle(coin, up)
            bits = bits | up
        self.values[stage.atom] = bits

    def force(self, stage: Causing, value: bool) -> None:
        lives = [self._live(coin, coin.body) for coin in stage.coins]
        log_miss = np.zeros(self._count)
        for coin, live in zip(stage.coins, lives):
            log_miss += self._log_misses(coin, live)
        with np.errstate(divide="ignore"):
            self.log_weights += np.log(-np.expm1(log_miss)) if value else log_miss
        if value and not all(coin.is_last for coin in stage.coins):
            self._toss_until_caused(stage.coins, lives, log_miss)
        self.values[stage.atom] = self._all if value else self._none

    def _log_misses(self, coin: Coin, live: Bits) -> Array:
        log = math.log1p(-coin.heads_up) if coin.heads_up < 0.5 else _log(coin.tails_up)
        return np.where(unpack(live, self._count), log, 0.0)

    def _toss_until_caused(self, coins: list[Coin], lives: list[Bits], log_miss: Array) -> None:
        """Given that one comes up. The events' other heads depend on which do."""
        point = self._random.random(self._count) * -np.expm1(log_miss)
        so_far, caused = np.zeros(self._count), self._none
        for coin, live in zip(coins, lives):
            so_far += self._log_misses(coin, live)
            by_now = pack(point < -np.expm1(so_far))
            self._settle(coin, by_now & ~caused | self._toss(coin, live & caused))
            caused = by_now

    def close(self, loop: Loop) -> None:
        """The least fixpoint. The coins are tossed first, as they do not depend on their bodies."""
        values, inside = self.values, loop.readers
        values.update(dict.fromkeys(loop.atoms, self._none))
        ups = []
        for coin in loop.coins:
            outside = tuple([literal for literal in coin.body if literal not in inside])
            ups.append(self._toss(coin, self._live(coin, outside)))
            self._settle(coin, ups[-1])
        pending, waiting = deque(range(len(ups))), [True] * len(ups)
        while pending:
            k = pending.popleft()
            waiting[k], coin = False, loop.coins[k]
            fresh = self.holds(coin.body, ups[k]) & ~values[coin.head]
            if fresh.any():
                values[coin.head] = values[coin.head] | fresh
                for reader in inside[coin.head]:
                    if not waiting[reader]:
                        waiting[reader] = True
                        pending.append(reader)

    def add_up(self, whole: Aggregate) -> None:
        fold = {"sum": np.add, "max": np.maximum}[whole.fold]
        # Floats are scaled to integers, which can be of any length.
        kind = np.int64 if abs(whole.start) + sum(whole.weights) < 1 << 62 else object
        result: Array = np.full(self._count, whole.start, kind)
        for literal, weight in zip(whole.body, whole.weights):
            where = unpack(self.holds((literal,)), self._count)
            result = np.where(where, fold(result, np.array(weight, kind)), result)
        reached = set(result.tolist())
        for head, total in zip(whole.heads, whole.totals):
            self.values[head] = pack(result == total) if total in reached else self._none


def _log(number: float) -> float:
    return math.log(number) if number else -math.inf
