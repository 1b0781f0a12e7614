"""Choices of the planner that keep work small."""

import math
import random
from itertools import combinations, product
from unittest.mock import patch

import pytest
from pytest import approx

import cprbn
from cprbn.limits import Limits
from cprbn.plan.forms import are_exclusive
from cprbn.plan.jobs import Method
from cprbn.plan.orders import _decompose
from cprbn.plan.planner import draft_plan, make_plan
from cprbn.tasks.marginals import marginals
from cprbn.tasks.plan import plan
from cprbn.tasks.prepare import prepare
from tests.bench.theories import workload
from tests.generators.theories import grid
from tests.support.running import posed

CHANCES = [0.05 + 0.04 * k for k in range(10)]
COINS = " ".join(f"{p}::a({k})." for k, p in enumerate(CHANCES))
COUNT = "aggregate_all(count, a(_), N)"


def planned(text, method, limits):
    prepared = prepare(posed(text))
    theory = prepared.stratified.theory
    return make_plan(theory, prepared.open_atoms(), prepared.literals(), method, limits)


def expected(chance):
    """The mean of a function of the coins that land true."""
    return sum(
        chance([k for k, holds in enumerate(world) if holds])
        * math.prod(p if holds else 1 - p for p, holds in zip(CHANCES, world))
        for world in product([False, True], repeat=len(CHANCES))
    )


READERS = {
    f"q :- {COUNT}, N >= 3.": lambda true: len(true) >= 3,
    f"q :- {COUNT}, N < 3.": lambda true: len(true) < 3,
    f"q :- {COUNT}, N >= 0.": lambda true: 1,
    f"q :- {COUNT}, N >= 2, N \\= 5.": lambda true: len(true) >= 2 and len(true) != 5,
    f"0.5::q :- {COUNT}, N >= 1. 0.5::q :- {COUNT}, N >= 4.": lambda true: (
        1 - 0.5 ** ((len(true) >= 1) + (len(true) >= 4))
    ),
    f"0.5::q :- {COUNT}, between(1, N, _).": lambda true: 1 - 0.5 ** len(true),
    f"P::q :- {COUNT}, P is N / 10.": lambda true: len(true) / 10,
    f"q :- {COUNT}, N >= 3, \\+a(9).": lambda true: len(true) >= 3 and 9 not in true,
    f"q :- {COUNT}, N >= 2, a(N).": lambda true: len(true) >= 2 and len(true) in true,
    f"q :- {COUNT}, N >= 2, \\+ aggregate_all(count, a(_), 4).": lambda true: (
        len(true) >= 2 and len(true) != 4
    ),
    "q :- aggregate_all(sum(3*K-7), a(K), S), S > 4.": lambda true: (
        sum(3 * k - 7 for k in true) > 4
    ),
}


@pytest.mark.parametrize("rules", READERS)
def test_totals_are_merged_only_where_nothing_tells_them_apart(rules, monkeypatch):
    program, truth = posed(f"{COINS} {rules} query(q)."), approx(expected(READERS[rules]))
    for method in (Method("sdd"), Method("native", "divorce"), Method("native", "rank-one")):
        assert marginals(program, method, Limits()).marginals["q"] == truth
    monkeypatch.setattr("cprbn.plan.planner._CHEAP", -1e9)
    monkeypatch.setattr("cprbn.plan.planner.Plan.jobs_cost", cprbn.plan.costs.IMPOSSIBLE)
    assert marginals(program, Method("sdd"), Limits()).marginals["q"] == truth  # by causal order


def test_a_count_that_is_read_up_to_a_few_takes_linear_work():
    def entries(size):
        coins = " ".join(f"0.0{k + 1000}::a({k})." for k in range(size))
        found = planned(f"{coins} q :- {COUNT}, N >= 3. query(q).", Method(), Limits())
        return sum(job.divorced.entries for job in found.jobs)

    assert entries(400) < 11 * entries(40)


def test_a_weighted_sum_is_costed_as_sparse():
    rng = random.Random(0)
    items = " ".join(f"0.{k + 100}::w({k},{rng.randint(1, 20)})." for k in range(200))
    text = f"{items} q :- aggregate_all(sum(X), w(_,X), S), S mod 7 =:= 0. query(q). query(w(_,_))."
    assert plan(posed(text), Method(), Limits()).costs["native"].memory < 1e8


@pytest.mark.parametrize("width", [11, 14])
def test_a_cheap_signed_plan_does_not_hide_the_causal_order(width):
    """Its terms cancel here, and the positive tables are out of reach."""
    rules = [
        " ; ".join(f"a({j}):1/{k + 1}" for j in range(k)) + f" :- a({k})." for k in range(1, width)
    ]
    program = posed(" ".join([*rules, f"0.3::a({width - 1}). query(a(0))."]))
    assert plan(program, Method(), Limits(None, 1)).choice == "sdd, causal order"
    assert marginals(program, Method(), Limits(None, 1)).marginals["a(0)"] == approx(0.15)


def test_a_time_limit_bounds_the_sweep():
    sizes = [planned(grid(20), Method("sdd"), Limits(s, 1e3)).sweep.size for s in (1, None)]
    assert sizes[0] < sizes[1]


def test_exclusive_conditions_against_every_pair():
    def clash(first, second):
        return any(not mask & dict(second).get(variable, -1) for variable, mask in first)

    rng, verdicts = random.Random(0), set()
    for _ in range(100):
        rows = [list(enumerate(masks)) for masks in product([1, 2, 12], [1, 2], [1, 2, ~3], [1, 2])]
        conditions = rng.sample(rows, rng.randint(17, 30))
        for condition in rng.sample(conditions, rng.randint(0, 2)):
            condition[2] = (rng.choice([2, 4]), rng.randint(1, 7))
            rng.shuffle(condition)
        truth = all(clash(*pair) for pair in combinations(conditions, 2))
        assert are_exclusive(list(map(tuple, conditions))) == truth
        verdicts.add(truth)
    assert verdicts == {False, True}


def test_signed_terms_that_look_cheap_do_not_rule_out_a_sweep_of_loops():
    text = workload("roads", 50).load().files["theory.cpl"]
    limits = Limits()
    found = planned(text, Method(), limits)
    assert any(job.signed for job in found.jobs)
    assert found.is_swept(limits)


def test_formulas_answer_a_theory_of_mostly_logic_before_any_search():
    program = posed(workload("grammar", 8).load().files["theory.cpl"])
    with patch("cprbn.tasks.solve.finish_plan", side_effect=AssertionError):
        found = marginals(program, Method(), Limits()).marginals
    assert found == approx({"sentence": 6.806072636e-07})  # as the native engine and ProbLog say


def closure(nodes):
    return posed(
        f"node(N) :- between(1,{nodes},N). 0.3::link(X,Y) :- node(X), node(Y), X \\= Y."
        " reach(X,Y) :- link(X,Y). reach(X,Z) :- reach(X,Y), reach(Y,Z). query(reach(1,2))."
    )


def test_formulas_close_a_doubly_recursive_loop():
    found = marginals(closure(6), Method(), Limits()).marginals
    assert found == approx({"reach(1,2)": 0.6169663877})  # as ProbLog says of the linear rules


def test_a_hopeless_part_gets_one_search_for_an_order(monkeypatch):
    monkeypatch.setattr("cprbn.plan.tables.decomposition._HOPELESS_WIDTH", 10)
    with patch("cprbn.plan.orders._decompose", wraps=_decompose) as search:
        prepared = prepare(closure(4))
        question = prepared.stratified.theory, prepared.open_atoms(), prepared.literals()
        (job,) = draft_plan(*question, Method("native"), Limits()).jobs
    assert job.divorced.is_hopeless
    assert search.call_count == 2  # the other is for removing the loop


def test_an_equivalence_over_a_few_coins_is_answered_before_its_loop_is_unrolled():
    ring = " ".join(f"0.5::m({k},{(k + 1) % 10})." for k in range(10))
    rules = "same(X,Y) :- m(X,Y) ; same(Y,X). same(X,Z) :- same(X,Y), same(Y,Z)."
    with patch("cprbn.plan.planner.remove_loops", side_effect=AssertionError):
        found = marginals(posed(f"{ring} {rules} query(same(0,3))."), Method(), Limits())
    assert found.marginals == approx({"same(0,3)": 0.5**3 + 0.5**7 - 0.5**10})


def test_a_plan_that_was_postponed_for_a_trial_can_be_finished(monkeypatch):
    monkeypatch.setattr("cprbn.plan.planner._WORTH_POSTPONING", 0)
    monkeypatch.setattr("cprbn.tasks.solve._by_first_trial", lambda *_: None)
    found = marginals(closure(3), Method(), Limits()).marginals
    assert found == approx({"reach(1,2)": 0.3 + 0.7 * 0.3**2})


def test_the_rows_of_a_sparse_table_stay_one_table():
    rng = random.Random(0)
    rows = {row: rng.randint(1, 9) / 10 for row in rng.sample([*product(range(3), repeat=7)], 60)}
    text = " ".join(f"1/3::v{k}(0); 1/3::v{k}(1); 1/3::v{k}(2)." for k in range(7))
    for row, chance in rows.items():
        text += f" {chance}::y :- {', '.join(f'v{k}({x})' for k, x in enumerate(row))}."
    text += " query(y)."
    (job,) = planned(text, Method(), Limits()).jobs
    assert len(job.shape.slots) == 8
    for engine in ("sdd", "native"):
        found = marginals(posed(text), Method(engine), Limits()).marginals
        assert found == approx({"y": sum(rows.values()) / 3**7})
