"""The worlds of a theory without loops, in each of which it runs as plain Prolog.

This is the meaning of findall and if-then-else, which see the order and the number of proofs.
"""

from fractions import Fraction
from itertools import count, islice

from tests.oracles.terms import (
    COMPARISONS,
    IDENTITIES,
    NOT,
    Clause,
    applied,
    event_variables,
    fill,
    functor,
    is_variable,
    list_of,
    value,
    variables,
)
from tests.oracles.well_founded import World

MOST_STEPS = 10_000
LIBRARY = (
    Clause((("member", "X", (".", "X", "T")),)),
    Clause((("member", "X", (".", "Y", "T")),), (("member", "X", "T"),)),
    Clause((("append", "[]", "L", "L"),)),
    Clause((("append", (".", "X", "A"), "B", (".", "X", "C")),), (("append", "A", "B", "C"),)),
    Clause((("length", "[]", 0),)),
    Clause((("length", (".", "X", "T"), "N"),), (("length", "T", "M"), ("is", "N", ("+", "M", 1)))),
)


class OutOfScope(Exception):
    """The theory is too large to enumerate, or builds a cyclic term."""


class _Undecided(Exception):
    """The run needs the outcome of an event. Holds the event and its chances."""


def resolve(term, bindings):
    if isinstance(term, tuple):
        return tuple(resolve(part, bindings) for part in term)
    return resolve(bindings[term], bindings) if term in bindings else term


def unify(a, b, bindings):
    """The extended bindings, or None."""
    a, b = resolve(a, bindings), resolve(b, bindings)
    if a == b:
        return bindings
    if is_variable(a) or is_variable(b):
        variable, term = (a, b) if is_variable(a) else (b, a)
        if variable in variables(term):
            raise OutOfScope
        return {**bindings, variable: term}
    if not (isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b)):
        return None
    for left, right in zip(a, b):
        if (bindings := unify(left, right, bindings)) is None:
            break
    return bindings


def _totals(name, folds):
    """The result of an aggregate, if it has one. A sum of zero is the integer."""
    if name == "count":
        return [len(folds)]
    values = [value(fold[1]) for fold in folds]
    if name == "sum":
        return [sum(values) or 0]
    return [{"max": max, "min": min}[name](values)] if values else []


class _Prolog:
    def __init__(self, clauses, chosen, steps):
        self.clauses, self.chosen, self.steps = clauses, chosen, steps

    def fresh(self, term):
        step = next(self.steps)
        if step > MOST_STEPS:
            raise OutOfScope
        return {name: f"V{step}_{k}" for k, name in enumerate(variables(term))}

    def solve(self, goal, bindings):
        match resolve(goal, bindings):
            case (",",):
                yield bindings
            case (",", first, *rest):
                for found in self.solve(first, bindings):
                    yield from self.solve((",", *rest), found)
            case (";", *branches):
                for branch in branches:
                    yield from self.solve(branch, bindings)
            case ("if", test, then, otherwise):
                first = next(self.solve(test, bindings), None)
                taken = (otherwise, bindings) if first is None else (then, first)
                yield from self.solve(*taken)
            case ("once", inner):
                yield from islice(self.solve(inner, bindings), 1)
            case ("\\+", inner):
                yield from self.solve(("if", inner, "fail", (",",)), bindings)
            case ("forall", each, test):
                yield from self.solve((NOT, (",", each, (NOT, test))), bindings)
            case ("findall", template, inner, result):
                items = [resolve(template, found) for found in self.solve(inner, bindings)]
                copies = [fill(item, self.fresh(item)) for item in items]
                yield from self.solve(("=", result, list_of(copies)), bindings)
            case ("aggregate_all", fold, inner, result):
                pair = (fold, *variables(inner))
                answers = {resolve(pair, found) for found in self.solve(inner, bindings)}
                for total in _totals(functor(fold), [answer[0] for answer in answers]):
                    yield from self.solve(("=", result, total), bindings)
            case ("call", closure, *extra):
                yield from self.solve(applied(closure, extra), bindings)
            case ("=", a, b):
                if (found := unify(a, b, bindings)) is not None:
                    yield found
            case ("is", result, expression):
                yield from self.solve(("=", result, value(expression)), bindings)
            case ("var", term):
                yield from [bindings] * is_variable(term)
            case (name, a, b) if name in IDENTITIES:
                yield from [bindings] * IDENTITIES[name](a, b)
            case (name, a, b) if name in COMPARISONS:
                yield from [bindings] * COMPARISONS[name](value(a), value(b))
            case atom:
                yield from self._call(atom, bindings)

    def _call(self, atom, bindings):
        for number, clause in enumerate(self.clauses):
            for outcome, head in enumerate(clause.heads):
                if functor(head) != functor(atom):
                    continue
                heads, body, chances = fill(clause, self.fresh(clause))
                for found in self.solve((",", ("=", atom, heads[outcome]), *body), bindings):
                    names = variables(heads) + event_variables((",", *body))
                    if not chances or self._outcome(number, names, chances, found) == outcome:
                        yield found

    def _outcome(self, number, names, chances, bindings):
        row = resolve(tuple(names), bindings)
        event = (number, tuple(None if is_variable(term) else term for term in row))
        if event not in self.chosen:
            raise _Undecided(event, [value(resolve(chance, bindings)) for chance in chances])
        return self.chosen[event]


def worlds(clauses, goals):
    """Run the goals, and split the world whenever they meet an event that is not yet decided."""
    pending, steps = [({}, Fraction(1))], count()
    while pending:
        chosen, chance = pending.pop()
        prolog = _Prolog(clauses + LIBRARY, chosen, steps)
        try:
            true = {resolve(goal, found) for goal in goals for found in prolog.solve(goal, {})}
        except _Undecided as undecided:
            event, chances = undecided.args
            shares = enumerate([*chances, 1 - sum(chances)])
            pending += [({**chosen, event: k}, chance * share) for k, share in shares if share]
        else:
            yield World(chance, true, set())
