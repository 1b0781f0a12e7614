"""The naive twin's terms and theories, and their text. Nothing here comes from cprbn.

A variable is a capitalised string, and a compound a tuple `(functor, *arguments)`. Goals are terms
too: `,` and `;` take any number of arguments, and if-then-else is `("if", test, then, otherwise)`.
"""

import operator
from fractions import Fraction
from typing import NamedTuple

NOT = "\\+"
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "mod": operator.mod,
}
COMPARISONS = {
    "<": operator.lt,
    ">": operator.gt,
    "=<": operator.le,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}
IDENTITIES = {"=": operator.eq, "==": operator.eq, "\\=": operator.ne, "\\==": operator.ne}
_INFIX = {",", ";", "is", *ARITHMETIC, *COMPARISONS, *IDENTITIES}


class Clause(NamedTuple):
    heads: tuple  # `(NOT, atom)` inhibits the atom
    body: tuple = ()
    chances: tuple | None = None  # None in a certain rule


class Case(NamedTuple):
    clauses: tuple
    queries: tuple
    evidence: tuple = ()  # pairs of an atom and its value
    do: tuple = ()  # likewise
    domain: tuple | None = ()  # what variables range over; None to run the clauses as Prolog


def is_variable(term):
    return isinstance(term, str) and term[0].isupper()


def functor(term):
    return term[0] if isinstance(term, tuple) else term


def variables(term):
    if isinstance(term, tuple):
        return list(dict.fromkeys(name for part in term for name in variables(part)))
    return [term] if is_variable(term) else []


def event_variables(goal):
    """The variables that are not local to a negation, a findall or an aggregate."""
    if functor(goal) in (",", ";", "if", "once"):
        return list(dict.fromkeys(name for part in goal[1:] for name in event_variables(part)))
    if functor(goal) in (NOT, "forall"):
        return []
    return variables(goal[3] if functor(goal) in ("findall", "aggregate_all") else goal)


def fill(term, values):
    if isinstance(term, tuple):
        return tuple(fill(part, values) for part in term)
    return values.get(term, term)


def applied(closure, extra):
    """The goal that `call(closure, *extra)` runs."""
    parts = closure if isinstance(closure, tuple) else (closure,)
    return (*parts, *extra) if extra else closure


def value(term):
    return ARITHMETIC[term[0]](*map(value, term[1:])) if isinstance(term, tuple) else term


def list_of(items, tail="[]"):
    for item in reversed(items):
        tail = (".", item, tail)
    return tail


def write(term):
    if not isinstance(term, tuple):
        return str(float(term) if isinstance(term, Fraction) else term)
    if term[0] == ".":
        items = []
        while functor(term) == ".":
            items.append(write(term[1]))
            term = term[2]
        return f"[{','.join(items)}{'' if term == '[]' else '|' + write(term)}]"
    name, parts = term[0], [write(part) for part in term[1:]]
    if name == "if":
        return "({} -> {} ; {})".format(*parts)
    if name == NOT:
        return f"(\\+ {parts[0]})"
    if name in _INFIX:
        return f"({f' {name} '.join(parts) or 'true'})"
    return f"{name}({','.join(parts)})"


def write_clause(clause):
    heads = [f"\\+{write(h[1])}" if functor(h) == NOT else write(h) for h in clause.heads]
    if clause.chances:
        heads = [f"{write(chance)}::{head}" for chance, head in zip(clause.chances, heads)]
    body = ", ".join(map(write, clause.body))
    return f"{' ; '.join(heads)}{' :- ' if body else ''}{body}."


def write_case(case):
    """The theory with its queries and evidence. A file cannot hold the interventions."""
    return "\n".join(
        [
            ":- unknown(fail).",
            *map(write_clause, case.clauses),
            *(f"evidence({write(atom)},{str(seen).lower()})." for atom, seen in case.evidence),
            *(f"query({write(atom)})." for atom in case.queries),
        ]
    )
