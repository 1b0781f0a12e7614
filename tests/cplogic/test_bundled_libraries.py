"""ProbLog's aggregate, collect and cut libraries."""

import pytest

import cprbn

PAY = "0.5::pay(ann,a,10). 0.2::pay(bob,a,30). pay(eve,b,7)."
CASES = {
    "all/3 lists each answer once, in the order of its first proof": (
        "0.3::p(a). 0.2::p(b). 0.4::p(a). q(L) :- all(X, p(X), L). query(q(_)).",
        {"q([a])": 0.58 * 0.8, "q([a, b])": 0.58 * 0.2, "q([b])": 0.42 * 0.2},
    ),
    "an aggregate in a head": (
        f":- use_module(library(aggregate)). {PAY} mean(G, avg<X>) :- pay(_,G,X)."
        " query(mean(_,_)).",
        {"mean(a,10.0)": 0.4, "mean(a,20.0)": 0.1, "mean(a,30.0)": 0.1, "mean(b,7.0)": 1},
    ),
    "a collector": (
        f":- use_module(library(collect)). {PAY} pays(L) :- pay(_,G,X) => G/list(X,L), G = a."
        " query(pays(_)).",
        {"pays([10])": 0.4, "pays([10, 30])": 0.1, "pays([30])": 0.1},
    ),
    "the first ranked clause that holds": (
        ":- use_module(library(cut)). 0.4::wet. 0.5::cold."
        " wear(3, shirt). wear(1, boots) :- wet. wear(2, coat) :- cold."
        " dress(X) :- cut(wear(X)). query(dress(_)).",
        {"dress(boots)": 0.4, "dress(coat)": 0.3, "dress(shirt)": 0.3},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_right(name):
    text, expected = CASES[name]
    assert dict(cprbn.parse(text).query()) == pytest.approx(expected)


def test_an_aggregate_elsewhere_is_refused():
    with pytest.raises(cprbn.InputError, match="last argument"):
        cprbn.parse(":- use_module(library(aggregate)). m(avg<X>, G) :- pay(G, X).")


@pytest.mark.parametrize(
    ("item", "places"), [("1", "[1,4,6]"), ("1.0", "[2,4]"), ("f(a)", "[4,5]"), ("z", "[4]")]
)
def test_a_given_item_is_found_wherever_it_unifies(item, places):
    text = f"at(Ks) :- findall(K, nth1(K, [1,1.0,'1',_,f(_),1], {item}), Ks)."
    assert {atom.replace(" ", "") for atom in cprbn.parse(text).query("at(_)")} == {f"at({places})"}
