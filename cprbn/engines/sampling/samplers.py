"""Draw one chunk of worlds. A sampler is plain data, and a chunk depends only on its stream."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cprbn.engines.native.tensors import Array
from cprbn.engines.sampling.bits import columns, constant, unpack
from cprbn.engines.sampling.forward import batch_size, forward
from cprbn.engines.sampling.posterior import Posterior
from cprbn.engines.sampling.schedule import Schedule
from cprbn.engines.sampling.tally import TOO_FEW, Tally, merged, resampled, tally_worlds
from cprbn.graphs import reachable
from cprbn.ground.theory import Theory, inputs_of

_POOL = 10  # effective draws that are wanted for each world


class Chunk(NamedTuple):
    truths: Array  # by atom asked and world
    pool: Tally | None = None  # the weighted draws that they were picked from


class Exact(NamedTuple):
    """What is behind the evidence comes from its posterior, and all else follows forwards."""

    plan: Schedule
    observed: Mapping[int, bool]
    posterior: Posterior | None  # None if there is no evidence

    def draw(self, count: int, random: np.random.Generator) -> Chunk:
        given = self.posterior.draw(count, random) if self.posterior else {}
        given |= {atom: constant(value, count) for atom, value in self.observed.items()}
        return Chunk(unpack(forward(self.plan, count, random, given).bits, count))


class Resampling(NamedTuple):
    """Worlds picked in proportion to their weights, from batches that are not kept."""

    plan: Schedule
    most_batches: int

    def draw(self, count: int, random: np.random.Generator) -> Chunk:
        size, pool = batch_size(self.plan.size()), None
        truths = np.zeros((len(self.plan.asked), count), bool)
        for _ in range(self.most_batches):
            batch = forward(self.plan, size, random)
            own = tally_worlds(batch)
            pool = merged(pool, own)
            if own.total:
                share = np.exp(own.log_scale - pool.log_scale) * own.total / pool.total
                replaced = np.flatnonzero(random.random(count) < share)
                picks = resampled(batch.log_weights, len(replaced), random)
                truths[:, replaced] = columns(batch.bits, picks)
            if pool.effective >= _POOL * max(count, TOO_FEW):
                break
        return Chunk(truths, pool)


def behind(
    theory: Theory, asked: Sequence[int], observed: Sequence[int]
) -> tuple[Theory, set[int]]:
    """The events that the evidence says something about, and the atoms that they settle."""
    inputs = inputs_of(theory)
    needed = set(reachable([*asked, *observed], inputs.__getitem__))
    for event in theory.events:  # a choice is made once, for all its heads
        heads = [head for head in event.heads if head in needed]
        for head, other in zip(heads, heads[1:] + heads[:1]):
            inputs[head].append(other)
    atoms = set(reachable(observed, inputs.__getitem__))
    events = tuple([event for event in theory.events if not atoms.isdisjoint(event.heads)])
    aggregates = tuple([whole for whole in theory.aggregates if whole.atom in atoms])
    atoms -= {whole.atom for whole in aggregates}
    return theory._replace(events=events, aggregates=aggregates), atoms
