"""`aggregate_all` has one meaning on every engine, and in stock ProbLog on the translation."""

import math

import pytest
from pytest import approx

import cprbn
from tests.generators.theories import TWO
from tests.support.stock import answers, read


def over(fold, *values):
    coins = " ".join(f"0.5::w({k},{value})." for k, value in enumerate(values))
    return f"{coins} r(R) :- aggregate_all({fold}, w(_,X), R). query(r(_))."


def quarters(*results):
    return {f"r({result})": results.count(result) / 4 for result in results}


COUNTS = {"r(0)": 0.3, "r(1)": 0.5, "r(2)": 0.2}
MEANINGS = {
    "count": (TWO + "r(N) :- aggregate_all(count, p(_), N). query(r(_)).", COUNTS),
    "an answer with two proofs counts once": (
        TWO + "r(N) :- aggregate_all(count, (p(X) ; p(X)), N). query(r(_)).",
        COUNTS,
    ),
    "a given result": (TWO + "a :- aggregate_all(count, p(_), 1). query(a).", {"a": 0.5}),
    "equal values of two answers": (over("sum(X)", 2, 2), quarters(0, 2, 2, 4)),
    "negative terms": (over("sum(2*X)", -1, 3), quarters(0, -2, 6, 4)),
    "exact decimals": (over("sum(X)", 0.1, 0.2), quarters(0, 0.1, 0.2, 0.3)),
    "decimals of two lengths": (over("sum(X)", 0.25, -1.5), quarters(0, 0.25, -1.5, -1.25)),
    "one float makes a float": (over("sum(X)", 1, 2.0), quarters(0, 1, 2.0, 3.0)),
    "a zero sum is the integer": (over("sum(X)", 1, -1.0), quarters(0, 0, 1, -1.0)),
    "max": (over("max(X)", 1, 2.5), {"r(1)": 0.25, "r(2.5)": 0.5}),
    "min": (over("min(X)", -1, 2), {"r(-1)": 0.5, "r(2)": 0.25}),
    "no answers": (
        "d(1). r(S) :- aggregate_all(sum(X), (d(X), X > 1), S)."
        " r(M) :- aggregate_all(max(X), (d(X), X > 1), M). query(r(_)).",
        {"r(0)": 1},
    ),
    "groups": (
        "g(a). g(b). 0.5::e(a,1). e(a,2). n(G,N) :- g(G), aggregate_all(count, e(G,_), N)."
        " query(n(_,_)).",
        {"n(a,1)": 0.5, "n(a,2)": 0.5, "n(b,0)": 1},
    ),
    "a variable of two aggregates": (
        TWO + "r(R) :- aggregate_all(min(X), p(X), A), aggregate_all(max(X), p(X), B), R is B-A."
        " query(r(_)).",
        {"r(0)": 0.5, "r(1)": 0.2},
    ),
    "blanks": (
        "0.5::u(1). 0.4::w(1,2). r(N) :- aggregate_all(count, (u(X) ; w(X,Y)), N). query(r(_)).",
        COUNTS,
    ),
    "the goal keeps its mode": (
        TWO + "f(X) :- once(p(X)). r(N) :- aggregate_all(count, f(_), N). query(r(_)).",
        {"r(0)": 0.3, "r(1)": 0.7},
    ),
    "its variables make no events": (
        TWO + "0.5::a :- aggregate_all(count, p(X), N), N > 0. query(a).",
        {"a": 0.35},
    ),
    "nested": (
        TWO + "d(1). d(2). below(X,N) :- d(X), aggregate_all(count, (p(Y), Y =< X), N)."
        " r(S) :- aggregate_all(sum(N), below(_,N), S). query(r(_)).",
        {"r(0)": 0.3, "r(1)": 0.2, "r(2)": 0.3, "r(3)": 0.2},
    ),
    "a step of time at each level": (
        "0.5::on(0,1). 0.4::on(0,2). d(1). d(2). a :- on(25,1). query(a)."
        " on(T,X) :- T > 0, d(X), S is T-1, aggregate_all(count, on(S,_), 2).",
        {"a": 0.2},
    ),
    "called": (TWO + "r(N) :- G = aggregate_all(count, p(_), N), G. query(r(_)).", COUNTS),
    "the names of the translation's own rules": (
        TWO + "aggregate_item(X,1,1) :- p(X). possible_item(X,1) :- aggregate_item(X,1,1)."
        " r(N) :- aggregate_all(count, possible_item(_,_), N). query(r(_)).",
        COUNTS,
    ),
}


@pytest.mark.parametrize("engine", ["sdd", "native", "problog", "translation"])
@pytest.mark.parametrize("name", MEANINGS)
def test_meaning(name, engine):
    text, expected = MEANINGS[name]
    stock = engine == "translation"
    found = answers(read(text)) if stock else cprbn.parse(text).query(engine=engine)
    assert {atom: p for atom, p in found.items() if p > 1e-14} == pytest.approx(expected)


def test_stock_problog_counts_without_listing_subsets():
    text = "0.5::p(X) :- between(1,30,X). a :- aggregate_all(count, p(_), N), N >= 29. query(a)."
    assert answers(read(text)) == pytest.approx({"a": 31 / 2**30}, rel=1e-9, abs=0)


def test_a_findall_that_is_only_measured_makes_no_lists():
    text = "0.5::it(X) :- between(1,60,X). n(N) :- findall(X, it(X), L), length(L, N)."
    assert cprbn.parse(text).query("n(20)")["n(20)"] == approx(math.comb(60, 20) / 2**60)


@pytest.mark.parametrize(
    "goal", ["p(X)", "(p(X) ; p(X))", "(p(X), p(_))", "(member(X,[1,1]), \\+p(3))", "fail"]
)
def test_a_measured_findall_counts_proofs_as_a_listed_one_does(goal):
    model = cprbn.parse(
        f"""0.2::p(1); 0.3::p(2). 0.6::p(1). 0.7::p(3) :- p(1).
        measured(N) :- findall(X, {goal}, L), length(L, N).
        listed(N) :- findall(X, {goal}, L), length(L, N), is_list(L)."""
    )
    measured, listed = (
        [*model.query(*[f"{name}({n})" for n in range(18)]).values()]
        for name in ("measured", "listed")
    )
    assert measured == approx(listed)
    assert sum(measured) == approx(1)


@pytest.mark.parametrize(
    ("facts", "never", "expected"),
    [
        ("0.5::a. c(1) :- a. c(2) :- a.", 1, {"n(0)": 0.5, "n(2)": 0.5}),
        ("0.3::c(1); 0.3::c(2).", 2, {"n(0)": 0.4, "n(1)": 0.6}),
        ("0.5::a. c(1) :- a. c(2). c(3) :- a.", 2, {"n(1)": 0.5, "n(3)": 0.5}),
    ],
)
def test_a_measured_findall_has_no_length_that_its_lists_lack(facts, never, expected):
    text = f"{facts} n(N) :- findall(X, c(X), L), length(L, N), _ is 1 / (N - {never})."
    assert dict(cprbn.parse(text).query("n(_)")) == approx(expected)


def test_a_findall_over_counts_makes_only_the_lists_with_one_count_each():
    text = """0.5::c(G,X) :- between(1,4,G), between(1,4,X).
        n(G,N) :- between(1,4,G), findall(X, c(G,X), L), length(L, N).
        most(M) :- findall(N, n(_,N), [A,B,C,D]), M is max(max(A,B), max(C,D))."""
    assert cprbn.parse(text).query("most(4)")["most(4)"] == approx(1 - (15 / 16) ** 4)
