"""A model that is too wide for memory gets the same answers in slices."""

import random
from itertools import count

import pytest
from pytest import approx

import cprbn
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.plan.slices import Slices
from cprbn.tasks import solve
from cprbn.tasks.marginals import marginals
from cprbn.tasks.plan import plan
from tests.generators.families import NETWORKS
from tests.generators.theories import diagnosis, grid
from tests.oracles.theory import enumerate_worlds
from tests.support.routes import FINE, UNFOLDED, Route, verdict
from tests.support.running import posed


def anyhow(seed):
    """Runs a plan in slices on variables that are picked at random."""
    rng, run_plan = random.Random(seed), solve.run_plan

    def cut(job):
        domains = job.divorced.domains
        free = [v for v, domain in enumerate(domains) if 1 < domain.bit_count() < 6]
        variables, groups = rng.sample(free, min(len(free), rng.randint(0, 2))), rng.randint(1, 2)
        number = groups
        for variable in variables:
            number *= domains[variable].bit_count()
        return job._replace(slices=Slices(tuple(variables), groups, number, job.native))

    return lambda found, limits: run_plan(
        found._replace(jobs=list(map(cut, found.jobs)), order=None), limits
    )


@pytest.mark.parametrize("family", NETWORKS, ids=lambda family: family.__name__)
def test_any_slices_add_up_to_the_enumeration(family):
    for seed in range(8):
        case = family(random.Random(seed))
        route = Route("native", encoding=anyhow(seed), split="divorce", settings=(UNFOLDED,))
        assert verdict(case, enumerate_worlds(case), route) in FINE


@pytest.fixture
def cramped(monkeypatch):
    """Leaves so many bytes free, and counts the slices that are run."""

    def leave(memory):
        monkeypatch.setattr("cprbn.plan.planner._CHEAP", -1e9)
        monkeypatch.setattr("cprbn.plan.jobs._SMALL_MEMORY", 0)
        monkeypatch.setattr("cprbn.plan.costs._SMALL_FOR_NATIVE", -1e9)
        monkeypatch.setattr("cprbn.plan.jobs.free_memory", lambda _: memory)
        from cprbn.engines.native import engine

        counter, run = count(), engine._slice
        monkeypatch.setattr(engine, "_slice", lambda *given: (next(counter), run(*given))[1])
        return counter

    return leave


@pytest.mark.parametrize(
    ("text", "memory"), [(grid(9), 12_000), (diagnosis(0), 20_000)], ids=["grid", "diagnosis"]
)
def test_sliced_and_unsliced_answers_agree(cramped, text, memory):
    question = (posed(text), Method("native", "divorce"), Limits())
    whole, counter = marginals(*question), cramped(memory)
    assert plan(*question).costs["native"].memory <= memory
    found = marginals(*question)
    assert next(counter) > 1
    assert found.marginals == approx(whole.marginals, rel=1e-12)
    assert found.log_evidence == approx(whole.log_evidence, rel=1e-12)


def test_signed_terms_that_cancel_give_way_to_slices(cramped, monkeypatch):
    question = (posed(diagnosis(0)), Method("native", "rank-one"), Limits())
    whole, counter = marginals(*question), cramped(20_000)
    monkeypatch.setattr("cprbn.engines.native.engine._TOLERANCE", 0)
    assert marginals(*question).marginals == approx(whole.marginals)
    assert next(counter) > 1


def test_slices_that_would_take_too_long_are_refused_with_their_cost():
    model = cprbn.parse(grid(26))
    with pytest.raises(cprbn.LimitError, match=r"predicted.* s in [\d,]+ slices.*memory limit"):
        model.query(engine="native", memory_limit=0.3)
    assert not model.plan(engine="native", memory_limit=0.3).fits
    assert model.plan(engine="native", memory_limit=0.3, time_limit=1e9).fits
