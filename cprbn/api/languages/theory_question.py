"""Read a caller's question to a CP-theory."""

from collections.abc import Iterable, Iterator

from cprbn.api.asking import Asking
from cprbn.cplogic.clauses import checked_goal
from cprbn.cplogic.parser import Parser
from cprbn.errors import Error, InputError, Place
from cprbn.program.goals import body_of, is_plain, visible_variables
from cprbn.program.rules import Intervention, Observation, Query
from cprbn.program.terms import Term
from cprbn.program.writer import show
from cprbn.tasks.question import Question


def read_question(asking: Asking) -> Question:
    for name in asking.parameters:
        raise InputError(f"the theory has no parameter {name}")
    forced = []
    for goal, value, place in read_literals(asking.do):
        if not is_plain(goal):
            raise InputError(f"only an atom can be forced, and {show(goal)} is not one", place)
        forced.append(Intervention(goal, value, place))
    return Question(
        tuple(
            Query(_without_value(read_goal(place), place), (), place) for place in asking.queries
        ),
        tuple(
            Observation(goal, str(value).lower(), (), place)
            for goal, value, place in read_literals(asking.evidence)
        ),
        tuple(forced),
    )


def read_goal(place: Place) -> Term:
    try:
        return checked_goal(Parser(place.source).only_term())
    except Error as error:
        raise error.at(place) from None


def spelt_goal(place: Place) -> str:
    return show(read_goal(place))


def read_literals(given: Iterable[tuple[Place, bool]]) -> Iterator[tuple[Term, bool, Place]]:
    for place, sign in given:
        goal, value = _unsigned(read_goal(place), sign)
        for variable in visible_variables(body_of(goal)):
            raise InputError(
                f"this must be about a ground atom, but {variable.written} is a variable",
                place.narrow(variable.written),
                "A constant that starts with a capital needs quotes.",
            )
        yield _without_value(goal, place), value, place


def _without_value(goal: Term, place: Place) -> Term:
    """As a goal, `colour(x)=red` is a unification that always fails."""
    match goal:
        case ("=", str() | tuple() as atom, str() | int() as value) if atom != value:
            raise InputError(
                "ATOM=VALUE is for the categorical relations of a relational Bayesian network",
                place,
                "Write the atom as the theory has it, such as colour(x,red).",
            )
    return goal


def _unsigned(goal: Term, value: bool) -> tuple[Term, bool]:
    match goal:
        case ("\\+" | "~" | "not", atom) | ("=", atom, "false"):
            return _unsigned(atom, not value)
        case ("=", atom, "true"):
            return _unsigned(atom, value)
    return checked_goal(goal), value
