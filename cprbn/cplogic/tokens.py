"""Split Prolog text into tokens."""

import math
import re
from functools import lru_cache

from cprbn.errors import InputError
from cprbn.limits import INTEGER_BITS
from cprbn.program.terms import LongReal, Real
from cprbn.program.writer import SYMBOLS

_LAYOUT = r"(?:\s|%[^\n]*|/\*.*?\*/)*"
_ESCAPE = r"\\(?:x[0-9a-fA-F]+\\|[0-7]+\\|.)"
_UNICODE = r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}"
_KINDS = {
    "word": r"[^\W\d]\w*",
    "punctuation": r"[(),|\[\]{}]",
    "real": r"[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)",
    "code": rf"0'(?:{_ESCAPE}|''|[^'\\])",
    "integer": r"0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[0-9]+",
    "end": r"\.(?=\s|%|/\*|\Z)",
    "quoted": rf"'(?:[^'\\\n]|''|{_ESCAPE})*'",
    "text": rf'"(?:[^"\\]|""|{_ESCAPE})*"',
    "symbol": rf"\?(?=::)|(?!/\*)[{SYMBOLS}]+|[!;∨∧¬←·]",
    "eof": r"\Z",
    "stray": r".",
}
TOKEN = re.compile(
    _LAYOUT + "(?:" + "|".join(f"(?P<{kind}>{form})" for kind, form in _KINDS.items()) + ")",
    re.DOTALL,
)
UNDECODED = re.compile("[\0\udc80-\udcff]")
NOT_UTF8 = "this is not UTF-8 text: save the file as UTF-8"
# The slides' connectives.
SYNONYMS = {"∨": ";", "∧": ",", "¬": "\\+", "←": "<-", "·": "true"}
_LETTERS = dict(zip("ntrabfv0es\n", [*"\n\t\r\a\b\f\v\0\x1b ", ""]))
_DOUBLE_DIGITS = 16


def unquote(token: str) -> str:
    """The text between a token's quotes."""
    if UNDECODED.search(token):
        raise InputError(NOT_UTF8)
    mark = token[0]
    escapes = f"{_UNICODE}|{_ESCAPE}|{mark}{mark}"
    return re.sub(escapes, _unescape, token[1:-1], flags=re.DOTALL)


def _unescape(found: re.Match[str]) -> str:
    escape = found[0]
    if len(escape) == 2:
        return _LETTERS.get(escape[1], escape[1])
    digits = escape[1:].removesuffix("\\")
    code = int(digits[1:], 16) if digits[0] in "xuU" else int(digits, 8)
    if code > 0x10FFFF or 0xD800 <= code < 0xE000:
        raise InputError(f"{escape} is not a character")
    return chr(code)


def integer(token: str) -> int:
    if len(token) > INTEGER_BITS * math.log10(2):
        raise InputError(f"this integer has more than {INTEGER_BITS:,} bits")
    return int(token) if token.isdigit() else int(token, 0)


@lru_cache(maxsize=4096)  # equal numbers are then one object, which compares quickest
def real(token: str) -> Real:
    value = Real(token)
    if math.isinf(value) or (abs(value) < 1e-307 and re.match(r"[-0.]*[1-9]", token)):
        raise InputError(f"{token} is outside the range of a double")
    if len(token) <= _DOUBLE_DIGITS or not value:
        return value
    long = LongReal(token)
    long.digits = token
    return long
