"""The `cprbn` command."""

import gc
import math
import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import click

import cprbn
from cprbn.cli import output
from cprbn.cli.display import watched
from cprbn.cli.network import network_options
from cprbn.limits import Limits
from cprbn.plan.jobs import ENGINES, SPLITS

T = TypeVar("T")
Command = Callable[..., None]

FAULT, LIMIT, INTERRUPTED = 1, 3, 130
_POSITIVE = click.FloatRange(min=0, min_open=True, max=math.inf, max_open=True)
_FORMAT = click.option(
    "--format", "form", type=click.Choice(output.FORMATS), default="text", show_default=True
)
_ENGINE = click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="auto",
    help="auto, the default, takes sdd unless native is needed or twice as fast.",
)
_SPLIT = click.option(
    "--split",
    type=click.Choice(SPLITS),
    default="auto",
    help="How to take wide ORs and aggregates apart. auto, the default, takes the cheaper way.",
)
_QUESTION = [
    click.argument("model", type=click.Path()),
    click.argument("data", nargs=-1, type=click.Path()),
    click.option(
        *("-q", "--query", "queries"),
        multiple=True,
        metavar="ATOM",
        help="A query, variables allowed. Repeatable; replaces the file's queries.",
    ),
    click.option(
        *("-e", "--evidence"),
        multiple=True,
        metavar="LITERAL",
        help="An observation: a, \\+a or ~a. Repeatable; adds to the file's evidence.",
    ),
    click.option(
        "--do",
        multiple=True,
        metavar="LITERAL",
        help="Force an atom, whatever causes it. Evidence then describes the changed world.",
    ),
    click.option("--time-limit", type=_POSITIVE, metavar="S", help="Give up after S seconds."),
    click.option(
        "--memory-limit",
        type=_POSITIVE,
        metavar="GB",
        help="Use no more memory than this. Default: three quarters of the machine's.",
    ),
]


def _takes_question(command: Command) -> Command:
    for parameter in reversed(_QUESTION):
        command = parameter(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cprbn", prog_name="cprbn")
def main() -> None:
    """Exact probabilities for CP-logic theories, in cplint's or ProbLog's notation.

    Exit status: 0 for an answer, 1 for a fault in the input, 2 for wrong usage, 3 for a limit.
    """


@main.command()
@_takes_question
@_ENGINE
@_SPLIT
@_FORMAT
def run(form: str, **question: Any) -> None:
    """Print the probability of each query, or of every atom if there is none."""
    result = _ask(cprbn.Model.query, **question)
    if not result:
        click.echo("note: there is no query, and no atom but plain facts", err=True)
    _print(output.marginals(result, form))


@main.command()
@_takes_question
def translate(**question: Any) -> None:
    """Print the model as a program for stock ProbLog."""
    _print(_ask(cprbn.Model.translate, **question))


@main.command()
@_takes_question
@_FORMAT
def crosscheck(form: str, **question: Any) -> None:
    """Print our answers beside stock ProbLog's.

    Exits with 1 if they differ, and with 3 if ProbLog gives none in time.
    """
    comparison = _ask(cprbn.Model.crosscheck, each_timed=True, **question)
    _print(output.comparison(comparison, form))
    if comparison.failure:
        limited = isinstance(comparison.failure, cprbn.LimitError)
        _exit(f"ProbLog gives no answer: {comparison.failure}", LIMIT if limited else FAULT)
    if not comparison.agrees:
        _exit("the answers differ", FAULT)


@main.command()
@_takes_question
@_ENGINE
@_SPLIT
@_FORMAT
def plan(form: str, **question: Any) -> None:
    """Check the model, and print its sizes and predicted cost. No inference."""
    _print(output.plan(_ask(cprbn.Model.plan, **question), form))


@main.command()
@_takes_question
@network_options
def network(**question: Any) -> None:
    """Write the Bayesian network, for other tools or as a picture with posteriors."""
    _ask(cprbn.Model.network, **question)


def _ask(
    method: Callable[..., T],
    model: str,
    data: tuple[str, ...],
    queries: tuple[str, ...],
    each_timed: bool = False,
    **options: Any,
) -> T:
    gc.disable()  # reading makes millions of tuples and no cycles, and the process ends soon
    try:
        with watched(Limits(None if each_timed else options["time_limit"])):
            return method(cprbn.load(model, *data), *queries, **options)
    except cprbn.Error as error:
        _exit(str(error), LIMIT if isinstance(error, cprbn.LimitError) else FAULT)
    except KeyboardInterrupt:
        _exit("interrupted", INTERRUPTED)


def _print(text: str) -> None:
    click.echo(text.encode(errors="backslashreplace"), nl=False)


def _exit(message: str, status: int) -> NoReturn:
    click.echo(f"error: {message}", err=True)
    sys.exit(status)
