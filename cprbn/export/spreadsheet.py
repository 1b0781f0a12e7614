"""Text that a spreadsheet must not take for a formula, and the way back."""

import re

from cprbn.cplogic.tokens import TOKEN

SEPARATOR = re.compile(r"[;\t\r\n]")  # a spreadsheet may split at these, even inside quotes
_SIGNS = ("=", "+", "-", "@", "\t", "\r")
_INNER = rf"({SEPARATOR.pattern}\"*)"
_EXPOSED, _GUARDED = (re.compile(rf"{_INNER}{mark}(?='*[-=+@])") for mark in ("", "'"))


def guarded(text: str) -> str:
    """With a ' wherever a formula could start."""
    return "'" * text.startswith(_SIGNS) + _EXPOSED.sub(r"\1'", text)


def unguarded(heading: str) -> str:
    """The atom that was guarded. A name in quotes, such as '-a', keeps them."""
    heading = _GUARDED.sub(r"\1", heading)
    if not (heading.startswith("'") and heading[1:].startswith(_SIGNS)):
        return heading
    first = TOKEN.match(heading)
    is_name = first and first["quoted"] and heading[first.end() :][:1] in "(:, "
    return heading if is_name else heading[1:]
