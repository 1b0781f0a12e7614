"""Read the queries, evidence and interventions that a caller gives as text."""

from collections.abc import Iterable, Iterator, Mapping

from cprbn.cplogic.clauses import checked_goal
from cprbn.cplogic.parser import Parser
from cprbn.errors import Error, InputError, Place, Source
from cprbn.program.builtins import is_builtin
from cprbn.program.goals import CONTROL, body_of, visible_variables
from cprbn.program.rules import Intervention, Observation, Query
from cprbn.program.terms import Term, predicate
from cprbn.program.writer import show
from cprbn.tasks.question import Question

# `{"rain": False}`, `["\\+rain", "wet"]` or just `"wet"`.
Literals = Mapping[str, bool] | Iterable[str] | str


def read_question(queries: Iterable[str], evidence: Literals, interventions: Literals) -> Question:
    forced = []
    for goal, value, place in _literals(interventions, "do"):
        if not isinstance(goal, str | tuple) or not _is_definable(predicate(goal)):
            raise InputError(f"only an atom can be forced, and {show(goal)} is not one", place)
        forced.append(Intervention(goal, value, place))
    return Question(
        tuple(Query(goal, (), place) for goal, place in (read_goal(q, "query") for q in queries)),
        tuple(
            Observation(goal, str(value).lower(), (), place)
            for goal, value, place in _literals(evidence, "evidence")
        ),
        tuple(forced),
    )


def read_goal(text: str, role: str) -> tuple[Term, Place]:
    if not isinstance(text, str):
        raise InputError(f"a {role} is given as text, not as {text!r}")
    place = Place(Source(f"<{role}>", text), 0, len(text))
    try:
        return checked_goal(Parser(place.source).only_term()), place
    except Error as error:
        raise error.at(place) from None


def _is_definable(key: tuple[str, int]) -> bool:
    return key not in CONTROL and not is_builtin(key)


def _literals(given: Literals, role: str) -> Iterator[tuple[Term, bool, Place]]:
    if isinstance(given, str):
        given = [given]
    for text, value in given.items() if isinstance(given, Mapping) else ((t, True) for t in given):
        goal, place = read_goal(text, role)
        if value not in (True, False):
            raise InputError(f"the value must be True or False, not {value!r}", place)
        goal, value = _unsigned(goal, bool(value))
        for variable in visible_variables(body_of(goal)):
            raise InputError(
                f"this must be about a ground atom, but {variable.written} is a variable",
                place.narrow(variable.written),
                "A constant that starts with a capital needs quotes.",
            )
        yield goal, value, place


def _unsigned(goal: Term, value: bool) -> tuple[Term, bool]:
    match goal:
        case ("\\+" | "~" | "not", atom) | ("=", atom, "false"):
            return _unsigned(atom, not value)
        case ("=", atom, "true"):
            return _unsigned(atom, value)
    return checked_goal(goal), value
