"""Parse the text of a network, or of one literal, by grammar.lark."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from importlib.util import cache_from_source
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from cprbn.errors import InputError, LimitError, Place, Source
from cprbn.files import NOT_TEXT, not_text
from cprbn.limits import TERM_DEPTH, too_deep
from cprbn.rbn.read.syntax import (
    Atom,
    Combination,
    Comparison,
    Declaration,
    Definition,
    Expression,
    Literal,
    Member,
    Operation,
    Parameter,
    Statements,
    Variable,
    Word,
    first_word,
    unquoted,
)

_SOURCE: ContextVar[Source] = ContextVar("source")
_FOUND = re.compile(r"[#$@]?[\w.-]{1,40}|\[\[|.", re.DOTALL)
_STATES_PER_LEVEL = 12  # the most that one formula inside another puts on the parser's stack
_LONGEST_BOUND = 18  # digits
_DECIMAL_POINT = "Write a number with a decimal point, as in 0.5."
_SPLIT_NUMBER = re.compile(r"[-+]?[0-9]+,[0-9]+\s*[,}]")
# What a message lists as expected, in this order. Operators that could go on are left out.
_WANTED = {
    **{f"_{word}": word for word in ("THEN", "ELSE", "WITH")},
    **{"SEMICOLON": '";"', "RPAR": '")"', "RBRACE": '"}"', "RSQB": '"]"', "COMMA": '","'},
    **{"EQUAL": '"="', "LPAR": '"("', "LBRACE": '"{"', "SPAN": "a range such as 1..9"},
    **{"WORD": "a name or a number", "NAME": "a name", "$END": "nothing more"},
}


def parse_model(source: Source) -> Statements:
    found: Statements = _parse(source, "model")
    return found


def parse_literal(source: Source) -> Literal:
    found: Literal = _parse(source, "literal")
    return found


@cache
def _parser() -> Lark:
    """Its tables are a pickle, so they are kept with our bytecode, which is trusted as much."""
    options = {"parser": "lalr", "start": ["model", "literal"], "transformer": _Syntax()}
    tables = f"{cache_from_source(__file__)}.lark"
    return Lark.open("grammar.lark", rel_to=__file__, cache=tables, **options)


def _parse(source: Source, start: str) -> Any:
    reset = _SOURCE.set(source)
    parser: Any = _parser().parse_interactive(source.text, start=start)
    last = None
    try:
        stack = parser.parser_state.state_stack
        for last in parser.iter_parse():
            if len(stack) > _STATES_PER_LEVEL * TERM_DEPTH:
                raise too_deep().at(_word(last).place)
        return parser.feed_eof(last)
    except UnexpectedInput as error:
        raise _syntax_error(source, error, parser.accepts()) from None
    finally:
        _SOURCE.reset(reset)


def _syntax_error(source: Source, error: Any, accepted: set[str]) -> InputError:
    ended = getattr(error, "token", None) is not None and error.token.type == "$END"
    start = len(source.text.rstrip()) if ended else error.pos_in_stream
    match = None if ended else _FOUND.match(source.text, start)
    found = f'"{match[0]}"' if match else "the end"
    if "\0" in source.text or (match and NOT_TEXT.match(match[0])):
        return not_text(Place(source, start, start + 1))
    if accepted & {"SEMICOLON", "RBRACE", "RPAR", "_THEN", "_ELSE", "_WITH"}:
        accepted -= {"EQUAL", "LPAR", "LBRACE"}  # these would only go on with the formula
    wanted = [text for name, text in _WANTED.items() if name in accepted]
    expected = "a formula" if "_WIF" in accepted else " or ".join(wanted[:3]) or "something else"
    advice = ""
    if found == '"[["':
        advice = "Primula prints constraints in brackets, but cannot read them back. Write (a | b)."
    elif found in ('"<"', '">"'):
        advice = "Objects are compared with less(x,y), and numbers not at all."
    elif re.fullmatch("[0-9],[0-9]", source.text[start - 1 : start + 2]):
        advice = _DECIMAL_POINT
    elif re.search(r"[#$][\w-]+-[0-9]+$", source.text[max(0, start - 100) : start]):
        advice = "A hyphen belongs to a name. To subtract, put spaces around it."
    place = Place(source, start, match.end() if match else start)
    return InputError(f"syntax error: expected {expected}, but found {found}", place, advice)


def _word(token: Token) -> Word:
    assert token.start_pos is not None
    place = Place(_SOURCE.get(), token.start_pos, token.start_pos + len(token))
    if token.type != "QUOTED":
        return Word(str(token), place)
    try:
        return Word(unquoted(token), place, True)
    except InputError as error:
        raise error.at(place) from None


def _open_ends(expression: Expression) -> Iterator[Operation]:
    """The operations that reach to the end of an expression, with no parenthesis after them."""
    while isinstance(expression, Operation) and expression.operator not in ("()", "sformula"):
        yield expression
        expression = expression.operands[-1]


@v_args(inline=True)
class _Syntax(Transformer[Token, Any]):
    def model(self, *statements: Any) -> Statements:
        def of(kind: type) -> tuple[Any, ...]:
            return tuple(statement for statement in statements if isinstance(statement, kind))

        asked = of(Statements)
        evidence = tuple(literal for some in asked for literal in some.evidence)
        queries = tuple(literal for some in asked for literal in some.queries)
        return Statements(of(Definition), of(Declaration), evidence, queries)

    def definition(self, name: Token, variables: tuple[Variable, ...], body: Any) -> Definition:
        head = _word(name)
        if isinstance(body, Token):
            raise InputError(
                f"{name} is computed by a PyTorch model (COMPUTEWITHTORCH), which is not supported",
                _word(body).place,
                "A model never runs Python. Write the network out as a formula.",
            )
        end = head.place.source.text.find(";", head.place.end)
        place = head.place._replace(end=max(end, head.place.end))
        if isinstance(body, list):
            return Definition(head, variables, tuple(body), place, is_softmax=True)
        return Definition(head, variables, (body,), place)

    def macro(self, name: Token, variables: tuple[Variable, ...], body: Expression) -> Definition:
        return self.definition(name, variables, body)._replace(is_macro=True)

    def softmax(self, *scores: Expression) -> list[Expression]:
        return list(scores)

    def variables(self, *items: Any) -> tuple[Any, ...]:
        return items

    formulas = members = variables

    def variable(self, type_name: Token | None, name: Token) -> Variable:
        return Variable(_word(type_name) if type_name else None, _word(name))

    def domain(self, name: Token, members: Any) -> Declaration:
        return _declaration("domain", name, members)

    def input(self, name: Token, members: Any) -> Declaration:
        return _declaration("input", name, members)

    def values(self, name: Token, members: Any) -> Declaration:
        return _declaration("values", name, members)

    def member(self, key: Any, value: Token | None = None) -> Member:
        key = (_word(key),) if isinstance(key, Token) else key
        return Member(key, None if value is None else _word(value))

    def span(self, token: Token) -> range:
        low, high = (bound.strip() for bound in token.split(".."))
        if max(len(low), len(high)) > _LONGEST_BOUND:
            raise LimitError(f"a bound has more than {_LONGEST_BOUND} digits", _word(token).place)
        return range(int(low), int(high) + 1)

    def evidence(self, *literals: Literal) -> Statements:
        return Statements(evidence=literals)

    def query(self, *literals: Literal) -> Statements:
        return Statements(queries=literals)

    def literal(
        self, negation: Token | None, name: Token, given: Any, value: Any = None
    ) -> Literal:
        atom = Atom(_word(name), given or ())
        return Literal(atom, None if value is None else _word(value), negation is None)

    def arguments(self, *tokens: Token) -> tuple[Word, ...]:
        return tuple(map(_word, tokens))

    def either(self, *operands: Expression) -> Operation:
        return Operation("|", operands)

    def both(self, *operands: Expression) -> Operation:
        return Operation("&", operands)

    def sum(self, first: Expression, *more: Any) -> Operation:
        return Operation("+", (first, *map(self.signed, more[::2], more[1::2])))

    def product(self, first: Expression, *more: Any) -> Operation:
        return Operation("*", (first, *map(self.signed, more[::2], more[1::2])))

    def signed(self, sign: str, operand: Expression) -> Expression:
        return operand if sign in ("+", "*") else Operation(str(sign), (operand,))

    def negation(self, operand: Expression) -> Operation:
        return Operation("~", (operand,))

    def parameter(self, token: Token) -> Parameter:
        return Parameter(_word(token))

    def group(self, inside: Expression) -> Operation:
        for operation in _open_ends(inside):
            last = operation.operands[-1]
            is_arithmetic = isinstance(last, Operation) and last.operator in ("+", "*")
            if operation.operator == "WIF" and is_arithmetic:
                raise InputError(
                    "this ELSE is ambiguous: Primula applies the arithmetic to the whole WIF",
                    first_word(last).place,
                    "Add parentheses: (WIF a THEN b ELSE (c * d)) or ((WIF a THEN b ELSE c) * d).",
                )
        return Operation("()", (inside,))

    def wif(self, *operands: Expression) -> Operation:
        return Operation("WIF", operands)

    def convex(self, *operands: Expression) -> Operation:
        return Operation("()", (Operation("WIF", operands),))

    def combine(self, *parts: Any) -> Combination:
        if isinstance(parts[0], Token):
            name, given, elements, variables, constraint = parts
        else:
            elements, name, given, variables, constraint = parts
        return Combination(_word(name), given or (), elements, variables or (), constraint)

    def same(self, left: Atom | Word, right: Atom | Word) -> Comparison:
        return Comparison(left, right)

    def different(self, left: Atom | Word, right: Atom | Word) -> Operation:
        return Operation("~", (Comparison(left, right),))

    def use(self, name: Token, given: tuple[Word, ...]) -> Atom:
        return Atom(_word(name), given, is_macro=True)

    def sformula(self, condition: Expression | None) -> Operation:
        always = Word("true", Place(_SOURCE.get(), 0, 0))
        return Operation("sformula", (always if condition is None else condition,))

    def atom(self, name: Token, given: tuple[Word, ...]) -> Atom:
        return Atom(_word(name), given)

    def word(self, token: Token) -> Word:
        return _word(token)


def _declaration(kind: str, name: Token, members: Any) -> Declaration:
    if isinstance(members, Token):
        members = (Member((), _word(members)),)
    for _, value in () if isinstance(members, range) else members:
        if value and _SPLIT_NUMBER.match(value.place.source.text, value.place.start):
            raise InputError("a comma ends this value", value.place, _DECIMAL_POINT)
    return Declaration(
        kind, _word(name), (Member(members),) if isinstance(members, range) else members
    )
