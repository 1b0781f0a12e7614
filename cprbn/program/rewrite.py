"""Inhibition and intervention, as rewrites into ordinary rules."""

from collections.abc import Iterable, Sequence

from cprbn.errors import InputError
from cprbn.program.goals import Body, Not, calls
from cprbn.program.rules import Intervention, Program, Rule, fresh_name
from cprbn.program.terms import (
    Atom,
    Predicate,
    arguments,
    general_atom,
    is_compound,
    is_ground,
    make_atom,
    matches,
    predicate,
)
from cprbn.program.writer import show

Names = dict[Predicate, str]


def without_inhibition(program: Program) -> Program:
    """An atom that some head negates holds if it is caused and not inhibited."""
    negated = {
        predicate(head[1]): rule.place
        for rule in program.rules
        for head in rule.heads
        if is_compound(head, "\\+", 1)
    }
    if not negated:
        return program
    caused, inhibited = _new_names(program, negated, "caused", "inhibited")

    def renamed(head: Atom) -> Atom:
        inhibits = is_compound(head, "\\+", 1)
        return _rename(head[1], inhibited) if inhibits else _rename(head, caused)

    rules = [rule._replace(heads=tuple(map(renamed, rule.heads))) for rule in program.rules]
    for key, place in negated.items():
        atom = general_atom(key)
        body = (_rename(atom, caused), Not((_rename(atom, inhibited),)))
        rules.append(Rule((atom,), body, place))
    return _with_helpers(program, rules, caused, inhibited)


def intervene(program: Program, interventions: Sequence[Intervention], when: Body = ()) -> Program:
    """Strike each atom from every head, its share going to no other, and fix its value.

    In a world where `when` fails, nothing changes.
    """
    if not interventions:
        return program
    values: dict[Atom, bool] = {}
    for atom, value, place in interventions:
        if values.setdefault(atom, value) != value:
            raise InputError(f"{show(atom)} is forced both true and false", place)
    places = {predicate(atom): place for atom, _, place in interventions}
    unforced, forced = _new_names(program, places, "unforced", "forced")
    general: dict[Predicate, None] = {}  # some struck head stands for other atoms too

    def struck(head: Atom) -> Atom:
        if predicate(head) not in places or not any(matches(head, atom, {}) for atom in values):
            return head
        if not is_ground(head):
            general[predicate(head)] = None
        return _rename(head, unforced)

    rules = [rule._replace(heads=tuple(map(struck, rule.heads))) for rule in program.rules]
    for key in general:
        atom = general_atom(key)
        body = (Not((_rename(atom, forced),)), _rename(atom, unforced))
        rules.append(Rule((atom,), body, places[key]))
    for atom, value in values.items():
        place = places[predicate(atom)]
        if predicate(atom) in general:
            rules.append(Rule((_rename(atom, forced),), when, place))
        elif when:
            rules.append(Rule((atom,), (Not(when), _rename(atom, unforced)), place))
        if value:
            rules.append(Rule((atom,), when, place))
    program = program._replace(declared=program.declared.union(places))
    return _with_helpers(program, rules, unforced, forced)


def names_in(program: Program) -> set[str]:
    """Those of the predicates that its rules mention."""
    return {predicate(a)[0] for rule in program.rules for a in (*rule.heads, *calls(rule.body))}


def _new_names(program: Program, keys: Iterable[Predicate], *prefixes: str) -> list[Names]:
    taken = names_in(program)
    return [{key: fresh_name(f"{prefix}_{key[0]}", taken) for key in keys} for prefix in prefixes]


def _rename(atom: Atom, names: Names) -> Atom:
    name = names.get(predicate(atom))
    return atom if name is None else make_atom(name, arguments(atom))


def _with_helpers(program: Program, rules: list[Rule], *helpers: Names) -> Program:
    added = {(name, key[1]) for names in helpers for key, name in names.items()}
    return program._replace(
        rules=tuple(rules),
        declared=program.declared | added,
        unlisted=program.unlisted | added,
    )
