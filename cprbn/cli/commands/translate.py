"""`cprbn translate`."""

from typing import Any

import click

import cprbn
from cprbn.cli.options import COUNTERFACTUAL, takes_question
from cprbn.cli.running import ask, emit


@click.command()
@takes_question
@COUNTERFACTUAL
def translate(**question: Any) -> None:
    """Print the model as a program for stock ProbLog."""
    emit(ask(cprbn.Model.translate, **question))
