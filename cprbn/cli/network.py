"""The options of `cprbn network`."""

from collections.abc import Callable
from pathlib import Path

import click

from cprbn.api.arguments import FORMS, NETWORK_SUFFIXES, network_suffix
from cprbn.errors import InputError


def network_options(command: Callable[..., None]) -> Callable[..., None]:
    output = click.option(
        *("-o", "--output"),
        required=True,
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        callback=_with_known_suffix,
        help=f"The file to write. Its suffix picks the format: {', '.join(NETWORK_SUFFIXES)}.",
    )
    form = click.option(
        "--form",
        type=click.Choice(FORMS),
        default=FORMS[0],
        show_default=True,
        help="original: a choice node for each rule instance. modified: each atom is a plain OR.",
    )
    relations = click.option(
        "--relations", is_flag=True, help="Draw the graph of a relational network's relations."
    )
    return output(form(relations(command)))


def _with_known_suffix(_context: click.Context, _option: click.Parameter, path: Path) -> Path:
    try:
        network_suffix(path)
    except InputError as error:
        raise click.BadParameter(str(error)) from None
    return path
