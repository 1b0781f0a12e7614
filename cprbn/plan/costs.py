"""What each engine is predicted to take. The constants are fitted to the benchmark's machine."""

import math
from typing import NamedTuple

from cprbn.plan.contraction import contract
from cprbn.plan.decomposition import Decomposition
from cprbn.plan.factors import Table
from cprbn.plan.parts import Shape

NUMPY_IMPORT_SECONDS = 0.08
SWEEP_SECONDS = 3e-6  # for a move, planned and compiled
SDD_BYTES = 600  # for a table entry or a move
FACTOR_SECONDS = 5e-5  # of the native engine, however small the factor
_SMALL_FOR_NATIVE = 1e6  # entries


class Cost(NamedTuple):
    seconds: float
    memory: float  # in bytes


IMPOSSIBLE = Cost(math.inf, math.inf)


def sdd_cost(plan: Decomposition, parts: int) -> Cost:
    # A decision on k values compares k cubes with k others, and a count goes over a table's
    # parameters once for each of them.
    values = [domain.bit_count() for domain in plan.domains]
    tables = (factor for factor in plan.factors if isinstance(factor, Table))
    squares = sum([k * k for k in values]) + sum([len(t.block.causes) ** 2 for t in tables])
    compiling = 3e-6 * plan.entries + 4e-5 * len(plan.factors) + 5e-7 * squares
    counting = 6e-7 * plan.entries + 3e-6 * len(plan.factors)
    return Cost(compiling + parts * counting, SDD_BYTES * plan.entries)


def native_cost(plan: Decomposition, shape: Shape, parts: int) -> Cost:
    if not plan.elimination.is_complete:
        return IMPOSSIBLE
    entries, kept = plan.entries, plan.entries
    if entries > _SMALL_FOR_NATIVE:
        found = contract(plan, (variable for variable, _ in shape.asked))
        entries = sum([found.entries(step.result) for step in found.steps])
        kept = found.peak_entries()
    return Cost(FACTOR_SECONDS * len(plan.factors) + 2e-8 * entries * parts, 8 * kept)


def bucket_cost(plan: Decomposition, parts: int) -> Cost:
    """Of an elimination in logarithms that makes each step's whole table, and keeps its choices."""
    if not plan.elimination.is_complete:
        return IMPOSSIBLE
    sizes = [domain.bit_count() for domain in plan.domains]
    tables = [
        math.prod([sizes[variable] for variable in (bucket.variable, *bucket.separator)])
        for bucket in plan.elimination.buckets
    ]
    seconds = FACTOR_SECONDS * len(plan.factors) + 3e-8 * plan.entries * parts
    return Cost(seconds, 24.0 * max(tables, default=0) + 4 * plan.entries)
