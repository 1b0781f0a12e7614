"""An operator-precedence parser from Prolog text to terms."""

import re
from collections.abc import Iterator
from typing import NoReturn

from cprbn.cplogic.notations import AGGREGATED
from cprbn.cplogic.tokens import NOT_UTF8, SYNONYMS, TOKEN, UNDECODED, integer, real, unquote
from cprbn.errors import Error, InputError, Place, Source
from cprbn.limits import TERM_DEPTH, too_deep
from cprbn.program.operators import INFIX, PREFIX, Operator
from cprbn.program.terms import NIL, Term, Text, Var, make_list
from cprbn.program.writer import ARGUMENT_PRIORITY

TOP = 1200
# Most of a large file is atoms like `edge(n1, 2)`, which one match reads far faster than tokens.
_CONSTANT = r"(?:[a-z]\w*|[0-9]{1,18})"
_FLAT = rf"\(({_CONSTANT}(?:, ?{_CONSTANT})*)\)"
_FLAT_ARGUMENTS = re.compile(_FLAT)
_CHANCE = r"([01]\.[0-9]{1,30})"
_FLAT_FACT = re.compile(
    rf"\s*((?:{_CHANCE} ?:: ?)?(?!not\()([a-z]\w*){_FLAT}(?(2)|(?: ?: ?{_CHANCE})?)\.)(?=\s)"
)
_NEGATIONS, _LIST_CELLS = ("\\+", "not"), (".", "[|]")
_SPECIAL_FUNCTORS = {*_NEGATIONS, *_LIST_CELLS}
_AGGREGATED = re.compile(r"<\s*([A-Z_]\w*)\s*>(?=\s*[,)])")
_CLOSERS = {")", "]", "}", ",", "|"}
_CONNECTIVES = {",", ";", "|"}  # their chains become flat, so they may have any length
_STRAYS = {
    "'": "this quote is not closed on its line",
    '"': "this string is not closed",
    "/": "this comment is not closed",
    **dict.fromkeys("‘’“”", "typographic quotes do not quote: use ' instead"),
}
_MEANT = {"<=": "=<", "=>": ">=", "=/=": "=\\=", "!": "\\=", "&": "a comma", "&&": "a comma"}


class Parser:
    """Reads one source. The operator tables may change between clauses."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.infix: dict[str, Operator] = dict(INFIX)
        self.prefix: dict[str, Operator] = dict(PREFIX)
        self.reads_aggregates = False  # as in ProbLog's avg<X>
        self._kind = self._token = ""
        self._start = self._end = self._previous_end = 0
        self._depth = self._anonymous = 0
        self._advance()

    def clauses(self) -> Iterator[tuple[Term, Place]]:
        while self._kind != "eof":
            start = self._start
            term = self._whole_term()
            if self._kind != "end":
                self._unexpected("an operator or a full stop")
            yield term, Place(self.source, start, self._end)
            yield from self._flat_facts()
            self._advance()

    def _flat_facts(self) -> Iterator[tuple[Term, Place]]:
        source = self.source
        while found := _FLAT_FACT.match(source.text, self._end):
            _, before, name, listed, after = found.groups()
            term = _flat(name, listed)
            if before or after:
                term = ("::", real(before), term) if before else (":", term, real(after))
            start, self._end = found.span(1)
            yield term, Place(source, start, self._end)

    def only_term(self) -> Term:
        """The source as one term, with or without a full stop."""
        term = self._whole_term()
        if self._kind == "end":
            self._advance()
        if self._kind != "eof":
            self._unexpected("an operator or the end")
        return term

    def _whole_term(self) -> Term:
        self._anonymous = 0
        try:
            return self._term(TOP)
        except Error as error:
            raise error.at(Place(self.source, self._start, self._end)) from None

    def _advance(self) -> None:
        found = TOKEN.match(self.source.text, self._end)
        assert found and found.lastgroup  # `stray` and `eof` match whatever is left
        self._previous_end = self._end
        self._kind = kind = found.lastgroup
        self._start, self._end = found.span(kind)
        self._token = token = found[kind]
        if kind == "symbol":
            self._token = SYNONYMS.get(token, token)

    def _term(self, limit: int, in_argument: bool = False) -> Term:
        """A term of at most a priority. A chain of operators takes no recursion."""
        self._depth += 1
        if self._depth > TERM_DEPTH:
            raise too_deep()
        waiting: list[tuple[Term, str, Operator, int]] = []  # each with its number in its chain
        term, priority = self._primary(limit, in_argument)
        while self._kind in ("symbol", "punctuation", "word"):
            name = self._token
            if name not in self.infix and self._kind == "symbol":
                name = self._split_operator()
            operator = self.infix.get(name)
            if not operator or operator.priority > limit or (in_argument and name in _CLOSERS):
                break
            links = 0
            while waiting and waiting[-1][2].right < operator.priority:
                left, joint, (priority, _, _), links = waiting.pop()
                term = (joint, left, term)
            if priority > operator.left:
                self._fail(f"{name} cannot follow here without brackets")
            if priority != operator.priority:  # it continues no chain that groups to the left
                links = waiting[-1][3] if waiting and waiting[-1][2] == operator else 0
            if links >= TERM_DEPTH and name not in _CONNECTIVES:
                raise too_deep()
            self._advance()
            waiting.append((term, ";" if name == "|" else name, operator, links + 1))
            if name == "<-" and self._kind == "end":
                term, priority = "true", 0
            else:
                term, priority = self._primary(operator.right, in_argument)
        for left, joint, _, _ in reversed(waiting):
            term = (joint, left, term)
        self._depth -= 1
        return term

    def _split_operator(self) -> str:
        """Part two operators that touch, as ProbLog does in `a:-\\+b` or `0.5::\\+a`."""
        token = self._token
        for second in ("\\+", "-", "+"):
            first = token.removesuffix(second)
            if first != token and first in self.infix:
                self._token, self._end = first, self._end - len(second)
                break
        return self._token

    def _primary(self, limit: int, in_argument: bool) -> tuple[Term, int]:
        kind, token = self._kind, self._token
        term: Term
        if kind == "word" and (token[0] == "_" or token[0].isupper()):
            if token == "_":
                self._anonymous += 1
                token = f"_#{self._anonymous}"
            term = Var(token)
        elif kind in ("word", "symbol", "quoted"):
            return self._named(unquote(token) if kind == "quoted" else token, limit, in_argument)
        elif kind in ("integer", "real"):
            term = integer(token) if kind == "integer" else real(token)
        elif kind == "code":
            term = ord(unquote(f"'{token[2:]}'") or "\n")
        elif kind == "text":
            term = Text(unquote(token))
        elif token in ("(", "[", "{"):
            return self._bracketed(token), 0
        else:
            self._unexpected("a term")
        self._advance()
        return term, 0

    def _named(self, name: str, limit: int, in_argument: bool) -> tuple[Term, int]:
        """An atom, a compound, a negative number or a prefix operator with its operand."""
        text, quoted = self.source.text, self._kind == "quoted"
        if name == "." and not quoted and text[self._end : self._end + 1].isdigit():
            self._fail("a number needs a digit before its point, as in 0.5")
        if text.startswith("(", self._end):
            return self._compound(name), 0
        if self.reads_aggregates and (found := _AGGREGATED.match(text, self._end)):
            self._end = found.end()
            self._advance()
            return (AGGREGATED, name, Var(found[1])), 0
        self._advance()
        if quoted or name not in self.prefix:
            return name, 0
        if name == "-" and self._kind in ("integer", "real") and self._start == self._previous_end:
            number = -integer(self._token) if self._kind == "integer" else real(f"-{self._token}")
            self._advance()
            return number, 0
        if not self._starts_term():
            return name, 0
        priority, _, right = self.prefix[name]
        return (name, self._term(min(right, limit), in_argument)), min(priority, limit)

    def _starts_term(self) -> bool:
        if self._kind in ("end", "eof") or self._token in _CLOSERS:
            return False
        is_infix = self._token in self.infix and self._token not in self.prefix
        return not is_infix or self.source.text.startswith("(", self._end)

    def _compound(self, name: str) -> Term:
        flat = _FLAT_ARGUMENTS.match(self.source.text, self._end)
        if flat and name not in _SPECIAL_FUNCTORS:
            self._end = flat.end()
            self._advance()
            return _flat(name, flat[1])
        self._advance()
        self._advance()
        if self._token == ")":
            self._advance()
            return name
        values = self._arguments()
        self._close(")", "a comma or )")
        if name in _NEGATIONS and len(values) > 1:  # ProbLog reads `\+(a,b)` as `\+ (a,b)`
            while len(values) > 1:
                values[-2:] = [(",", *values[-2:])]
        if name in _LIST_CELLS and len(values) == 2:
            return make_list(values[:1], values[1])
        return (name, *values)

    def _arguments(self) -> list[Term]:
        values = [self._term(TOP, True)]
        while self._token == ",":
            self._advance()
            values.append(self._term(TOP, True))
        return values

    def _bracketed(self, opener: str) -> Term:
        self._advance()
        if opener == "(":
            term = self._term(TOP)
            self._close(")", "an operator or )")
        elif opener == "{":
            term = "{}" if self._token == "}" else ("{}", self._term(TOP))
            self._close("}", "an operator or }")
        else:
            items = [] if self._token == "]" else self._arguments()
            tail: Term = NIL
            if self._token == "|":
                self._advance()
                tail = self._term(ARGUMENT_PRIORITY, True)
            term = make_list(items, tail)
            self._close("]", "a comma, | or ]")
        return term

    def _close(self, closer: str, expected: str) -> None:
        if self._token != closer:
            self._unexpected(expected)
        self._advance()

    def _unexpected(self, expected: str) -> NoReturn:
        token = self._token
        if UNDECODED.match(token):
            self._fail(NOT_UTF8)
        if self._kind == "stray":
            self._fail(_STRAYS.get(token, f"the character {token!r} cannot stand here"))
        gap = self.source.text[self._previous_end : self._start]
        if "full stop" in expected and ("\n" in gap or self._kind == "eof"):
            place = Place(self.source, self._previous_end, self._previous_end)
            raise InputError("syntax error: a full stop seems to be missing here", place)
        advice = f"Prolog writes {_MEANT[token]} for this." if token in _MEANT else ""
        if token == ".":
            advice = "A full stop ends a clause, and needs a space or a new line after it."
        elif token == "(" and gap:
            advice = "No space may stand between a name and its bracket."
        elif token == "(":
            advice = "A name that starts with a capital is a variable. Quote it, or use lower case."
        found = "the end of the text" if self._kind == "eof" else token[:40]
        self._fail(f"expected {expected}, but found {found}", advice)

    def _fail(self, cause: str, advice: str = "") -> NoReturn:
        place = Place(self.source, self._start, self._end)
        raise InputError(f"syntax error: {cause}", place, advice)


def _flat(name: str, listed: str) -> Term:
    return (name, *[int(c) if c[0] <= "9" else c for c in listed.replace(" ", "").split(",")])
