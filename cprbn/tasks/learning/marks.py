"""The probabilities that a CP-theory marks with t(...), and where they stand in its text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cprbn.cplogic.tokens import SYNONYMS, TOKEN
from cprbn.errors import Error, InputError, Place
from cprbn.program.formulas import apply, unknown
from cprbn.program.probabilities import distribution, is_mark
from cprbn.program.rules import Program, Rule
from cprbn.program.terms import Real, Term
from cprbn.tasks.learning.filling import filled, numeral
from cprbn.tasks.learning.problem import Head, Unknown


class Marked(NamedTuple):
    program: Program  # with an unknown in place of each mark
    unknowns: list[Unknown]
    heads: list[Head]
    places: list[Place]  # of each unknown

    def texts(self, values: Sequence[float | None]) -> list[str]:
        changes = [(at, numeral(x)) for at, x in zip(self.places, values) if x is not None]
        return [filled(self.places[0].source, changes)]


def marked(program: Program) -> Marked:
    found, rules = Marked(program, [], [], []), []
    for rule in program.rules:
        try:
            is_marked = any(map(is_mark, rule.annotations or ()))
            rules.append(_with_unknowns(rule, found) if is_marked else rule)
        except Error as error:
            raise error.at(rule.place) from None
    for place in found.places:
        if place.source != found.places[0].source:
            message = (
                f"t(...) is in {found.places[0].source.name} too, and only one file is written"
            )
            raise InputError(message, place, "Move the rules to be learnt into one file.")
    return found._replace(program=program._replace(rules=tuple(rules)), unknowns=_named(found))


def _with_unknowns(rule: Rule, found: Marked) -> Rule:
    """Adds the rule's unknowns to those found."""
    assert rule.annotations and rule.place
    others = [0 if is_mark(term) else term for term in rule.annotations]
    fixed = distribution(rule.heads, others, found.program.dialect, computed=False)
    first, terms = len(found.unknowns), list[Term](map(Real, fixed.chances))
    for k, term in enumerate(rule.annotations):
        if is_mark(term):
            terms[k], start = apply(unknown(0, 1), len(found.unknowns)), term[1]
            found.unknowns.append(
                Unknown(start.head, 0, 1, float(start) if start.is_given else None)
            )
    found.heads.append(Head(tuple(range(first, len(found.unknowns))), fixed.rest))
    found.places.extend(_places(rule.place))
    del found.places[len(found.unknowns) :]  # any others are in the body
    if len(found.places) < len(found.unknowns):
        raise InputError("write each probability to be learnt as t(_)::atom or atom:t(_)")
    return rule._replace(annotations=tuple(terms))


def _places(clause: Place) -> Iterator[Place]:
    """Of each t(...) that stands before `::`, or after the last colon of a head that has none."""
    tokens: list[tuple[str, int, int]] = []
    while (end := tokens[-1][2] if tokens else clause.start) < clause.end:
        match = TOKEN.match(clause.source.text, end)
        assert match and match.lastgroup
        text = match[match.lastgroup]
        tokens.append((SYNONYMS.get(text, text), *match.span(match.lastgroup)))
    texts, is_annotated = [token[0] for token in tokens], False
    for k, text in enumerate(texts):
        is_annotated = text not in (";", "|") and (is_annotated or text.startswith("::"))
        if text in ("t", "'t'") and texts[k + 1] == "(":
            last, depth = k + 1, 1
            while depth:
                last += 1
                depth += (texts[last] == "(") - (texts[last] == ")")
            before = next((text for text in reversed(texts[:k]) if text != "("), "")
            after = next(text for text in texts[last + 1 :] if text != ")")
            is_scope = is_annotated or re.match(":(?!-)", after)
            if after.startswith("::") or (before == ":" and not is_scope):
                yield Place(clause.source, tokens[k][1], tokens[last][2])


def _named(found: Marked) -> list[Unknown]:
    """By their heads, with as much of their places as tells them apart."""
    names = [
        (x.name, f"{x.name} (line {at.line})", f"{x.name} (line {at.line}, column {at.column})")
        for x, at in zip(found.unknowns, found.places)
    ]
    uses = Counter(name for options in names for name in options)
    return [
        x._replace(name=next(name for name in options if uses[name] == 1))
        for x, options in zip(found.unknowns, names)
    ]
