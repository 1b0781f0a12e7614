"""`learn`: known maxima, recovered values, the files that it writes, and what it refuses."""

import json
import math
from pathlib import Path

import pytest
from click.testing import CliRunner

import cprbn
from cprbn.cli.main import main
from tests.learning_data import (
    CLINIC,
    CLINIC_VALUES,
    SMOKERS,
    SMOKERS_VALUES,
    clinic_world,
    drawn,
    smokers_world,
)
from tests.support.paths import SHARED
from tests.support.running import in_this_process

COMMUNITY = SHARED / "rbn/corpus/community"
RELATIONS = """<Rel name="w" arity="1" valtype="numeric" default="0.25" min="0" max="0.7"/>
<Rel name="on" arity="1" type="probabilistic" default="false"/>"""


@pytest.fixture(autouse=True)
def in_own_folder_and_this_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with in_this_process("cprbn.api.learning.learn"):
        yield


def learn(text, header="", *rows, **options):
    """Each row has 1, 0 or ? for each atom of the header."""
    cells = {"1": True, "0": False, "?": None}
    cases = [dict(zip(header.split(), [cells.get(x, x) for x in row])) for row in rows]
    language = "rbn" if text.rstrip().endswith(";") else "cpl"
    return cprbn.parse(text, language).learn(cases or None, **options)


def command(line, **files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def rdef(*domains):
    """Each domain has its objects, its inputs, and for each case a weight and the true tuples."""
    text = "".join(
        f'<DataForInputDomain><simpledomain allnames="({objects})"/>\n'
        f"<PredefinedRels>\n  {inputs}\n</PredefinedRels>\n"
        + "".join(
            f'<ProbabilisticRelsCase weight="{weight}"><d rel="on" args="{true}" val="true"/>'
            "</ProbabilisticRelsCase>\n"
            for weight, true in cases
        )
        + "</DataForInputDomain>"
        for objects, inputs, cases in domains
    )
    return f"<root><Relations>{RELATIONS}</Relations><Data>{text}</Data></root>"


def test_a_theory_with_a_loop_is_recovered():
    found = cprbn.parse(SMOKERS).learn(drawn(smokers_world, 3000))
    assert found.converged
    assert dict(found) == pytest.approx(SMOKERS_VALUES, abs=0.025)


def test_a_network_with_logistic_regression_is_recovered():
    found = cprbn.parse(CLINIC, "rbn").learn(drawn(clinic_world, 20_000))
    assert found.converged
    assert dict(found) == pytest.approx(CLINIC_VALUES, rel=0.07, abs=0.01)


LOG_2 = math.log(2)
BOTH = "a() = 0.5; b() = 0.5; c() = #p * a() + #q * b();"
EITHER = BOTH.replace("b() = 0.5", "b() = ~a()")
MOSTLY = ["a() b() c()", *["101", "011"] * 4, "100", "010"]
COINS = "t(_)::a(X) :- between(1,3,X)."


@pytest.mark.parametrize(
    ("text", "table", "expected"),
    [
        ("t(_)::a. t(1)::b.", ["a b", "10", "10", "1?"], [1, 0]),
        ("a:t(_); b:t(0.9); c:0.2.", ["a b", "10", "01", "01", "01"], [0.2, 0.6]),
        ("c(X):discrete(X, [r:t(_), g:t(_)]).", ["c(r) c(g)", "1?", "?1", "00", "00"], [0.25] * 2),
        ("a. t(_):: \\+a.", ["a", *"1110"], [0.25]),
        ("t(_)::a(X); 0.25::a(1) :- X = 1.", ["a(1)", *"1110"], [0.5]),
        ("t(_)::a. evidence(a).", [], [1]),
        (f"{COINS} n(N) :- aggregate_all(count, a(_), N).", ["n(1) n(0)", "1?", "?1"], [1 / 6]),
        (f"{COINS} l(L) :- findall(X, a(X), L).", ["l([1,2])", "1"], [2 / 3]),
        ("t(_)::a. b :- a, \\+c. c :- \\+a, \\+b.", ["c", *"1000"], [0.75]),
        (BOTH, MOSTLY, [0.5, 0.5]),  # the sum must stay a probability,
        (EITHER, MOSTLY, [0.8, 0.8]),  # but only in possible worlds
        ("a() = $w;", ["a()", "0"], [0]),
        ("a() = max{#p, 0.9};", ["a()", *"1" * 19, "0"], [0.95]),
        (
            "a() = l-reg{1e-8 * $v}; b() = l-reg{$w};",
            ["a() b()", "11", "11", "00"],
            [1e8 * LOG_2, LOG_2],
        ),
        ("values c = {r, g}; c() = SOFTMAX 0, $g;", ["c()", *"rggg"], [math.log(3)]),
        ("a() = 0.5; b() = counts(#p, #q){a()};", ["a() b()", "00", "01", "11"], [0.5, 1]),
    ],
)
def test_known_maxima(text, table, expected):
    found = learn(text, *table)
    assert found.converged
    assert list(found.values()) == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_a_formula_over_many_atoms_is_folded_or_takes_each_case_alone():
    atoms = [f"a({k})" for k in range(30)]
    tied = "domain d = 0..29; a([d]x) = 0.5; y() = l-reg{$w * a(x) | x};"
    own = "input c = {" + ", ".join(f"{k}: {1 + k / 1000}" for k in range(30)) + "};"
    rows = ["1" + "0" * 29 + "1"] * 2 + [
        "1" + "0" * 29 + "0",
        "0" * 30 + "1",
        "??" + "1" * 28 + "?",
    ]
    for text in (tied, own + tied.replace("$w", "$w * c(x)")):
        assert learn(text, " ".join([*atoms, "y()"]), *rows)["w"] == pytest.approx(LOG_2, 1e-4)


def test_the_theory_comes_back_with_only_its_marks_changed():
    text = "% t(_)\n({})::a.\n(b : {}) ∨ (c : 0.1) ← s:t(1).\n{}::s:t(1).\nt(0.3)::z.\n"
    found = learn(
        text.format("t(_)", "t( 1/(2) )", "t(P)"), "a b s:t(1)", "111", "001", "1?0", "1?0"
    )
    assert found.text == text.format(0.75, 0.5, 0.5)
    assert found.uninformed == ["z"]


def test_equal_heads_get_names_of_their_own():
    found = learn("t(_)::a :- x.\nt(_)::a :- y. t(_)::a :- z.\n0.5::x. 0.5::y. 0.5::z.", "a", "1")
    assert list(found) == ["a (line 1)", "a (line 2, column 1)", "a (line 2, column 15)"]


def test_the_network_comes_back_and_gives_the_likelihood():
    text = "a() = #p; // #p\nb() = l-reg{WIF a() THEN$w ELSE -$w, $bias}; c() = #idle;"
    rows = ["10", "10", "1?", "01", "11"]
    found = learn(text, "a() b()", *rows, parameters={"bias": 1e-7})
    assert found.uninformed == ["idle"]
    assert found.text.startswith("a() = 0.8; // #p\nb() = l-reg{WIF a() THEN -1.09")
    assert found.text.endswith(", 0.0000001}; c() = #idle;")
    model, total = cprbn.parse(found.text, "rbn"), 0
    for row in rows:
        seen = {atom: x == "1" for atom, x in zip(("a()", "b()"), row) if x != "?"}
        total += model.query("a()", evidence=seen, parameters={"idle": 0}).log_evidence
    assert found.log_likelihood == pytest.approx(total, abs=1e-12)


def test_evidence_and_interventions_hold_in_every_case():
    text = "t(_)::a. t(_)::b :- a."
    assert dict(learn(text, "b", *"1000", evidence="a")) == {"a": 1, "b": 0.25}
    forced = learn(text, "b", *"1000", do="a")
    assert (dict(forced), forced.uninformed) == ({"b": 0.25}, ["a"])


def test_an_rdef_with_domains_weights_and_closed_relations():
    data = rdef(("a,b", "", [(3, "(a)"), (1, "(a)(b)")]), ("c,d,e,f", "", [(0.5, "")]))
    run = command("learn m.rbn d.rdef --format json", m_rbn="on(x) = #p;", d_rdef=data)
    found = json.loads(run.stdout)
    assert (found["parameters"], found["cases"]) == ({"p": 0.5}, 3)
    assert found["log_likelihood"] == pytest.approx(10 * math.log(0.5))


def test_numeric_inputs_are_learnt_within_their_bounds():
    inputs = '<d rel="w" args="(a)(b)" val="0.5"/>'
    data = rdef(("a,b,c", inputs, [(3, "(a)"), (1, "(a)(b)(c)")]))
    run = command("learn m.rbn d.rdef", m_rbn="on(x) = w(x);", d_rdef=data)
    learnt = '<d rel="w" args="(a)" val="0.7"/>\n  <d rel="w" args="(b)" val="0.25"/>'
    assert run.stdout == data.replace(inputs, learnt)
    line = "learn m.rbn d.rdef --input w -o o.rbn --data-output o.rdef"
    assert not command(line, m_rbn="on(x) = n-or{w(x), #leak};").stdout
    assert cprbn.load("o.rbn", "o.rdef").query("on(a)").log_evidence < 0


@pytest.mark.skipif(not COMMUNITY.exists(), reason="needs Primula's examples")
def test_communities_are_learnt_on_the_karate_club():
    model = COMMUNITY / "community_softclus_2c.rbn"
    found = cprbn.load(model, COMMUNITY / "zachary.rdef").learn(output="o.rdef", max_iterations=60)
    assert (len(found), found.converged) == (69, False)
    assert min(x for name, x in found.items() if name != "alpha()") >= 0
    assert found.log_likelihood > -270
    again = cprbn.load(model, "o.rdef").query("link(1,2)").log_evidence
    assert again == pytest.approx(found.log_likelihood)


@pytest.mark.parametrize(
    ("text", "table", "cause"),
    [
        ("t(_)::a. b :- a.", ["a b", "11", "1?", "10"], "row 3 is impossible"),
        ("t(_)::a. b :- a.", ["a b", "10"], "row 1 is impossible"),
        ("t(_)::a(1).", ["a(1) a(2)", "1?", "?1"], "row 2 .* nothing can make a.2. true"),
        ("t(_)::a.", ["a ~a", "10", "11"], "row 2 is impossible"),
        ("a() = #p - #p;", ["a()", "0", "1"], "row 2 has probability 0"),
        ("a() = #p + 2;", ["a()", "1"], r"keep the formula for a\(\) in \[0, 1\]"),
        ("a() = 0.5; b() = atleast($k){a()};", ["b()", "1"], "atleast cannot be learnt"),
        ("t(_)::a :- \\+b. b :- \\+a.", ["a", "1"], "loop through negation"),
        ("t(_)::a.", ["b", "1"], "b/0 has no clauses"),
        ("t(_)::a.", [], "no cases"),
        ("0.5::a.", ["a", "1"], "nothing to learn"),
        ("a() = 0.5;", ["a()", "1"], "nothing to learn"),
        ("t(_,X)::a(X).", [], "for each instance"),
        ("t(X)::a(X).", [], "a number to start from"),
        ("t(2)::a.", [], "start from a probability"),
        ("t(_)::a; P::b :- P = 0.1.", [], "variable probability"),
        ("t(_)::a; 0.6::b; 0.6::c.", ["a", "1"], "<text>:1:1: .* exceeds 1"),
    ],
)
def test_refusals(text, table, cause):
    with pytest.raises(cprbn.InputError, match=cause):
        learn(text, *table)


def test_the_command_writes_no_input_and_nothing_after_a_fault():
    files = {"m_pl": "t(_)::a. b :- a.\n", "c_csv": "a,b\n1,\n0,0\n"}
    for name in ("m.pl", "./c.csv"):
        run = command(f"learn m.pl --cases c.csv -o {name}", **files)
        assert (run.exit_code, "will not be overwritten" in run.stderr) == (1, True)
    run = command("learn m.pl --cases c.csv -o o.pl")
    assert (run.stdout, Path("o.pl").read_text()) == ("", "0.5::a. b :- a.\n")
    assert "converged" in run.stderr
    assert "not converged" in command("learn m.pl --cases c.csv --max-iterations 1").stderr
    run = command("learn m.pl --cases c.csv -o p.pl", c_csv="a,b\n1,\n1,0\n")
    assert run.stderr.startswith("error: c.csv:3:1: row 2 is impossible")
    assert not Path("p.pl").exists()
