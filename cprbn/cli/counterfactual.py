"""The flag that turns an intervention into a counterfactual."""

import click

COUNTERFACTUAL = click.option(
    "--counterfactual",
    is_flag=True,
    help="Evidence describes the actual world, and queries the one changed by --do.",
)
