"""Compile a sweep: a node for each state, on a vtree in causal order."""

import math
from collections.abc import Sequence

from cprbn.engines.result import Result
from cprbn.engines.sdd.choices import coin_weights
from cprbn.engines.sdd.circuit import Counter, Sdd, VtreeBuilder, Watch, nested
from cprbn.plan.causal.sweep import Layer


def solve_swept(layers: Sequence[Layer], asked: Sequence[int]) -> Result:
    vtree = VtreeBuilder()
    made = [vtree.variables(len(chances) - 1 if chances else 1) for chances, _, _ in layers]
    coins = [own for own, _ in made]
    if leaves := [leaf for _, own_leaves in made for leaf in own_leaves]:
        nested(leaves, vtree.join)
    manager = vtree.manager()
    watch = Watch(manager, math.inf, len(layers))
    false = manager.false()
    nodes = [manager.true(), false]  # by state; a dead move indexes the last
    for layer, own in zip(reversed(layers), reversed(coins)):
        sides = [(manager.literal(coin), manager.literal(-coin)) for coin in reversed(own)]
        decided = {moves: _decision(sides, moves, nodes) for moves in set(layer.moves)}
        nodes = [*map(decided.__getitem__, layer.moves), false]
        watch.step()
    weights = coin_weights(
        (layer.chances, own) for layer, own in zip(layers, coins) if layer.chances
    )
    counter = Counter(nodes[0], vtree.variable_count, list(weights))
    total = counter.count(list(weights.values()))
    # A value's coin picks the first outcome, false.
    holds = {layer.atom: -own[0] for layer, own in zip(layers, coins) if not layer.chances}
    return total, counter.shares([[holds[atom]] for atom in asked], total)


def _decision(sides: list[tuple[Sdd, Sdd]], moves: tuple[int, ...], nodes: list[Sdd]) -> Sdd:
    """`sides` has the two literals of each coin, the last coin first."""
    result = nodes[moves[-1]]
    for (heads, tails), state in zip(sides, moves[-2::-1] if moves[1:] else ()):
        result = (heads & nodes[state]) | (tails & result)
    return result
