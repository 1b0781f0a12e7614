"""Each fault in a relational Bayesian network is refused with its place and its cause."""

import pytest

import cprbn
from tests.support.running import ask

DOMAIN = "domain d = {u, v}; domain t = 0..1; input w = {u: 2}; a([d]x) = 0.5;\n"


# A ^ marks the place.
@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("b() = 0.5 ^c() = 1;", 'expected ";", but found "c"'),
        ("b() = 0.5 * ^;", "expected a formula"),
        ("b() = WIF a(u) THEN 1^;", "expected ELSE"),
        ("b() = #p-0^.1;", "A hyphen belongs to a name"),
        ("b() = n-or{ 1 | x, y : x ^< y };", "less(x,y)"),
        ("b() = n-or{ 1 | x : ^[[a(x)]] };", "cannot read them back"),
        ("b() = (WIF a(u) THEN 1 ELSE ^0.5 * 0.5);", "ambiguous"),
        ("b() = ^COMPUTEWITHTORCH net;", "PyTorch"),
        ("b() = ^A(u);", "Did you mean a?"),
        ("b() = ^a;", "An atom has parentheses"),
        ("b() = ^a(u,v);", "a has arity 1, but is used with 2"),
        ("b() = a(^x);", "neither a variable here nor an object"),
        ("b([^place]x) = 1;", "place is not a type"),
        ("b(x,^x) = 1;", "listed twice"),
        ("^a(x) = 1;", "a has two formulas"),
        ("^w(x) = 1;", "w has a formula, but is an input"),
        ("b() = @^m();", "@m is not a macro"),
        ("@m() = @^m();", "depends on itself"),
        ("b() = ^nor{ 1 };", "Did you mean n-or?"),
        ("b() = ^atleast(0.5){ 1 };", "one whole number"),
        ("b() = ^mean{ 1 | x : a(x) };", "only input relations and equality"),
        ("b() = ^n-or{ 1 | x : 0.5 };", "must be true or false"),
        ("b() = 1 / ^a(u);", "divisor"),
        ("b() = ^1e-400;", "range of a double"),
        ("b() = ^#p;", "no value is set for #p"),
        ("b() = ^w(u) = 2;", "compares no numbers"),
        ("^b() = SOFTMAX 1, 2;", "no declared values"),
        ("values b = {red}; ^b() = 1;", "must be a SOFTMAX"),
        ("values b = {red}; b() = SOFTMAX 1; c() = b() = ^rde;", "Did you mean red?"),
        ("^length([d]x) = w(x);", "length(u) leaves [0, 1]"),
        ("^b() = sum{ a(x) | x };", "It can come to 2"),
        ("^b() = ll-reg{ -a(u) };", "has no value"),
        ("b(x) = ^a(x);", "b(0) reads a(0), which does not exist"),
        ("b() = 0.5 * ^b();", "b() depends on itself"),
        ("b([t]x) = n-or{ ^b(y) | y : less(y,x) | less(x,y) };", "not well founded"),
        (
            "b([t]x) = n-or{ ^c(y) | y : less(y,x) }; c([t]x) = max{ b(y) | y : pred(x,y) };",
            "cycle",
        ),
        ("b([t]x) = n-or{ ^c(x), b(y) | y : less(y,x) }; c([t]x) = b(x);", "not well founded"),
        ("input e = {(u,^z)};", "z is not an object"),
        ("input ^e = {(u,v), u};", "differ in length"),
        ("input e = {u: 1, ^u: 2};", "two values"),
        ("domain ^d = {z};", "declared twice"),
        ("query a(^0);", "0 is not a d"),
        ("query ^w(u);", "not uncertain"),
        ("evidence ^a(_);", "one atom"),
        ("evidence a(u) = ^red;", "true or false"),
        ("is() = a(u); evidence is(), ~^a(u);", "is() is true"),
    ],
)
def test_a_fault(marked, cause):
    with pytest.raises(cprbn.InputError) as caught:
        ask(DOMAIN + marked.replace("^", ""))
    place = caught.value.place
    assert (place.line, place.column) == (2, marked.index("^") + 1)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("% nothing", {}, "has no statements"),
        ("a(x) = 0.5;", {}, "there is no domain"),
        ("a() = #p;", {"parameters": {"p": 2}}, "cannot be 2"),
        ("a() = #p;", {"parameters": {"p": 1, "q": 1}}, "no parameter q"),
        ("a() = 0.5;", {"do": ["a()", "~a()"]}, "forced in two ways"),
        ("a() = 0.5;", {"do": ["a()"], "counterfactual": True}, "needs a CP-theory"),
    ],
)
def test_a_fault_in_the_question(text, options, cause):
    with pytest.raises(cprbn.InputError, match=cause):
        ask(text, **options)


def test_an_own_function_is_named_where_it_fails():
    model = cprbn.parse(
        "a() = 0.5; b() = own{ a() };", "rbn", functions={"own": lambda v: 1 / v[0]}
    )
    with pytest.raises(cprbn.InputError, match=r"own fails on \[0.0\]"):
        ask(model)
    with pytest.raises(cprbn.InputError, match="ProbLog cannot express the function own"):
        model.translate()
