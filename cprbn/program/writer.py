"""Terms as text, laid out as ProbLog writes them and quoted so that they read back the same."""

import re
from functools import lru_cache

from cprbn.program.operators import INFIX
from cprbn.program.terms import LIST, NIL, Predicate, Term, Text, Var

ARGUMENT_PRIORITY = 999
SYMBOLS = r"+\-*/\\^<>=~:.?@#&$"
_BARE = re.compile(rf"[{SYMBOLS}]+|\[\]|\{{\}}|!|;")
_WORD = re.compile(r"[^\W\d_]\w*")
_GLUED = re.compile(rf"[{SYMBOLS}]{{2}}")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_PREFIXES = {"\\+": 900, "-": 200}


def show(term: Term, priority: int = 1200) -> str:
    if isinstance(term, str):
        return show_name(term)
    if isinstance(term, Var):
        return term.written
    if isinstance(term, Text):
        return _quote(term.value, '"')
    if not isinstance(term, tuple):
        return repr(term)
    name = term[0]
    if name == LIST:
        items = ", ".join([show(item, ARGUMENT_PRIORITY) for item in term[1:-1]])
        tail = "" if term[-1] == NIL else f" | {show(term[-1], ARGUMENT_PRIORITY)}"
        return f"[{items}{tail}]"
    if len(term) == 3 and name in INFIX:
        level, left, right = INFIX[name]
        text = _join(_operand(term[1], left), name, _operand(term[2], right))
    elif len(term) == 2 and name in _PREFIXES and not isinstance(term[1], int | float):
        level = _PREFIXES[name]
        operand = _operand(term[1], level)
        text = f"{name} {operand}" if operand[0] == "(" else _join("", name, operand)
    else:
        values = ",".join([show(value, ARGUMENT_PRIORITY) for value in term[1:]])
        return f"{show_name(name)}({values})"
    return f"({text})" if level > priority else text


@lru_cache(maxsize=1 << 16)
def show_name(name: str) -> str:
    plain = _WORD.fullmatch(name) and not name[0].isupper()
    symbolic = _BARE.fullmatch(name) and name != "." and "/*" not in name
    return name if plain or symbolic else _quote(name, "'")


def show_predicate(key: Predicate) -> str:
    return f"{show_name(key[0])}/{key[1]}"


def _operand(term: Term, priority: int) -> str:
    text = show(term, priority)
    return f"({text})" if isinstance(term, str) and term in INFIX else text


def _join(left: str, name: str, right: str) -> str:
    if name in (",", ";"):
        return f"{left}{name} {right}"
    if name.isalpha() or _GLUED.match(left[-1:] + name[0]):
        return f"{left} {name} {right}"
    return f"{left}{name}{' ' if _GLUED.match(name[-1] + right[0]) else ''}{right}"


def _quote(text: str, mark: str) -> str:
    escapes = {**_ESCAPES, mark: f"\\{mark}"}
    inside = (escapes.get(c) or (c if c.isprintable() else f"\\x{ord(c):x}\\") for c in text)
    return mark + "".join(inside) + mark
