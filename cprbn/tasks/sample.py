"""Worlds drawn at random, given the evidence."""

import math
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from cprbn import progress
from cprbn.crew import crew
from cprbn.engines.approximate import weighting
from cprbn.engines.result import ADVICE, TooHard, is_feasible
from cprbn.engines.sampling.bits import stream
from cprbn.engines.sampling.forward import batch_size, predicted_seconds
from cprbn.engines.sampling.posterior import Wanted, Way, by_rejection, by_sweep, by_tables
from cprbn.engines.sampling.samplers import Chunk, Exact, Resampling, behind
from cprbn.engines.sampling.schedule import schedule, with_rare_outcomes_raised
from cprbn.engines.sampling.tally import TOO_FEW, deviations_for, merged
from cprbn.errors import InputError, LimitError
from cprbn.limits import GIGABYTE, Limits
from cprbn.plan.costs import Cost
from cprbn.plan.jobs import Method, fits
from cprbn.plan.planner import observations
from cprbn.plan.rewrites.absorb import absorb
from cprbn.program.rules import Program
from cprbn.tasks.allowance import Allowance
from cprbn.tasks.faults import impossible_evidence
from cprbn.tasks.joint import prepare_jointly
from cprbn.tasks.marginals import check_defined, labelled
from cprbn.tasks.results import Sample

_CHEAP = 0.5  # seconds, below which no other way is looked for
_LONGEST_REJECTION = 600.0  # seconds, if there is no time limit
_SEARCHING = 0.4  # of the time limit, where an approximation may have to follow
_CELL_BYTES = 4  # an atom's value in a world is copied a few times on its way out
_TRIAL, _CHUNKS = 0, 1  # the streams of a seed

Sampler = Exact | Resampling


def sample(
    program: Program, count: int, seed: int | None, approximate: bool, limits: Limits
) -> Sample:
    """The worlds are the same in whatever order, and wherever, the chunks are drawn."""
    allowance = Allowance(limits, time.monotonic())
    seed = secrets.randbits(32) if seed is None else seed
    for name, value, least in (("count", count, 1), ("seed", seed, 0)):
        if not isinstance(value, int) or value < least:
            raise InputError(f"the {name} must be a whole number from {least}, not {value!r}")
    prepared = prepare_jointly(program, limits)
    check_defined(prepared, Method(), limits)
    atoms, asked = labelled(program, prepared), prepared.open_atoms()
    if not fits(Cost(0, _CELL_BYTES * count * (1 + len(atoms))), limits):
        raise LimitError(
            f"{count:,} worlds of {len(atoms):,} atoms do not fit the memory limit",
            advice="Ask for fewer atoms with -q, or draw several samples with different seeds.",
        )
    observed = observations(prepared.literals())
    found = None
    if observed is not None:
        theory = absorb(prepared.stratified.theory, [*asked, *observed])
        found = _sampler(Wanted(theory, asked, observed, count), seed, approximate, allowance)
    if found is None:
        raise impossible_evidence(prepared, Method(), limits)
    sampler, engine = found

    values = np.empty((count, len(atoms)), bool)
    row_of = {atom: row for row, atom in enumerate(asked)}
    rows = {k: row_of[a] for k, a in enumerate(atoms.values()) if not isinstance(a, bool)}
    values[:] = [atom is True for atom in atoms.values()]
    sizes, done, pool = _chunk_sizes(count, batch_size(sampler.plan.size())), 0, None
    chunks = crew().map(partial(_chunk, sampler, seed), range(len(sizes)), sizes)
    for size, chunk in zip(sizes, chunks):
        values[done : done + size, list(rows)] = chunk.truths[list(rows.values())].T
        done, pool = done + size, chunk.pool and merged(pool, chunk.pool)
        progress.report("drawing", done / count)
    errors = None
    if pool:
        widths = pool.errors(deviations_for(max(1, len(asked)))).tolist()
        errors = {label: widths[rows[k]] if k in rows else 0.0 for k, label in enumerate(atoms)}
    effective = pool.effective if pool else count
    return Sample(tuple(atoms), count, values.tobytes(), seed, engine, effective, errors)


def _chunk_sizes(count: int, most: int) -> list[int]:
    chunks = -(-count // most)
    return [(count + k) // chunks for k in range(chunks)]


def _chunk(sampler: Sampler, seed: int, number: int, size: int) -> Chunk:
    chunk = sampler.draw(size, stream(seed, _CHUNKS, number))
    if chunk.pool and chunk.pool.effective < (needed := max(TOO_FEW, size)):
        raise chunk.pool.too_few(weighting.HOW, weighting.ADVICE, needed)
    return chunk


def _sampler(
    wanted: Wanted, seed: int, approximate: bool, allowance: Allowance
) -> tuple[Sampler, str] | None:
    """And its name. None if the evidence is impossible."""
    theory, asked, observed, count = wanted
    if not observed:
        return Exact(schedule(theory, asked, {}), {}, None), "forward"
    core, given = behind(theory, asked, list(observed))
    plan = schedule(theory, asked, {}, given)
    needs = Wanted(core, [atom for atom in plan.needs if atom not in observed], observed, count)
    with suppress(*[TooHard] if approximate else []):
        way = None
        with allowance.until(_SEARCHING if approximate else math.inf):
            way = _cheapest(needs, seed, allowance, approximate)
        if way:
            posterior = way.build()
            is_possible = posterior.log_total > -math.inf
            return (Exact(plan, observed, posterior), way.name) if is_possible else None
    plan = with_rare_outcomes_raised(schedule(theory, asked, observed), theory)
    size = batch_size(plan.size())
    seconds = allowance.budget().seconds / len(_chunk_sizes(count, size))
    batches = max(1, int(seconds / predicted_seconds(plan, size)))
    return Resampling(plan, batches), "likelihood-weighting"


def _cheapest(wanted: Wanted, seed: int, allowance: Allowance, approximate: bool) -> Way:
    progress.report("planning")
    limits = allowance.room()

    def is_usable(way: Way) -> bool:
        if way.name == "rejection" and way.cost.seconds > (limits.seconds or _LONGEST_REJECTION):
            return False
        in_time = not approximate or way.cost.seconds <= allowance.left()
        return in_time and is_feasible(way.cost, limits)

    best, least, refused = None, math.inf, []
    searches: tuple[Callable[[], Way | None], ...] = (
        lambda: by_rejection(wanted, stream(seed, _TRIAL)),
        lambda: by_tables(wanted),
        lambda: by_sweep(wanted, Cost(min(least, limits.seconds or math.inf), limits.memory())),
    )
    for search in searches:
        if least > _CHEAP and (way := search()):
            if not is_usable(way):
                refused.append(way)
            elif way.cost.seconds < least:
                best, least = way, way.cost.seconds
    if best is None:
        raise _too_hard(refused, allowance.limits)
    return best


def _too_hard(ways: list[Way], limits: Limits) -> TooHard:
    need = "is too wide to plan, and too rare to wait for"
    if ways:
        name, (seconds, memory), _ = min(ways, key=lambda way: way.cost.seconds)
        room = f" and {memory / GIGABYTE:.2g} GB" if memory else ""
        need = f"is predicted to take {seconds:.2g} s{room} at best ({name})"
    return TooHard(f"the model is too hard to sample exactly: its evidence {need}", advice=ADVICE)
