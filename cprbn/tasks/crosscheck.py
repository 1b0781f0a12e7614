"""Our answers beside stock ProbLog's."""

import math
from collections.abc import Callable
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import Error, InputError
from cprbn.export.problog.syntax import write_rule
from cprbn.export.problog.translate import translation
from cprbn.limits import Limits
from cprbn.program.goals import is_plain
from cprbn.program.rules import Observation, Program, Query, Rule
from cprbn.program.terms import Term
from cprbn.tasks.marginals import Answer, in_natural_order
from cprbn.tasks.prepare import plain_facts
from cprbn.tasks.results import Compared, Comparison

DEFAULT_SECONDS = 60.0  # for ProbLog, which may never finish
TOLERANCE = 1e-6  # relative, so that a small probability read as 0 is a difference
_ROUNDING_AT_ZERO = 1e-14


class StockAnswer(NamedTuple):
    marginals: dict[str, float]
    source: str
    failure: Error | None = None


class _Task(NamedTuple):
    source: str
    text: str
    queries: str | None  # in place of the text's own
    original: Callable[[Term], Term]  # our goal for one of ProbLog's


def compare(ours: Answer, theirs: Callable[[Limits], StockAnswer], limits: Limits) -> Comparison:
    """`theirs` runs `stock_answer` in a child process under the limits given to it."""
    try:
        found, source, failure = theirs(limits._replace(seconds=limits.seconds or DEFAULT_SECONDS))
    except Error as error:
        found, source, failure = {}, "model", error
    if failure:
        rows = [Compared(atom, chance, None, False) for atom, chance in ours.marginals.items()]
        return Comparison(rows, source, failure)
    # Each side may leave out the instances of a query that cannot hold.
    only_theirs = {atom: 0.0 for atom, chance in found.items() if chance}
    rows = [
        _row(atom, chance, found.get(atom, 0.0))
        for atom, chance in in_natural_order(only_theirs | ours.marginals).items()
    ]
    return Comparison(rows, source, None)


def _row(atom: str, ours: float, theirs: float) -> Compared:
    slack = 0.0 if ours else _ROUNDING_AT_ZERO
    return Compared(
        atom, ours, theirs, math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=slack)
    )


def stock_answer(program: Program, limits: Limits) -> StockAnswer:
    """ProbLog with no guard but the sandbox. Runs in the child process, under its limits."""
    from cprbn.engines.problog.stock import describe, parses, stock_marginals

    progress.report("running ProbLog")
    task = _own_text(program)
    if task is None or not parses(task.text):
        translated = translation(program)
        task = _Task("translation", translated.text, None, translated.original)
    try:
        found = {task.original(goal): p for goal, p in stock_marginals(task.text, task.queries)}
    except MemoryError:
        raise
    except Exception as error:  # ProbLog fails in many ways besides its own errors
        return StockAnswer({}, task.source, InputError(describe(error)))
    unasked = plain_facts(program)
    labelled = {program.label(goal): p for goal, p in found.items() if goal not in unasked}
    return StockAnswer(labelled, task.source)


def _own_text(program: Program) -> _Task | None:
    """The user's text with the caller's question, if ProbLog can be asked that as it stands."""
    text = program.problog_text
    if text is None:
        return None

    def is_added(part: Query | Observation) -> bool:
        return not part.place or part.place.source.text != text

    queries = [query.goal for query in program.queries if query.implied or is_added(query)]
    evidence = [seen for seen in program.evidence if is_added(seen)]
    atoms = [*map(_unsigned, queries), *(seen.goal for seen in evidence)]
    if not all(map(is_plain, atoms)):
        return None
    facts = [write_rule(Rule((("evidence", seen.goal, seen.value),))) for seen in evidence]
    asked = [write_rule(Rule((("query", _as_reported(goal)),))) for goal in queries]
    written = {_as_reported(query.goal): query.goal for query in program.queries}
    whole = "\n".join([text, *facts])
    return _Task("file", whole, "\n".join(asked) or None, lambda goal: written.get(goal, goal))


def _as_reported(goal: Term) -> Term:
    """ProbLog reports every negation with the same symbol."""
    return goal if _unsigned(goal) == goal else ("\\+", _unsigned(goal))


def _unsigned(goal: Term) -> Term:
    match goal:
        case ("\\+" | "not", negated):
            atom: Term = negated
            return atom
    return goal
