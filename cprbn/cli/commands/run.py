"""`cprbn run`, for one question or for a table of cases."""

import sys
from itertools import islice
from typing import Any

import click

import cprbn
from cprbn.api.arguments import method_of
from cprbn.api.results.case_answers import CaseAnswers
from cprbn.cli.executors import takes_executor
from cprbn.cli.marginals import marginal_fields, written_marginals
from cprbn.cli.options import APPROXIMATE, COUNTERFACTUAL, ENGINE, FORMAT, SPLIT, takes_question
from cprbn.cli.output import as_columns, as_csv, as_json, probability
from cprbn.cli.running import FAULT, LIMIT, ask, checking_usage, emit, note_nothing_asked

_MOST_FAULTS = 10


@click.command()
@takes_question
@click.option(
    "--cases",
    type=click.Path(),
    metavar="FILE.csv",
    help="Answer under each row of evidence: a column per atom, with true, false or nothing.",
)
@COUNTERFACTUAL
@ENGINE
@SPLIT
@APPROXIMATE
@FORMAT
@takes_executor
def run(form: str, cases: str | None, approximate: bool, **question: Any) -> None:
    """Print the probability of each query. With none, of every atom."""
    with checking_usage():
        method_of(question["engine"], question["split"])
    if cases is None:
        result = ask(cprbn.Model.query, approximate=approximate, **question)
        if not result:
            note_nothing_asked()
        emit(written_marginals(result, form))
        return
    if approximate:
        raise click.UsageError("--cases gives exact answers only, and cannot go with --approximate")

    def each(model: cprbn.Model, *queries: str, **options: Any) -> CaseAnswers:
        return model.query_cases(cases, *queries, **options)

    found = ask(each, **question)
    emit(_written(found, form))
    for fault in islice(found.faults.values(), _MOST_FAULTS):
        click.echo(f"error: {fault}", err=True)
    if found.faults:
        click.echo(f"error: {len(found.faults):,} of {len(found):,} cases unanswered", err=True)
        is_input = any(isinstance(fault, cprbn.InputError) for fault in found.faults.values())
        sys.exit(FAULT if is_input else LIMIT)


def _written(found: CaseAnswers, form: str) -> str:
    if form == "json":
        each = [
            {"error": found.faults[k].message} if one is None else marginal_fields(one)
            for k, one in enumerate(found)
        ]
        return as_json({"cases": each})
    header, *rows = found.to_rows()
    if form == "csv":
        return as_csv([header, *rows])
    lines = [
        (k, *(probability(p) if isinstance(p, float) else "-" for p in row[:-1]))
        for k, row in enumerate(rows, 1)
    ]
    return as_columns([("row", *header[:-1]), *lines])
