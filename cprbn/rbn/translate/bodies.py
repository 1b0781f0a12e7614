"""Conditions as the body of a rule, in an order in which each goal has the values that it needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from cprbn.program import goals
from cprbn.program.formulas import NOISY_OR
from cprbn.program.goals import FAIL, Body, all_variables, map_calls
from cprbn.program.rules import Rule, fresh_name
from cprbn.program.terms import Atom, Term, Var, substitute, variables
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.describe import written_name
from cprbn.rbn.meaning.sorts import is_implied
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.read.data import BOOLEAN
from cprbn.rbn.translate.algebra import conditions_of
from cprbn.rbn.translate.domain import Domain
from cprbn.rbn.translate.names import Names


class Context(NamedTuple):
    """What a rule has so far."""

    given: tuple[Var, ...]  # bound by the caller
    ranging: tuple[Var, ...] = ()  # over the objects that pass the conditions
    conditions: tuple[f.Formula, ...] = ()  # Boolean

    def under(self, *conditions: f.Formula, binding: tuple[Var, ...] = ()) -> Context:
        more = [part for condition in conditions for part in conditions_of(condition)]
        return Context(self.given, self.ranging + binding, (*self.conditions, *more))

    @property
    def variables(self) -> tuple[Var, ...]:
        return self.given + self.ranging

    @property
    def is_impossible(self) -> bool:
        known = set(self.conditions)
        return f.FALSE in known or any(isinstance(c, f.Not) and c.operand in known for c in known)


class Bodies:
    def __init__(self, names: Names, domain: Domain, helper: Callable[[f.Formula], Atom]) -> None:
        """`helper` gives an atom that holds where a Boolean formula does."""
        self._names, self._domain, self._helper = names, domain, helper

    def body(self, context: Context, amounts: Mapping[f.Amount, Var]) -> Body:
        conditions = _without_implied_types(context.conditions)
        rigid = [condition for condition in conditions if traits(condition).rigid]
        bound, body = set(context.given), list[goals.Goal]()
        while not bound.issuperset(context.ranging):
            # Relations before types, as they have fewer tuples for the objects bound so far.
            able = [
                c for c in rigid if _binds(c, bound) >= f.free_variables(c).keys() - bound > set()
            ]
            if able:
                best = min(able, key=lambda c: (_is_type(c), bound.isdisjoint(f.free_variables(c))))
                rigid.remove(best)
                body += self.goals(best)
                bound.update(f.free_variables(best))
            else:
                variable = next(v for v in context.ranging if v not in bound)
                body.append(self._domain.any_object(variable))
                bound.add(variable)
        body += [goal for condition in rigid for goal in self.goals(condition)]
        for amount, value in amounts.items():
            body.append(self._domain.amount(amount, value, _is_listed(amount, context.conditions)))
        return (*body, *(goal for c in conditions if not traits(c).rigid for goal in self.goals(c)))

    def goals(self, condition: f.Formula) -> Body:
        return tuple(goal for part in conditions_of(condition) for goal in self._goal(part))

    def _goal(self, condition: f.Formula) -> Body:
        match condition:
            case f.Number():
                return FAIL
            case f.Read(relation, arguments, value):
                return (self._names.uncertain(relation, arguments, value),)
            case f.Given():
                return (self._domain.given(condition),)
            case f.Same(pair):
                return (("=", *pair),)
            case f.Coin(atom):
                return (atom,)
            case f.Not(inner) if len(conditions_of(inner)) == 1:
                return (goals.Not(self._goal(inner)),)
            case f.Not(inner):
                return (goals.Not((self._helper(inner),)),)
        if _is_union(condition):
            return (goals.Or(tuple(map(self.goals, f.operands_of(condition, NOISY_OR) or ()))),)
        return (self._helper(condition),)


def _is_union(condition: f.Formula) -> bool:
    """Whether it is a choice among input relations that is short enough to write out."""
    branches = f.operands_of(condition, NOISY_OR) or ()
    parts = [part for branch in branches for part in conditions_of(branch)]
    return 0 < len(branches) <= 4 and all(isinstance(part, f.Given | f.Same) for part in parts)


def _is_type(condition: f.Formula) -> bool:
    given = condition.relation if isinstance(condition, f.Given) else None
    return given is not None and given.arity == 1 and given.kind == BOOLEAN


def _without_implied_types(conditions: Iterable[f.Formula]) -> list[f.Formula]:
    kept = list(dict.fromkeys(conditions))
    for typed in [condition for condition in kept if isinstance(condition, f.Given)]:
        others = [other for other in kept if other != typed]
        if _is_type(typed) and is_implied(typed, others):
            kept = others
    return kept


def _binds(condition: f.Formula, bound: set[Var]) -> set[Var]:
    """The variables that a condition's goals have bound when they succeed."""
    found = set(f.free_variables(condition))
    if isinstance(condition, f.Given):
        return found
    if isinstance(condition, f.Same):
        return (
            found
            if any(not isinstance(a, Var) or a in bound for a in condition.arguments)
            else set()
        )
    if not _is_union(condition):
        return set()
    for branch in f.operands_of(condition, NOISY_OR) or ():
        so_far = set(bound)
        for part in conditions_of(branch):
            if not f.free_variables(part).keys() <= so_far | _binds(part, so_far):
                return set()
            so_far.update(f.free_variables(part))
        found &= so_far
    return found


def _is_listed(amount: f.Amount, conditions: Sequence[f.Formula]) -> bool:
    relation, arguments = amount.relation, amount.arguments
    if f.Given(relation, arguments) in conditions:
        return True
    return relation.arity == 1 and is_implied(f.Given(relation, arguments), conditions)


def with_readable_variables(rule: Rule) -> Rule:
    """The model's own names for them, as far as Prolog allows."""
    taken: set[str] = set()
    terms: tuple[Term, ...] = (*rule.heads, *(rule.annotations or ()))
    names = {
        variable: Var(fresh_name(_capitalised(written_name(variable)), taken))
        for variable in variables(terms) | all_variables(rule.body)
    }
    return rule._replace(
        heads=tuple(substitute(head, names) for head in rule.heads),
        body=map_calls(rule.body, lambda atom: substitute(atom, names)),
        annotations=rule.annotations and tuple(substitute(a, names) for a in rule.annotations),
    )


def _capitalised(name: str) -> str:
    plain = "".join(c if c.isascii() and c.isalnum() else "_" for c in name)
    return plain[0].upper() + plain[1:] if plain[0].isalpha() else f"V{plain}"
