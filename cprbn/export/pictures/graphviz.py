"""Text that Graphviz takes literally, and its layout of a DOT graph as SVG."""

import html
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cprbn import progress
from cprbn.errors import LimitError
from cprbn.export.labels import shortened

_STANDARD_ERROR = 2
_TOOLTIP_WIDTH = 500  # characters


def html_text(text: str) -> str:
    """For use inside `label=<...>`."""
    return html.escape(text, quote=False).replace("\\", "\\\\")


def tooltip(text: str) -> str:
    """A quoted value. Graphviz reads a tooltip's backslashes twice over."""
    return '"' + html.escape(shortened(text, _TOOLTIP_WIDTH)).replace("\\", "\\" * 4) + '"'


def to_svg(dot: str) -> str:
    progress.report("drawing")
    try:
        import pygraphviz
    except ImportError:
        raise LimitError(
            "drawing an SVG needs pygraphviz, which is not installed",
            advice="Install it with pip, or write a .dot file.",
        ) from None
    with _quiet():
        drawn: bytes = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")
    return drawn.decode()


@contextmanager
def _quiet() -> Iterator[None]:
    """Graphviz's own copy of Fontconfig warns about a system's newer settings."""
    saved = os.dup(_STANDARD_ERROR)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        yield
    finally:
        os.dup2(saved, _STANDARD_ERROR)
        os.close(saved)
