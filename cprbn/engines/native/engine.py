"""Two passes over a contraction: up for P(evidence), and back down for every marginal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from cprbn import progress
from cprbn.crew import crew
from cprbn.engines.native.leaves import leaves
from cprbn.engines.native.slices import added, cut
from cprbn.engines.native.tensors import Array, Dense, Logarithmic, Plain, Sparse, Underflow, scalar
from cprbn.engines.result import Result, too_hard
from cprbn.limits import Limits
from cprbn.plan.forms import Test, values_in
from cprbn.plan.jobs import Job, fits, patience, sliced
from cprbn.plan.slices import Slices
from cprbn.plan.tables.contraction import UNIT, Contraction, contract
from cprbn.plan.tables.decomposition import Decomposition

_TOLERANCE = 1e-9  # the relative error that signed terms may leave
_BATCH_ENTRIES = 4_000_000
Tensors = dict[int, Dense | Sparse]


def solve_job(job: Job, limits: Limits) -> list[Result]:
    """A result for each part. Signed terms give way to positive ones if they cancel too far."""
    results: list[Result] = []
    chances = np.array([part.chances for part in job.parts])
    with np.errstate(invalid="ignore"):  # where the evidence is impossible
        if job.signed:
            with suppress(Underflow):
                results = _solve(job.signed, job.shape.asked, chances, signed=True)
            if results:
                return results
            job = sliced(job._replace(signed=None, native=job.sure_cost), limits, patience(limits))
            if not fits(job.native, limits):
                raise too_hard(job, limits)
        return _solve(job.divorced, job.shape.asked, chances, signed=False, slices=job.slices)


def _solve(
    plan: Decomposition,
    asked: Sequence[Test],
    chances: Array,
    signed: bool,
    slices: Slices | None = None,
) -> list[Result]:
    """No results if the terms are signed, and cancel."""
    contraction = contract(plan, [variable for variable, _ in asked])
    results: list[Result] = []
    for some in batches(plan, chances):
        tensors = leaves(plan, some)
        solve = partial(_in_slices, slices) if slices else _checked if signed else _positive
        found = solve(plan, contraction, tensors, asked, len(some))
        if found is None:
            return []
        results += zip(found[0].tolist(), found[1].tolist())
    return results


def batches(plan: Decomposition, chances: Array) -> list[Array]:
    """The rows of the parts that are solved together."""
    size = max(1, int(_BATCH_ENTRIES / (1 + plan.entries)))
    return [chances[start : start + size] for start in range(0, len(chances), size)]


def _positive(
    plan: Decomposition,
    contraction: Contraction,
    tensors: Tensors,
    asked: Sequence[Test],
    parts: int,
) -> tuple[Array, Array]:
    def attempt(arithmetic: Plain) -> tuple[Array, Array]:
        run = Run(contraction, tensors, arithmetic, parts)
        return run.log_total, run.marginals(plan, asked)

    return in_range(attempt, contraction.sizes)


def _in_slices(
    slices: Slices,
    plan: Decomposition,
    contraction: Contraction,
    tensors: Tensors,
    asked: Sequence[Test],
    parts: int,
) -> tuple[Array, Array]:
    markers = [k for k, variable in contraction.markers.items() if variable in slices.variables]
    tensors = tensors | dict.fromkeys(markers, scalar(1))
    bare = plan._replace(factors=[], elimination=plan.elimination._replace(buckets=[]))
    each = contraction.without(slices.variables)
    solve = partial(_slice, slices, bare, each, tensors, asked, parts)
    outer, done = progress.listener.get(), 0

    def report(*_: object) -> None:
        """In place of each slice's own progress."""
        if outer:
            outer(f"summing {slices.number:,} slices", done / slices.number)

    def answers() -> Iterator[tuple[Array, Array]]:
        nonlocal done
        for answer in (crew().map if slices.is_shared else map)(solve, range(slices.number)):
            done += 1
            report()
            yield answer

    report()
    with progress.listening(report):
        found = answers()
        groups = [
            added(islice(found, slices.number // slices.groups)) for _ in range(slices.groups)
        ]
    return groups[0][0], sum([marginals for _, marginals in groups])


def _slice(
    slices: Slices,
    plan: Decomposition,
    contraction: Contraction,
    tensors: Tensors,
    asked: Sequence[Test],
    parts: int,
    number: int,
) -> tuple[Array, Array]:
    """The digits of a slice's number are the positions of its variables' values, and its group.

    A marginal that another group answers is 0.
    """
    domains, chosen = list(plan.domains), {}
    for variable in slices.variables:
        number, chosen[variable] = divmod(number, contraction.sizes[variable])
        domains[variable] = 1 << values_in(domains[variable])[chosen[variable]]
    own = contraction.reading(number, slices.groups)
    answered = [v in own.read_from or not (number or v in contraction.read_from) for v, _ in asked]
    tests = [(variable, mask * is_own) for (variable, mask), is_own in zip(asked, answered)]
    tensors = {k: cut(tensor, chosen) for k, tensor in tensors.items()}
    with np.errstate(invalid="ignore"):  # where the slice is impossible
        return _positive(plan._replace(domains=domains), own, tensors, tests, parts)


def in_range[T](attempt: Callable[[Plain], T], sizes: Sequence[int]) -> T:
    """On plain numbers, or else on logarithms."""
    with suppress(Underflow):
        return attempt(Plain(sizes))
    return attempt(Logarithmic(sizes))


def _checked(
    plan: Decomposition,
    contraction: Contraction,
    tensors: Tensors,
    asked: Sequence[Test],
    parts: int,
) -> tuple[Array, Array] | None:
    """Rounding errs by a share of the same sums over absolute values, which bounds it."""
    absolute: Tensors = {
        k: t._replace(array=np.abs(t.array)) if isinstance(t, Dense) else t
        for k, t in tensors.items()
    }
    # A product or a sum of k terms errs by at most k roundings, and each variable is summed once.
    rounding = 4 * sys.float_info.epsilon * (len(contraction.steps) + sum(contraction.sizes))
    plain = Plain(contraction.sizes)
    run, bound = (Run(contraction, some, plain, parts) for some in (tensors, absolute))
    error = rounding * np.exp(np.minimum(bound.log_total - run.log_total, 700))
    if not (error < _TOLERANCE).all():
        return None
    marginals = run.marginals(plan, asked)
    errors = error[:, None] * bound.marginals(plan, asked)
    return (run.log_total, marginals) if (errors <= _TOLERANCE * marginals).all() else None


class Run:
    """The pass up a contraction, with what the pass down needs."""

    def __init__(self, plan: Contraction, tensors: Tensors, arithmetic: Plain, parts: int) -> None:
        self._plan, self._arithmetic, self._parts = plan, arithmetic, parts
        self.gradients: dict[int, Dense] = {}  # of the total, in the first tensors that are wanted
        ones = {k: Dense(np.ones((1, plan.sizes[v])), [v]) for k, v in plan.markers.items()}
        self.tensors: Tensors = {
            k: arithmetic.convert(tensor) if isinstance(tensor, Dense) else tensor
            for k, tensor in (tensors | ones | {UNIT: Dense(np.ones(parts), [])}).items()
        }
        held, read = self.tensors, {UNIT, *plan.read_from.values()}
        for done, (left, right, result) in enumerate(plan.steps):
            held[result] = product = arithmetic.multiply(
                self._dense(left), held[right], plan.scopes[result]
            )
            for own, other in ((left, right), (right, left)):
                if other not in plan.wanted and own not in read:
                    del held[own]
            _report("summing", product, done, len(plan.steps))
        self.log_total = arithmetic.log_total(product)

    def _dense(self, number: int) -> Dense:
        tensor = self.tensors[number]
        assert isinstance(tensor, Dense)
        return tensor

    def marginals(self, decomposition: Decomposition, asked: Sequence[Test]) -> Array:
        """A row for each part, and a column for each test. This makes the pass down."""
        plan, arithmetic, gradients = self._plan, self._arithmetic, self.gradients
        read = set(plan.read_from.values())
        gradients[plan.steps[-1].result] = self._dense(UNIT)
        for done, (left, right, result) in enumerate(reversed(plan.steps)):
            if result in plan.wanted:
                above = gradients.pop(result)
                for own, other in ((left, right), (right, left)):
                    if own in plan.wanted:
                        gradients[own] = arithmetic.multiply(
                            above, self.tensors[other], plan.scopes[own]
                        )
                for tensor in {left, right} - read - {UNIT}:
                    self.tensors.pop(tensor, None)
                _report("spreading", above, done, len(plan.steps))
        shares = {
            variable: arithmetic.proportions(
                arithmetic.multiply(gradients[tensor], self.tensors[tensor], {variable})
            )
            for variable, tensor in plan.read_from.items()
        }
        found = np.empty((self._parts, len(asked)))
        for column, (variable, mask) in enumerate(asked):
            domain = decomposition.domains[variable]
            passing = mask & domain
            if passing in (0, domain):
                found[:, column] = bool(passing)
            else:
                places = [(domain & (1 << value) - 1).bit_count() for value in values_in(passing)]
                found[:, column] = shares[variable][:, places].sum(axis=1)
        return found


def _report(stage: str, tensor: Dense, done: int, steps: int) -> None:
    if tensor.array.size > 100_000 or not done % 1000:
        progress.report(stage, done / steps)
