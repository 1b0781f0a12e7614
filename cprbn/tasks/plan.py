"""What a question would cost, worked out without inference."""

from typing import NamedTuple

from cprbn.limits import Limits
from cprbn.plan.costs import IMPOSSIBLE, NUMPY_IMPORT_SECONDS, Cost
from cprbn.plan.jobs import Method, fits
from cprbn.plan.planner import make_plan
from cprbn.plan.rewrites.systems import find_loops
from cprbn.plan.tables.rank_one import rank_one
from cprbn.program.rules import Program
from cprbn.tasks.faults import impossible_evidence
from cprbn.tasks.lifting import prepare_lifted
from cprbn.tasks.solve import trial_room


class Plan(NamedTuple):
    """Sizes and predicted costs."""

    rules: int
    atoms: int  # uncertain ones that the question depends on
    events: int
    queries: int
    observations: int
    loops: int
    largest_loop: int
    parts: int
    circuits: int  # parts of equal shape share one
    width: int
    entries: dict[str, float]  # the total size of the tables under each way to split a gate
    costs: dict[str, Cost | None]  # None if not worth costing, infinite if given up
    choice: str
    fits: bool  # not predicted to exceed the memory limit
    trial: bool  # a bounded trial of formulas comes first, and may make the choice needless
    lifting: list[str]  # what was lifted, and what prevented more
    parents: list[str]  # the parent formulas of a relational Bayesian network


def plan(program: Program, method: Method, limits: Limits) -> Plan:
    from cprbn.tasks.counterfactual import GROUND, TwinLabels

    prepared, lifting, is_lifted, *_ = prepare_lifted(program, method, limits)
    if lifting and not is_lifted and isinstance(program.label, TwinLabels):
        lifting = [f"not lifted: {GROUND}"]
    method = method._replace(engine="auto") if method.engine == "lifted" else method
    theory, events = prepared.stratified.theory, prepared.theory.events
    found = make_plan(theory, prepared.open_atoms(), prepared.literals(), method, limits)
    if found is None:
        raise impossible_evidence(prepared, method, limits)
    jobs, loops = found.jobs, find_loops(prepared.theory)

    def total(costs: list[Cost], start: float = 0.0) -> Cost:
        seconds, memory = sum(c.seconds for c in costs), max((c.memory for c in costs), default=0)
        return IMPOSSIBLE if found.obstacle else Cost(start + seconds, memory)

    ways = {job.way for job in jobs}
    swept = found.is_swept(limits)
    choice = "sdd, causal order" if swept else " and ".join(sorted(ways)) or "none needed"
    is_stock = method.engine == "problog"  # whose cost is not predicted
    is_tried = found.order is not None and (found.first_trial > 0 or not swept)
    return Plan(
        rules=sum(rule.place is not None for rule in program.rules),
        atoms=len({head for event in events for head in event.heads}),
        events=len(events),
        queries=len(prepared.asked),
        observations=len(prepared.grounding.evidence),
        loops=len(loops),
        largest_loop=max(map(len, loops), default=0),
        parts=sum(len(job.parts) for job in jobs),
        circuits=len(jobs),
        width=max((job.divorced.elimination.width for job in jobs), default=0),
        entries={
            "divorce": sum(job.divorced.entries for job in jobs),
            "rank-one": sum(
                (job.signed or rank_one(job.shape) or job.divorced).entries for job in jobs
            ),
        },
        costs={
            "sdd, tree decomposition": total([job.sdd for job in jobs]),
            "sdd, causal order": found.sweep and found.sweep_cost,
            "native": total([job.native for job in jobs], NUMPY_IMPORT_SECONDS),
        },
        choice="problog" if is_stock else choice,
        fits=is_stock or swept or fits(found.jobs_cost, limits),
        trial=is_tried and not is_stock and trial_room(limits) > 0,
        lifting=lifting,
        parents=[dependence.formula for dependence in program.dependences],
    )
