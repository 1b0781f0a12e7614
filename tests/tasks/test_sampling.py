"""Sampled worlds have the right frequencies by every way of drawing them. All draws are seeded."""

import json
import math
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import islice

import pytest

import cprbn
from cprbn.api.results.worlds import Worlds
from cprbn.cli.commands.sample import written
from cprbn.crew import Crew, using
from cprbn.limits import Limits, deep_terms
from cprbn.plan.jobs import Method
from cprbn.tasks.marginals import marginals
from cprbn.tasks.sample import sample
from tests.generators.families import FAMILIES
from tests.generators.theories import JOINT, NETWORK, SHOPPING
from tests.oracles.prolog import OutOfScope
from tests.oracles.terms import write_case
from tests.oracles.theory import enumerate_worlds
from tests.support.running import posed

WAYS = {"rejection": "by_rejection", "native": "by_tables", "sweep": "by_sweep"}
WEIGHTING = "likelihood-weighting"


def draw(program, count=4000, seed=0, approximate=False, limits=None):
    return Worlds(sample(program, count, seed, approximate, limits or Limits()))


def only(way, monkeypatch):
    for name in WAYS.keys() - {way}:
        monkeypatch.setattr(f"cprbn.tasks.sample.{WAYS[name]}", lambda *_: None)


def assert_frequencies(worlds, chances, note="", slack=1.0):
    """A sound sampler fails one comparison less than once in a million."""
    for atom, chance in chances.items():
        hits = sum(world.get(atom, False) for world in worlds)
        expected = float(chance) * len(worlds)
        spread = math.sqrt(max(0.0, expected * (1 - chance)))
        room = slack * (5 * spread + 5) if 0 < chance < 1 else 0
        assert abs(hits - expected) <= room, f"{atom}\n{note}"


def answerable(family):
    for seed in range(200):
        case = family(random.Random(seed))._replace(do=())
        with suppress(OutOfScope, cprbn.Error):
            truth = enumerate_worlds(case)
            marginals(posed(write_case(case)), Method(), Limits(gigabytes=0.02))
            yield write_case(case), truth


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_frequencies_agree_with_enumeration(family):
    drawn = 0
    with deep_terms():
        for text, truth in islice(answerable(family), 7):
            for way in [*WAYS, WEIGHTING] if truth.evidence < 1 else ["native"]:
                with pytest.MonkeyPatch.context() as patch, suppress(cprbn.LimitError):
                    only(way, patch)
                    found = draw(posed(text), 2000, 0, way == WEIGHTING, Limits(2, 0.5))
                    worlds = [{a.replace(" ", ""): v for a, v in w.items()} for w in found]
                    chances = dict.fromkeys(worlds[0], 0) | truth.marginals
                    assert_frequencies(worlds, chances, f"{way}\n{text}", 1 if found.exact else 1.5)
                    drawn += 1
    assert drawn >= 6


@pytest.mark.parametrize("way", [*WAYS, WEIGHTING])
@pytest.mark.parametrize("text", JOINT.values(), ids=JOINT)
def test_atoms_go_together_as_they_should(text, way, monkeypatch):
    only(way, monkeypatch)
    found = draw(posed(text), 5000, approximate=way == WEIGHTING)
    assert (found.engine, found.exact) == (way, way != WEIGHTING)
    worlds = list(found)
    for atom in found.atoms:
        if some := [world for world in worlds if world[atom]]:
            given = marginals(posed(text, evidence=atom), Method(), Limits()).marginals
            assert_frequencies(some, {a: round(p, 12) for a, p in given.items()}, atom)


def test_evidence_that_underflows_is_drawn_exactly():
    text = """
        0.5::s(0). 0.9::s(T) :- between(1,600,T), P is T-1, s(P).
        0.2::s(T) :- between(1,600,T), P is T-1, \\+s(P).
        0.1::o(T) :- s(T). 0.05::o(T) :- between(0,600,T).
        evidence(o(T)) :- between(0,600,T). query(s(0)). query(s(300))."""
    worlds = draw(posed(text))
    assert worlds.exact
    assert_frequencies(worlds, marginals(posed(text), Method(), Limits()).marginals)


def test_only_what_is_behind_the_evidence_has_to_compile():
    assert draw(posed(NETWORK), 100).engine == "forward"
    worlds = draw(posed(NETWORK + "1e-9::odd :- edge(1,30). evidence(odd)."), 100)
    assert worlds.exact
    assert worlds.frequencies() == {"reach(30)": 1}


def test_wide_and_rare_evidence_needs_the_flag(monkeypatch):
    monkeypatch.setattr("cprbn.tasks.sample.by_sweep", lambda *_: None)  # it takes long to give up
    program = posed(NETWORK + "2e-9::odd :- reach(30). 1e-9::odd :- \\+reach(30). evidence(odd).")
    with pytest.raises(cprbn.LimitError, match=r"(?s)predicted to take.*--approximate"):
        draw(program)
    prior = draw(posed(NETWORK), 50_000).frequencies()["reach(30)"]
    worlds = draw(program, approximate=True)
    assert not worlds.exact
    assert worlds.effective > len(worlds)
    assert_frequencies(worlds, {"reach(30)": 2 * prior / (1 + prior)}, slack=1.2)
    assert json.loads(written(worlds, "json"))["errors"] == dict(worlds.errors)


def test_too_small_a_pool_is_refused(monkeypatch):
    only(WEIGHTING, monkeypatch)
    text = """0.5::c(X) :- between(1,40,X). e(X) :- c(X).
        query(c(_)). evidence(e(X)) :- between(1,40,X)."""
    with pytest.raises(cprbn.LimitError, match="too small a sample"):
        draw(posed(text), approximate=True, limits=Limits(0.2))


@pytest.mark.parametrize("way", ["native", "sweep"])
def test_impossible_evidence_is_a_fault(way, monkeypatch):
    only(way, monkeypatch)
    seen = ["bought(spaghetti)", "bought(steak)", "bought(fish)"]
    with pytest.raises(cprbn.InputError, match="impossible"):
        draw(posed(SHOPPING, evidence=seen))


def test_an_undefined_atom_is_a_fault():
    with pytest.raises(cprbn.InputError, match="loop through negation"):
        draw(posed("1e-9::c. a :- c, \\+b. b :- \\+a."))


@pytest.mark.parametrize(("count", "seed"), [(0, 1), (1.5, 1), (1, -1), (1, "x")])
def test_count_and_seed_are_checked(count, seed):
    with pytest.raises(cprbn.InputError, match="whole number"):
        draw(posed(SHOPPING), count, seed)


def test_too_many_worlds_are_refused():
    with pytest.raises(cprbn.LimitError, match="memory limit"):
        draw(posed(SHOPPING), 10**12)


def test_the_seed_decides_the_worlds():
    first = draw(posed(SHOPPING), 50, None)
    assert list(draw(posed(SHOPPING), 50, first.seed)) == list(first)
    assert list(draw(posed(SHOPPING), 50, 1)) != list(draw(posed(SHOPPING), 50, 2))


def test_chunks_are_the_same_in_other_processes():
    program = posed(JOINT["a loop"])
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        for way in [*WAYS, WEIGHTING]:
            with pytest.MonkeyPatch.context() as patch:
                only(way, patch)
                question = (program, 40_000, 7, way == WEIGHTING, Limits())
                with using(Crew(executor.map)):
                    elsewhere = sample(*question)
                assert elsewhere == sample(*question)


def test_output():
    program = posed("0.5::a. sure :- a. sure :- \\+a. p(10). p(9). -q :- \\+a.", "a", "p(_)", "-q")
    worlds = draw(program._replace(label=lambda goal: program.label(goal).upper()), 20)
    assert worlds.atoms == ("-Q", "A", "P(9)", "P(10)")
    assert worlds[-1] == worlds[19:][0]
    assert set(written(worlds, "text").splitlines()) == {
        "{A, P(9), P(10)}",
        "{-Q, P(9), P(10)}",
    }
    header, *rows = written(worlds, "csv").splitlines()
    assert header == "'-Q,A,P(9),P(10)"
    assert set(rows) == {"true,false,true,true", "false,true,true,true"}
    assert json.loads(written(worlds, "json")) == {
        "worlds": list(worlds),
        "seed": 0,
        "engine": "forward",
        "exact": True,
    }


def test_a_model_with_nothing_to_report():
    assert list(draw(posed("fact."), 2)) == [{}, {}]
