"""Call a method of the API for a command, and end as its outcome demands."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

import cprbn
from cprbn.cli.display import watched
from cprbn.limits import Limits

FAULT, LIMIT, INTERRUPTED = 1, 3, 130


def ask[T](
    method: Callable[..., T],
    model: str,
    data: tuple[str, ...],
    queries: tuple[str, ...],
    each_timed: bool = False,
    **options: Any,
) -> T:
    gc.disable()  # reading makes millions of tuples and no cycles, and the process ends soon
    with watched(Limits(None if each_timed else options["time_limit"])):
        return method(cprbn.load(model, *data, reuse=False), *queries, **options)


@contextmanager
def ending_on_faults() -> Iterator[None]:
    """An error or Ctrl-C ends the command, with its message and its status."""
    try:
        yield
    except KeyboardInterrupt:  # first, as naming the package's errors may resume its import
        fail("interrupted", INTERRUPTED)
    except cprbn.Error as error:
        fail(str(error), status_of(error))


@contextmanager
def checking_usage() -> Iterator[None]:
    """What the API refuses here is wrong usage, not a fault in the input."""
    try:
        yield
    except cprbn.InputError as error:
        raise click.UsageError(str(error)) from None


def status_of(error: cprbn.Error) -> int:
    return LIMIT if isinstance(error, cprbn.LimitError) else FAULT


def emit(text: str, errors: str = "backslashreplace") -> None:
    try:
        click.echo(text.encode(errors=errors), nl=False)
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        sys.stdout = None  # or Python would try the buffer again as it exits
        fail(f"standard output: {error.strerror}", FAULT)


def note_nothing_asked() -> None:
    click.echo("note: there is no query, and no atom but plain facts", err=True)


def fail(message: str, status: int) -> NoReturn:
    click.echo(f"error: {message}", err=True)
    sys.exit(status)
