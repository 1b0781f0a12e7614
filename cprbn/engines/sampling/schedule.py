"""A theory as stages from causes to effects, each event's choice being a row of coins.

An event causes the head of its first coin that comes up. So its heads are settled one at a time,
and an observed head, which goes first, can be forced and weighed.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cprbn.graphs import components, reachable
from cprbn.ground.theory import Aggregate, Event, Literals, Theory, inputs_of

_RARE = 0.01
_RARE_SHARE = 0.25  # of the worlds, at most, have a rare outcome that was made more common


class Coin(NamedTuple):
    head: int
    body: Literals
    heads_up: float  # the chance, given that the event's earlier coins failed
    tails_up: float  # 1 less that, without rounding
    drawn: float  # the chance that it is tossed with
    event: int | None  # the number of an event with several coins
    is_last: bool


class Causing(NamedTuple):
    atom: int
    coins: list[Coin]


class Loop(NamedTuple):
    atoms: list[int]
    coins: list[Coin]
    readers: dict[int, list[int]]  # for each atom, the positions of the coins with it in their body


Stage = Causing | Loop | Aggregate


class Schedule(NamedTuple):
    stages: list[Stage]
    asked: Sequence[int]
    observed: Mapping[int, bool]
    needs: list[int]  # the given atoms that it reads

    def coins(self) -> list[Coin]:
        return [c for stage in self.stages if not isinstance(stage, Aggregate) for c in stage.coins]

    def size(self) -> int:
        """The rows of bits that a pass holds."""
        wide = [len(stage.heads) for stage in self.stages if isinstance(stage, Aggregate)]
        return len(self.stages) + len(self.coins()) + len(self.asked) + len(self.needs) + sum(wide)


def schedule(
    theory: Theory, asked: Sequence[int], observed: Mapping[int, bool], given: Collection[int] = ()
) -> Schedule:
    """`given` atoms are drawn elsewhere, and share no event with the others."""
    inputs = inputs_of(theory)
    for atom in given:
        inputs[atom] = []
    groups = list(components([*observed, *asked], inputs.__getitem__))
    depths: dict[int, int] = {}
    for group in groups:
        depth = max([depths.get(b, -1) + 1 for atom in group for b in inputs[atom]], default=0)
        depths.update(dict.fromkeys(group, depth))
    groups.sort(key=lambda group: (depths[group[0]], group[0] not in observed))
    aggregates = {aggregate.atom: aggregate for aggregate in theory.aggregates}
    totals = {head for aggregate in theory.aggregates for head in aggregate.heads}
    order = {atom: k for k, atom in enumerate(atom for group in groups for atom in group)}
    coins: dict[int, list[Coin]] = {atom: [] for atom in order}
    for number, event in enumerate(theory.events):
        for coin in _coins(event, number, order):
            coins[coin.head].append(coin)
    stages: list[Stage] = []
    for group in groups:
        atom = group[0]
        if atom in given or atom in totals:
            continue
        own = [coin for head in group for coin in coins[head]]
        if atom in aggregates:
            stages.append(aggregates[atom])
        elif len(group) > 1 or atom in inputs[atom]:
            stages.append(_loop(group, own))
        else:
            stages.append(Causing(atom, own))
    return Schedule(stages, asked, observed, [atom for atom in order if atom in given])


def _coins(event: Event, number: int, order: Mapping[int, int]) -> list[Coin]:
    """One for each head that is needed."""
    chances: dict[int, float] = {}
    rest = event.rest
    for head, chance in zip(event.heads, event.chances):
        if head in order:
            chances[head] = chances.get(head, 0.0) + chance
        else:
            rest += chance
    shared = number if len(chances) > 1 else None
    coins: list[Coin] = []
    for head in sorted(chances, key=order.__getitem__, reverse=True):
        total = rest + chances[head]
        up, down = (chances[head] / total, rest / total) if total else (0.0, 1.0)
        coins.append(Coin(head, event.body, up, down, up, shared, is_last=not coins))
        rest = total
    return coins


def _loop(atoms: list[int], coins: list[Coin]) -> Loop:
    readers: dict[int, list[int]] = {atom: [] for atom in atoms}
    for k, coin in enumerate(coins):
        for literal in coin.body:
            if literal in readers:
                readers[literal].append(k)
    return Loop(atoms, coins, readers)


def with_rare_outcomes_raised(plain: Schedule, theory: Theory) -> Schedule:
    """A rare cause that alone explains the evidence would otherwise go unseen, and unsuspected."""
    behind = set(reachable(plain.observed, inputs_of(theory).__getitem__))
    forced = {s.atom for s in plain.stages if isinstance(s, Causing) and s.atom in plain.observed}

    def is_rare(coin: Coin) -> bool:
        free = coin.head in behind and coin.head not in forced
        return free and 0 < min(coin.heads_up, coin.tails_up) < _RARE

    least = min(_RARE, _RARE_SHARE / max(1, sum(map(is_rare, plain.coins()))))

    def raised(coin: Coin) -> Coin:
        drawn = min(max(coin.heads_up, least), 1 - least)
        return coin._replace(drawn=drawn) if is_rare(coin) else coin

    stages = [
        s if isinstance(s, Aggregate) else s._replace(coins=list(map(raised, s.coins)))
        for s in plain.stages
    ]
    return plain._replace(stages=stages)
