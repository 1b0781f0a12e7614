"""Cut a network into jobs, and give each the engine that suits it."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from cprbn.crew import crew
from cprbn.limits import Limits
from cprbn.plan.costs import (
    FACTOR_SECONDS,
    IMPOSSIBLE,
    NUMPY_IMPORT_SECONDS,
    Cost,
    free_memory,
    native_cost,
    sdd_cost,
)
from cprbn.plan.forms import Node, Test
from cprbn.plan.slices import Slices, find_slices
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.divorce import divorce
from cprbn.plan.tables.parts import Cutter, Part, Shape
from cprbn.plan.tables.rank_one import rank_one

ENGINES = ("auto", "sdd", "native", "lifted", "problog")
SPLITS = ("auto", "divorce", "rank-one")

_CHEAP_ENTRIES = 20_000  # a part below this, and below as many for each variable as the next,
_CHEAP_PER_VARIABLE = 100  # is not worth cutting further
_OVERLAP = 20  # how many times over the queries' ancestors may cover a component, at first sight
_SEPARATE_PER_VARIABLE = 2_000  # planning a variable takes as long as this many native entries
_WORTH_RANK_ONE = 0.1  # seconds
_WORTH_A_SEARCH = 1.0
_SEARCH_PER_VARIABLE = 2e-3  # seconds, which is three times what the search takes
_SMALL_MEMORY = 50e6  # fits whatever the limit, which takes a while to look up
_PATIENCE = 600.0  # seconds that slices may take, if there is no time limit
_HASTE = 20.0  # the same, where an approximation would do


class Method(NamedTuple):
    engine: str = "auto"
    split: str = "auto"
    approximate: bool = False


class Job(NamedTuple):
    """Parts of equal shape, and how to solve them."""

    shape: Shape
    parts: list[Part]
    divorced: Decomposition
    signed: Decomposition | None  # a rank-one decomposition for the native engine to try first
    sdd: Cost
    native: Cost  # of the first that it tries
    engine: str
    slices: Slices | None = None  # of the divorced plan. `native` is then their cost

    @property
    def way(self) -> str:
        if self.engine == "sdd":
            return "sdd, tree decomposition"
        if self.slices:
            return f"native, divorce, in {self.slices.number:,} slices"
        return "native, rank-one" if self.signed else "native, divorce"

    @property
    def cost(self) -> Cost:
        return self.native if self.engine == "native" else self.sdd

    @property
    def sure_cost(self) -> Cost:
        """Should its signed terms cancel."""
        return native_cost(self.divorced, self.shape, len(self.parts)) if self.signed else self.cost


def fits(cost: Cost, limits: Limits) -> bool:
    return cost.memory <= _SMALL_MEMORY or cost.memory <= limits.memory()


def make_jobs(
    nodes: Sequence[Node], domains: list[int], asked: Iterable[Test], method: Method, limits: Limits
) -> list[Job]:
    cutter, plans = Cutter(nodes, domains, asked), _Divorced()
    by_shape: dict[Shape, list[Part]] = {}
    for component in cutter.components():
        for part in _cut(cutter, component, plans):
            by_shape.setdefault(part.shape, []).append(part)
    jobs = [_job(shape, parts, plans[shape], method, limits) for shape, parts in by_shape.items()]
    native = [job for job in jobs if job.engine == "native"]
    saved = sum([job.sdd.seconds / 2 - job.native.seconds for job in native])
    if (
        _is_free(method)
        and saved < NUMPY_IMPORT_SECONDS
        and all(fits(j.sdd, limits) for j in native)
    ):
        return [job._replace(engine="sdd") for job in jobs]
    return jobs


def refined(job: Job, method: Method, limits: Limits) -> Job:
    """After a longer search for a decomposition, if that can pay."""
    worth = _WORTH_A_SEARCH + _SEARCH_PER_VARIABLE * len(job.divorced.domains)
    if job.cost.seconds < worth or job.signed:
        return job
    better = job.divorced.refined()
    return job if better is job.divorced else _job(job.shape, job.parts, better, method, limits)


def patience(limits: Limits, approximate: bool = False) -> float:
    """The seconds that a job's slices may be predicted to take."""
    if approximate:  # which needs time too, should the prediction be wrong
        return limits.seconds / 2 if limits.seconds else _HASTE
    return limits.seconds or _PATIENCE


def sliced(job: Job, limits: Limits, seconds: float) -> Job:
    """In slices, if it is too wide for memory and those take no more than some seconds."""
    if job.engine != "native" or job.slices or job.native.memory <= _SMALL_MEMORY:
        return job
    memory = free_memory(limits)
    if job.native.memory <= memory or job.native.seconds > seconds * crew().workers:
        return job
    if job.signed and fits(job.native, limits):
        return job
    found = find_slices(job.divorced, job.shape, len(job.parts), memory)
    if found is None or found.cost.seconds > seconds:
        return job
    return job._replace(signed=None, native=found.cost, slices=found if found.number > 1 else None)


def _is_free(method: Method) -> bool:
    """Whether the engine is ours to choose."""
    return method.engine == "auto" and method.split != "rank-one"


def _job(
    shape: Shape, parts: list[Part], divorced: Decomposition, method: Method, limits: Limits
) -> Job:
    sdd, native = sdd_cost(divorced, len(parts)), native_cost(divorced, shape, len(parts))
    signed = None
    forced = method.split == "rank-one"
    # Rank-one keeps a table for each block, so it cannot win where those take the time.
    blocks = sum([len(slot.form.blocks) for slot in shape.slots if slot.form])
    worth = max(_WORTH_RANK_ONE, 8 * FACTOR_SECONDS * blocks)
    if forced or (method.split == "auto" and native.seconds > worth and not divorced.is_hopeless):
        signed = rank_one(shape) if method.engine != "sdd" else None
        cost = native_cost(signed, shape, len(parts)) if signed else IMPOSSIBLE
        cost = Cost(2 * cost.seconds, 2 * cost.memory)  # it also runs on absolute values
        if signed and (forced or 4 * cost.seconds < native.seconds):  # as it may be in vain
            native = cost
        else:
            signed = None
    engine = "sdd" if method.engine == "sdd" else "native"
    if _is_free(method) and sdd.seconds < 2 * native.seconds and fits(sdd, limits):
        engine = "sdd"
    return Job(shape, parts, divorced, signed, sdd, native, engine)


class _Divorced(dict[Shape, Decomposition]):
    def __missing__(self, shape: Shape) -> Decomposition:
        found = self[shape] = divorce(shape)
        return found


def _cut(cutter: Cutter, component: list[int], plans: _Divorced) -> list[Part]:
    """One part for all queries, unless a part for each is narrower or shares its plan."""
    pending = cutter.by_query(component)
    parts: list[Part] = []
    shapes: set[Shape] = set()
    total = distinct = 0
    for part in pending:
        parts.append(part)
        total += len(part.shape.slots)
        if part.shape not in shapes:
            shapes.add(part.shape)
            distinct += len(part.shape.slots)
        if len(parts) > 1 and (distinct > len(component) or total > _OVERLAP * len(component)):
            break
    else:
        return parts
    whole = cutter.whole(component)
    to_beat = plans[whole.shape].entries
    if to_beat <= _CHEAP_ENTRIES + _CHEAP_PER_VARIABLE * len(component):
        return [whole]
    separate, cost = [], 0.0
    for part in chain(parts, pending):
        separate.append(part)
        cost += _SEPARATE_PER_VARIABLE * len(part.shape.slots)
        if cost >= to_beat or (cost := cost + plans[part.shape].entries) >= to_beat:
            return [whole]
    return separate
