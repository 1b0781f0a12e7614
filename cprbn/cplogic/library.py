"""Add the library predicates that a program may call."""

from collections.abc import Iterator
from pathlib import Path

from cprbn.cplogic.notations import RANKS, clause_ranks
from cprbn.cplogic.reader import read_program
from cprbn.errors import Source
from cprbn.graphs import reachable
from cprbn.program.builtins import is_builtin, is_metacall
from cprbn.program.goals import Body, Findall, body_of, calls, map_calls, walk
from cprbn.program.rules import Program, definitions, fresh_name
from cprbn.program.terms import Atom, Predicate, Term, arguments, make_atom, predicate


def with_library(program: Program) -> Program:
    """The library keeps to its own helpers, even where the program defines the same predicates."""
    defined = {predicate(head) for rule in program.rules for head in rule.heads} | program.declared
    bodies = [rule.body for rule in program.rules if rule.body]
    bodies += [query.body + body_of(query.goal) for query in program.queries]
    bodies += [seen.body + body_of(seen.goal) for seen in program.evidence]
    called = {predicate(atom) for body in bodies for atom in calls(body)}
    if all(key in defined or (is_builtin(key) and not is_metacall(key)) for key in called):
        return program
    files = ["library.pl", *(f"bundled/{name}.pl" for name in sorted(program.libraries))]
    text = "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in files)
    given = read_program([(Source("library", text), None)]).rules
    if "cut" in program.libraries:
        given += tuple(
            clause_ranks(program.rules, set(_names([t for b in bodies for t in _data(b)])))
        )
    library = definitions(given)

    def callees(key: Predicate) -> list[Predicate]:
        return [predicate(atom) for rule, _ in library.get(key, ()) for atom in calls(rule.body)]

    wanted = {key for key in called if key in library and key not in defined}
    if any(map(is_metacall, called.union(reachable(wanted, callees)))):
        # A goal can be put together from any name that the program mentions.
        terms = [term for body in bodies for term in _terms(body)]
        names = set(_names(terms + [head for rule in program.rules for head in rule.heads]))
        wanted |= {key for key in library if key[0] in names and key not in defined}
    reached = set(reachable(wanted, callees))
    needed = [key for key in library if key in reached]
    taken = {name for name, _ in (*defined, *library)}
    renamed = {key: fresh_name(f"library_{key[0]}", taken) for key in needed if key in defined}

    def rename(atom: Atom) -> Atom:
        name = renamed.get(predicate(atom))
        return make_atom(name, arguments(atom)) if name else atom

    rules = [
        rule._replace(heads=(rename(rule.heads[0]),), body=map_calls(rule.body, rename), place=None)
        for key in needed
        for rule, _ in library[key]
    ]
    added = {predicate(rule.heads[0]) for rule in rules}
    return program._replace(
        rules=(*program.rules, *rules),
        declared=program.declared | ({RANKS} & reached),
        unlisted=program.unlisted | added,
        supplied=program.supplied | added,
    )


def _terms(body: Body) -> Iterator[Term]:
    for goal in walk(body):
        if isinstance(goal, Findall):
            yield goal.template
        elif isinstance(goal, tuple):
            yield goal


def _data(body: Body) -> Iterator[Term]:
    return (term for atom in calls(body) for term in arguments(atom))


def _names(terms: list[Term]) -> Iterator[str]:
    while terms:
        term = terms.pop()
        if isinstance(term, tuple):
            terms += term
        elif isinstance(term, str):
            yield term
