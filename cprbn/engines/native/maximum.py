"""Bucket elimination in logarithms, with a sum for some variables and then a maximum."""

from collections.abc import Collection
from functools import reduce

import numpy as np

from cprbn import progress
from cprbn.engines.native.engine import batches
from cprbn.engines.native.leaves import leaves
from cprbn.engines.native.tensors import Array, Dense, Logarithmic, Sparse, aligned
from cprbn.plan.forms import values_in
from cprbn.plan.jobs import Job
from cprbn.plan.tables.decomposition import Decomposition

# The log probability of the best values given the evidence, NaN if that is impossible, and
# whether each test passes on them.
Best = tuple[float, list[bool]]


def maximise(job: Job, maximised: Collection[int]) -> list[Best]:
    """A result for each part."""
    plan, results = job.divorced, []
    for chances in batches(plan, np.array([part.chances for part in job.parts])):
        factors, parts = leaves(plan, chances), len(chances)
        log_evidence, _ = _eliminate(plan, factors, (), parts)
        log_best, choices = _eliminate(plan, factors, maximised, parts)
        picked: dict[int, Array] = {}  # by position among a variable's values
        for variable, best in reversed(choices.items()):
            rows = np.arange(parts) % len(best.array)
            picked[variable] = best.array[(rows, *[picked[v] for v in best.axes])]
        passes = np.empty((parts, len(job.shape.asked)), bool)
        for column, (variable, mask) in enumerate(job.shape.asked):
            passing = np.array([mask >> value & 1 for value in values_in(plan.domains[variable])])
            passes[:, column] = passing[picked.get(variable, 0)]
        with np.errstate(invalid="ignore"):
            results += list(zip((log_best - log_evidence).tolist(), passes.tolist()))
    return results


def _eliminate(
    plan: Decomposition, factors: dict[int, Dense | Sparse], maximised: Collection[int], parts: int
) -> tuple[Array, dict[int, Dense]]:
    """The total, and each maximised variable's best value for each value of those after it."""
    sizes = [domain.bit_count() for domain in plan.domains]
    buckets, logarithmic = plan.elimination.buckets, Logarithmic(sizes)
    placed = {number for bucket in buckets for number in bucket.factors}

    def logs(number: int) -> Dense:
        factor = factors[number]
        return (
            logarithmic.convert(factor)
            if isinstance(factor, Dense)
            else factor.filled(sizes, -np.inf, 0.0)
        )

    total = sum([logs(number).array for number in factors.keys() - placed], np.zeros(parts))
    messages: dict[int, Dense] = {}
    choices: dict[int, Dense] = {}
    for k, (variable, own, children, separator) in enumerate(buckets):
        axes = sorted(separator)
        tensors = [*map(logs, own), *map(messages.pop, children)]
        tensors.sort(key=lambda tensor: tensor.array.size)
        table = reduce(np.add, [aligned(tensor, [variable, *axes]) for tensor in tensors])
        if variable in maximised:
            best = table.argmax(axis=1).astype(np.min_scalar_type(sizes[variable]))
            choices[variable], table = Dense(best, axes), table.max(axis=1)
        else:
            table = np.logaddexp.reduce(table, axis=1)
        if axes:
            messages[k] = Dense(table, axes)
        else:
            total = total + table
        if table.size > 100_000 or not k % 1000:
            progress.report("maximising" if maximised else "summing", k / len(buckets))
    return total, choices
