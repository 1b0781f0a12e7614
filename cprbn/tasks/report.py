"""What a question would cost, worked out without inference."""

from typing import NamedTuple

from cprbn.engines.sdd.engine import BYTES_PER_STEP, SECONDS_PER_STEP
from cprbn.limits import GIGABYTE, Limits
from cprbn.program.rules import Program
from cprbn.tasks.faults import impossible_evidence
from cprbn.tasks.prepare import prepare
from cprbn.tasks.solve import plan_for


class Plan(NamedTuple):
    """Sizes and predicted costs. A cost counts table entries or circuit elements."""

    rules: int
    atoms: int  # uncertain ones that the question depends on
    events: int
    queries: int
    observations: int
    loops: int
    largest_loop: int
    variables: int
    parts: int
    circuits: int  # parts of equal shape share one
    width: int
    costs: dict[str, float | None]  # None where an encoding was not worth costing
    engine: str
    encoding: str  # of the hardest part
    seconds: float
    gigabytes: float
    fits: bool  # within the memory limit


def plan(program: Program, limits: Limits) -> Plan:
    prepared = prepare(program)

    jobs = plan_for(prepared.network, prepared.open_atoms(), prepared.literals())
    if jobs is None:
        raise impossible_evidence(prepared, limits)
    strategies = [job.strategy for job in jobs]
    hardest = max(strategies, key=lambda strategy: strategy.cost, default=None)
    memory = hardest.cost * BYTES_PER_STEP if hardest else 0.0
    events = prepared.theory.events
    causal = [s.causal.cost if s.causal else s.cost for s in strategies]
    return Plan(
        rules=sum(rule.place is not None for rule in program.rules),
        atoms=len({head for event in events for head in event.heads}),
        events=len(events),
        queries=len(prepared.asked),
        observations=len(prepared.grounding.evidence),
        loops=len(prepared.unrolled.loop_sizes),
        largest_loop=max(prepared.unrolled.loop_sizes, default=0),
        variables=len(prepared.network.nodes),
        parts=sum(len(job.parts) for job in jobs),
        circuits=len(jobs),
        width=max((s.decomposition.elimination.width for s in strategies), default=0),
        costs={
            "sdd, tree decomposition": sum(s.decomposition.elimination.entries for s in strategies),
            "sdd, causal order": sum(causal) if any(s.causal for s in strategies) else None,
        },
        engine="sdd",
        encoding="causal order" if hardest and hardest.is_causal else "tree decomposition",
        seconds=sum(strategy.cost for strategy in strategies) * SECONDS_PER_STEP,
        gigabytes=memory / GIGABYTE,
        fits=memory <= limits.memory(),
    )
