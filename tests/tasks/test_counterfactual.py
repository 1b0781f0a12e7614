"""Evidence about what happened, and queries about what might have been."""

import os
from collections import Counter

import pytest
from pytest import approx

import cprbn
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Intervention
from cprbn.tasks.marginals import marginals
from cprbn.tasks.question import Question, pose
from tests.generators.outcomes import FAMILIES, agrees, choices, examples, forced, world
from tests.generators.propositional import some
from tests.oracles.terms import write
from tests.oracles.theory import instances_of
from tests.oracles.well_founded import Grounding
from tests.support.paths import PROGRAMS
from tests.support.running import posed

EXAMPLES = int(os.environ.get("CPRBN_EXAMPLES", "30"))
BOTTLE = PROGRAMS / "bottle.cpl"
PREEMPTED = {
    "evidence": ["hits(suzy)", "throws(billy)"],
    "do": "~throws(suzy)",
    "counterfactual": True,
}


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_agrees_with_enumeration(family):
    answered = 0
    for (case, text, atoms), rng in examples(family, EXAMPLES):
        do = [(atom, rng.random() < 0.5) for atom in some(rng, atoms, 1, 2)]
        seen = [(atom, rng.random() < 0.5) for atom in some(rng, atoms, 1, 1)]
        case = case._replace(evidence=(*case.evidence, *seen))
        text += "".join(f"\nevidence({write(a)},{str(v).lower()})." for a, v in seen)
        actual, imagined = Grounding(case), Grounding(case._replace(do=do))
        joint, evidence, undefined = Counter(), 0, False
        for chosen, chance in choices(actual.events):
            if chance:
                was, would_be = world(actual, chosen), world(imagined, chosen)
                undefined |= bool(was.undefined or would_be.undefined)
                if agrees(case, was.true):
                    evidence += chance
                    holding = instances_of(case.queries, would_be.true)
                    joint.update(dict.fromkeys(map(write, holding), chance))
        try:
            found = marginals(
                posed(text, do=forced(do), counterfactual=True), Method(), Limits()
            ).marginals
        except cprbn.InputError as error:
            assert undefined if "negation" in error.message else not evidence, (text, do)
            continue
        if not undefined:
            expected = {atom: float(joint[atom] / evidence) for atom in {*joint, *found}}
            assert dict.fromkeys(joint, 0) | found == approx(expected, abs=1e-12), (text, do)
            answered += 1
    assert answered >= EXAMPLES / 4


def test_late_preemption_on_every_route():
    model = cprbn.load(BOTTLE)
    for engine in ("sdd", "native", "problog"):
        assert dict(model.query(engine=engine, **PREEMPTED)) == approx({"broken": 0.8})
    assert model.crosscheck(**PREEMPTED).agrees
    assert model.mpe("hits(_)", **PREEMPTED).assignment == {"hits(billy)": True}


def test_only_what_is_reached_and_observed_has_a_twin():
    text = cprbn.load(BOTTLE).translate(**PREEMPTED)
    assert "actual_hits(suzy)" in text
    assert "actual_throws(billy)" not in text
    assert "actual_broken" not in text


def test_any_goal_may_be_asked_or_observed():
    model = cprbn.parse(
        "0.5::a. 0.5::b :- a. 0.5::b. c(1) :- a. n(N) :- findall(x, call(b), L), length(L,N)."
    )
    found = model.query(
        "a, b", "n(0)", "c(_)", "\\+a", evidence="a, \\+b", do="~a", counterfactual=True
    )
    assert dict(found) == {"a, b": 0, "n(0)": approx(1), "c(_)": 0, "\\+a": 1}


def test_refusals():
    model = cprbn.load(BOTTLE)
    with pytest.raises(cprbn.InputError, match="needs an intervention"):
        model.query(counterfactual=True)
    for method in (model.tree, model.explain):
        with pytest.raises(cprbn.InputError, match="cannot take a counterfactual"):
            method(**PREEMPTED)
    question = Question(interventions=(Intervention("a", True),), counterfactual=True)
    with pytest.raises(cprbn.InputError, match="no mechanisms"):
        pose(posed("0.5::a.")._replace(causal=False), question)
