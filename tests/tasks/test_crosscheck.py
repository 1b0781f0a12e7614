"""`crosscheck` shows what stock ProbLog says, right or wrong."""

import json
import subprocess
import sys

import pytest
from problog.errors import GroundingError

import cprbn
from cprbn.engines.problog.stock import stock_marginals

PLAIN = "0.5::a. 0.4::b. c :- a ; b. query(c). % the end"


def check(text, *queries, **question):
    return cprbn.parse(text).crosscheck(*queries, **question)


def theirs(comparison):
    return {row.atom: row.problog for row in comparison.rows}


@pytest.mark.parametrize(
    ("text", "queries", "question", "source", "expected"),
    [
        (PLAIN, (), {}, "file", {"c": 0.7}),
        (PLAIN, ("a", "not(b)"), {"evidence": "c"}, "file", {"a": 5 / 7, "not(b)": 3 / 7}),
        (PLAIN, (), {"do": "\\+a"}, "translation", {"c": 0.4}),
        (PLAIN, ("(a, b)",), {}, "translation", {"a, b": 0.2}),
        ("a:0.5. query(a).", (), {}, "translation", {"a": 0.5}),
        ("0.5::a ← ·. query(a).", (), {}, "translation", {"a": 0.5}),
        ("p(1). 0.5::p(2).", (), {}, "file", {"p(2)": 0.5}),
        ("p(1). q(X) :- p(X), X > 1. query(q(_)).", (), {}, "file", {"q(_)": 0}),
        (
            ":- use_module(library(lists)). 0.5::p(X) :- member(X, ['A b']). query(p(_)).",
            *((), {}, "file", {"p('A b')": 0.5}),
        ),
    ],
)
def test_agreement(text, queries, question, source, expected):
    comparison = check(text, *queries, **question)
    assert (comparison.agrees, comparison.source) == (True, source)
    assert theirs(comparison) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "differing"),
    [
        ("1.0e-12::a. 0.5::b. query(a). query(b).", {"a": (1e-12, 0)}),
        ("a :- 9 @< 10. query(a).", {"a": (1, 0)}),
        ("s(L) :- sort([9,10], L). query(s(_)).", {"s([9, 10])": (1, 0), "s([10, 9])": (0, 1)}),
    ],
)
def test_problog_is_not_corrected(text, differing):
    comparison = check(text)
    assert not comparison.agrees
    assert {r.atom: (r.ours, r.problog) for r in comparison.rows if not r.agrees} == {
        atom: pytest.approx(pair, abs=0, rel=1e-9) for atom, pair in differing.items()
    }


def test_an_error_in_problog_is_reported_beside_our_answer():
    comparison = check("0.5::a. b :- a, member(1, [1]). query(b).")
    assert "UnknownClause" in str(comparison.failure)
    assert not comparison.agrees
    assert [tuple(row) for row in comparison.rows] == [("b", 0.5, None, False)]


@pytest.mark.parametrize(
    "clause",
    [
        ":- use_module('{}/marker.py').",
        ":- use_module(library('{}/marker.py')).",
        ":- use_module('{}/marker.py', [f/1]).",
        ":- ['{}/loader.pl'].",
        "a :- G = consult('{}/loader.pl'), call(G).",
        "a :- subquery(use_module('{}/marker.py'), _).",
    ],
)
def test_the_sandbox_loads_nothing(clause, tmp_path):
    (tmp_path / "marker.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    (tmp_path / "loader.pl").write_text(":- use_module('marker.py').\n")
    with pytest.raises(GroundingError, match="may not load"):
        stock_marginals(f"{clause.format(tmp_path)} a. query(a).")
    assert not (tmp_path / "ran").exists()


# ProbLog lists every subset of the 30 answers, where the default engine only counts.
ENDLESS = "0.5::p(X) :- between(1,30,X). a :- findall(x, p(_), [_]). query(a)."


@pytest.mark.parametrize(
    ("text", "options", "status", "agrees"),
    [
        (PLAIN, [], 0, True),
        ("1.0e-12::a. query(a).", [], 1, False),
        (ENDLESS, ["--time-limit", "3"], 3, False),
    ],
)
def test_exit_status(text, options, status, agrees, tmp_path):
    (tmp_path / "model.pl").write_text(text)
    command = [sys.executable, "-m", "cprbn", "crosscheck", "model.pl", "--format", "json"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, check=False)
    assert (run.returncode, json.loads(run.stdout)["agrees"]) == (status, agrees)
