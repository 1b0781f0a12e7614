"""Random theories must get the answers that adding up their worlds gives, by every route.

`CPRBN_EXAMPLES=5000 pytest tests/test_against_enumeration.py` searches further.
"""

import math
import os
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, given, note, reject, settings
from hypothesis import strategies as st

from cprbn.errors import Error
from tests import strategies_first_order as first_order
from tests import strategies_prolog as prolog
from tests import strategies_propositional as propositional
from tests.enumeration import enumerate_worlds
from tests.enumeration_prolog import OutOfScope
from tests.enumeration_routes import ROUTES, Declined, answer
from tests.enumeration_terms import write_case

EXAMPLES = int(os.environ.get("CPRBN_EXAMPLES", "40"))
FINE = ("answered", "refused", "declined")
FAMILIES = [
    propositional.tangles,
    propositional.positive_loops,
    propositional.negative_loops,
    propositional.tables,
    propositional.wide_gates,
    first_order.relations,
    first_order.recursion,
    first_order.interlocking_loops,
    first_order.open_recursion,
    first_order.games,
    first_order.structures,
    prolog.control,
    prolog.unification,
]


def verdict(case, truth, route):
    """`answered`, `refused` with good cause, `declined` by this route, or else what is wrong."""
    try:
        found = answer(case, route)
    except Declined:
        return "declined"
    except Error as error:
        if "a term that contains it" in error.message and case.domain is None:
            raise OutOfScope from None  # grounding also runs goals that no world reaches
        looping = truth.doubtful and "loop through negation" in error.message
        impossible = not truth.evidence and "evidence is impossible" in error.message
        return "refused" if looping or impossible else f"wrongly refused: {error}"
    if truth.undefined or not truth.evidence:
        return "answered, but must be refused"
    if not math.isclose(found.log_evidence, math.log(truth.evidence), abs_tol=1e-9):
        return f"log_evidence is {found.log_evidence}, not {math.log(truth.evidence)}"
    chances = {atom.replace(" ", ""): chance for atom, chance in found.marginals.items()}
    for atom in sorted(chances | truth.marginals):
        got, expected = chances.get(atom, 0), truth.marginals.get(atom, 0)
        if not math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-14):
            return f"{atom} is {got}, not {float(expected)}"
    return "answered"


def shrunk(case, route):
    """The case without each part that it fails without."""
    for field in ("do", "evidence", "queries", "clauses"):
        for k in reversed(range(len(getattr(case, field)))):
            parts = getattr(case, field)
            smaller = case._replace(**{field: parts[:k] + parts[k + 1 :]})
            with suppress(OutOfScope):
                if (
                    smaller.queries
                    and verdict(smaller, enumerate_worlds(smaller), route) not in FINE
                ):
                    case = smaller
    return case


def report(case, name):
    case = shrunk(case, ROUTES[name])
    fault = verdict(case, enumerate_worlds(case), ROUTES[name])
    return f"{name}: {fault}\n{write_case(case)}\n% do: {case.do}"


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_every_route_agrees_with_enumeration(family):
    answered = Counter()

    # A case comes from a seed, which cannot be shrunk, so `report` shrinks the case itself.
    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.randoms(use_true_random=True).map(family))
    def agrees(case):
        note(write_case(case))
        try:
            truth = enumerate_worlds(case)
            verdicts = {name: verdict(case, truth, route) for name, route in ROUTES.items()}
        except OutOfScope:
            reject()
        for name, found in verdicts.items():
            assert found in FINE, report(case, name)
            answered[name] += found == "answered"

    agrees()
    assert answered["default"] >= EXAMPLES / 3
    for name, route in ROUTES.items():
        share = 0.4 if route.engine == "problog" else 0.8
        assert answered[name] >= share * answered["default"], name
