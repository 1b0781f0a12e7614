"""`cprbn crosscheck`."""

from typing import Any

import click

import cprbn
from cprbn.cli.options import COUNTERFACTUAL, FORMAT, takes_question
from cprbn.cli.output import as_columns, as_csv, as_json, probability
from cprbn.cli.running import FAULT, ask, emit, fail, status_of


@click.command()
@takes_question
@COUNTERFACTUAL
@FORMAT
def crosscheck(form: str, **question: Any) -> None:
    """Print our answers beside stock ProbLog's.

    Exits with 1 if they differ, and with 3 if ProbLog gives none in time.
    """
    comparison = ask(cprbn.Model.crosscheck, each_timed=True, **question)
    emit(_written(comparison, form))
    if comparison.failure:
        fail(f"ProbLog gives no answer: {comparison.failure}", status_of(comparison.failure))
    if not comparison.agrees:
        fail("the answers differ", FAULT)


def _written(found: cprbn.Comparison, form: str) -> str:
    if form == "json":
        return as_json(
            {
                "marginals": {row.atom: row.ours for row in found.rows},
                "problog": {row.atom: row.problog for row in found.rows},
                "source": found.source,
                "agrees": found.agrees,
            }
        )
    if form == "csv":
        return as_csv(found.to_rows())
    rows = [
        (atom, probability(ours), "none", "")
        if theirs is None
        else (atom, probability(ours), probability(theirs), "" if agrees else "DIFFERS")
        for atom, ours, theirs, agrees in found.rows
    ]
    return as_columns([("atom", "cprbn", f"ProbLog, on the {found.source}", ""), *rows])
