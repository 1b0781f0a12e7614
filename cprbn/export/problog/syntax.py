"""Terms and rules as text for stock ProbLog's parser.

That parser keeps a quoted atom's quotes and escapes as part of its name. So each atom has exactly
one spelling here, which `read_name` undoes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

from cprbn.program.goals import Body, Findall, Goal, Not, Or, all_variables, walk
from cprbn.program.operators import INFIX
from cprbn.program.rules import Rule, fresh_name
from cprbn.program.terms import LIST, NIL, Real, Term, Text, Var, is_compound, variables

LINE_WIDTH = 100
FLOAT_DECIMALS = 15  # ProbLog rounds every float to so many places
_COMPARISON = 700
# The operators that ProbLog's parser reads as we do. Others are written in prefix form.
_OPERATORS = r"= \= == \== =.. is =:= =\= < > =< >= : + - /\ \/ xor * / // mod rem div << >> **"
_INFIX = frozenset(_OPERATORS.split())
_KEYWORDS = {"is", "as", "not", "xor", "rdiv", "mod", "rem", "div"}
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[+-][0-9]+)?")
_VARIABLE = re.compile(r"[A-Z]\w*|_\w+", re.ASCII)
_ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_UNESCAPES = {escape: letter for letter, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"""\\[\\'"nt]|\\u[0-9a-f]{4}|\\U[0-9a-f]{8}""")

Names = Mapping[Var, str]


def write_rule(rule: Rule) -> str:
    """A rule that has no if-then-else left."""
    names = _variable_names(rule)
    heads = [_head(head, names) for head in rule.heads]
    if rule.annotations:
        chances = [_operand(term, names, _COMPARISON - 1) for term in rule.annotations]
        heads = [f"{chance}::{head}" for chance, head in zip(chances, heads)]
    goals = [_goal(goal, names) for goal in rule.body]
    line = "; ".join(heads) + (" :- " if goals else "") + ", ".join(goals)
    if len(line) >= LINE_WIDTH:
        line = ";\n".join(heads) + (" :-\n    " if goals else "") + ",\n    ".join(goals)
    return f"{line}."


def write_term(term: Term, names: Names) -> str:
    if isinstance(term, str):
        return write_name(term)
    if isinstance(term, Var):
        return names[term]
    if isinstance(term, Text):
        return _quote(term.value, '"')
    if not isinstance(term, tuple):
        return repr(term)
    name = term[0]
    if len(term) == 3 and name in _INFIX:
        level, left, _ = INFIX[name]
        joint = f" {name} " if level == _COMPARISON or name.isalpha() else name
        return _operand(term[1], names, left) + joint + _operand(term[2], names, level - 1)
    parts = [write_term(part, names) for part in term[1:]]
    if name == LIST:
        return f"[{','.join(parts[:-1])}{'' if term[-1] == NIL else '|' + parts[-1]}]"
    functor = "" if is_compound(term, ",", 2) else "'[]'" if name == NIL else write_name(name)
    return f"{functor}({','.join(parts)})"


def write_name(name: str) -> str:
    word = all(c.islower() or c.isupper() or c in "_0123456789" for c in name)
    starts_small = name[:1].isalpha() and name[0].islower()
    if name == NIL or (word and starts_small and name not in _KEYWORDS):
        return name
    if name in _INFIX and not name.endswith("\\"):
        return f"'{name}'"  # as the parser names the operator
    if _NUMERAL.fullmatch(name):  # or ProbLog would unify it with the number
        return f"'{_code(name[0])}{name[1:]}'"
    return _quote(name, "'")


def read_name(spelling: str) -> str:
    """The text of an atom or a string that ProbLog's parser has read."""
    if spelling[:1] not in ("'", '"'):
        return spelling
    return _ESCAPE.sub(lambda m: _UNESCAPES.get(m[0]) or chr(int(m[0][2:], 16)), spelling[1:-1])


def exact_number(value: float) -> Term:
    """An expression for a float: a quotient, where ProbLog's rounding would cost it digits."""
    if abs(round(value, FLOAT_DECIMALS) - value) <= 1e-13 * abs(value):
        return Real(value)
    written = Decimal(repr(value))
    places = -int(written.as_tuple().exponent)
    return ("/", int(written.scaleb(places)), ("**", 10, places))


def occurrences(terms: Iterable[Term], body: Body) -> Counter[Var]:
    """How often each variable occurs in some terms and a body."""
    found = [*terms]
    for goal in walk(body):
        if isinstance(goal, tuple | Findall):
            found += goal[1:] if isinstance(goal, tuple) else (goal.template, goal.result)
    return Counter(term for term in subterms(found) if isinstance(term, Var))


def subterms(terms: Iterable[Term]) -> list[Term]:
    found = list(terms)
    for term in found:
        if isinstance(term, tuple):
            found += term[1:]
    return found


def _quote(text: str, mark: str) -> str:
    parts = [_ESCAPES.get(c) or (c if c.isprintable() else _code(c)) for c in text]
    if text.endswith("\\"):  # the parser takes any backslash before a quote to escape it
        parts[-1] = _code("\\")
    return mark + "".join(parts) + mark


def _code(letter: str) -> str:
    return f"\\u{ord(letter):04x}" if ord(letter) <= 0xFFFF else f"\\U{ord(letter):08x}"


def _operand(term: Term, names: Names, limit: int) -> str:
    text = write_term(term, names)
    infix = isinstance(term, tuple) and len(term) == 3 and term[0] in _INFIX
    loose = isinstance(term, tuple) and infix and INFIX[term[0]].priority > limit
    signed = text[0] == "-" and limit < _COMPARISON - 1
    return f"({text})" if loose or signed else text


def _head(head: Term, names: Names) -> str:
    match head:
        case ("query", ("\\+", atom)):
            return f"query(\\+{_operand(atom, names, 0)})"
    return write_term(head, names)


def _goal(goal: Goal, names: Names) -> str:
    match goal:
        case Not(body=(("=", left, right),)):
            return write_term(("\\=", left, right), names)
        case Not(body=(str() | tuple() as atom,)):
            text = _operand(atom, names, 0)
            return f"\\+ {text}" if text[0] in "([" else f"\\+{text}"
        case Not():
            return f"\\+ ({_body(goal.body, names)})"
        case Or():
            return f"({' ; '.join(_body(branch, names) for branch in goal.branches)})"
        case Findall():
            inner = _body(goal.body, names)
            inner = f"({inner})" if len(goal.body) > 1 or inner[0] == "\\" else inner
            template, result = write_term(goal.template, names), write_term(goal.result, names)
            return f"findall({template}, {inner}, {result})"
    assert isinstance(goal, str | tuple)
    return write_term(goal, names)


def _body(body: Body, names: Names) -> str:
    return ", ".join([_goal(goal, names) for goal in body]) or "true"


def _variable_names(rule: Rule) -> Names:
    """ProbLog mistreats `_` inside a negation or a findall, so there it gets a name."""
    in_head = rule.heads + (rule.annotations or ())
    every = variables(in_head) | all_variables(rule.body)
    names = {variable: variable.name for variable in every if _VARIABLE.fullmatch(variable.name)}
    if len(names) == len(every):
        return names
    counts = occurrences(in_head, rule.body)
    enclosed = all_variables(tuple(g for g in walk(rule.body) if isinstance(g, Not | Findall)))
    taken = set(names.values())
    for variable in every:
        if variable not in names:
            anonymous = counts[variable] == 1 and variable not in enclosed
            hint = "".join(re.findall("[A-Za-z]", variable.name)).capitalize() or "Any"
            names[variable] = "_" if anonymous else fresh_name(hint, taken)
    return names
