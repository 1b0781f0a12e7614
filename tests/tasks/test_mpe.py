"""The most probable joint values."""

import json
import math
import os
from collections import Counter

import pytest
from pytest import approx

import cprbn
from cprbn.limits import Limits
from cprbn.tasks.mpe import mpe
from tests.generators.outcomes import FAMILIES, agrees, examples, written
from tests.oracles.theory import instances_of
from tests.oracles.well_founded import Grounding, worlds
from tests.support.command import cprbn as command
from tests.support.running import posed

EXAMPLES = int(os.environ.get("CPRBN_EXAMPLES", "40"))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_agrees_with_enumeration(family):
    answered = 0
    for (case, text, _), _ in examples(family, EXAMPLES):
        ground = Grounding(case)
        every = list(worlds(ground.rules, ground.events, {}))
        joint = Counter()
        for chance, true, _ in every:
            if agrees(case, true):
                joint[frozenset(written(instances_of(case.queries, true)))] += chance
        undefined = any(world.undefined for world in every)
        try:
            found = mpe(posed(text), Limits())
        except cprbn.InputError as error:
            assert undefined if "negation" in error.message else not joint, text
            continue
        if not undefined:
            best = max(joint.values())
            assert found.probability == approx(float(best / joint.total())), text
            true = frozenset(atom for atom, value in found.assignment.items() if value)
            assert float(joint[true]) == approx(float(best)), text
            answered += 1
    assert answered >= EXAMPLES / 3


def test_what_is_not_asked_is_summed_out():
    model = cprbn.parse("0.4::x; 0.3::y; 0.3::z. a :- y. a :- z.")
    assert model.mpe("a")[:2] == ({"a": True}, approx(0.6))
    assert model.mpe()[:2] == ({"a": False, "x": True, "y": False, "z": False}, approx(0.4))


def test_parts_of_one_shape_have_their_own_answers():
    model = cprbn.parse("0.9::a(1). 0.1::a(2). 0.8::b(X) :- a(X).")
    assert model.mpe().assignment == {"a(1)": True, "a(2)": False, "b(1)": True, "b(2)": False}


def test_a_long_chain_does_not_underflow(tmp_path):
    path = tmp_path / "chain.cpl"
    path.write_text(
        "0.6::s(0). t(T,P) :- between(1,1999,T), P is T-1."
        " 0.6::s(T) :- t(T,P), s(P). 0.5::s(T) :- t(T,P), \\+s(P). query(s(_))."
    )
    found = json.loads(command("mpe", path, "--format", "json").stdout)
    assert set(found["assignment"].values()) == {True}
    assert (found["probability"], found["log_probability"]) == (0, approx(2000 * math.log(0.6)))
    assert command("mpe", path).stdout.endswith("% probability 2.00678e-444, log -1021.651248\n")


def test_what_must_be_summed_first_can_be_too_wide():
    model = cprbn.parse("0.5::h. n(N) :- between(1,60,N). 0.7::s(N) :- n(N), h. 0.1::s(N) :- n(N).")
    with pytest.raises(cprbn.LimitError, match=r"width 60.*predicted"):
        model.mpe("s(_)")
    assert model.mpe("s(_)", "h").assignment["h"] is False


def test_csv(tmp_path):
    (tmp_path / "m.cpl").write_text("(-a). 0.5::b :- -a. b.")
    printed = command("mpe", tmp_path / "m.cpl", "-q", "-a", "--format", "csv").stdout
    assert printed == "atom,value,joint_probability,log_joint_probability\n'-a,true,1.0,0.0\n"
