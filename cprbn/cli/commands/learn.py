"""`cprbn learn`."""

from typing import Any

import click

import cprbn
from cprbn.api.results.learned import Learned
from cprbn.cli.options import FORMAT, takes_model
from cprbn.cli.output import as_csv, as_json
from cprbn.cli.running import ask, emit
from cprbn.tasks.learning.problem import Search

_MOST_NAMES = 20
_COUNT: dict[str, Any] = {"type": click.IntRange(min=0), "metavar": "N", "show_default": True}


@click.command()
@takes_model
@click.option(
    "--cases",
    type=click.Path(),
    metavar="FILE.csv",
    help="A row for each case, and a column for each atom: true, false, or empty if unobserved.",
)
@click.option(
    *("--input", "inputs"),
    multiple=True,
    metavar="RELATION",
    help="A numeric input of the .rdef to learn. Default: all, if the model has no parameter.",
)
@click.option("-o", "--output", type=click.Path(), metavar="FILE", help="Where to write the model.")
@click.option(
    "--data-output",
    type=click.Path(),
    metavar="FILE",
    help="Where to write the .rdef, if both parameters and inputs are learnt.",
)
@click.option("--seed", default=0, help="Picks the starting values.", **_COUNT)
@click.option("--restarts", default=0, help="More searches, from random starts.", **_COUNT)
@click.option("--max-iterations", default=Search().max_iterations, help="Of each search.", **_COUNT)
@FORMAT
def learn(form: str, **question: Any) -> None:
    """Print the model with its unknown numbers fitted to cases.

    These are each t(_) of a CP-theory, and each #p and $w of a network that --set leaves open.
    The fit is by maximum likelihood.
    """
    learned: Learned = ask(cprbn.Model.learn, queries=(), **question)
    if form == "json":
        fields = ("parameters", "log_likelihood", "converged", "iterations", "cases", "uninformed")
        emit(as_json({field: getattr(learned, field) for field in fields}))
    elif form == "csv":
        emit(as_csv(learned.to_rows()))
    elif not question["output"]:
        emit(learned.text, "surrogateescape")
    click.echo(_summary(learned), err=True)
    if learned.data_text and not question["data_output"]:
        click.echo("warning: inputs were learnt too, and only --data-output writes them", err=True)


def _summary(learned: Learned) -> str:
    cases, steps = _counted(learned.cases, "case"), _counted(learned.iterations, "iteration")
    score = f"log-likelihood {learned.log_likelihood:.10g} on {cases}"
    lines = [f"note: converged in {steps}, to {score}"]
    if not learned.converged:
        lines = [
            f"warning: not converged in {steps}, at {score}",
            "Raise --max-iterations. If numbers keep growing, there may be no finite maximum.",
        ]
    if names := learned.uninformed:
        shown = ", ".join(names[:_MOST_NAMES]) + ", ..." * (len(names) > _MOST_NAMES)
        lines.append(f"warning: left as written, since the data says nothing about it: {shown}")
    return "\n".join(lines)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
