"""Put listed objects in place of the ranges of some sorts."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import count

from cprbn.lift.program.classes import Survey
from cprbn.lift.program.sorts import span_of
from cprbn.program.goals import Body, map_calls
from cprbn.program.rules import Program, Rule, definitions
from cprbn.program.terms import Atom, Predicate, Term, Var


def with_listed_ranges(
    found: Survey, sorts: Collection[int], objects: Callable[[range, int], Iterable[Term]]
) -> Program:
    """The survey's rules in their order, and then facts for the `objects` of each range."""
    program, numbers = found.program, count()
    defined = definitions((*program.rules, *found.facts))
    facts: list[Rule] = []
    declared: list[Predicate] = []

    def listed(number: int, goal: Atom) -> Atom:
        span = span_of(goal, found.sorts.clauses[number].body, defined)
        if span is None:
            return goal
        variable = goal[3]
        assert isinstance(variable, Var)
        if (sort := found.sorts.of_variables(number)[variable]) not in sorts:
            return goal
        declared.append((name := f"$some_range{len(declared)}", 1))
        facts.extend(Rule(((name, term),)) for term in objects(span, sort))
        return (name, variable)

    def changed(body: Body) -> Body:
        """Is called in the order of the sorts' clauses."""
        return map_calls(body, partial(listed, next(numbers)))

    rules = [rule._replace(body=changed(rule.body)) for rule in program.rules]
    queries = tuple(query._replace(body=changed(query.body)) for query in program.queries)
    evidence = tuple(seen._replace(body=changed(seen.body)) for seen in program.evidence)
    return program._replace(
        rules=(*rules, *facts),
        queries=queries,
        evidence=evidence,
        declared=program.declared.union(declared),
    )
