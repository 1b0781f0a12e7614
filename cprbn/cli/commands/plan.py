"""`cprbn plan`."""

import math
from typing import Any

import click

import cprbn
from cprbn.api.arguments import method_of
from cprbn.cli.options import COUNTERFACTUAL, ENGINE, FORMAT, SPLIT, takes_question
from cprbn.cli.output import as_columns, as_csv, as_json
from cprbn.cli.running import ask, checking_usage, emit
from cprbn.limits import GIGABYTE
from cprbn.plan.costs import Cost


@click.command()
@takes_question
@COUNTERFACTUAL
@ENGINE
@SPLIT
@FORMAT
def plan(form: str, **question: Any) -> None:
    """Check the model, and print its sizes and predicted cost. No inference."""
    with checking_usage():
        method_of(question["engine"], question["split"])
    emit(_written(ask(cprbn.Model.plan, **question), form))


def _written(found: cprbn.Plan, form: str) -> str:
    if form == "json":
        return as_json(_finite(found._asdict()))
    rows = found.to_rows()
    return as_csv(rows) if form == "csv" else as_columns(rows[1:])


def _finite(value: object) -> object:
    """JSON has no infinity."""
    if isinstance(value, Cost):
        value = {"seconds": value.seconds, "gigabytes": value.memory / GIGABYTE}
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    return None if value == math.inf else value
