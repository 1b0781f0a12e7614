"""Ways to draw the atoms behind the evidence exactly, each with its predicted cost."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple, Protocol

import numpy as np

from cprbn.engines.sampling.backward import Contracted, Tree, tree_of
from cprbn.engines.sampling.bits import Bits, columns, pack
from cprbn.engines.sampling.forward import batch_size, forward, predicted_seconds
from cprbn.engines.sampling.schedule import Schedule, schedule
from cprbn.engines.sampling.swept import DRAW_SECONDS, paths_of
from cprbn.engines.sampling.tally import tally
from cprbn.errors import LimitError
from cprbn.ground.theory import Theory
from cprbn.plan.causal.order import causal_order
from cprbn.plan.causal.sweep import sweep
from cprbn.plan.costs import SDD_BYTES, SWEEP_SECONDS, Cost
from cprbn.plan.forms import Test
from cprbn.plan.planner import observed_network
from cprbn.plan.rewrites.systems import find_loops
from cprbn.plan.tables.divorce import divorce
from cprbn.plan.tables.parts import Cutter, Part, Shape

_STEADY = 20  # effective draws, from which to predict how many will be rejected
_WORTH_A_SEARCH = 1.0  # seconds


class Posterior(Protocol):
    """Can be pickled, and is not changed by drawing."""

    @property
    def log_total(self) -> float:
        """-inf if the evidence is impossible."""

    def draw(self, count: int, random: np.random.Generator) -> dict[int, Bits]: ...


class Way(NamedTuple):
    name: str
    cost: Cost
    build: Callable[[], Posterior]


class Wanted(NamedTuple):
    """So many draws of some atoms, of a theory that holds only what is behind the evidence."""

    theory: Theory
    atoms: Sequence[int]
    observed: Mapping[int, bool]
    size: int


class _Rejection(NamedTuple):
    """A weighted world is kept with its weight for a chance."""

    plan: Schedule
    log_total: float  # an estimate

    def draw(self, count: int, random: np.random.Generator) -> dict[int, Bits]:
        size, kept, missing = batch_size(self.plan.size()), [], count
        while missing:
            bits, log_weights = forward(self.plan, size, random)
            passed = np.flatnonzero(random.random(size) < np.exp(log_weights))[:missing]
            kept.append(columns(bits, passed))
            missing -= len(passed)
        return dict(zip(self.plan.asked, pack(np.hstack(kept))))


def by_rejection(wanted: Wanted, random: np.random.Generator) -> Way | None:
    """None if a trial shows too little of the evidence to predict the cost."""
    plan = schedule(wanted.theory, wanted.atoms, wanted.observed)
    size = batch_size(plan.size())
    trial = tally(forward(plan, size, random).log_weights)
    if trial.effective < _STEADY:
        return None
    batches = wanted.size / size * math.exp(min(700.0, -trial.log_mean))
    cost = Cost(batches * predicted_seconds(plan, size), 0)
    return Way("rejection", cost, partial(_Rejection, plan, trial.log_mean))


class _Parts(NamedTuple):
    parts: list[tuple[Contracted, dict[Test, Test]]]  # with its own numbering of each test asked
    tests: dict[int, Test]
    log_total: float

    def draw(self, count: int, random: np.random.Generator) -> dict[int, Bits]:
        found: dict[Test, Bits] = {}
        for contracted, asked in self.parts:
            holds = contracted.draw(count, random)
            found.update({test: pack(holds((own,))) for test, own in asked.items()})
        return {atom: found[test] for atom, test in self.tests.items()}


def by_tables(wanted: Wanted) -> Way | None:
    """None if the planner gives up."""
    theory, atoms, observed, size = wanted
    try:
        (nodes, tests), domains = observed_network(theory, find_loops(theory), atoms, observed)
    except LimitError:
        return None
    if domains is None:
        return Way("native", Cost(0, 0), partial(_Parts, [], {}, -math.inf))
    asked = {atom: tests[atom] for atom in atoms}
    cutter, planned = Cutter(nodes, domains, asked.values()), cache(_tree)
    parts = list(map(cutter.whole, cutter.components()))
    trees = [(part, tree) for part in parts if (tree := planned(part.shape))]
    if len(trees) < len(parts):
        return None
    seconds = sum([t.pass_seconds + size * t.draw_seconds * bool(p.asked) for p, t in trees])
    cost = Cost(seconds, sum([tree.memory for _, tree in trees]))
    return Way("native", cost, partial(_contracted, trees, asked))


def _tree(shape: Shape) -> Tree | None:
    tree = tree_of(divorce(shape))
    if (
        tree
        and tree.pass_seconds > _WORTH_A_SEARCH
        and (plan := tree.plan.refined()) is not tree.plan
    ):
        return tree_of(plan)
    return tree


def _contracted(trees: list[tuple[Part, Tree]], tests: dict[int, Test]) -> _Parts:
    parts, log_total = [], 0.0
    for part, tree in trees:
        contracted = Contracted(tree, np.array(part.chances))
        log_total += contracted.log_total
        if part.asked:
            parts.append((contracted, dict(zip(part.asked, part.shape.asked))))
    return _Parts(parts, tests, log_total)


def by_sweep(wanted: Wanted, most: Cost) -> Way | None:
    """None if it would cost more than so much."""
    theory, atoms, observed, size = wanted
    order = causal_order(theory, find_loops(theory), atoms, observed)
    layers, moves = sweep(order, atoms, min(most.seconds / SWEEP_SECONDS, most.memory / SDD_BYTES))
    if layers is None:
        return None
    cost = Cost(moves * SWEEP_SECONDS + size * len(layers) * DRAW_SECONDS, 0)
    return Way("sweep", cost, partial(paths_of, layers))
