"""Small theories that a grounder once got wrong, or that random theories are too shallow for."""

import pytest

from cprbn.cplogic.reader import read_program
from cprbn.errors import InputError, Source
from cprbn.limits import Limits, deep_terms
from cprbn.plan.jobs import Method
from cprbn.tasks.marginals import answer
from cprbn.tasks.prepare import prepare
from cprbn.tasks.question import Question, pose

pytestmark = pytest.mark.parametrize("grounder", ["auto", "problog"])

FACTS = "d(1). d(2). r. 0.5::p(1). "
GRAPH = "0.5::e(1,2). 0.5::e(2,1). 0.5::e(2,3). path(X,Y) :- e(X,Y). "
REACHED = "q(N) :- findall(Y, path(1,Y), All), sort(All, Set), length(Set, N). query(q(_))."
COUNTS = {"q(0)": 0.5, "q(1)": 0.125, "q(2)": 0.25, "q(3)": 0.125}

ANSWERS = {
    "a blank is local to a negation": (
        FACTS + "0.5::q :- (d(X) ; r), \\+ p(X). query(q).",
        {"q": 0.5 * (1 - 0.5**3) + 0.5 * 0.5},
    ),
    "a blank is local to a nested negation": (
        FACTS + "q :- (d(X), X > 2 ; r), \\+ (r, \\+ p(X)). query(q).",
        {"q": 0.5},
    ),
    "a choice inside a condition leaves a blank": (
        FACTS + "0.5::q :- once((p(X) ; r)). query(q).",
        {"q": 0.5},
    ),
    "a condition inside a condition leaves a blank": (
        FACTS + "0.5::q(Y) :- ((p(X) -> Y = a ; Y = b) -> true ; fail). query(q(_)).",
        {"q(a)": 0.25, "q(b)": 0.25},
    ),
    "a branch and an assignment wait for each other": (
        FACTS + "q(Y) :- (d(X), \\+ p(Y) ; X = 5), Y is X - 1. query(q(_)).",
        {"q(0)": 1, "q(1)": 0.5, "q(4)": 1},
    ),
    "two choices wait for each other": (
        FACTS + "q(X,Y) :- (\\+ p(Y), X = 1 ; X = 2), (X < 2, Y = 1 ; Y = 2). query(q(_,_)).",
        {"q(1,1)": 0.5, "q(1,2)": 1, "q(2,2)": 1},
    ),
    "an if-then-else and an assignment wait for each other": (
        FACTS + "q(Y) :- (p(X) -> Y > X ; X = 5), Y is X + 1. query(q(_)).",
        {"q(2)": 0.5, "q(6)": 0.5},
    ),
    "a negation waits inside call/1": (
        FACTS + "q(X) :- call(\\+ p(X)), d(X). query(q(_)).",
        {"q(1)": 0.5, "q(2)": 1},
    ),
    "a negation waits for an alias": (
        FACTS + "same(X,X). q :- same(X,Y), \\+ p(Y), same(X,2). query(q).",
        {"q": 1},
    ),
    "a call with a bound argument does not add to the answers of one without": (
        "0.5::p(a). 0.4::p(b). first(X) :- once(p(X)). "
        "q :- first(X), X == b. r :- first(b). query(q). query(r). query(first(_)).",
        {"q": 0.2, "r": 0.4, "first(a)": 0.5, "first(b)": 0.2},
    ),
    "both kinds of call share an event": (
        "0.5::p(a). 0.4::p(b). 0.5::first(X) ; 0.5::other(X) :- once(p(X)). via(X) :- first(X). "
        "q :- via(X), X == b, via(b). r :- via(b). s :- other(X), X == b. "
        "query(r). query(q). query(s).",
        {"q": 0.1, "r": 0.2, "s": 0.1},
    ),
    "a type test tells calls apart": (
        "0.5::c. 0.4::d. p(X) :- nonvar(X), c. p(a) :- d. "
        "q :- p(_). r :- p(a). query(r). query(q).",
        {"q": 0.4, "r": 0.7},
    ),
    "findall over left recursion": (GRAPH + "path(X,Y) :- path(X,Z), e(Z,Y). " + REACHED, COUNTS),
    "findall over right recursion": (GRAPH + "path(X,Y) :- e(X,Z), path(Z,Y). " + REACHED, COUNTS),
    "findall over double recursion": (
        GRAPH + "path(X,Y) :- path(X,Z), path(Z,Y). " + REACHED,
        COUNTS,
    ),
    "deep recursion through negation": (
        "0.3::even(0). even(N) :- N > 0, M is N - 1, \\+ even(M). query(even(1501)).",
        {"even(1501)": 0.7},
    ),
    "deep mutual recursion on a list": (
        "0.3::even([]). even([_|T]) :- odd(T). odd([_|T]) :- even(T). "
        "q :- numlist(1, 600, L), even(L). query(q).",
        {"q": 0.3},
    ),
    "facts that differ only inside their arguments": (
        "".join(f"0.5::e(n({k}),[n({k + 1})]). " for k in range(1500))
        + "far :- e(n(_),[n(B)]), e(n(B),[n(1500)]). query(far).",
        {"far": 0.25},
    ),
    "the members of a long list": (
        "0.5::p(7). q :- numlist(1, 2000, L), member(X, L), p(X). query(q).",
        {"q": 0.5},
    ),
    "members by number, of whole and of open lists": (
        "0.5::p(b). q(N,M,K) :- nth0(N,[a,b,b],X), p(X), nth1(M,[a,X],b), nth1(2,[_,K],z), "
        "\\+ nth1(0,[a],_), \\+ nth0(1,[a],_), nth0(1,[a|_],X). query(q(_,_,_)).",
        {"q(1,2,z)": 0.5, "q(2,2,z)": 0.5},
    ),
    "a lookup that binds an earlier call": (
        GRAPH + "path(X,Z) :- path(X,Y), e(Y,Z). query(path(_,3)).",
        {"path(1,3)": 0.25, "path(2,3)": 0.5},
    ),
    "deep recursion through a meta-call": (
        "0.3::n(0). n(N) :- N > 0, M is N - 1, call(n, M). query(n(1500)).",
        {"n(1500)": 0.3},
    ),
}


def answers(text, grounder):
    with deep_terms():
        program = pose(read_program([(Source("theory", text), None)]), Question())
        return answer(program, prepare(program, grounder), Method(), Limits()).marginals


@pytest.mark.parametrize("name", ANSWERS)
def test_the_answer_is_right(name, grounder):
    text, expected = ANSWERS[name]
    assert answers(text, grounder) == pytest.approx(expected)


def test_a_condition_that_needs_its_own_outcome_is_refused(grounder):
    with pytest.raises(InputError, match="Y is unbound in a negation"):
        answers(FACTS + "q(X) :- (\\+ p(Y) -> X = 1 ; X = 0), Y is X + 1. query(q(_)).", grounder)


def test_a_variable_that_an_answer_leaves_open_is_no_blank(grounder):
    with pytest.raises(InputError, match="X is unbound in a negation"):
        answers(FACTS + "any(_). q :- (any(X) ; r), \\+ p(X). query(q).", grounder)
