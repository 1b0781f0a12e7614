"""Results as tables and pictures, and ProbLog's objects as input."""

import inspect
import pickle
import re

import pandas
import pytest
from problog import get_evaluatable
from problog.logic import AnnotatedDisjunction, Constant, Term, Var
from problog.program import PrologString, SimpleProgram

import cprbn
from tests.support.paths import ROOT
from tests.support.running import in_this_process

TEXT = "0.2::'<script>'. 0.5::b. wet :- '<script>'. wet :- b."


@pytest.fixture(autouse=True)
def _quick():
    with in_this_process():
        yield


@pytest.mark.parametrize("method", ["query", "sample", "mpe", "explain", "tree", "crosscheck"])
def test_a_result_is_a_table(method):
    found = getattr(cprbn.parse(TEXT), method)()
    assert getattr(cprbn, type(found).__name__) is type(found)
    assert len(found.to_dataframe()) == len(found.to_rows()) - 1 > 0
    assert "&lt;script&gt;" in found._repr_html_()
    assert "<script>" not in found._repr_html_()
    assert pickle.loads(pickle.dumps(found)).to_rows() == found.to_rows()


def test_pictures():
    pytest.importorskip("pygraphviz")
    model = cprbn.parse(TEXT)
    for picture in (model.network()._repr_svg_(), model.tree()._repr_mimebundle_()["text/html"]):
        assert "<svg" in picture
        assert "<script>" not in picture


def test_cases_from_and_to_a_dataframe():
    cases = pandas.DataFrame({"wet": [1, None, 0], "b": [False, True, True]}, index=list("xyz"))
    for given in (cases, cases.convert_dtypes()):
        frame = cprbn.parse(TEXT).query_cases(given, "'<script>'").to_dataframe()
        assert frame["'<script>'"].dropna().to_dict() == pytest.approx({"x": 1, "y": 0.2})
        assert "impossible" in frame["why unanswered"]["z"]


def test_learning_gives_a_table():
    found = cprbn.parse("t(_)::a.").learn([{"a": True}] * 3 + [{"a": False}])
    assert isinstance(found, cprbn.Learned)
    assert list(found.to_dataframe()["value"]) == pytest.approx([0.75], abs=1e-4)


def test_a_parsed_program_means_what_it_does_to_problog():
    parsed = PrologString(r"""
        :- use_module(library(lists)).
        0.3::a('B c', "s", -1). 1/4::b. 0.2::x; 0.3::y. 0.5::u; 0.1::v :- b.
        c(X) :- \+ (x, b), (y ; u), X is 2 - (3 - 1) * (-2), X \= 1, 8 / (2 * 2) < 3.
        P::d(P) :- member(P, [0.5, 0.25]), not x, a(_, _, _), findall(Y, member(Y, [1|[]]), [_]).
        evidence(v, false). query(c(_)). query(d(_)). query(a(_, _, _)).
    """)
    expected = sorted(get_evaluatable().create_from(parsed).evaluate().values())
    for program in (parsed, list(parsed)):
        assert sorted(cprbn.parse(program).query().values()) == pytest.approx(expected)


def test_a_built_program():
    coin, heads, tails, x = Term("coin"), Term("heads"), Term("tails"), Var("X")
    program = SimpleProgram()
    program += coin(Constant(1))
    program += coin(Term("two"))
    program += AnnotatedDisjunction([heads(x, p=Constant(0.4)), tails(x, p=0.6)], coin(x))
    program += Term("win") << (heads(x) & ~tails(Constant(1)))
    program += Term("luck", p=0.5)
    assert dict(cprbn.parse(program).query("win", "luck")) == pytest.approx(
        {"win": 0.4, "luck": 0.5}
    )
    with pytest.raises(cprbn.InputError, match="text or a ProbLog program"):
        cprbn.parse(3)


def test_a_model_has_only_the_methods_in_the_manual():
    manual = (ROOT / "docs/api.md").read_text("utf-8")
    for kind in (cprbn.Model, cprbn.Worlds, cprbn.Tree):
        methods = {name for name, _ in inspect.getmembers(kind, inspect.isfunction)}
        public = {name for name in methods - set(dir(tuple)) if not name.startswith("_")}
        assert {name for name in public if not re.search(rf"[`.]{name}\(", manual)} == set()


@pytest.mark.parametrize("name", ["time_limit", "memory_limit"])
@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf"), "3"])
def test_a_limit_is_a_number_above_0(name, value):
    with pytest.raises(cprbn.InputError, match="limit must be a finite number above 0"):
        cprbn.parse(TEXT).query(**{name: value})


def test_every_exported_name_is_there():
    assert all(name in dir(cprbn) and getattr(cprbn, name) for name in cprbn.__all__)


def test_a_plan_says_when_a_trial_comes_first():
    model = cprbn.parse(
        "n(X) :- between(1,5,X). 0.5::e(X,Y) :- n(X), n(Y), X < Y."
        " p(X,Y) :- e(X,Y) ; e(Y,X). p(X,Z) :- p(X,Y), p(Y,Z). query(p(1,5))."
    )
    assert dict(model.plan().to_rows())["choice"].startswith("a bounded trial of formulas")
    assert not model.plan(engine="native").trial
    assert not cprbn.parse(TEXT).plan().trial


def test_every_public_signature_can_be_inspected():
    public = [getattr(cprbn, name) for name in cprbn.__all__]
    methods = [m for kind in public for _, m in inspect.getmembers(kind, inspect.isfunction)]
    assert all(map(inspect.signature, [*filter(inspect.isfunction, public), *methods]))
    assert "executor" in inspect.signature(cprbn.Model.query).parameters
