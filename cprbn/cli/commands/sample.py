"""`cprbn sample`."""

from itertools import compress
from typing import Any

import click

import cprbn
from cprbn.api.results.worlds import Worlds, bits_of
from cprbn.cli.executors import takes_executor
from cprbn.cli.options import APPROXIMATE, COUNTERFACTUAL, FORMAT, takes_question
from cprbn.cli.output import as_csv, as_json
from cprbn.cli.running import ask, emit, note_nothing_asked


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
        note_nothing_asked()
    if not worlds.exact:
        click.echo(
            f"note: approximate worlds, picked from weighted draws worth {worlds.effective:,.0f}. "
            f"Each atom's chance is within {max(worlds.errors.values(), default=0):.2g} "
            f"of its probability ({worlds.error_kind})",
            err=True,
        )
    emit(written(worlds, form))


def written(found: Worlds, form: str) -> str:
    rows = bits_of(found)
    if form == "json":
        fields = {"worlds": list(found), "seed": found.seed, "engine": found.engine}
        fields["exact"] = found.exact
        if not found.exact:
            fields["errors"] = dict(found.errors)
            fields["effective"] = found.effective
            fields["error_kind"] = found.error_kind
        return as_json(fields)
    if form == "csv":
        lines = (",".join(map(("false", "true").__getitem__, row)) + "\n" for row in rows)
        return as_csv([found.atoms]) + "".join(lines)
    return "".join("{" + ", ".join(compress(found.atoms, row)) + "}\n" for row in rows)
