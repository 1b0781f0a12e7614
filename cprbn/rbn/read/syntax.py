"""A network's statements as they were written."""

import re
from typing import Any, NamedTuple

from cprbn.cplogic.tokens import unquote
from cprbn.errors import Place

_CODE = re.compile(r"\\x[0-9a-fA-F]+\\")
_NEEDS_QUOTES = re.compile(r"""[\s,;:=%(){}'"]|//|^_?$|^-?[0-9]+\.\.""")


class Word(NamedTuple):
    """A name, a number or an object. Which of them, its context tells."""

    text: str
    place: Place
    quoted: bool = False


class Parameter(NamedTuple):
    word: Word  # with its # or $


class Atom(NamedTuple):
    name: Word
    arguments: tuple[Word, ...]
    is_macro: bool = False


class Comparison(NamedTuple):
    left: Atom | Word
    right: Atom | Word


class Operation(NamedTuple):
    operator: str  # + * & | WIF; on one operand ~, -, sformula, () or / for 1 over it
    operands: tuple[Expression, ...]


class Variable(NamedTuple):
    type: Word | None
    name: Word


class Combination(NamedTuple):
    function: Word
    arguments: tuple[Word, ...]
    elements: tuple[Expression, ...]
    variables: tuple[Variable, ...]
    constraint: Expression | None


type Expression = Word | Parameter | Atom | Comparison | Operation | Combination


class Definition(NamedTuple):
    name: Word
    variables: tuple[Variable, ...]
    formulas: tuple[Expression, ...]  # one, unless they are a SOFTMAX's scores
    place: Place
    is_macro: bool = False
    is_softmax: bool = False


class Member(NamedTuple):
    key: tuple[Word, ...] | range
    value: Word | None = None


class Declaration(NamedTuple):
    kind: str  # domain, input or values
    name: Word
    members: tuple[Member, ...]


class Literal(NamedTuple):
    atom: Atom
    value: Word | None  # of a categorical atom
    holds: bool


class Statements(NamedTuple):
    definitions: tuple[Definition, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    evidence: tuple[Literal, ...] = ()
    queries: tuple[Literal, ...] = ()


def spelt(name: str) -> str:
    """An object or a value as a literal has it, in printable characters."""
    if name.isprintable() and not _NEEDS_QUOTES.search(name):
        return name
    inside = name.replace("'", "''").replace("\\x", "\\x5c\\x")
    return "'" + "".join(c if c.isprintable() else f"\\x{ord(c):x}\\" for c in inside) + "'"


def unquoted(token: str) -> str:
    """A backslash is itself, but in Prolog's escape for a character's code."""
    inside = token[1:-1].replace(token[0] * 2, token[0])
    return _CODE.sub(lambda code: unquote(f"'{code[0]}'"), inside)


def first_word(expression: Any) -> Word:
    """Where an expression starts."""
    while not isinstance(expression, Word):
        expression = expression.operands[0] if isinstance(expression, Operation) else expression[0]
    return expression
