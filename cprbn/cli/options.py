"""The options that several commands share."""

from collections.abc import Callable
from functools import partial

import click

from cprbn.api.asking import checked_limit
from cprbn.cli.running import checking_usage
from cprbn.plan.jobs import ENGINES, SPLITS

Command = Callable[..., None]

FORMAT = click.option(
    "--format",
    "form",
    type=click.Choice(("text", "json", "csv")),
    default="text",
    show_default=True,
)
ENGINE = click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="auto",
    help="The default, auto, lifts what it can, then takes sdd unless native is far cheaper.",
)
SPLIT = click.option(
    "--split",
    type=click.Choice(SPLITS),
    default="auto",
    help="How to take wide ORs and aggregates apart. auto, the default, takes the cheaper way.",
)
COUNTERFACTUAL = click.option(
    "--counterfactual",
    is_flag=True,
    help="Evidence describes the actual world, and queries the one changed by --do.",
)
APPROXIMATE = click.option(
    "--approximate",
    is_flag=True,
    help="Where an exact answer is out of reach, give an approximate one with its error.",
)


def _settings(
    _context: click.Context, _option: click.Parameter, given: list[str]
) -> dict[str, float]:
    values: dict[str, float] = {}
    for setting in given:
        name, _, text = setting.partition("=")
        try:
            value = float(text)
        except ValueError:
            raise click.BadParameter(f"{setting} is not a name, = and a number") from None
        if values.setdefault(name.strip(), value) is not value:
            raise click.BadParameter(f"{name} is set twice")
    return values


def _limit(kind: str, _context: click.Context, _option: click.Parameter, value: object) -> object:
    with checking_usage():
        return checked_limit(kind, value)


_QUERIES = click.option(
    *("-q", "--query", "queries"),
    multiple=True,
    metavar="ATOM",
    help="A query, variables allowed. Repeatable; replaces the file's queries.",
)
_QUESTION = [
    click.argument("model", type=click.Path()),
    click.argument("data", nargs=-1, type=click.Path()),
    click.option(
        *("-e", "--evidence"),
        multiple=True,
        metavar="LITERAL",
        help="An observation: a, \\+a, ~a or colour(x)=red. Repeatable; adds to the file's.",
    ),
    click.option(
        "--do",
        multiple=True,
        metavar="LITERAL",
        help="Force an atom, whatever causes it. Evidence then describes the changed world.",
    ),
    click.option(
        *("--set", "parameters"),
        multiple=True,
        metavar="NAME=VALUE",
        callback=_settings,
        help="The value of a parameter, #NAME or $NAME, of a relational Bayesian network.",
    ),
    click.option(
        "--time-limit",
        type=float,
        callback=partial(_limit, "time"),
        metavar="S",
        help="Give up after S seconds.",
    ),
    click.option(
        "--memory-limit",
        type=float,
        callback=partial(_limit, "memory"),
        metavar="GB",
        help="Use no more memory than this. Default: three quarters of the machine's.",
    ),
]


def takes_model(command: Command) -> Command:
    """A question but for its queries."""
    for parameter in reversed(_QUESTION):
        command = parameter(command)
    return command


def takes_question(command: Command) -> Command:
    return _QUERIES(takes_model(command))
