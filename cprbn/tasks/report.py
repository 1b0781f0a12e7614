"""What a question would cost, worked out without inference."""

from typing import NamedTuple

from cprbn.engines.sdd.engine import SECONDS_PER_STEP, memory_needed
from cprbn.limits import GIGABYTE, Limits
from cprbn.plan.planner import Decomposed
from cprbn.plan.systems import find_loops
from cprbn.program.rules import Program
from cprbn.tasks.faults import impossible_evidence
from cprbn.tasks.prepare import prepare
from cprbn.tasks.solve import plan_for


class Plan(NamedTuple):
    """Sizes and predicted costs. A cost counts table entries or moves of a sweep."""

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
    costs: dict[str, float | None]  # None if not worth costing, infinite if given up
    choice: str
    seconds: float
    gigabytes: float
    fits: bool  # within the memory limit


def plan(program: Program, limits: Limits) -> Plan:
    prepared = prepare(program)
    found = plan_for(prepared.stratified.theory, prepared.open_atoms(), prepared.literals(), limits)
    if found is None:
        raise impossible_evidence(prepared, limits)
    jobs = found.decomposed.jobs if isinstance(found.decomposed, Decomposed) else []
    loops, events, memory = (
        find_loops(prepared.theory),
        prepared.theory.events,
        memory_needed(found),
    )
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
        width=max((job.decomposition.elimination.width for job in jobs), default=0),
        costs={
            "sdd, tree decomposition": found.decomposed_cost,
            "sdd, causal order": found.sweep and found.swept_cost,
        },
        choice="sdd, causal order" if found.is_swept else "sdd, tree decomposition",
        seconds=min(found.decomposed_cost, found.swept_cost) * SECONDS_PER_STEP,
        gigabytes=memory / GIGABYTE,
        fits=memory <= limits.memory(),
    )
