"""What each engine is predicted to take. The constants are fitted to the benchmark's machine."""

import math
from typing import NamedTuple

from cprbn.limits import Limits
from cprbn.memory import in_use
from cprbn.plan.tables.contraction import Contraction, contract
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.factors import Combination, Table
from cprbn.plan.tables.parts import Shape

NUMPY_IMPORT_SECONDS = 0.08
SWEEP_SECONDS = 3e-6  # for a move, planned and compiled
SDD_BYTES = 600  # for a table entry or a move
FACTOR_SECONDS = 5e-5  # of the native engine, however small the factor
_ENTRY_SECONDS = 2e-8
# A contraction is worked out only for more products than this, plus this for each factor,
_SMALL_FOR_NATIVE = 2e6
_SMALL_PER_FACTOR = 200
_BEYOND_NATIVE = 1e14  # and for tables of fewer than this
_GRAIN = 32e6  # memory is counted this coarsely, so that runs can be repeated


class Cost(NamedTuple):
    seconds: float
    memory: float  # in bytes


IMPOSSIBLE = Cost(math.inf, math.inf)


def sdd_cost(plan: Decomposition, parts: int) -> Cost:
    # A decision on k values compares k cubes with k others, and a count goes over a table's
    # parameters once for each of them.
    values = [domain.bit_count() for domain in plan.domains]
    tables = [factor for factor in plan.factors if isinstance(factor, Table)]
    chances = sum([len(cause.values) for table in tables for cause in table.block.causes])
    squares = sum([k * k for k in values]) + sum([len(t.block.causes) ** 2 for t in tables])
    compiling = 3e-6 * plan.entries + 4e-5 * len(plan.factors) + 5e-7 * squares
    compiling += 1.5e-5 * chances  # each is a variable of the circuit
    compiling += 2e-4 * sum([isinstance(factor, Combination) for factor in plan.factors])
    counting = 6e-7 * plan.entries + 3e-6 * len(plan.factors)
    return Cost(compiling + parts * counting, SDD_BYTES * plan.entries)


def native_cost(plan: Decomposition, shape: Shape, parts: int) -> Cost:
    if not plan.elimination.is_complete:
        return IMPOSSIBLE
    entries, factors = plan.entries, len(plan.factors)
    small = _SMALL_FOR_NATIVE + _SMALL_PER_FACTOR * factors
    if plan.elimination.products > small and entries < _BEYOND_NATIVE:
        found = contract(plan, (variable for variable, _ in shape.asked))
        return contraction_cost(found, factors, parts)
    return Cost(FACTOR_SECONDS * factors + _ENTRY_SECONDS * entries * parts, 8 * entries)


def contraction_cost(plan: Contraction, factors: int, parts: int) -> Cost:
    entries = sum(map(plan.work, plan.steps))
    return Cost(
        FACTOR_SECONDS * factors + _ENTRY_SECONDS * entries * parts, 8 * plan.peak_entries()
    )


def free_memory(limits: Limits) -> float:
    """The limit, less what is in use."""
    used = _GRAIN * math.ceil(in_use() / _GRAIN)
    return max(_GRAIN, limits.memory() - used)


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
