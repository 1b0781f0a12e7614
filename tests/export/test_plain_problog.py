"""A file goes to stock ProbLog as it stands only if ProbLog has its control constructs."""

import pytest

import cprbn


@pytest.mark.parametrize(
    ("rule", "source"),
    [
        ("b :- aggregate_all(count, a, 1).", "translation"),
        ("b :- (a -> true ; fail).", "translation"),
        ("b :- a. % a -> b, with no aggregate_all", "file"),
    ],
)
def test_what_problog_runs(rule, source):
    comparison = cprbn.parse(f"0.5::a. query(b). {rule}").crosscheck()
    assert (comparison.source, comparison.agrees) == (source, True)
