"""Structures that are hopeless without the right plan, against closed forms."""

import math
import random
import sys

import pytest
from pytest import approx

import cprbn
from cprbn.plan.orders import elimination_order, sweep_orders


def test_a_deep_chain_takes_no_recursion():
    model = cprbn.parse("on(0). 0.9999::on(T) :- T > 0, S is T-1, on(S).")
    assert model.query("on(12000)")["on(12000)"] == approx(0.9999**12000)


def test_a_chain_of_ever_deeper_terms():
    model = cprbn.parse(
        """alive(z). 0.999::alive(s(N)) :- alive(N).
        numeral(0,z). numeral(K,s(N)) :- K > 0, J is K-1, numeral(J,N).
        lasts :- numeral(1500,N), alive(N)."""
    )
    assert model.query("lasts")["lasts"] == approx(0.999**1500)


def test_evidence_beyond_the_range_of_a_double():
    model = cprbn.parse(
        """0.3::worn.
        0.0101::click(I) :- between(1,400,I), worn.
        0.01::click(I) :- between(1,400,I), \\+worn.
        evidence(click(I)) :- between(1,400,I)."""
    )
    result, odds = model.query("worn"), 0.3 * 1.01**400
    assert result["worn"] == approx(odds / (odds + 0.7))
    assert result.log_evidence == approx(400 * math.log(0.01) + math.log(odds + 0.7))


def test_wide_heads_go_by_causal_order():
    rules = [
        " ; ".join(f"a({j}):1/{k + 1}" for j in range(k)) + f" :- a({k})." for k in range(1, 70)
    ]
    model = cprbn.parse(" ".join([*rules, "a(69)."]))
    assert model.plan("a(0)").choice == "sdd, causal order"
    assert model.query("a(0)")["a(0)"] == approx(0.5)  # it is as likely as stopping short


def test_a_loop_over_a_band_goes_by_causal_order():
    """By symmetry, the two ends of an undirected band reach each other equally well."""
    links = [f"0.6::link({i},{j})." for i in range(40) for j in range(40) if 0 < abs(i - j) <= 3]
    random.Random(0).shuffle(links)
    model = cprbn.parse(" ".join(links) + " r(X,X). r(X,Z) :- r(X,Y), link(Y,Z).")
    assert model.plan("r(0,39)", engine="sdd").choice == "sdd, causal order"
    there, back = (
        model.query("r(0,39)", engine="sdd")["r(0,39)"],
        model.query("r(39,0)", engine="native")["r(39,0)"],
    )
    assert there == approx(back)
    assert 0.5 < there < 1 - 0.4**3


def test_a_long_ring_is_eliminated():
    links = " ".join(f"next({i},{(i + 1) % 500})." for i in range(500))
    model = cprbn.parse(f"{links} 0.01::on(I) :- next(I,_). 0.9::on(J) :- next(I,J), on(I).")
    assert model.query("on(7)")["on(7)"] == approx(
        sum(0.01 * (0.99 * 0.9) ** k for k in range(500))
    )


def test_easy_queries_on_a_wide_graph_share_one_circuit():
    rng = random.Random(0)
    facts = [f"uses({c},{p})." for c in range(600) for p in rng.sample(range(150), 3)]
    model = cprbn.parse(
        " ".join(facts) + " 0.1::bad(P) :- between(0,149,P). 0.5::hit(C) :- uses(C,P), bad(P)."
    )
    assert model.plan("hit(_)").circuits == 1
    assert list(model.query("hit(_)").values()) == approx([1 - 0.95**3] * 600)


def test_table_rows_become_many_valued_variables():
    rows = [
        f"x(T,{a}):0.8 ; x(T,{(a + 1) % 30}):0.2 :- T > 0, S is T-1, x(S,{a})." for a in range(30)
    ]
    start = " ; ".join(f"x(0,{a}):1/30" for a in range(30))
    model = cprbn.parse(" ".join([*rows, f"{start}."]))
    assert model.plan("x(40,_)").width == 1
    assert list(model.query("x(40,_)").values()) == approx([1 / 30] * 30)


def test_a_long_conjunction_and_a_wide_disjunction():
    body = ", ".join(f"a({i})" for i in range(3000))
    model = cprbn.parse(f"0.999::a(I) :- between(0,2999,I). all :- {body}. some :- \\+ \\+ a(_).")
    assert dict(model.query("all", "some")) == approx({"all": 0.999**3000, "some": 1})


def test_the_closure_of_a_complete_graph():
    model = cprbn.parse(
        """0.5::e(X,Y) :- between(1,4,X), between(1,4,Y), X \\= Y.
        r(X,Y) :- e(X,Y).  r(X,Z) :- r(X,Y), r(Y,Z)."""
    )
    assert model.query("r(1,2)")["r(1,2)"] == approx(0.75)


@pytest.mark.parametrize("has_goatd", [True, False])
def test_orders_of_a_path_are_narrow(monkeypatch, has_goatd):
    if not has_goatd:
        monkeypatch.setitem(sys.modules, "goatd", None)
    edges = [(k, k + 1) for k in random.Random(0).sample(range(30), 30)]
    position = {vertex: k for k, vertex in enumerate(elimination_order(edges))}
    assert len({min(edge, key=position.get) for edge in edges}) == 30
    for order in sweep_orders(edges):
        assert all(abs(vertex - k) <= 1 for k, vertex in enumerate(order)) or all(
            abs(30 - vertex - k) <= 1 for k, vertex in enumerate(order)
        )
