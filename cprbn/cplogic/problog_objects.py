"""A program that was built or parsed with ProbLog's Python interface, as text."""

from collections.abc import Iterable
from typing import Any

from problog.clausedb import ClauseDB
from problog.logic import AnnotatedDisjunction, Clause, Constant, Not, Term, Var
from problog.program import PrologString

from cprbn.cplogic.parser import Parser
from cprbn.errors import InputError, Source
from cprbn.program.writer import show

_NAME = "<program>"


def source_of(program: object) -> Source:
    if isinstance(program, PrologString):  # its text has digits that its terms have lost
        return Source(_NAME, vars(program)["_PrologString__string"])
    if isinstance(program, ClauseDB):
        raise InputError("a ClauseDB is compiled already: give the program that it was made from")
    clauses = list(program) if isinstance(program, Iterable) else [None]
    if not all(isinstance(clause, Term) for clause in clauses):
        raise InputError(f"a model is text or a ProbLog program, not {type(program).__name__}")
    # ProbLog's own writer leaves out brackets that matter.
    terms = (Parser(Source(_NAME, _canonical(clause))).only_term() for clause in clauses)
    return Source(_NAME, "".join(f"{show(term)} .\n" for term in terms))


def _canonical(term: Any) -> str:
    """With every operator before its operands."""
    match term:
        case AnnotatedDisjunction():
            *others, heads = map(_canonical, term.heads)
            for head in reversed(others):
                heads = f"';'({head},{heads})"
            return heads if term.body is None else f"':-'({heads},{_canonical(term.body)})"
        case Clause() if term.head.functor == "_directive":
            return f"':-'({_canonical(term.body)})"
        case Constant() | Var():
            return str(term.functor)
        case Term() if term.probability is not None:
            return f"'::'({_canonical(term.probability)},{_plain(term)})"
        case Term():
            return _plain(term)
        case int() | float():
            return str(term)
        case None:
            return "_"
    raise InputError(f"a ProbLog program is made of terms, but it has {term!r}")


def _plain(term: Any) -> str:
    if term.functor == "." and term.arity == 2:
        items = []
        while isinstance(term, Term) and term.functor == "." and term.arity == 2:
            items.append(_canonical(term.args[0]))
            term = term.args[1]
        return f"[{','.join(items)}|{_canonical(term)}]"
    name = "\\+" if isinstance(term, Not) else str(term.functor)
    if not (len(name) > 1 and name[0] == name[-1] == "'"):
        name = show(name)
    elif "\\" in name and not any(map(str.isalnum, name)):  # an operator, such as '\='
        name = show(name[1:-1])
    name = {",": "','", "|": "'|'"}.get(name, name)
    return f"{name}({','.join(map(_canonical, term.args))})" if term.args else name
