"""One parsed clause, in any of the three notations, as a rule, a query or an observation."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from cprbn.errors import InputError, Place
from cprbn.program.arithmetic import Dialect, evaluate, is_arithmetic
from cprbn.program.builtins import is_builtin
from cprbn.program.goals import CONTROL, Body, all_variables, body_of, calls
from cprbn.program.probabilities import Start, distribution, is_mark
from cprbn.program.rules import Observation, Query, Rule, check_truth
from cprbn.program.terms import (
    LIST,
    Atom,
    Real,
    Term,
    Var,
    arguments,
    is_compound,
    list_items,
    operands,
    predicate,
    substitute,
    variables,
)
from cprbn.program.writer import show, show_predicate

Annotated = tuple[Term, Term | None]  # a head and its probability

_SPREADS = ("uniform", "discrete", "finite")
_CONTINUOUS = {
    *("gaussian", "normal", "beta", "gamma", "dirichlet", "uniform_dens", "exponential"),
    *("poisson", "binomial", "geometric", "pascal", "negative_binomial", "multinomial", "user"),
}
_REFUSED_HEADS = {
    ("abducible", 1): "abduction (abducible) is not supported",
    ("-->", 2): "grammar rules (-->) are not supported: write the two list arguments out",
    ("=>", 2): "=> in a head (a utility, or single-sided unification) is not supported",
    ("~", 2): "distributional clauses (~) are not supported",
    (":=", 2): "distributional clauses (:=) are not supported",
}
_RESERVED = {*CONTROL, *_REFUSED_HEADS, ("::", 2), (":-", 2), ("<-", 2)}


def read_clause(term: Term, place: Place, dialect: Dialect) -> Rule | Query | Observation:
    body: Body = ()
    match term:
        case (":", head, Real() as chance) | ("::", Real() as chance, head):
            heads, annotations = (_head(head),), (chance,)
            known = distribution(heads, annotations, dialect, computed=False)
            return Rule(heads, body, place, annotations, known)
        case ("map_query", marked):
            return read_clause(marked, place, dialect)
        case (":-" | "<-", head, goals):
            term, body = head, body_of(goals)
    match term:
        case ("query", goal):
            return Query(checked_goal(goal), body, place)
        case ("evidence", goal):
            return Observation(checked_goal(goal), "true", body, place)
        case ("evidence", goal, value):
            if not isinstance(value, Var):
                check_truth(value, place)
            return Observation(checked_goal(goal), value, body, place)
        case (";" | ":" | "::", _, _):
            return _uncertain_rule(term, body, place, dialect)
    return Rule((_head(term),), body, place)


def checked_goal(term: Term) -> Term:
    """The term, if it can be called."""
    body_of(term)
    return term


def _uncertain_rule(term: Term, body: Body, place: Place, dialect: Dialect) -> Rule:
    parts = [found for part in operands(term, ";") for found in _annotated(part, body)]
    heads = tuple([_head(head) for head, _ in parts])
    annotations = tuple([chance for _, chance in parts if chance is not None])
    if len(annotations) < len(heads):
        if len(heads) == 1:
            return Rule(heads, body, place)
        bare = next(head for head, chance in parts if chance is None)
        raise InputError(f"{show(bare)} needs a probability, as it is one of several heads")
    if any(map(is_mark, annotations)):
        return Rule(heads, body, place, tuple(_marked(heads, annotations, body, dialect)))
    if variables(annotations):
        return Rule(heads, body, place, annotations)
    known = distribution(heads, annotations, dialect, computed=False)
    return Rule(heads, body, place, annotations, known)


def _annotated(term: Term, body: Body) -> list[Annotated]:
    match term:
        case (":", head, Real() | int() as chance):
            return [(head, chance)]
        case ("::", "?", _) | ("::", "decision", _):
            raise InputError("decision facts (?::) are not supported")
        case ("::", chance, head):
            return [(head, chance)]
        case ("\\+" | "not", (":", head, chance)):  # the negation binds less tightly
            return _annotated((":", ("\\+", head), chance), body)
        case (":", scope, (":", head, chance)) if _is_probability(chance, body):
            return _annotated((":", (":", scope, head), chance), body)
        case (":", head, (str(name), Var() as variable, values)) if name in _SPREADS:
            return _spread(head, name, variable, values, body)
        case (":", _, (str(name), Var(), *_)) if name in _CONTINUOUS or name in _SPREADS:
            raise InputError(f"the distribution {name} is not supported: only finite ones are")
        case (":", head, chance) if _is_probability(chance, body):
            return [(head, chance)]
    return [(term, None)]


def _is_probability(term: Term, body: Body) -> bool:
    """Whether what follows a colon is a probability. If not, the colon marks a ProbLog scope."""
    if isinstance(term, Var):
        return ("call", term) not in calls(body)
    return is_compound(term, "t", 1) or (not isinstance(term, str) and is_arithmetic(term))


def _marked(
    heads: Sequence[Atom], annotations: Sequence[Term], body: Body, dialect: Dialect
) -> Iterator[Term]:
    """The annotations, with a `Start` in each t(...)."""
    used = variables(heads) | all_variables(body)
    for head, term in zip(heads, annotations):
        if not is_mark(term):
            if variables([term]):
                raise InputError("a head with t(...) cannot have a variable probability too")
            yield term
            continue
        if term[2:]:
            raise InputError(
                f"{show(term)} asks for a probability for each instance, which is not supported",
                advice="Write t(_), and a rule for each instance that has its own.",
            )
        is_given = not isinstance(term[1], Var)
        if term[1] in used or (is_given and variables(term)):
            raise InputError(f"{show(term)} needs a number to start from, or _")
        value = evaluate(term[1], dialect) if is_given else 1 / (len(heads) + 1)
        if not 0 <= value <= 1:
            raise InputError(f"{show(term)} must start from a probability")
        start = Start(value)
        start.head, start.is_given = show(head), is_given
        yield ("t", start)


def _spread(head: Term, name: str, variable: Var, values: Term, body: Body) -> list[Annotated]:
    """One head for each value of cplint's `uniform`, `discrete` or `finite`."""
    items = list_items(values)
    if not items or any(variable in variables(arguments(atom)) for atom in calls(body)):
        raise InputError(
            f"{name} needs its values written as a list, and a variable that the body does not use"
        )
    if name == "uniform":
        items = tuple((":", item, ("/", 1, len(items))) for item in items)
    elif not all(is_compound(item, ":", 2) for item in items):
        raise InputError(f"{name} needs a list of Value:Probability")
    return [(substitute(head, {variable: value}), chance) for _, value, chance in items]


def _head(term: Term) -> Atom:
    if isinstance(term, tuple) and _is_free(term[0], len(term) - 1):
        return term
    if not isinstance(term, str | tuple) or term[:1] == (LIST,):
        advice = "A name that starts with a capital is a variable." if isinstance(term, Var) else ""
        raise InputError(f"{show(term)} cannot be the head of a clause", advice=advice)
    key = predicate(term)
    if key in (("\\+", 1), ("not", 1)):
        inhibited = _head(term[1])
        if is_compound(inhibited, "\\+", 1):
            raise InputError("a head cannot be negated twice")
        return ("\\+", inhibited)
    if key in _REFUSED_HEADS:
        raise InputError(_REFUSED_HEADS[key])
    if key == (",", 2):
        raise InputError(
            "a comma cannot join heads",
            advice="Use ; between alternatives, and a point in numbers, as in 0.5.",
        )
    if not _is_free(*key):
        raise InputError(f"{show_predicate(key)} is built in, and cannot be defined")
    return term


@lru_cache(maxsize=4096)
def _is_free(name: str, arity: int) -> bool:
    """Whether a theory may define a predicate."""
    key = (name, arity)
    return not (name == LIST or key in _RESERVED or is_builtin(key))
