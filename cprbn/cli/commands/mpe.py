"""`cprbn mpe`."""

import math
import sys
from decimal import MIN_EMIN, Context, Decimal
from typing import Any

import click

import cprbn
from cprbn.cli.options import COUNTERFACTUAL, FORMAT, takes_question
from cprbn.cli.output import as_csv, as_json, probability
from cprbn.cli.running import ask, emit
from cprbn.tasks.results import MostProbable


@click.command()
@takes_question
@COUNTERFACTUAL
@FORMAT
def mpe(form: str, **question: Any) -> None:
    """Print the most probable joint values of the queries.

    With no query, of every atom.
    All other atoms are summed out.
    """
    emit(_written(ask(cprbn.Model.mpe, **question), form))


def _written(found: MostProbable, form: str) -> str:
    if form == "json":
        return as_json(found._asdict())
    values = [(atom, str(value).lower()) for atom, value in found.assignment.items()]
    _, chance, log = found
    if form == "csv":
        header = ("atom", "value", "joint_probability", "log_joint_probability")
        return as_csv([header, *((*pair, chance, log) for pair in values)])
    shown = probability(chance)
    if log < math.log(sys.float_info.min):
        shown = f"{Context(prec=6, Emin=MIN_EMIN).exp(Decimal(log)):e}"
    lines = [f"{atom}: {value}\n" for atom, value in values]
    return "".join(lines) + f"% probability {shown}, log {probability(log)}\n"
