"""`cprbn network`."""

from pathlib import Path
from typing import Any

import click

import cprbn
from cprbn.api.arguments import FORMS, NETWORK_SUFFIXES, network_suffix
from cprbn.cli.options import COUNTERFACTUAL, takes_question
from cprbn.cli.running import ask, checking_usage


@click.command()
@takes_question
@COUNTERFACTUAL
@click.option(
    *("-o", "--output"),
    required=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help=f"The file to write. Its suffix picks the format: {', '.join(NETWORK_SUFFIXES)}.",
)
@click.option(
    "--form",
    type=click.Choice(FORMS),
    default=FORMS[0],
    show_default=True,
    help="original: a choice node for each rule instance. modified: each atom is a plain OR.",
)
@click.option(
    "--relations", is_flag=True, help="Draw the graph of a relational network's relations."
)
def network(**question: Any) -> None:
    """Write the Bayesian network, for other tools or as a picture."""
    with checking_usage():
        network_suffix(question["output"], drawn=question["relations"])
    ask(cprbn.Model.network, **question)
