"""Each fault is refused with its place and its cause."""

import random

import pytest

import cprbn


def refusal(text, *queries, kind=cprbn.InputError, **options):
    with pytest.raises(kind) as caught:
        cprbn.parse(text).query(*queries, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("a:0.5.\nb :- a\nc :- b.", "2:7", "full stop"),
        ("a :- b(1.\n", "1:9", "a comma or )"),
        ("a :- 1 <= 2.", "1:8", "=<"),
        ("a :- b (1).", "1:8", "No space"),
        ("Rain(x).", "1:5", "capital"),
        ("a:0,5.", "1:1", "point in numbers"),
        ("0,5::a.", "1:1", "point in numbers"),
        (".5::a.", "1:1", "digit before"),
        ("a(‘b’).", "1:3", "typographic"),
        ("a('b).", "1:3", "not closed"),
        ("a. /* b.", "1:4", "comment is not closed"),
        ("a:0.7 ; b:0.6.", "1:1", "sum to 1.3"),
        ("a:0.5 ; b.", "1:1", "b needs a probability"),
        ("1.0e-400::a.", "1:1", "range of a double"),
        ("P::a :- P is 3/2.", "1:1", "1.5"),
        ("high::a.", "1:1", "high"),
        ("0.2::burglary.\nalarm :- burglery.", "2:10", "Did you mean burglary/0?"),
        ("0.2::p(1).\nq :- p(1,2).", "2:6", "Did you mean p/1?"),
        ("likes(ann,_).\n0.3::shops :- likes(ann,Item).", "2:25", "Item is unbound"),
        ("a :- X is Total+1, X > 0.", "1:11", "Total is unbound"),
        ("q(1). p(X) :- \\+q(X). r :- p(Y), Y = 2. query(r).", "1:9", "X is unbound in a negation"),
        ("a :- X is 1/0, X > 0.", "1:1", "divides by zero"),
        ("a :- sum_list([x], _).", "1:1", "needs a number"),
        ("a :- findall(x, a, []).", "1:1", "its own result"),
        ("a:0.5. evidence(a, ture).", "1:20", "not ture"),
        ("a:0.5. b. evidence(b, false).", "1:11", "b is always true"),
        ("a:0.5. evidence(a) :- a.", "1:8", "must be certain"),
        ("length(a, b).", "1:1", "built in"),
        ("a :- !.", "1:6", "cut"),
        (":- unknown(fail). a :- msw(c, h).", "1:24", "PRISM"),
        (":- set_pita(single_var, true).", "1:1", "single_var"),
        ("h(X):gaussian(X,0,1).", "1:1", "gaussian"),
        ("?::a.", "1:1", "decision"),
        ("t(_)::a.", "1:1", "learnt"),
        (":- begin_lpad. a:0.5. :- a.", "1:23", "constraint"),
    ],
)
def test_fault(text, place, cause):
    message = refusal(text)
    assert message.startswith(f"<text>:{place}:")
    assert cause in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"evidence": "rian"}, "Did you mean rain/0?"),
        ({"do": "rian"}, "Did you mean rain/0?"),
        ({"evidence": "wet(Road)"}, "Road is a variable"),
        ({"evidence": {"rain": "false"}}, "True or False"),
        ({"evidence": "wet(moon)"}, "nothing can make wet(moon) true"),
        ({"evidence": ["rain", "~rain"]}, "rain is false"),
        ({"do": ["rain", "~rain"]}, "both true and false"),
        ({"do": "(rain, rain)"}, "only an atom"),
        ({"engine": "fast"}, "one of"),
    ],
)
def test_fault_in_the_question(options, cause):
    assert cause in refusal("rain:0.5. wet(road) :- rain.", **options)


def test_endless_arithmetic_is_refused_in_its_place(monkeypatch):
    monkeypatch.setattr("cprbn.ground.datalog.grounder.COMPUTED_VALUES", 1000)
    message = refusal("n(0).\nn(Y) :- n(X), Y is X+1.", kind=cprbn.LimitError)
    assert message.startswith("<text>:2:1: grounding computes more than 1,000")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p(a).\np(Y):0.5 :- p(X), atom_concat(X,X,Y).", "more than 10,000 characters"),
        ("p(a).\np(Y):0.5 :- p(X), atomic_list_concat([X,X],-,Y).", "more than 10,000 characters"),
        ("p([]).\np([a|T]):0.5 :- p(T).", "items in all"),
        ("n(0).\nn(s(X)) :- n(X). p(a):0.5 :- findall(X, n(X), _).", "nested more than"),
    ],
)
def test_terms_that_grow_without_end_are_refused(monkeypatch, text, cause):
    monkeypatch.setattr("cprbn.ground.prolog.subgoals.KEPT_ITEMS", 10_000)
    message = refusal(text, "p(_)", kind=cprbn.LimitError)
    assert cause in message
    assert message.startswith("<text>:2:")


def test_the_whole_negative_loop_is_shown_and_no_other():
    message = refusal(
        """0.5::s.
        x :- s, \\+y. y :- \\+s, \\+x.
        a :- x, \\+ (b, s).
        b :- c.
        c :- a.""",
        "a",
    )
    steps = [line.strip() for line in message.split("The loop:\n")[1].splitlines()]
    assert sorted(steps) == [
        "a depends on \\+b  (<text>:3:9)",
        "b depends on c  (<text>:4:9)",
        "c depends on a  (<text>:5:9)",
    ]


def test_only_the_clashing_observations_are_named():
    text = """on(0):0.5. on(T) :- between(1,40,T), S is T-1, on(S).
        noise(T):0.5 :- between(1,40,T), on(T).
        evidence(noise(T), false) :- between(1,40,T)."""
    lines = refusal(text, "on(0)", evidence=["on(3)", "~on(37)", "on(4)"]).splitlines()
    assert [line.split()[-1] for line in lines[3:]] == ["true", "false"]
    assert "on(37) is false" in lines[-1]


def test_a_model_that_is_too_hard_is_refused_with_its_cost():
    rng = random.Random(0)
    text = "0.1::d(I) :- between(0,199,I). evidence(f(I)) :- between(0,79,I). " + " ".join(
        f"0.5::f({i}) :- d({rng.randrange(200)})." for i in range(80) for _ in range(30)
    )
    message = refusal(text, "d(0)", kind=cprbn.LimitError, memory_limit=0.2)
    assert "predicted" in message
    assert not cprbn.parse(text).plan("d(0)", memory_limit=0.2).fits


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p(" + "f(" * 100_000 + "a" + ")" * 100_001 + ".", "nested"),
        ("0.5::a. p(X) :- a, p(f(X)). query(p(1)).", "nested"),
        ("a :- X is 9**9**9, X > 0.", "bits"),
        ("a(X) :- between(1, inf, X).", "between/3"),
        ("0.5::v(I) :- between(1,30,I). q(L) :- findall(I, v(I), L).", "different lists"),
    ],
    ids=range(5),
)
def test_limit(text, cause):
    assert cause in refusal(text, kind=cprbn.LimitError)


@pytest.mark.parametrize("stage", ["datalog.grounder", "prolog.engine"])
def test_a_recursion_with_no_end_is_refused_by_its_depth(stage, monkeypatch):
    monkeypatch.setattr(f"cprbn.ground.{stage}.RECURSION_DEPTH", 50)
    step = "Y is X+1" if stage.startswith("datalog") else "Y = s(X)"
    assert "recursion takes more than" in refusal(
        f"p(X) :- {step}, q([Y]).\nq([Y]) :- p(Y). query(p(0))."
        if stage.startswith("prolog")
        else f"p(X) :- {step}, p(Y). query(p(0)).",
        kind=cprbn.LimitError,
    )


RING = " ".join(f"0.5::edge({k},{(k + 1) % 5})." for k in range(5))


@pytest.mark.parametrize("first", ["edge(X,Y), A = 1", "dist(X,Y,A)"])
def test_a_broad_recursion_with_no_end_is_refused_by_its_size(first, monkeypatch):
    monkeypatch.setattr("cprbn.ground.datalog.grounder.DERIVED_ATOMS", 5000)
    rules = f"dist(X,Y,1) :- edge(X,Y).\ndist(X,Z,D) :- {first}, dist(Y,Z,B), D is A+B"
    message = refusal(f"{RING} {rules}.", "dist(_,_,_)", kind=cprbn.LimitError)
    assert message.startswith("<text>:2:1: a recursion still computes new values after 5,000")
    assert cprbn.parse(f"{RING} {rules}, D < 9.").query("dist(0,2,_)") == pytest.approx(
        {"dist(0,2,2)": 0.25, "dist(0,2,7)": 0.5**5}
    )


def test_a_broad_recursion_up_to_a_bound_is_not_refused_by_its_size(monkeypatch):
    monkeypatch.setattr("cprbn.ground.datalog.grounder.DERIVED_ATOMS", 5000)
    text = """node(X) :- between(1001, 1020, X). 0.5::c.
        t(0,X,Y) :- node(X), node(Y).
        t(U,X,Y) :- t(T,X,Y), T < 50, U is T+1.
        q :- c, t(T,X,Y), T > 49, X+Y =:= 2002."""
    assert cprbn.parse(text).query("q")["q"] == 0.5


@pytest.mark.parametrize("opening", ["(", "~", "n-or{"])
def test_a_formula_nested_a_million_deep_is_refused_in_its_place(opening):
    with pytest.raises(cprbn.LimitError, match=r"<text>:1:\d+: a term is nested"):
        cprbn.parse("a() = " + opening * 10**6, "rbn")


def test_a_large_caller_does_not_count_against_the_memory_limit():
    ballast = b"x" * 400_000_000
    chain = "0.5::s(0). 0.9::s(T) :- between(1, 4000, T), P is T-1, s(P)."
    assert cprbn.parse(chain).query("s(4000)", memory_limit=0.35)["s(4000)"] > 0
    del ballast


def test_a_product_too_small_for_a_double_is_refused_in_its_place():
    with pytest.raises(cprbn.InputError, match=r"<text>:1:1: .* too small"):
        cprbn.parse("a() = 1e-200 * 1e-200;", "rbn").query()


def test_a_call_into_an_unsupported_library_names_it():
    text = ":- use_module(library(string)). b(X) :- concat([a,b],X)."
    assert "library(string), which is not supported" in refusal(text, "b(_)")
    assert "dynamic" not in refusal(text, "b(_)")
    text = "% :- use_module(library(string)).\n:- use_module(library(lists)). b :- nope."
    assert "dynamic nope/0" in refusal(text, "b")


@pytest.mark.parametrize("link", ["1+", "1-2*3+", "2^", "a:", "a->"])
def test_a_chain_of_a_million_operators_is_refused_where_it_gets_too_deep(link):
    with pytest.raises(cprbn.LimitError, match=r"<text>:1:\d{4}: a term is nested"):
        cprbn.parse(f"a(X) :- X is {link * 10**6}1.")


@pytest.mark.parametrize("link", ["0 < 1+1, ", "0 > 1+1 ; "])
def test_conjunctions_and_disjunctions_have_any_length(link):
    model = cprbn.parse(f"0.5::a :- {link * 3000} X is {'1*1+' * 1500}1, X > 0.")
    assert model.query()["a"] == pytest.approx(0.5)


@pytest.mark.parametrize("role", ["evidence", "do", "query"])
def test_a_value_is_for_a_network(role):
    asked, options = ("colour(x)=red", {}) if role == "query" else ("a", {role: "colour(x)=red"})
    assert "relational Bayesian network" in refusal("0.5::colour(x,red). a.", asked, **options)


def test_why_a_counterfactual_is_not_lifted():
    text = "p(X):-between(1,30,X). 0.5::a(X):-p(X). 0.3::b. 0.1::s:-a(_),b."
    options = {"evidence": "~s", "do": "b", "counterfactual": True}
    assert "two worlds of a counterfactual" in refusal(text, "s", engine="lifted", **options)
    assert "two worlds of a counterfactual" in cprbn.parse(text).plan("s", **options).lifting[0]
