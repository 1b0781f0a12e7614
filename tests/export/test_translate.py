"""Stock ProbLog, run on a translation, must give the theory's own answers."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from problog.engine import DefaultEngine
from problog.program import PrologString

from cprbn.engines.problog.stock import contained, decode
from cprbn.errors import InputError
from cprbn.export.problog.support import is_reserved
from cprbn.export.problog.syntax import write_rule
from cprbn.export.problog.translate import translate
from cprbn.program.builtins import is_builtin
from cprbn.program.goals import CONTROL
from cprbn.program.operators import INFIX, PREFIX
from cprbn.program.rewrite import intervene
from cprbn.program.rules import Intervention, Rule
from cprbn.program.terms import LIST, Real, Text, make_list
from tests.generators.theories import TWO
from tests.support.running import posed
from tests.support.stock import answers, read


def run_problog(text, folder):
    (folder / "translated.pl").write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "problog", "translated.pl", "-k", "sdd"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout


MEANINGS = {
    "cplint heads": ("a:1/4 ; b:0.5. c:0.5 :- a. query(c). query(b).", {"c": 0.125, "b": 0.5}),
    "an event for each body-only binding": (
        "d(1). d(2). 0.5::a :- d(_). query(a).",
        {"a": 0.75},
    ),
    "negation waits": (
        "d(1). d(2). 0.5::p(1). a(X) :- \\+ p(X), d(X). query(a(_)).",
        {"a(1)": 0.5, "a(2)": 1},
    ),
    "inequality waits": ("d(1). d(2). 0.5::a :- X \\= Y, d(X), d(Y). query(a).", {"a": 0.75}),
    "a flag makes no event": (
        "d(1). d(2). 0.5::a(X) :- X > 1, d(X). b :- a(_), a(2). query(b).",
        {"b": 0.5},
    ),
    "nested negations are local": (
        TWO + "q(1). 0.5::a :- \\+ (\\+ q(X), p(Y)), \\+ p(_). query(a).",
        {"a": 0.15},
    ),
    "blanks": ("u(1). v(2). 0.5::a :- u(X) ; v(Y). query(a).", {"a": 0.75}),
    "branches with one binding": ("u(1). v(1). 0.5::a :- u(X) ; v(X). query(a).", {"a": 0.5}),
    "uncertain condition": (TWO + "a :- (p(1) -> p(2) ; true). query(a).", {"a": 0.7}),
    "first solution": (
        TWO + "f(X) :- (p(Y) -> X = Y ; X = none). query(f(_)).",
        {"f(1)": 0.5, "f(2)": 0.2, "f(none)": 0.3},
    ),
    "once is one event": (TWO + "0.5::a :- once(p(_)). query(a).", {"a": 0.35}),
    "anonymous template": (
        TWO + "n(N) :- findall(_, p(_), L), length(L, N). query(n(_)).",
        {"n(0)": 0.3, "n(1)": 0.5, "n(2)": 0.2},
    ),
    "dynamic": (":- dynamic e/1. a :- \\+ e(_). query(a). query(e(1)).", {"a": 1, "e(1)": 0}),
    "unknown(fail)": (":- unknown(fail). a :- \\+ call(e, 1). query(a).", {"a": 1}),
    "inhibition": ("0.5::a. 0.2::\\+a. query(a).", {"a": 0.4}),
    "rounding excess": ("0.500004::a ; 0.500004::b. query(a). query(b).", {"a": 0.5, "b": 0.5}),
    "many small digits": ("1.23456789123e-8::a. query(a).", {"a": 1.23456789123e-8}),
    "tiny probability": (
        "d(1). d(2). 3.0e-20::a :- d(_). 1.0e-12::b. query(a). query(b).",
        {"a": 6e-20, "b": 1e-12},
    ),
    "tiny complement": ("0.99999999999999999999::a. query(\\+a).", {"\\+a": 1e-20}),
    "one atom however quoted": ("0.5::p('a'). 0.5::p(a). query(p(a)).", {"p(a)": 0.75}),
    "a numeral is no number": ("a :- '1' = 1. b :- '\"x\"' = \"x\". query(a;b).", {"a; b": 0}),
    "order of numbers": (
        "a :- 9 @< 10, f(9,b) @=< f(10,a), compare(>, 10, 9.5), 1.0 @< 1. query(a).",
        {"a": 1},
    ),
    "sorting": (
        "a :- sort([10,b,9,10,-1], [-1,9,10,b]), msort([10,9,10], [9,10,10]),"
        " keysort([10-a,9-c,9-b], [9-c,9-b,10-a]). query(a).",
        {"a": 1},
    ),
    "partial list": ("a :- is_list([x|_]). query(a).", {"a": 0}),
    "cplint arithmetic": (
        "a(A,B,C,D,E):0.5 :- A is 4/2, B is 1/2, C is -7//2, D is -7 rem 2, E is round(2.5)."
        " query(a(_,_,_,_,_)).",
        {"a(2,0.5,-3,-1,3)": 0.5},
    ),
    "power": ("a(X) :- X is 2*3^2. query(a(_)).", {"a(18)": 1}),
    "goals as data": (
        TWO + "a :- G = (p(1), \\+ p(2)), call(G). b :- G = (p(1) -> fail ; p(2)), G."
        " c :- G =.. [p, 2], G. d :- maplist(p, [1,2]). query(a). query(b). query(c). query(d).",
        {"a": 0.3, "b": 0.2, "c": 0.4, "d": 0.2},
    ),
    "ProbLog's names": (
        "0.5::error(x). possible(X) :- error(X). all(a,b,c). '_directive' :- possible(_)."
        " query(possible(_)). query('_directive'). query(all(_,_,_)).",
        {"possible(x)": 0.5, "'_directive'": 0.5, "all(a,b,c)": 1},
    ),
    "our helpers' names": (
        "u(1). causes_a(1). solve(_). goal. 0.5::a :- u(_) ; call(fail). query((a, goal)).",
        {"a, goal": 0.5},
    ),
    "compound question": (
        TWO + "d(1). d(2). evidence((p(1) ; p(2))). query(\\+ p(X)) :- d(X).",
        {"\\+p(1)": 2 / 7, "\\+p(2)": 3 / 7},
    ),
    "question held in a variable": (TWO + "ask(p(2)). query(G) :- ask(G).", {"p(2)": 0.4}),
    "drawing clauses": (
        'a:0.5. graph(digraph([edge(A -> B, [label="x\\\\"])|{A}])) :- clause(A, B), !,'
        " format('~w~n', [A]), atom_concat(A, B, _). query(a).",
        {"a": 0.5},
    ),
}


@pytest.mark.parametrize("name", MEANINGS)
def test_meaning_is_kept(name):
    text, expected = MEANINGS[name]
    assert answers(read(text)) == pytest.approx(expected, rel=1e-9, abs=0)


def test_intervention():
    program = read("0.3::a ; 0.5::b. c :- a. query(b). query(c).")
    assert answers(intervene(program, [Intervention("a", False)])) == pytest.approx(
        {"b": 0.5, "c": 0}
    )


def test_a_plain_theory_reads_as_written():
    text = "shops(john):0.2. bought(X):1/3 ; left:0.5 :- shops(X), X \\= mary. query(bought(_))."
    assert translate(read(text)) == (
        "0.2::shops(john).\n"
        "1/3::bought(X); 0.5::left :- shops(X), X \\= mary.\n"
        "\n"
        "% The question.\n"
        "query(bought(_)).\n"
    )


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("1.0e-12::a ; 0.5::b.", "under 1e-09"),
        ("a(L) :- findall(X, member(X, [1]), L).", "findall/3"),
        ("a(X) :- X is 1/3.", "15 decimal places"),
        ("a :- 'B' @< a.", "quoted atoms"),
        ("p(1). a :- G = (\\+ p(X), X = 2), G.", "left to right"),
    ],
)
def test_known_misreadings_are_announced(text, warning):
    assert any(
        line.startswith("% Caution") and warning in line
        for line in translate(read(text)).split("\n\n")[0].splitlines()
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [("a(X) :- atom_concat(x, y, X).", "atom_concat/3"), ("a(X) :- X is gcd(4, 6).", "gcd")],
)
def test_what_problog_lacks_is_named_if_needed(text, named):
    with pytest.raises(InputError, match=named):
        translate(read(f"{text} query(a(_))."))
    assert answers(read(f"{text} 0.5::b. query(b).")) == {"b": 0.5}


def test_the_problog_command_runs_it_and_prints_only_answers(tmp_path: Path):
    printed = run_problog(translate(read("a:0.25 :- write(hello), nl. query(a).")), tmp_path)
    assert printed.split() == ["a:", "0.25"]


@pytest.mark.parametrize(
    "clauses",
    [
        "a :- use_module('marker.py').",
        "a :- call(use_module, 'marker.py').",
        "a :- G =.. [use_module, 'marker.py'], G.",
        "a :- G = use_module('marker.py'), findall(x, G, _).",
        "a :- G = [loader], G.",
        "a :- consult(loader).",
        "a :- try_call(consult(loader)).",
        "a :- subquery(consult(loader), _).",
        "a. query(G) :- G = consult(loader).",
        "a. '_directive' :- '_consult'(none, loader).",
        "a. p('\\\\'). p('). :- consult(loader). p(').",
    ],
)
def test_a_translation_cannot_load_anything(clauses, tmp_path: Path):
    (tmp_path / "marker.py").write_text("open('ran', 'w').close()\n")
    (tmp_path / "loader.pl").write_text(":- use_module('marker.py').\n")
    run_problog(translate(read(f"{clauses} query(a).")), tmp_path)
    assert not (tmp_path / "ran").exists()


def test_every_builtin_of_problog_is_ours_or_reserved():
    signatures = [signature.rsplit("/", 1) for signature in DefaultEngine().get_builtins()]
    keys = [(name, int(arity)) for name, arity in signatures]
    assert [k for k in keys if not (is_builtin(k) or k in CONTROL or is_reserved(k))] == []


NAMES = st.text(max_size=4) | st.sampled_from([*INFIX, *PREFIX, "[]", "a\\", "''", "1", "中", "."])
NUMBERS = st.integers() | st.integers(-999, 999).map(lambda n: Real(n / 8))
TERMS = st.recursive(
    NAMES | NUMBERS | NAMES.map(Text),
    lambda inner: (
        st.builds(make_list, st.lists(inner, max_size=3), inner)
        | st.tuples(NAMES.filter(lambda name: name != LIST), inner)
        | st.tuples(st.sampled_from(sorted(INFIX)), inner, inner)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TERMS)
def test_problog_reads_a_term_as_it_was(term):
    with contained():
        (clause,) = PrologString(write_rule(Rule((("p", term),), (("=", term, term),))))
    assert (decode(clause.head), decode(clause.body)) == (("p", term), ("=", term, term))


def test_translating_does_not_import_problog():
    check = "import sys, cprbn.export.problog; sys.exit('problog' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_a_probability_to_be_learnt_keeps_its_start_or_lack_of_one():
    rules = "t(_)::a.\n0.5::b.\nt(_)::c(X); t(0.25)::d; t(_)::e; 0.1::f :- g(X).\ng(1).\n"
    assert translate(posed(rules)).startswith(rules)
