"""What to say when a predicate without clauses is called."""

from cprbn.cplogic.headings import ONLY_ATOMS, Heading
from cprbn.cplogic.imports import missing_libraries
from cprbn.errors import InputError, Place
from cprbn.program.builtins import BUILTINS
from cprbn.program.goals import calls
from cprbn.program.rules import Program
from cprbn.program.terms import Predicate, predicate
from cprbn.program.writer import show_predicate

_REASONS = {
    "!": "the cut (!) is not supported: use ( Condition -> Then ; Else )",
    "cut": "{} needs  :- use_module(library(cut)).",
    "aggregate": "{} is not supported, but for aggregate/5 of ProbLog's library(aggregate)",
    "msw": "PRISM switches (msw) are not supported",
    "*->": "the soft cut (*->) is not supported: use ( Condition -> Then ; Else )",
    **dict.fromkeys(("setof", "bagof"), "{} is not supported: use findall/3 and sort/2"),
    **dict.fromkeys(
        ("consult", "use_module", "ensure_loaded"), "{} works only as a directive, not in a rule"
    ),
    **dict.fromkeys(
        ("assert", "asserta", "assertz", "retract", "retractall", "recorda", "recordz"),
        "{} is not supported: a theory cannot change while it runs",
    ),
    **dict.fromkeys(
        ("prob", "subquery", "subquery_in_scope"),
        "{} is not supported: a rule cannot ask for a probability",
    ),
    **dict.fromkeys(
        (
            *(
                "aggregate_all",
                "clause",
                "possible",
                "try_call",
            ),
            *("call_nc", "call_in_scope", "create_scope", "find_scope", "sample_uniform1"),
            *("subsumes_term", "subsumes_chk", "numbervars", "varnumbers", "copy_term", "error"),
            *("scanl", "convlist", "enum_groups", "=@=", "\\=@=", "=>", "cmd_args", "nocache"),
        ),
        "{} is not supported",
    ),
}


def is_empty(key: Predicate, program: Program) -> bool:
    """Whether a predicate without clauses is simply false."""
    return key in program.declared or (program.unknown_fails and key[0] not in _REASONS)


def unknown_predicate(key: Predicate, program: Program, place: Place | None) -> InputError:
    name, shown = key[0], show_predicate(key)
    place = place and place.narrow(name)
    known = {predicate(head) for rule in program.rules for head in rule.heads} | program.declared
    others = sorted(other for other in known if other[0] == name)
    if name in _REASONS and not others:
        return InputError(_REASONS[name].format(shown), place)
    if not others:
        from difflib import get_close_matches

        known = (known - program.unlisted) | {k for k in BUILTINS if k[0].isalpha()}
        close = get_close_matches(name, {other for other, _ in known}, n=1, cutoff=0.7)
        others = sorted(k for k in known if k[0] in close)
        others = [other for other in others if other[1] == key[1]] or others
    hints = [f"Did you mean {' or '.join(map(show_predicate, others[:3]))}?"] if others else []
    if place and isinstance(place.source, Heading):
        hints.append(ONLY_ATOMS)
    else:
        hints += [*_about_tables(name, program), *_about_libraries(program)]
    advice = "\n".join(hints) or f"If it is meant to be empty, declare it with  :- dynamic {shown}."
    return InputError(f"{shown} has no clauses", place, advice)


def _about_tables(name: str, program: Program) -> list[str]:
    """Those that may have been meant: they have this name, or no rule calls them."""
    called = {predicate(atom) for rule in program.rules if rule.body for atom in calls(rule.body)}
    tables = {
        rule.place.source.name: predicate(rule.heads[0])
        for rule in program.rules
        if rule.place and rule.place.source.name.lower().endswith(".csv")
    }
    lines = [
        f"{file} defines {show_predicate(key)}."
        for file, key in tables.items()
        if key[0] == name or key not in called
    ]
    rule = "A table's name is its predicate, and each column but `probability` is an argument."
    return [*lines[:5], rule] if lines else []


def _about_libraries(program: Program) -> list[str]:
    names = " or ".join(f"library({name})" for name in missing_libraries(program)[:5])
    return [f"It may be from {names}, which is not supported."] if names else []
