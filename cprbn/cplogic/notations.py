"""What ProbLog's aggregate, collect and cut libraries add to the way that a clause reads."""

from collections.abc import Collection, Iterator, Sequence

from cprbn.errors import InputError
from cprbn.program.goals import CONTROL
from cprbn.program.rules import Rule
from cprbn.program.terms import (
    Predicate,
    Term,
    Var,
    arguments,
    is_compound,
    is_ground,
    make_list,
    predicate,
    standard_order,
)
from cprbn.program.writer import show

BUNDLED = ("aggregate", "collect", "cut")
AGGREGATED = "$aggregated"  # the parser's term for avg<X>
RANKS = ("$clause_ranks", 3)


def expanded(clause: Term, libraries: Collection[str]) -> Term:
    match clause:
        case (":-" | "<-" as neck, head, body):
            clause = (
                neck,
                *_aggregating(head, _collecting(body) if "collect" in libraries else body),
            )
    pending = [clause] if "aggregate" in libraries else []
    for term in pending:
        if isinstance(term, tuple):
            if term[0] == AGGREGATED:
                raise InputError(
                    f"{term[1]}<...> must be the last argument of a certain rule's head"
                )
            pending += term[1:]
    return clause


def _aggregating(head: Term, body: Term) -> tuple[Term, Term]:
    """`mean(Group, avg<X>) :- Body` has one result for each group."""
    match head:
        case (":", scope, inner):
            inner, body = _aggregating(inner, body)
            return (":", scope, inner), body
        case (name, *group, (marker, function, value)) if marker == AGGREGATED:
            key, result = make_list(group), Var("_#result")
            return (name, *group, result), (
                "aggregate",
                function,
                value,
                key,
                body,
                (",", key, result),
            )
    return head, body


def _collecting(goal: Term) -> Term:
    """`Block => Group/name(X)` calls `collect_name(Block, Group, X)`."""
    match goal:
        case ("=>", block, collector):
            group: Term = "none"
            if isinstance(collector, tuple) and is_compound(collector, "/", 2):
                _, group, collector = collector
            if not isinstance(collector, str | tuple):
                raise InputError(f"=> needs a collector such as list(X, Xs), not {show(collector)}")
            name = f"collect_{predicate(collector)[0]}"
            return (name, _collecting(block), group, *arguments(collector))
        case (name, *parts) if (name, len(parts)) in CONTROL:
            return (name, *map(_collecting, parts))
    return goal


def clause_ranks(rules: Sequence[Rule], named: Collection[str]) -> Iterator[Rule]:
    """For `cut`: the first arguments in the heads of each predicate that is named, in order."""
    ranks: dict[Predicate, set[Term]] = {}
    for head in (head for rule in rules for head in rule.heads):
        if isinstance(head, tuple) and head[0] in named and is_ground(head[1]):
            ranks.setdefault(predicate(head), set()).add(head[1])
    for (name, arity), found in ranks.items():
        yield Rule(((RANKS[0], name, arity - 1, make_list(sorted(found, key=standard_order))),))
