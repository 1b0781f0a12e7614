"""`--engine problog` gives the right answer or refuses."""

import math

import pytest

import cprbn

TWO = "0.5::p(1). 0.4::p(2). "
SHOPPING = """
shops(john):0.2. shops(mary):0.9.
bought(spaghetti):0.5 ; bought(steak):0.5 :- shops(john).
bought(spaghetti):0.3 ; bought(fish):0.7 :- shops(mary).
"""


def ask(text, *queries, **question):
    return cprbn.parse(text).query(*queries, engine="problog", **question)


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=0)


def test_marginals():
    answer = ask(SHOPPING, "bought(X)")
    assert answer.engine == "problog"
    assert answer.log_evidence == 0
    expected = {"bought(fish)": 0.63, "bought(spaghetti)": 0.343, "bought(steak)": 0.1}
    assert dict(answer) == close(expected)


@pytest.mark.parametrize(
    ("evidence", "probability", "john"),
    [
        ({"bought(spaghetti)": True}, 0.343, 0.127 / 0.343),
        ({"shops(mary)": False}, 0.1, 0.2),
        ({"shops(mary)": True, "bought(steak)": False}, 0.81, 1 / 9),
    ],
)
def test_evidence_on_facts_and_on_effects(evidence, probability, john):
    answer = ask(SHOPPING, "shops(john)", evidence=evidence)
    assert (math.exp(answer.log_evidence), answer["shops(john)"]) == close((probability, john))


def test_evidence_too_improbable_for_a_double():
    answer = ask("0.3::a. 1.0e-8::s(I) :- between(1,50,I). evidence(s(I)) :- between(1,50,I).", "a")
    assert (answer.log_evidence, answer["a"]) == close((50 * math.log(1e-8), 0.3))


def test_impossible_evidence():
    with pytest.raises(cprbn.InputError, match="evidence is impossible"):
        ask(SHOPPING, "shops(john)", evidence=["bought(steak)", "\\+shops(john)"])


ANSWERED = {
    "labels": (
        "0.5::error('It''s', \"a\\\\\", '1', [-1, 2.5]). query(error(_,_,_,_)).",
        {"error('It\\'s',\"a\\\\\",'1',[-1, 2.5])": 0.5},
    ),
    "compound queries": (
        TWO + "query((p(1), p(2))). query(\\+p(1)). query(not(p(_))).",
        {"p(1), p(2)": 0.2, "\\+p(1)": 0.5, "not(p(_))": 0.3},
    ),
    "positive loop": ("0.5::a. 0.4::b :- a. 0.9::a :- b. query(b).", {"b": 0.2}),
    "loop of probability 0": ("0.0::g. 0.4::r. r :- g, \\+r. query(r).", {"r": 0.4}),
    "whole floats": ("a(X) :- X is 1/3. query(a(_)).", {"a(0.3333333333333333)": 1}),
    "tiny causes": (
        "1.0e-12::a. 3.0e-12::b. c :- a ; b. evidence(c). query(a).",
        {"a": 0.25},
    ),
    "rounding that cannot matter": (
        "0.333333333333333::a ; 0.666666666666666::b. query(a).",
        {"a": 1 / 3},
    ),
    "findall": (
        TWO + "all(L) :- findall(X, p(X), L). query(all(_)).",
        {"all([])": 0.3, "all([1])": 0.3, "all([2])": 0.2, "all([1, 2])": 0.2},
    ),
    "deep chain": (
        "s(0). 0.999::s(T) :- T > 0, U is T-1, s(U). query(s(2000)).",
        {"s(2000)": 0.999**2000},
    ),
}


@pytest.mark.parametrize("name", ANSWERED)
def test_answered(name):
    text, expected = ANSWERED[name]
    assert dict(ask(text)) == close(expected)


REFUSED = {
    "tiny head among several": ("1.0e-12::a ; 0.5::b. query(a).", "under 1e-09"),
    "tiny remainder": (
        "0.5::a ; 0.499999999999::b. c :- \\+a, \\+b. query(c).",
        "under 1e-09",
    ),
    "evidence of a tiny computed cause": (
        "P::a :- P is 1.0e-6**2. 0.5::b. evidence(a). query(b).",
        "under 1e-09",
    ),
    "computed excess": ("P::a ; P::b :- P = 0.500004. query(a).", "does not scale"),
    "built-in": ("a :- succ(_, 0). query(a).", r"succ\(_,0\) another meaning"),
    "order of quoted atoms": ("a :- b @< 'c d'. query(a).", "another meaning"),
    "arithmetic in a variable": ("a(X):0.5 :- E = -7//2, X is E. query(a(_)).", "another meaning"),
    "order of findall": (
        "0.5::a. 0.5::b. p(1) :- a. p(2) :- b. p(3) :- a."
        " q :- findall(X, p(X), [1,2,3]). query(q).",
        "findall/3",
    ),
    "aliased variables": (
        "a :- findall(_, between(1,2,_), L), L = [x,y]. query(a).",
        "does not ground this theory as cprbn does",
    ),
    "valid loop through negation": (
        "0.3::c. a :- c. a :- \\+c, \\+b. b :- \\+c. b :- c, \\+a. query(a).",
        "loop through negation",
    ),
    "ProbLog's own error": ("a :- arg(_, f(x), x). query(a).", "CallModeError"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_where_the_default_engine_answers(name):
    text, cause = REFUSED[name]
    assert cprbn.parse(text).query()
    with pytest.raises(cprbn.InputError, match=cause) as refusal:
        ask(text)
    assert "default engine" in refusal.value.advice


def test_a_loop_with_too_many_paths_is_refused(monkeypatch):
    monkeypatch.setattr("cprbn.engines.problog.guards.UNROLLING_STEPS", 5_000)
    text = """
    0.3::link(X,Y) :- between(1,5,X), between(1,5,Y).
    reach(X,Y) :- link(X,Y).
    reach(X,Z) :- reach(X,Y), reach(Y,Z).
    """
    with pytest.raises(cprbn.LimitError, match="unrolls a loop"):
        ask(text, "reach(1,2)")


def test_nothing_is_printed(capfd):
    assert ask("0.5::a :- write(x), nl, x == x.", "a")["a"] == close(0.5)
    assert capfd.readouterr() == ("", "")


def test_a_noisy_max_is_not_exponential_in_its_causes():
    text = """
    0.1::ill(C) :- between(1,40,C).
    0.4::fever(C,1) ; 0.2::fever(C,2) :- ill(C).
    grade(G) :- aggregate_all(max(L), fever(_,L), G).
    """
    found = ask(text, "grade(_)")
    assert dict(found) == close({"grade(1)": 0.98**40 - 0.94**40, "grade(2)": 1 - 0.98**40})


@pytest.mark.parametrize("fold", ["count", "sum(X)", "max(X)", "min(X)"])
def test_the_second_run_reads_aggregates(fold):
    """Only that run can show that ProbLog has listed these answers out of order."""
    text = f"""
    0.5::a. 0.5::b. p(1) :- a. p(2) :- b. p(3) :- a.
    w(1) :- findall(X, p(X), [1,2,3]). 0.5::w(2).
    r(R) :- aggregate_all({fold}, w(X), R).
    """
    with pytest.raises(cprbn.InputError, match="does not ground this theory as cprbn does"):
        ask(text, "r(_)")
    in_order = text.replace("p(3) :- a.", "p(3).")
    assert dict(ask(in_order, "r(_)")) == close(dict(cprbn.parse(in_order).query("r(_)")))
