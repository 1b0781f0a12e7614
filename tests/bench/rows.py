"""The benchmark's rows: a theory, who runs it, and the target."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.bench.solvers import SDD, STOCK_PROBLOG, Solver
from tests.bench.theories import Theory, example, network, shuffled, workload


class Target(NamedTuple):
    name: str
    is_met: Callable[[float, float], bool]  # by our seconds and the best peer's, NaN if all fail


def faster(times: float) -> Target:
    return Target(f"{times:g}x faster", lambda ours, best: best >= times * ours)


def behind_by_at_most(seconds: float) -> Target:
    return Target(f"peer + {seconds:g} s", lambda ours, best: ours <= best + seconds)


def about(seconds: float) -> Target:
    """Up to a tenth more passes."""
    return Target(f"about {seconds:g} s", lambda ours, _: ours <= 1.1 * seconds)


class Row(NamedTuple):
    name: str
    theory: Callable[[], Theory]
    target: Target
    engine: Solver = SDD
    peers: tuple[Solver, ...] = STOCK_PROBLOG


def _workload(family: str, size: int, target: Target) -> Row:
    return Row(f"{family}_{size}", partial(workload, family, size), target)


def _shuffled(row: Row) -> Row:
    return row._replace(name=f"{row.name}_shuffled", theory=lambda: shuffled(row.theory()))


_PURCHASES = {"bought(spaghetti)": 0.343, "bought(steak)": 0.1, "bought(fish)": 0.63}
_AS_WRITTEN = [
    Row("shopping", partial(example, "shopping", _PURCHASES), behind_by_at_most(0.15)),
    _workload("hmm", 50, faster(10)),
    _workload("grid", 8, faster(10)),
    _workload("pedigree", 20, faster(10)),
    _workload("smokers", 12, faster(10)),
    _workload("bn2o", 3, faster(10)),
    _workload("heads", 60, faster(10)),
    _workload("records", 10000, faster(10)),
    Row("alarm", partial(network, "alarm"), faster(10)),
    Row("hepar2", partial(network, "hepar2"), faster(10)),
    _workload("hmm", 1000, about(2)),
]
ROWS = {row.name: row for written in _AS_WRITTEN for row in (written, _shuffled(written))}
