"""Commands on the kinds of model that other features bring: interventions, formulas, crowds."""

import math

import pytest
from click.testing import CliRunner
from pytest import approx

import cprbn
from cprbn.cli.main import main
from tests.support.paths import PROGRAMS

TREATMENT = PROGRAMS / "treatment.cpl"
COUNTED = """p(a). p(b). p(c). 0.5::s(X) :- p(X).
n(N) :- aggregate_all(count, s(_), N). 0.8::big :- n(N), N >= 2."""
CROWD = """p(X) :- between(1, 1000000000, X). 0.1::epidemic.
2.0e-9::sick(X) :- p(X), epidemic. 1.0e-9::sick(X) :- p(X), \\+epidemic. any :- sick(_)."""


def test_a_network_tells_the_two_worlds_apart(tmp_path):
    found = cprbn.load(TREATMENT).network(
        evidence="recovers", do="~treated", counterfactual=True, output=tmp_path / "n.net"
    )
    assert set(found.atoms) == {"severe", "recovers", "actual treated", "actual recovers"}
    assert found.evidence == {found.atoms["actual recovers"]: "true"}


@pytest.mark.parametrize("counterfactual", [False, True])
def test_a_network_has_no_generated_names(tmp_path, counterfactual):
    found = cprbn.parse(COUNTED).network(
        "big", evidence="big", do="s(a)", counterfactual=counterfactual, output=tmp_path / "n.dot"
    )
    assert "s(b)" in found.atoms
    assert not any(word in found.text for word in ("forced", "helper_", "item_", "sum_"))


def test_an_intervention_leaves_other_instances_their_names():
    found = cprbn.parse(COUNTED).explain("big", do="s(a)")["big"]
    assert {outcome.atom for outcome in found.outcomes} == {"big", "s(b)", "s(c)"}


@pytest.mark.parametrize(
    ("size", "case", "total"),
    [(2, "if a(1), ~a(2)", 1), (6, "if exactly 2 of {a(1), a(2), a(3), and 3 more}", 2)],
)
def test_explain_says_which_case_of_a_table(size, case, total):
    text = f"domain d = 1..{size}; a([d]x) = 0.5; b() = l-reg{{ a(x) | x }};"
    outcomes = cprbn.parse(text, "rbn").explain("b()")["b()"].outcomes
    chances = [outcome.chance for outcome in outcomes if outcome.event.endswith(case)]
    assert chances == approx([1 / (1 + math.exp(-total))])


def test_mpe_and_sample_lift_around_ground_queries():
    model = cprbn.parse(CROWD)
    during, otherwise = 0.1 * (1 - math.exp(-2)), 0.9 * (1 - math.exp(-1))
    calm = otherwise / (during + otherwise)
    found = model.mpe("epidemic", "sick(1)", evidence="any", time_limit=20)
    assert found.assignment == {"epidemic": False, "sick(1)": False}
    assert found.probability == approx(calm)
    worlds = model.sample("epidemic", evidence="any", count=20_000, seed=1, time_limit=20)
    assert worlds.frequencies()["epidemic"] == approx(1 - calm, abs=0.01)


@pytest.mark.parametrize("queries", [["a(_)"], ["a(1)", "a(2)", "a(300)"]])
def test_alike_objects_keep_their_own_values(queries):
    model = cprbn.parse("p(X) :- between(1, 300, X). 0.6::a(X) :- p(X). any :- a(_).")
    found = model.mpe(*queries, evidence="any")
    assert found.log_probability == approx(len(found.assignment) * math.log(0.6))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_learn_keeps_line_ends(tmp_path, end, encoding):
    (tmp_path / "m.cpl").write_bytes(f"t(_)::a.{end}b :- a.{end}".encode(encoding))
    cprbn.load(tmp_path / "m.cpl").learn([{"a": 1}, {"a": 0}], output=tmp_path / "out.cpl")
    assert (tmp_path / "out.cpl").read_bytes() == f"0.5::a.{end}b :- a.{end}".encode()


def test_the_shell_on_values_and_parameters(tmp_path):
    model = tmp_path / "m.rbn"
    model.write_text("values c = {red, green, blue}; c() = SOFTMAX 0, 0, #q;")
    lines = ["set q=0", "set q=3", "set q=nan", "observe ~c()=red", "observe ~c()=blue"]
    typed = "\n".join([*lines, "retract c()", "show"])
    result = CliRunner().invoke(main, ["shell", str(model)], input=typed)
    assert result.stdout == "set q=0.0\n"
    assert result.stderr.count("error:") == 2
