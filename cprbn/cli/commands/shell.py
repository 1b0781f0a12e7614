"""`cprbn shell`: the prompt, its history and its completion."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cprbn
from cprbn.cli.display import watched
from cprbn.cli.options import APPROXIMATE, COUNTERFACTUAL, ENGINE, takes_question
from cprbn.cli.running import INTERRUPTED, emit, fail, status_of
from cprbn.limits import Limits, deep_terms

if TYPE_CHECKING:
    from cprbn.cli.dialogue import Dialogue

_PROMPT = "?- "
_HISTORY_LINES = 1000


@click.command()
@takes_question
@COUNTERFACTUAL
@ENGINE
@APPROXIMATE
def shell(model: str, data: tuple[str, ...], **question: Any) -> None:
    """Ask, observe and intervene at a prompt. The model is compiled once."""
    from cprbn.cli.dialogue import Dialogue

    with watched(Limits()), deep_terms():
        dialogue = Dialogue(partial(cprbn.load, model, *data), **question)
    if not sys.stdin.isatty():
        sys.exit(_converse(dialogue, is_typed=False))
    click.echo("Type an atom to ask for its probability, or help.", err=True)
    with _editing(dialogue):
        _converse(dialogue, is_typed=True)


def _converse(dialogue: Dialogue, is_typed: bool) -> int:
    """The exit status of the first line that failed."""
    status = 0
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")  # the parser names such a byte
    while not dialogue.is_over:
        try:
            line = input(_PROMPT * is_typed)
            with watched(Limits()), deep_terms():
                reply = dialogue.reply(line)
            emit(reply)
        except cprbn.Error as error:
            click.echo(f"error: {error}", err=True)
            status = status or status_of(error)
        except KeyboardInterrupt:
            if not is_typed:
                fail("interrupted", INTERRUPTED)
            click.echo("\ninterrupted", err=True)
        except EOFError:
            emit("\n" * is_typed)
            break
    return status


@contextmanager
def _editing(dialogue: Dialogue) -> Iterator[None]:
    try:
        readline: Any = import_module("readline")
    except ImportError:  # Windows, whose console has a history of its own
        yield
        return

    def complete(start: str, index: int) -> str | None:
        found = dialogue.completions(start)
        return found[index] if index < len(found) else None

    readline.set_completer(complete)
    readline.set_completer_delims(" \t(),;=~\\+")
    is_editline = "libedit" in (readline.__doc__ or "")
    readline.parse_and_bind("bind ^I rl_complete" if is_editline else "tab: complete")
    readline.set_history_length(_HISTORY_LINES)
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    history = Path(state, "cprbn", "history")
    with suppress(OSError):
        readline.read_history_file(history)
    try:
        yield
    finally:
        with suppress(OSError):
            history.parent.mkdir(0o700, parents=True, exist_ok=True)
            readline.write_history_file(history)
