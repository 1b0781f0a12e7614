"""An atom is the same however it is spelt, wherever it is given."""

import pickle

import pytest
from pytest import approx

import cprbn
from tests.support.paths import ROOT
from tests.support.running import in_this_process

WHOLE, APART = "caf\xe9", "cafe\u0301"


@pytest.fixture(autouse=True)
def _quick():
    with in_this_process():
        yield


@pytest.mark.parametrize("written", [WHOLE, APART])
@pytest.mark.parametrize(
    ("language", "text"), [("cpl", "0.5::NAME. 0.2::b :- NAME."), ("rbn", "NAME=0.5; b=0.2*NAME;")]
)
def test_a_letter_and_its_accent_are_one(written, language, text):
    model = cprbn.parse(text.replace("NAME", written + "()").replace("b=", "b()="), language)
    assert model.query(APART)[APART] == approx(0.5)
    assert model.query("b", evidence=APART)["b"] == approx(0.2)
    assert model.query("b", do={APART: True})["b"] == approx(0.2)
    assert model.query_cases([{APART: True}], "b")[0]["b"] == approx(0.2)
    assert model.sample(APART, evidence=WHOLE).frequencies()[APART] == 1
    assert model.explain(APART)[APART].probability == approx(0.5)


def test_accents_in_values_and_parameters():
    text = f"values c = {{{WHOLE}, tea}}; c() = SOFTMAX 0, 0; b() = #{WHOLE};"
    found = cprbn.parse(text, "rbn").query_cases([{"c()": APART}], parameters={APART: 0.25})[0]
    assert (found[f"c = {APART}"], found["b"]) == approx((1, 0.25))
    learned = cprbn.parse(f"t(_)::{WHOLE}.").learn([{APART: True}, {APART: False}])
    assert learned[APART] == approx(0.5, abs=1e-4)


def test_accents_in_the_name_of_a_table(tmp_path):
    (tmp_path / "m.cpl").write_text(f"0.5::a :- {WHOLE}(_).", "utf-8")
    (tmp_path / f"{APART}.csv").write_text("name\nx\n")
    assert cprbn.load(tmp_path / "m.cpl", tmp_path / f"{APART}.csv").query()["a"] == approx(0.5)


def test_a_network_s_atom_is_looked_up_as_it_is_asked():
    model = cprbn.parse("domain d = {A, b}; s() = 0.5; r([d]x, [d]y) = 0.25;", "rbn")
    found = pickle.loads(pickle.dumps(model.query()))
    assert [found[key] for key in ("s", "s( )", "r(A, 'b')")] == approx([0.5, 0.5, 0.25])
    assert not any(key in found for key in ("~s", "s(", "t", 3))


def test_a_member_of_a_large_class_must_be_asked_by_name():
    model = cprbn.load(ROOT / "programs/epidemic.cpl")
    with pytest.raises(KeyError, match=r"class of objects\. Give it as a query"):
        model.query()["infected(8)"]
    assert model.query("infected(8)")["infected(8)"] == approx(0.01026819809)
