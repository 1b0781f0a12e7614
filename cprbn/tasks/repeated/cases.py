"""The marginals under each row of evidence. Equal rows are worked out once."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from cprbn import progress
from cprbn.crew import crew
from cprbn.errors import Error, ImpossibleEvidence, InputError, LimitError
from cprbn.ground.question import ground
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Program
from cprbn.tasks.marginals import Answer, marginals
from cprbn.tasks.question import Question, pose
from cprbn.tasks.repeated.grounded import Grounded, grounded, is_reusable, may_lift
from cprbn.tasks.repeated.switched import Switched, Values

Outcome = Answer | Error  # the error is the row's own
Solver = Callable[[Sequence[Values]], list[Outcome]]

_NUMBERS_AT_ONCE = 4_000_000
_ROWS_AFRESH = 50  # in one piece of work
_NATIVE_FROM = 20  # rows


def answer_cases(
    program: Program,
    question: Question,
    count: int,
    rows: Sequence[Values],
    method: Method,
    limits: Limits,
) -> list[Outcome]:
    """A row says whether each of the last `count` observations holds, or has None."""
    program = program._replace(evidence=program.evidence + question.evidence)
    question = question._replace(evidence=())
    distinct = list(dict.fromkeys(rows))
    solve, size = _solver(program, question, count, distinct, method, limits)
    if crew().map is not map:
        _check_sendable(solve)
    size = max(1, min(size, -(-len(distinct) // crew().workers)))
    pieces = [distinct[start : start + size] for start in range(0, len(distinct), size)]
    outcomes: list[Outcome] = []
    for some in crew().map(solve, pieces):
        outcomes += some
        progress.report("answering the cases", len(outcomes) / len(distinct))
    return list(map(dict(zip(distinct, outcomes)).__getitem__, rows))


def _check_sendable(solve: Solver) -> None:
    try:
        pickle.dumps(solve)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"the model cannot be sent to an executor: {error}",
            advice="Define each combination function at the top level of a module.",
        ) from None


def _solver(
    program: Program,
    question: Question,
    count: int,
    rows: Sequence[Values],
    method: Method,
    limits: Limits,
) -> tuple[Solver, int]:
    """The way that shares the most among the rows, and how many to give it at a time."""
    ask = partial(_ask, program, question, count, method, limits)
    found = None
    # A counterfactual's program depends on its evidence.
    if not question.counterfactual and is_reusable(program, count, method):
        program = pose(program, question)
        if not (may_lift(program, method) and _lifts(ask, rows)):
            found = _grounded(program, count, method, limits)
    if found is None:
        return partial(_each, ask), _ROWS_AFRESH
    is_many = method.engine == "auto" and len(rows) >= _NATIVE_FROM
    switched = found.switched(method._replace(engine="native") if is_many else method, limits)
    if rows and found.pays(switched, rows, method, limits):
        size = _NUMBERS_AT_ONCE // (1 + switched.numbers_per_row())
        return partial(_together, found, switched), size
    return partial(_each, partial(found.afresh, method=method, limits=limits)), _ROWS_AFRESH


def _lifts(ask: Callable[[Values], Answer], rows: Sequence[Values]) -> bool:
    """Judged by the first row that has an answer."""
    answers = (found for found in _outcomes(ask, rows) if isinstance(found, Answer))
    first = next(answers, None)
    return first is None or first.engine == "lifted"


def _grounded(program: Program, count: int, method: Method, limits: Limits) -> Grounded | None:
    """None if a formula is too wide, or undefined, unless a row's evidence narrows it."""
    has_formulas = any(rule.role for rule in program.rules)
    with suppress(*(LimitError, InputError) if has_formulas else ()):
        return grounded(program, ground(program, assume=False), count, method, limits)
    return None


def _ask(
    program: Program, question: Question, count: int, method: Method, limits: Limits, row: Values
) -> Answer:
    cut = len(program.evidence) - count
    given = [
        seen._replace(value="true" if holds == (seen.value == "true") else "false")
        for seen, holds in zip(program.evidence[cut:], row)
        if holds is not None
    ]
    program = program._replace(evidence=(*program.evidence[:cut], *given))
    return marginals(pose(program, question), method, limits)


def _outcomes(ask: Callable[[Values], Answer], rows: Sequence[Values]) -> Iterator[Outcome]:
    for row in rows:
        try:
            yield ask(row)
        except Error as error:
            # Stock ProbLog's engine says it with a plain `InputError`.
            if isinstance(error, InputError) and not isinstance(error, ImpossibleEvidence):
                raise
            yield error.with_traceback(None)


def _each(ask: Callable[[Values], Answer], rows: Sequence[Values]) -> list[Outcome]:
    with progress.listening(None):
        return list(_outcomes(ask, rows))


def _together(found: Grounded, switched: Switched, rows: Sequence[Values]) -> list[Outcome]:
    with progress.listening(None):
        return found.answers(switched, rows)
