"""Approximate answers lie within their errors, and are given only where exact ones do not fit."""

import json
import math
import os
import subprocess
import sys

import pytest
from pytest import approx

import cprbn
from cprbn.cli.marginals import written_marginals
from cprbn.engines.approximate.budget import Budget
from cprbn.engines.result import TooHard
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.tasks.marginals import Answer, Errors, marginals
from tests.bench.theories import workload
from tests.generators.theories import JOINT, NETWORK, SHOPPING, diagnosis, grid
from tests.support.running import posed

SAMPLING, WEIGHTING = "importance-sampling", "likelihood-weighting"


def exact(text):
    return marginals(posed(text), Method(), Limits())


@pytest.fixture
def estimated(monkeypatch):
    """Approximates a model that is small enough to be checked, with so many seconds' work."""

    def refuse(*_):
        raise TooHard("by the test")

    def run(text, seconds=0.3, seed=0, weighting=False):
        with monkeypatch.context() as patch:
            patch.setattr("cprbn.tasks.approximate.run_plan", refuse)
            patch.setattr("cprbn.tasks.approximate._SEED", seed)
            budget = Budget(seconds, 1e9, math.inf)
            patch.setattr("cprbn.tasks.allowance.Allowance.budget", lambda _: budget)
            if weighting:
                patch.setattr("cprbn.tasks.approximate.findings_of", lambda _: [])
            return marginals(posed(text), Method(approximate=True), Limits())

    return run


def is_covered(found, truth, stretch=1.4):
    """Stretched, as one run in twenty may fall outside its intervals."""
    gaps = [(found.log_evidence - truth.log_evidence, found.errors.log_evidence)]
    gaps += [
        (found.marginals[a] - p, found.errors.marginals[a]) for a, p in truth.marginals.items()
    ]
    return all(abs(gap) <= stretch * error + 1e-9 for gap, error in gaps)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "shape",
    [{"positives": 12, "causes": 60, "links": 15}, {"leak": 0}, {"layers": 3}, {"links": 3}],
    ids=str,
)
def test_dropped_findings_are_corrected(estimated, shape, seed):
    text = diagnosis(seed, **shape)
    found = estimated(text, seconds=0.4)
    assert SAMPLING in found.engine
    assert is_covered(found, exact(text))
    assert max(found.errors.marginals.values()) < 0.15


@pytest.mark.parametrize("weighting", [False, True])
def test_intervals_cover_95_times_in_100(estimated, weighting):
    text = diagnosis(0, positives=4, causes=8, links=4)
    truth = exact(text)
    runs = [estimated(text, 0.005, seed, weighting) for seed in range(100)]
    assert {run.engine for run in runs} == {WEIGHTING if weighting else SAMPLING}
    assert sum(is_covered(run, truth, 1) for run in runs) >= 93
    for atom, p in truth.marginals.items():  # and are not much wider than that takes
        if 0.2 < p < 0.8:
            worst = max(abs(run.marginals[atom] - p) / run.errors.marginals[atom] for run in runs)
            assert worst > 0.25


@pytest.mark.parametrize("text", JOINT.values(), ids=JOINT)
def test_weighting_takes_heads_loops_and_aggregates(estimated, text):
    found = estimated(text, weighting=True)
    assert is_covered(found, exact(text))
    assert max(found.errors.marginals.values()) < 0.02


@pytest.mark.parametrize("weighting", [False, True])
def test_a_rare_cause_that_explains_the_evidence_is_not_missed(estimated, weighting):
    text = diagnosis(0, positives=6, causes=8, links=4) + "1e-9::d(rare). query(d(rare)). "
    text += "".join(f"0.9::f({f}) :- d(rare). " for f in range(6))
    text += "".join(f"0.01::g({g}). 0.01::g({g}) :- d(0). " for g in range(5))
    text += "".join(f"0.9::g({g}) :- d(rare). evidence(g({g})). " for g in range(5))
    truth, found = exact(text), estimated(text, 0.02 + weighting, weighting=weighting)
    assert truth.marginals["d(rare)"] > 0.5
    assert is_covered(found, truth)


def test_too_small_a_sample_is_refused(estimated):
    text = diagnosis(0, positives=14, causes=80, links=40)
    with pytest.raises(cprbn.LimitError, match="too small a sample"):
        estimated(text, 0.01, weighting=True)


def test_independent_parts_stay_exact(estimated):
    rare = "1e-30::x. 0.5::y. z :- x, y. z :- x, \\+y. evidence(z). query(y)."
    found = estimated(diagnosis(0) + rare)
    assert found.errors.marginals["y"] == 0
    assert is_covered(found, exact(diagnosis(0) + rare))


def test_a_wide_model_needs_the_flag():
    program = posed(grid(24) + SHOPPING + "query(shops(john)). evidence(bought(spaghetti)).")
    with pytest.raises(cprbn.LimitError, match=r"(?s)predicted to take.*--approximate"):
        marginals(program, Method("native"), Limits(None, 0.4))
    found = cprbn.Marginals(
        marginals(program, Method("native", approximate=True), Limits(None, 0.4))
    )
    assert (found.exact, found.error_kind) == (False, "95% interval")
    assert 0 < found.errors["reach( 24, 24 )"] < 0.005
    assert (found["shops(john)"], found.errors["shops(john)"]) == (approx(0.127 / 0.343), 0)
    assert (found.log_evidence, found.log_evidence_error) == (approx(math.log(0.343)), 0)


def test_each_wide_part_is_estimated_in_its_own_way():
    program = posed(grid(24) + diagnosis(0, positives=30, causes=100, links=20))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cprbn.tasks.allowance.Allowance.budget", lambda _: Budget(1, 1e9, math.inf))
        found = marginals(program, Method("native", approximate=True), Limits(None, 0.4))
    assert {WEIGHTING, SAMPLING} <= set(found.engine.split("+"))


def test_a_loop_too_dense_to_plan(monkeypatch):
    monkeypatch.setattr("cprbn.plan.rewrites.loops.LOOP_RULES", 100)
    with pytest.raises(cprbn.LimitError, match=r"(?s)too dense.*--approximate"):
        marginals(posed(NETWORK), Method("native"), Limits())
    assert marginals(posed(NETWORK), Method("native", approximate=True), Limits()).errors


def test_what_is_predicted_to_take_far_too_long_is_refused_at_once():
    with pytest.raises(cprbn.LimitError, match=r"(?s)predicted.*time limit is 1 s.*--approximate"):
        marginals(posed(grid(28)), Method("native"), Limits(1, 1e6))


@pytest.mark.parametrize("limits", [{}, {"time_limit": 600, "memory_limit": 8}])
def test_what_fits_stays_exact(limits):
    model = cprbn.parse(diagnosis(0))
    found = model.query(approximate=True, **limits)
    assert (found.exact, found.error_kind, set(found.errors.values())) == (True, None, {0})
    assert dict(found) == approx(dict(model.query()))


def test_faults_are_still_found():
    with pytest.raises(cprbn.InputError, match="impossible"):
        cprbn.parse("0.5::a; 0.5::b.").query(evidence=["a", "b"], approximate=True)
    with pytest.raises(cprbn.InputError, match="loop through negation"):
        cprbn.parse("1e-9::c. a :- c, \\+b. b :- \\+a.").query(approximate=True)


def test_output():
    errors = Errors({"a": 0.00123, "b": 0.0}, 0.25)
    result = cprbn.Marginals(Answer({"a": 0.123456, "b": 0.5}, -1.0, SAMPLING, errors))
    assert written_marginals(result, "text").splitlines() == [
        "a: 0.1235 ± 0.0013",
        "b: 0.5",
        "% approximate: each ± is a 95% interval",
    ]
    assert written_marginals(result, "csv").splitlines()[:2] == [
        "atom,probability,error,error_kind",
        "a,0.123456,0.00123,95% interval",
    ]
    assert json.loads(written_marginals(result, "json")) == {
        "marginals": dict(result),
        "log_evidence": -1.0,
        "engine": SAMPLING,
        "exact": False,
        "errors": errors.marginals,
        "log_evidence_error": 0.25,
        "error_kind": "95% interval",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
def test_a_terminal_gets_bars(tmp_path):
    (tmp_path / "m.cpl").write_text("0.5::a. 0.0625::bb.")
    ours, theirs = os.openpty()
    line = [sys.executable, "-m", "cprbn", "run", tmp_path / "m.cpl"]
    subprocess.run(line, stdout=theirs, env={**os.environ, "COLUMNS": "22"}, check=True)
    shown = os.read(ours, 4096).decode().splitlines()
    assert shown == ["a: 0.5      │████    │", "bb: 0.0625  │▌       │"]


def test_no_slices_are_costed_for_a_refusal_that_nobody_reads(monkeypatch):
    program = posed(workload("bn2o", 20).load().files["theory.cpl"])
    monkeypatch.setattr("cprbn.plan.planner.sliced", lambda job, *_: job)
    monkeypatch.setattr("cprbn.tasks.allowance.Allowance.room", lambda _: Limits(None, 0.2))
    budget = Budget(2.0, 2e8, math.inf)
    monkeypatch.setattr("cprbn.tasks.allowance.Allowance.budget", lambda _: budget)
    monkeypatch.setattr("cprbn.tasks.solve.find_slices", lambda *_: pytest.fail("costed"))
    assert marginals(program, Method(approximate=True), Limits()).engine == SAMPLING
