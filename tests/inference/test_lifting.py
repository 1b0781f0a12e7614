"""Lifted answers at scale, against closed forms."""

import math
from fractions import Fraction

import pytest

import cprbn
from tests.support.running import in_this_process

N = 1_000_000
PEOPLE = f"domain person = 1..{N}; outbreak() = 0.1;"
SICK = PEOPLE + "sick([person]x) = WIF outbreak() THEN 0.0200 ELSE 0.0199;"
PERSON = f"person(X) :- between(1, {N}, X)."


def lifted(text, *queries, language="rbn", **options):
    with in_this_process():
        found = cprbn.parse(text, language).query(*queries, **options)
    assert found.engine == "lifted"
    return found


def near(value):
    return pytest.approx(value, rel=1e-7, abs=0)


def log_tail(size, chance, least):
    """Of a binomial, from the terms that matter."""
    logs = [
        math.lgamma(size + 1) - math.lgamma(k + 1) - math.lgamma(size - k + 1)
        + k * math.log(chance) + (size - k) * math.log1p(-chance)
        for k in range(least, least + 5000)
    ]  # fmt: skip
    return max(logs) + math.log(math.fsum(math.exp(log - max(logs)) for log in logs))


def mixed(of):
    return 0.1 * of(0.02) + 0.9 * of(0.0199)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("n-or{ 1e-15 * sick(x) | x }", mixed(lambda p: -math.expm1(N * math.log1p(-p * 1e-15)))),
        ("prod{ 1 - 0.001 * sick(x) | x }", mixed(lambda p: math.exp(N * math.log1p(-p / 1000)))),
        ("mean{ 0.5 * sick(x), 0.2 | x }", mixed(lambda p: p / 4 + 0.1)),
        ("atleast(20100){ sick(x) | x }", mixed(lambda p: math.exp(log_tail(N, p, 20100)))),
        ("atleast(23000){ sick(x) | x }", mixed(lambda p: math.exp(log_tail(N, p, 23000)))),
        ("max{ WIF sick(x) THEN 0.4 ELSE 0.3 | x }", 0.4),
        ("min{ WIF sick(x) THEN 0.4 ELSE 0.9 | x }", 0.4),
        ("counts(0.1, 0.2, 0.7){ sick(x) | x }", 0.7),
        ("esum{ 0.0001 * sick(x) | x }", mixed(lambda p: (1 + p * math.expm1(-0.0001)) ** N)),
        ("mean{ x = y | x, y }", 1 / N),
        ("n-or{ 1e-12 | x, y : x != y }", -math.expm1(N * (N - 1) * math.log1p(-1e-12))),
    ],
)
def test_each_function_at_a_million(formula, expected):
    assert lifted(f"{SICK} r() = {formula};", "r()")["r()"] == near(expected)


def test_evidence_far_below_the_smallest_double():
    found = lifted(SICK + "any() = exists{ sick(x) | x };", "outbreak()", evidence="~any()")
    logs = [math.log(0.1) + N * math.log1p(-0.02), math.log(0.9) + N * math.log1p(-0.0199)]
    assert found["outbreak()"] == near(math.exp(logs[0] - logs[1]))
    assert found.log_evidence == near(logs[1])


def test_a_threshold_deep_in_the_tail():
    found = lifted(SICK + "many() = atleast(90000){ sick(x) | x };", "sick(1)", evidence="many()")
    assert found.log_evidence == near(math.log(0.1) + log_tail(N, 0.02, 90000))
    assert found["sick(1)"] == pytest.approx(0.09, rel=1e-5)


def test_classes_with_opposed_evidence():
    theory = f"""{PERSON} 0.3::bad. 0.5001::ill(X) :- person(X), bad.
        0.5::ill(X) :- person(X), \\+bad.
        evidence(ill(X), true) :- between(1, 500000, X).
        evidence(ill(X), false) :- between(500001, {N}, X)."""
    odds = 3 / 7 * math.exp(500000 * math.log1p(-4e-8))
    assert lifted(theory, "bad", language="cpl")["bad"] == near(odds / (1 + odds))


def test_a_function_within_a_function():
    text = """domain town = 1..3000; domain house = 3001..9000;
        fire([town]t, [house]h) = 0.0001;
        alarm() = n-or{ 0.001 * atleast(2){ fire(t,h) | [house]h } | [town]t };"""
    in_town = 1 - 0.9999**6000 - 6000 * 0.0001 * 0.9999**5999
    assert lifted(text, "alarm()")["alarm()"] == near(1 - (1 - 0.001 * in_town) ** 3000)


def test_aggregate_all_and_a_predicate_that_names_it():
    theory = f"""size({N}). person(X) :- size(N), between(1, N, X). 0.02::sick(X) :- person(X).
        cases(N) :- aggregate_all(count, sick(_), N).
        alarm :- cases(N), N >= 20100.
        P::noticed :- cases(N), size(All), P is N / All."""
    found = lifted(theory, "alarm", "noticed", language="cpl")
    assert dict(found) == {"alarm": near(math.exp(log_tail(N, 0.02, 20100))), "noticed": near(0.02)}


def test_no_one_is_alone_in_a_random_graph():
    size, text = 60, """domain node = 1..60; arc([node]x, [node]y) = 0.02;
        linked([node]x) = exists{ (arc(x,y) | arc(y,x)) | y : y != x };
        all() = forall{ linked(x) | x };"""  # fmt: skip

    apart = Fraction(98, 100) ** 2
    terms = (
        (-1) ** k * math.comb(size, k) * apart ** (math.comb(k, 2) + k * (size - k))
        for k in range(size + 1)
    )
    assert lifted(text, "all()")["all()"] == near(float(sum(terms)))


def test_a_query_with_a_variable_is_answered_once_for_a_huge_class():
    found = lifted(SICK, "sick(_)", evidence="sick(1)")
    assert list(found) == ["sick(1)", f"sick(2..{N})"]
    assert found[f"sick(2..{N})"] == near(mixed(lambda p: p * p) / mixed(lambda p: p))


def test_more_queries_than_one_member_can_carry():
    text = PEOPLE + "knows([person]x, [person]y) = 1e-6; famous([person]y) = 0.5;"
    text += "fan([person]x) = exists{ knows(x,y) * famous(y) | y : y != x };"
    found = lifted(text, [f"fan({k})" for k in range(1, 15)])
    assert list(found.values()) == [near(-math.expm1((N - 1) * math.log1p(-5e-7)))] * 14


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("0.1::s(X) :- p(X). 0.3::s(X) :- p(X), p(Y), s(Y).", "loop that runs through"),
        ("0.1::t(X) :- p(X). s(X) :- p(X), t(Y), X < Y.", "</2 tells the objects apart"),
        ("0.1::t(X) :- p(X). s(1) :- findall(X, t(X), [_]).", "findall"),
        (
            "0.5::e(X,Y) :- p(X), p(Y). s(1) :- e(X,Y), e(Y,Z), e(Z,X).",
            "ties 3 objects together",
        ),
    ],
)
def test_the_lifted_engine_says_what_prevents_it(rules, reason):
    with pytest.raises(cprbn.InputError, match=f"nothing can be lifted.*{reason}"):
        lifted(f"p(X) :- between(1, 9, X). {rules}", "s(1)", language="cpl", engine="lifted")


def test_a_huge_model_that_cannot_be_lifted_is_refused_with_the_reason():
    theory = PERSON + " 0.1::s(X) :- person(X). 0.3::s(X) :- person(X), s(_)."
    with pytest.raises(cprbn.LimitError, match=r"ground events.*loop"):
        lifted(theory, "s(1)", language="cpl")


def test_a_huge_model_that_orders_its_objects_is_refused_with_the_reason():
    theory = PERSON + " 0.3::a(X) :- person(X). 0.1::r :- a(X), a(Y), X < Y."
    with pytest.raises(cprbn.LimitError, match=r"ground events.*</2"):
        lifted(theory, "r", language="cpl")


def test_a_few_objects_of_a_long_range_are_ground_in_pairs():
    theory = """0.1::a(X) :- between(1, 20000, X), X < 8. r :- a(X), a(Y), X < Y."""
    with in_this_process():
        assert cprbn.parse(theory, "cpl").plan("r").lifting[0].startswith("not lifted")


@pytest.mark.parametrize("question", ["query({}).", "r :- {}. query(r)."])
def test_a_negation_that_needs_prologs_search(question):
    facts = " ".join(f"0.3::a({k}). 0.6::b({k}). 0.2::c({k})." for k in range(7))
    asked = question.format(r"\+ (a(X), \+ (b(X), c(X)), m(f(_)))")
    with in_this_process():
        found = cprbn.parse(f"{facts} m(f(1)). {asked}", "cpl").query()
    assert list(found.values()) == [near((1 - 0.3 * (1 - 0.6 * 0.2)) ** 7)]


def test_a_message_names_real_objects():
    theory = PERSON + r" 0.5::s(X) :- person(X), \+t(X). 0.5::t(X) :- person(X), \+s(X)."
    with pytest.raises(cprbn.InputError, match=r"leaves [st]\(1\) neither"):
        lifted(theory, "s(_)", language="cpl")


def test_an_observed_count():
    theory = f"""{PERSON} 0.02::sick(X) :- person(X). evidence(cases(20100)).
        cases(N) :- aggregate_all(count, sick(_), N)."""
    assert lifted(theory, "sick(1)", language="cpl")["sick(1)"] == near(0.0201)


def test_two_counts_that_determine_each_other():
    theory = f"""{PERSON} 0.4995::vote(X,a); 0.5005::vote(X,b) :- person(X).
        wins :- aggregate_all(count, vote(_,a), A), aggregate_all(count, vote(_,b), B), A > B."""
    expected = math.exp(log_tail(N, 0.4995, N // 2 + 1))
    assert lifted(theory, "wins", language="cpl")["wins"] == near(expected)


def test_pairs_of_a_small_class_and_a_huge_one():
    text = f"""domain person = 1..{N}; domain workshop = {N + 1}..{N + 50};
        hot([workshop]w) = 0.1; attends([person]x) = n-or{{ 0.3 * hot(w) | [workshop]w }};
        series() = n-or{{ 1e-6 * attends(x) | [person]x }};"""
    expected = sum(
        math.comb(50, k) * 0.1**k * 0.9 ** (50 - k) * (1 - (1 - 1e-6 * (1 - 0.7**k)) ** N)
        for k in range(51)
    )
    assert lifted(text, "series()")["series()"] == near(expected)


HISTORY = """0.5::g. 0.5::k(X) :- p(X). day(T) :- between(1, {0}, T), T > 0.
    0.01::c(X,T) :- k(X), day(T). 0.0001::c(X,T) :- k(X), day(T), g.
    evidence(c(X,T)) :- p(X), day(T). r :- g."""


@pytest.mark.parametrize(
    "rules",
    [
        "0.5::r :- f, a(X). 0.1::r :- a(X). f :- r.",
        r"0.5::s(X) :- t(X), a(Y), X \= Y. t(X) :- s(X). 0.1::t(X) :- p(X). r :- s(_).",
        "0.5::r. 0.4::b(X) :- p(X), r. evidence((a(X) ; b(X))) :- p(X).",
        r"bad(2). r :- \+bad(N), aggregate_all(count, a(_), N).",
        "r :- aggregate_all(sum(0.5), a(_), 2).",
        "two(2.0). r :- two(K), aggregate_all(count, a(_), N), K is N.",
        "limit(5/2). r :- limit(K), aggregate_all(count, a(_), N), N > K.",
        "w(pi). r :- aggregate_all(sum(W), (a(_), w(W)), N), N > 7.",
        "r :- aggregate_all(sum(10000000000000001), a(_), N), N mod 2 =:= 1.",
        "0.5::r. t :- p(_). evidence(r) :- findall(1, t, L), length(L, 6).",
        pytest.param(HISTORY.format(161), id="a member's evidence is barely a double"),
        pytest.param(HISTORY.format(200), id="a member's evidence is below any double"),
    ],
)
def test_auto_agrees_with_grounding_at_the_edge_of_what_lifts(rules):
    with in_this_process():
        model = cprbn.parse(f"p(X) :- between(1, 6, X). 0.3::a(X) :- p(X). {rules}", "cpl")
        assert model.query("r")["r"] == near(model.query("r", engine="native")["r"])
        assert "$" not in str(model.plan("r").lifting)


def test_recursion_is_checked_without_listing_the_domain():
    with pytest.raises(cprbn.InputError, match=r"not well founded.*r\(\d\)"):
        lifted(PEOPLE + "r([person]x) = n-or{ 0.5 * r(y) | y : y != x };", "r(1)")


def test_plan_says_what_was_lifted():
    assert cprbn.parse(SICK + "m() = mean{ sick(x) | x };", "rbn").plan("m()").lifting == [
        f"1..{N}: 1,000,000 objects, independent given the rest"
    ]


HARD = "well([person]x) = l-reg{ WIF sick(x) THEN -1e5 ELSE 1e5 };"


def test_faint_evidence_beside_a_hard_constraint_on_each_member():
    found = lifted(SICK + HARD + "all() = forall{ well(x) | x };", "outbreak()", evidence="all()")
    odds = math.exp(N * math.log(0.98 / 0.9801)) / 9
    assert found["outbreak()"] == near(odds / (1 + odds))


def test_a_hard_constraint_that_is_observed_of_each_member():
    size = 2_000
    seen = ", ".join(f"well({k})" for k in range(1, size + 1))
    text = f"""domain person = 1..{size}; outbreak() = 0.5; {HARD.replace("1e5", "1000")}
        sick([person]x) = WIF outbreak() THEN 0.6 ELSE 0.6001; evidence {seen};"""
    assert lifted(text, "outbreak()")["outbreak()"] == near(1 / (1 + (0.3999 / 0.4) ** size))


def test_a_hard_constraint_does_not_keep_lifting_from_going_deeper():
    text = f"""{PEOPLE} sick([person]x) = 0.02; many() = atleast(25000){{ sick(x) | x }};
        calm() = l-reg{{ WIF outbreak() THEN -1e5 ELSE 1e5 }};"""
    found = lifted(text, "outbreak()", evidence=["many()", "calm()"])
    assert found.log_evidence == near(math.log(0.9) + log_tail(N, 0.02, 25000))
