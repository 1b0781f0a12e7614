"""A network's statements as they were written."""

from typing import Any, NamedTuple, TypeAlias

from cprbn.errors import Place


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
    operands: tuple["Expression", ...]


class Variable(NamedTuple):
    type: Word | None
    name: Word


class Combination(NamedTuple):
    function: Word
    arguments: tuple[Word, ...]
    elements: tuple["Expression", ...]
    variables: tuple[Variable, ...]
    constraint: "Expression | None"


Expression: TypeAlias = Word | Parameter | Atom | Comparison | Operation | Combination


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


def first_word(expression: Any) -> Word:
    """Where an expression starts."""
    while not isinstance(expression, Word):
        expression = expression.operands[0] if isinstance(expression, Operation) else expression[0]
    return expression
