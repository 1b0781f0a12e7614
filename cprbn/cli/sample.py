"""The `cprbn sample` command."""

from typing import Any

import click

import cprbn
from cprbn.api.results.worlds import Worlds
from cprbn.cli import output
from cprbn.cli.counterfactual import COUNTERFACTUAL
from cprbn.cli.executors import takes_executor
from cprbn.cli.options import APPROXIMATE, FORMAT, takes_question
from cprbn.cli.running import ask, emit


@click.command()
@takes_question
@COUNTERFACTUAL
@click.option(
    *("-n", "--count"),
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many worlds to draw.",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    metavar="S",
    help="The same seed gives the same worlds. Default: a random one.",
)
@APPROXIMATE
@FORMAT
@takes_executor
def sample(form: str, **question: Any) -> None:
    """Print worlds drawn at random given the evidence, a row each."""
    worlds: Worlds = ask(cprbn.Model.sample, **question)
    if not worlds.atoms:
        click.echo("note: there is no query, and no atom but plain facts", err=True)
    if not worlds.exact:
        click.echo(
            f"note: approximate worlds, picked from weighted draws worth {worlds.effective:,.0f}. "
            f"Each atom's chance is within {max(worlds.errors.values(), default=0):.2g} "
            f"of its probability ({worlds.error_kind})",
            err=True,
        )
    emit(output.worlds(worlds, form))
