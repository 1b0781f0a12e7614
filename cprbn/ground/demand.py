"""Ground all that some goals depend on, each rule by the quickest grounder that can take it."""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Literal

from cprbn.errors import Error, InputError, Place
from cprbn.ground.builder import Builder
from cprbn.ground.datalog.magic import Rewriting
from cprbn.ground.datalog.survey import literal_of, survey
from cprbn.program.goals import Goal
from cprbn.program.modes import modal_predicates
from cprbn.program.rules import Definitions, Program, Rule, definitions
from cprbn.program.terms import Atom, Predicate, is_ground, predicate, variables
from cprbn.program.writer import show

if TYPE_CHECKING:
    from cprbn.ground.prolog.grounder import PrologGrounder

# `problog` keeps clingo out, so that tests can hold the two against each other.
Grounder = Literal["auto", "problog"]
Roots = Mapping[Atom, Place | None]


def ground_roots(program: Program, roots: Roots, grounder: Grounder = "auto") -> Builder:
    """Afterwards, every possible instance of each root is an atom with all its causes."""
    defined, modal = definitions(program.rules), modal_predicates(program.rules)
    if grounder == "auto" and (builder := _bottom_up(program, defined, modal, roots)):
        return builder
    builder = Builder(program.dialect)
    _top_down(_prolog(program, defined, modal, builder), roots)
    return builder


def _prolog(
    program: Program, defined: Definitions, modal: set[Predicate], builder: Builder
) -> PrologGrounder:
    depth = sys.getrecursionlimit()
    from cprbn.ground.prolog.grounder import PrologGrounder

    sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))  # importing ProbLog resets it
    return PrologGrounder(program, defined, modal, builder)


def _top_down(prolog: PrologGrounder, roots: Roots) -> None:
    for root, place in roots.items():
        for answer in prolog.answers(root, place):
            if not is_ground(answer):
                raise InputError(
                    f"{show(answer)} can hold whatever its unbound variable is, "
                    "so its instances cannot be listed",
                    place,
                    "Ask about ground atoms, or bind the variable in the rule.",
                )


def _bottom_up(
    program: Program, defined: Definitions, modal: set[Predicate], roots: Roots
) -> Builder | None:
    """None if anything goes wrong on clingo, which may try goals that Prolog would not reach."""
    builder = Builder(program.dialect)
    prolog = cache(lambda: _prolog(program, defined, modal, builder))
    found = survey(program, defined, list(dict.fromkeys(map(predicate, roots))))
    rewriting = Rewriting(defined, found, modal)
    others = rewriting.demand(root for root in roots if predicate(root) not in found.tables)
    if rewriting.lines:
        from cprbn.ground.datalog.grounder import Endless, run

        try:
            run(rewriting, builder, lambda goal: prolog().answers(goal, None))
        except Error as error:
            # Only clingo grounds formulas. The rules that have them are all function-free.
            formulas = any(rule.role for rule in program.rules)
            if formulas or (isinstance(error, Endless) and not rewriting.negates):
                raise
            return None
    if others:
        _top_down(prolog(), {root: roots[root] for root in others})
    _add_ground_rules(builder, defined, roots, lambda key: key in found.tables)
    return builder


def _add_ground_rules(
    builder: Builder, defined: Definitions, roots: Roots, is_table: Callable[[Predicate], bool]
) -> None:
    """Ground rules are their own instances. Add those for each atom met, as it is met."""

    @cache
    def rules_by_head(key: Predicate) -> dict[Atom, list[Rule]]:
        found: dict[Atom, list[Rule]] = {}
        every = is_table(key)
        for rule, position in defined.get(key, ()):
            if every or rule.is_fact():
                found.setdefault(rule.heads[position], []).append(rule)
        return found

    def numbered(goal: Goal) -> int:
        literal = literal_of(goal)
        assert literal
        return builder.atom(literal[0]) if literal[1] else -builder.atom(literal[0])

    for key in dict.fromkeys(predicate(root) for root in roots if variables((root,))):
        for head in rules_by_head(key):
            builder.atom(head)
    for root in filter(is_ground, roots):
        builder.atom(root)
    added: set[int] = set()
    for atom in builder.names:  # which grows meanwhile
        for rule in rules_by_head(predicate(atom)).get(atom, ()) if atom is not None else ():
            if id(rule) not in added:
                added.add(id(rule))
                body = tuple(map(numbered, rule.body))
                if rule.annotations:
                    builder.fire(rule, (), rule.heads, body)
                else:
                    builder.define(builder.atom(rule.heads[0]), body, rule)
