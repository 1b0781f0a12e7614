"""What the formulas of a relational Bayesian network mean, in each of their spellings."""

import math
import statistics
from itertools import product

import pytest
from pytest import approx

import cprbn
from tests.support.running import ask, close_to

COINS = "domain d = 1..3; input e = {(1,2), (1,3)}; input w = {1: 0.2, 2: 0}; a([d]x) = 0.5;"


def logistic(x):
    return 1 / (1 + math.exp(-x))


def over_coins(function, count=3, p=0.5):
    """The mean of a function of how many coins land true."""
    ways = range(count + 1)
    return sum(math.comb(count, k) * p**k * (1 - p) ** (count - k) * function(k) for k in ways)


@pytest.mark.parametrize("engine", ["sdd", "native"])
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        # Primula 2.2
        ("(a(1) : .8, 0.1)", 0.45),
        ("n-or{ (a(x):0.4,0) | x: }", 1 - 0.8**3),
        ("n-or{ 0.5 | x, y : (e(x,y) & ~x=y) }", 0.75),
        ("n-or{ 0.5, 0.5 | : 1=1 }", 0.75),
        ("(sformula((e(2,1) | e(1,2))) : 0.3, 1.)", 0.3),
        ("mean{ sformula(zero(x)), sformula(last(x)) | x : }", 1 / 3),
        ("n-or{ 0.5 | x, y : less(x,y) }", 1 - 0.5**3),
        # Primula 3
        ("wif a(1) Then 0.8 ELSE 0.1", 0.45),
        ("WIF 0.25 THEN 0.8 ELSE 0.4", 0.5),
        ("COMBINE (0.4 * a(x)) WITH n-or FORALL x WHERE e(1,x)", 1 - 0.8**2),
        ("COMBINE 2, -1 WITH l-reg FORALL", logistic(1)),
        ("(a(1) * a(1))", 0.5),
        ("(a(1) - (a(1) & a(2)) + 0)", 0.25),
        ("(0.5 * COMBINE 1 WITH mean FORALL x WHERE true * 0.5)", 0.25),
        ("n-or{ 0.5 | x : w(x) }", 0.75),  # a listed 0 counts in a constraint
        # Precedence
        ("a(1) | a(2) & ~a(3)", 0.625),
        ("WIF a(1) THEN 1 ELSE 0.5 * 0.2 + 0.1", 0.6),
        ("n-or{ 0.5 | x : x != 1 & x != 2 | x = 1 }", 0.75),
        # Functions
        ("max{ 0.3 * a(1), 0.6 * a(2) }", 0.3 + 0.25 * 0.3),
        ("min{ 0.2 + 0.5 * a(x) | x }", 0.2 + 0.5 / 8),
        ("forall{ exists{ a(y) | y : y != x } | x }", 0.5),
        ("atleast(2){ 0.8 * a(x) | x }", over_coins(lambda k: k >= 2, p=0.4)),
        ("exactly(1){ a(x) | x }", 3 / 8),
        ("counts(0.1, 0.7, 0.4){ 0.3 * a(x) | x }", (0.1 + 3 * 0.7 + 4 * 0.4) / 8),
        ("esum{ a(x) | x }", over_coins(lambda k: math.exp(-k))),
        ("invsum{ a(x) | x }", over_coins(lambda k: 1 / max(1, k))),
        ("ll-reg{ a(x) | x }", over_coins(lambda k: k / (1 + k))),
        ("l-reg{ 2000 * a(1), -1000 }", 0.5),
        ("sum{ w(x) * a(x) | x }", 0.1),
        ("prod{ 0.5 + 0.5 * a(x) | x }", 0.75**3),
        ("n-or{ 0.5 | x : a(x) }", 1 - 0.75**3),
        ("min{ a(x) | x : e(x,x) } * esum{} * ~mean{} * ~max{} * l-reg{}", 0.5),
        # Digits that a double would lose
        ("~(3 / 3)", 0),
        ("~(1/3 + 2/3)", 0),
        ("n-or{ 1e-200 * a(x) | x }", 1.5e-200),
    ],
)
def test_a_formula(formula, expected, engine):
    assert ask(f"{COINS} r() = {formula};", "r()", engine=engine)["r()"] == close_to(expected)


@pytest.mark.parametrize("nearly_one", ["1 - 1e-20", "0.99999999999999999999", "~1e-20"])
def test_a_tiny_complement_is_kept(nearly_one):
    assert ask(f"a() = {nearly_one}; b() = ~a();", "b()") == close_to({"b()": 1e-20})


def test_a_macro_is_no_random_variable():
    text = "r() = @m() * @m(); @m() = 0.5; c() = 0.5; s() = c() * c();"
    assert ask(text, "r()", "s()") == close_to({"r()": 0.25, "s()": 0.5})


def test_parameters():
    text = "a() = #a-b; b() = l-reg{ $w * a() };"
    expected = 0.2 * logistic(-3) + 0.8 * 0.5
    assert ask(text, "b()", parameters={"a-b": 0.2, "w": -3})["b()"] == close_to(expected)


def test_a_categorical_relation():
    text = """domain d = {u, v}; values c = {red, green, blue}; c([d]x) = SOFTMAX 0, 0, 0;
        same() = c(u) = c(v); position() = c(u) / 4;"""
    assert ask(text, "same()", "position()") == close_to({"same()": 1 / 3, "position()": 0.25})
    assert ask(text, "c(v)", evidence=["c(u)=red", "~same()"]) == close_to(
        {"c(v)=red": 0, "c(v)=green": 0.5, "c(v)=blue": 0.5}
    )
    assert ask(text, "position()", do=["c(u)=blue"]) == close_to({"position()": 0.5})


def test_a_bound_variable_skips_the_objects_of_other_types():
    text = "domain p = {u, v}; domain t = 0..7; a([p]x) = 0.4; b() = mean{ a(x) | x };"
    assert ask(text, "b()") == close_to({"b()": 0.4})


def test_no_name_is_reserved():
    text = """domain d = {true, 'New York', Paul.jun}; input input = {true};
        is([d]x) = 0.5; and(x) = input(x) * is(x); query(x) = and(x); Halt-1() = query(true);"""
    assert ask(text, "Halt-1()", "is('New York')", "query(Paul.jun)") == close_to(
        {"Halt-1()": 0.5, "is('New York')": 0.5, "query(Paul.jun)": 0}
    )


def test_an_intervention_leaves_the_causes_alone():
    text = "domain t = 0..2; r([t]x) = WIF zero(x) THEN 0.5 ELSE n-or{ 0.8*r(u) | u : pred(u,x) };"
    assert ask(text, do=["r(1)"]) == close_to({"r(0)": 0.5, "r(1)": 1, "r(2)": 0.8})


def test_own_functions():
    text = """domain d = 1..25; a([d]x) = 0.6;
        b() = median{ 0.1 + 0.8 * a(x) | x }; c() = capped{ 0.05 * a(x) | x };"""
    own = {"median": statistics.median, "capped": cprbn.OfSum(lambda s: min(1, s))}
    assert ask(cprbn.parse(text, "rbn", functions=own), "b()", "c()") == close_to(
        {
            "b()": over_coins(lambda k: 0.9 if k > 12 else 0.1, 25, 0.6),
            "c()": over_coins(lambda k: min(1, k / 20), 25, 0.6),
        }
    )


def test_many_layers_of_macros_that_are_each_used_twice():
    layers = (f"@m{k + 1}() = n-or{{ 0.9 * @m{k}(), 0.3 * @m{k}() }};" for k in range(60))
    value = 0.5
    for _ in range(60):
        value = 1 - (1 - 0.9 * value) * (1 - 0.3 * value)
    text = f"a() = 0.5; @m0() = 0.5 * a(); {''.join(layers)} b() = @m60();"
    assert ask(text, "b()")["b()"] == close_to(value / 2)


def test_many_layers_of_a_graph_neural_network():
    layer = (
        "@m{1}(x) = l-reg{{ @m{0}(x), sum{{ @m{0}(y) | y : e(x,y) }}, mean{{ @m{0}(y) | y }} }};"
    )
    layers = "".join(layer.format(k, k + 1) for k in range(25))
    text = f"""domain d = 1..2; input e = {{(1,2), (2,1)}};
        a([d]x) = 1; @m0(x) = a(x); {layers} b([d]x) = @m25(x);"""
    value = 1
    for _ in range(25):
        value = logistic(3 * value)
    assert ask(text, "b(1)")["b(1)"] == close_to(value)


def test_a_long_chain_of_wifs():
    causes = "".join(f"a{k}() = 0.01;" for k in range(200))
    chain = "".join(f"WIF a{k}() THEN 0.9 ELSE " for k in range(200))
    expected = 0.9 - 0.8 * 0.99**200
    assert ask(f"{causes} b() = {chain} 0.1;", "b()")["b()"] == close_to(expected)


@pytest.mark.parametrize(("order", "third"), [("less(u,x)", 3), ("less(x,u)", 2998)])
def test_recursion_along_the_order_grounds_only_the_question(order, third):
    text = f"""domain t = 1..3000; s([t]x) = r(x);
        r([t]x) = n-or{{ 0.5, n-or{{ s(u) | u : {order} }} }};"""
    assert ask(text, f"r({third})") == close_to({f"r({third})": 1 - 0.5**3})


@pytest.mark.parametrize("engine", ["sdd", "native"])
@pytest.mark.parametrize(
    ("formula", "seen"),
    [
        ("l-reg{ WIF h() THEN -2010 ELSE -2000 }", "e()"),
        ("l-reg{ WIF h() THEN 2010 ELSE 2000 }", "~e()"),
        ("esum{ WIF h() THEN 2010 ELSE 2000 }", "e()"),
        ("WIF h() THEN l-reg{-2010} ELSE l-reg{-2000}", "e()"),
    ],
)
def test_a_formula_may_be_too_small_for_a_double(formula, seen, engine):
    model = cprbn.parse(f"h() = 0.5; e() = {formula};", "rbn")
    found = model.query("h()", evidence=seen, engine=engine)
    assert found["h()"] == approx(logistic(-10))
    assert found.log_evidence == approx(-2000 + math.log((1 + math.exp(-10)) / 2), abs=1e-9)


def test_a_softmax_may_be_too_small_for_a_double():
    text = "values c = {x, y, z}; h() = 0.5; c() = SOFTMAX (WIF h() THEN -910 ELSE -900), 0, 0;"
    assert cprbn.parse(text, "rbn").query("h()", evidence="c()=x")["h()"] == approx(logistic(-10))


@pytest.mark.parametrize(("engine", "people"), [("native", 200), ("lifted", 4000)])
def test_a_logistic_total_keeps_its_far_tail(engine, people):
    weight = 4000 / people
    text = f"domain p = 1..{people}; s([p]x) = 0.9; e() = l-reg{{ -{weight} * s(x) - 4 | x }};"
    found = cprbn.parse(text, "rbn").query("s(1)", evidence="e()", engine=engine)
    each = 0.1 + 0.9 * math.exp(-weight)
    assert found.log_evidence == approx(people * (math.log(each) - 4), rel=1e-9)
    assert found["s(1)"] == approx(1 - 0.1 / each)


@pytest.mark.parametrize(
    ("factor", "value"),
    [("l-reg{-900}", 0), ("esum{900}", 0), ("(0.5 * l-reg{900} + 0.1)", 0.6)],
)
def test_a_constant_beyond_a_double_counts_in_a_wide_sum(factor, value):
    weights = ", ".join(f"{k}: {k / 100}" for k in range(1, 9))
    text = f"""domain p = 1..8; input w = {{{weights}}}; s([p]x) = 0.5;
        e() = 0.1 + sum{{ w(x) * {factor} * s(x) | x }};"""
    assert ask(text, "e()") == close_to({"e()": 0.1 + 0.18 * value})


def test_a_factor_too_small_for_a_double_leaves_nothing_to_tabulate():
    weights = ", ".join(f"{k}: {k**-0.5}" for k in range(1, 41))
    text = f"""domain p = 1..40; input w = {{{weights}}}; s([p]x) = 0.5;
        e() = l-reg{{ esum{{900}} * l-reg{{ w(x) * s(x) | x }} }};"""
    assert ask(text, "e()") == close_to({"e()": 0.5})


def test_a_table_with_many_faint_cases_stays_one_table():
    weights = [round(300 * (-1) ** k * k**0.5, 3) for k in range(2, 14)]
    given = ", ".join(f"{k}: {weight}" for k, weight in enumerate(weights, 1))
    text = f"""domain p = 1..12; input w = {{{given}}}; s([p]x) = 0.5;
        e() = l-reg{{ w(x) * s(x) | x }};"""
    sums = map(sum, product(*[(0, weight) for weight in weights]))
    expected = statistics.mean(logistic(max(total, -700)) for total in sums)
    assert cprbn.parse(text, "rbn").query("e()", time_limit=20)["e()"] == approx(expected)


def test_a_softmax_keeps_faint_values_of_several_sizes():
    text = """values c = {x, y, z}; h() = 0.5;
        c() = SOFTMAX (WIF h() THEN -2001 ELSE -900), (WIF h() THEN -900 ELSE -2000), 0;"""
    model = cprbn.parse(text, "rbn")
    assert model.query("h()", evidence="~c()=z")["h()"] == approx(0.5)
    found = model.query("h()", evidence=["c()=x", "h()"])
    assert found.log_evidence == approx(-2001 - math.log(2), abs=1e-9)


def test_a_case_with_a_faint_value_is_explained_by_its_other_values():
    text = "values c = {x, y, z}; h() = 0.5; c() = SOFTMAX 0, 0, (WIF h() THEN -1000 ELSE 0);"
    outcomes = cprbn.parse(text, "rbn").explain("c()=x")["c()=x"].outcomes
    cases = {o.event.rpartition(" if ")[2]: o.happened for o in outcomes if o.atom == "c()=x"}
    assert cases == approx({"h()": 0.6, "~h()": 0.4})


def test_problog_does_not_call_faint_evidence_impossible():
    model = cprbn.parse("h() = 0.5; e() = l-reg{ WIF h() THEN -2010 ELSE -2000 };", "rbn")
    with pytest.raises(cprbn.InputError, match="ProbLog reads a probability under"):
        model.query("h()", evidence="e()", engine="problog")


@pytest.mark.parametrize("depth", [9_999.5, 20_000])
@pytest.mark.parametrize(
    "asking",
    [
        lambda model: model.query("h()", evidence="e()"),
        lambda model: model.mpe("h()", evidence="e()"),
        lambda model: model.explain("h()", evidence="e()"),
        lambda model: model.sample(evidence="e()"),
    ],
)
def test_evidence_that_a_cut_chance_could_explain_is_refused(asking, depth):
    text = f"h() = 0.5; e() = l-reg{{ WIF h() THEN -{depth + 1} ELSE -{depth} }};"
    with pytest.raises(cprbn.LimitError, match=r"too improbable: the formula for e\(\)"):
        asking(cprbn.parse(text, "rbn"))


def test_a_cut_chance_is_harmless_beside_a_likelier_cause():
    model = cprbn.parse("h() = 0.5; e() = l-reg{ WIF h() THEN -20000 ELSE -9000 };", "rbn")
    found = model.query("h()", evidence="e()")
    assert (found["h()"], found.log_evidence) == approx((0, -9000 - math.log(2)))


def test_a_case_that_a_cut_chance_could_explain_does_not_stop_the_others():
    model = cprbn.parse("h() = 0.3; e() = l-reg{ WIF h() THEN -1e5 ELSE 1e5 };", "rbn")
    found = model.query_cases([{"e()": False}, {"e()": True, "h()": True}, {"e()": True}], "h()")
    assert (found[0]["h()"], found[2]["h()"]) == (1, 0)
    assert isinstance(found.faults[1], cprbn.LimitError)
    assert "too improbable: the formula for e()" in found.faults[1].message


def test_learning_refuses_a_case_that_a_cut_chance_could_explain():
    def learnt(depth, cases):
        text = f"h() = #p; e() = l-reg{{ WIF h() THEN -{depth + 1} ELSE -{depth} }};"
        return cprbn.parse(text, "rbn").learn(cases).parameters["p"]

    cases = [{"e()": True}, {"h()": True}]
    assert learnt(999.5, cases) == approx(0.5 / (1 - math.exp(-1)), abs=1e-4)
    for depth in (9_999.5, 20_000):
        with pytest.raises(cprbn.LimitError, match="is impossible or too improbable"):
            learnt(depth, cases)
    assert learnt(20_000, [{"e()": False, "h()": True}, {"h()": False}]) == approx(0.5, abs=1e-4)
