"""Random theories must get the answers that adding up their worlds gives, by every route.

`CPRBN_EXAMPLES=5000 pytest tests/inference/test_against_enumeration.py` searches further.
"""

import os
import random
from collections import Counter
from contextlib import suppress
from itertools import islice
from pkgutil import resolve_name
from unittest.mock import patch

import pytest

from cprbn.errors import Error
from tests.generators import connectives, propositional
from tests.generators.families import FAMILIES, NETWORKS
from tests.oracles.prolog import OutOfScope
from tests.oracles.terms import write_case
from tests.oracles.theory import enumerate_worlds
from tests.support.routes import FINE, RARE_ROUTES, ROUTES, answer, verdict

EXAMPLES = int(os.environ.get("CPRBN_EXAMPLES", "15"))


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


def report(case, name, route):
    case = shrunk(case, route)
    fault = verdict(case, enumerate_worlds(case), route)
    return f"{name}: {fault}\n{write_case(case)}\n% do: {case.do}"


def trials(family, routes):
    """A case for each seed, unless it cannot be enumerated, and each route's verdict on it."""
    for seed in range(5 * EXAMPLES):
        case = family(random.Random(seed))
        try:
            truth = enumerate_worlds(case)
            verdicts = {name: verdict(case, truth, route) for name, route in routes.items()}
        except OutOfScope:
            continue
        except Exception as error:
            raise AssertionError(f"a crash on\n{write_case(case)}\n% do: {case.do}") from error
        yield case, verdicts


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_every_route_agrees_with_enumeration(family):
    answered, routes = Counter(), ROUTES | (RARE_ROUTES if family in NETWORKS else {})
    for case, verdicts in islice(trials(family, routes), EXAMPLES):
        for name, found in verdicts.items():
            assert found in FINE, report(case, name, routes[name])
            answered[name] += found == "answered"
    assert answered["default"] >= EXAMPLES / 3
    for name, route in routes.items():
        share = 0.4 if route.engine == "problog" else 0.8
        assert answered[name] >= share * answered["default"], name


@pytest.mark.parametrize(
    ("name", "family", "function", "shows"),
    [
        (
            "default",
            connectives.trees,
            "plan.rewrites.absorb._absorbed",
            lambda new, old, _: new != old,
        ),
        ("native, rank-one", connectives.noisy_or, "engines.native.engine._checked", None),
        ("native, rank-one", connectives.noisy_max, "engines.native.engine._checked", None),
        ("native, rank-one", connectives.aggregates, "engines.native.engine._checked", None),
        ("native, rank-one", connectives.thresholds, "engines.native.engine._checked", None),
        ("native, rank-one", connectives.rare_causes, "engines.native.engine._positive", None),
        (
            "native, divorce",
            connectives.rare_causes,
            "engines.native.tensors.Logarithmic.convert",
            None,
        ),
        (
            "native, divorce",
            connectives.copies,
            "engines.native.engine.leaves",
            lambda _, __, chances: len(chances) > 1,
        ),
        (
            "logarithms",
            connectives.aggregates,
            "engines.native.tensors.Logarithmic._segment_sums",
            None,
        ),
        ("rescaling", connectives.noisy_or, "engines.native.tensors._rescaled", None),
        (
            "merging",
            propositional.wide_gates,
            "plan.tables.contraction._Planner._merging_pays",
            None,
        ),
        ("rank-one, causes first", connectives.noisy_or, "plan.tables.rank_one._after", None),
    ],
)
def test_the_families_reach_the_rare_paths(name, family, function, shows):
    """A path is reached if its function gives a result, or one that `shows` accepts."""
    original, reached = resolve_name(f"cprbn.{function}"), []

    def watched(*arguments):
        result = original(*arguments)
        reached.append(
            shows(result, *arguments) if shows else result is not None and result is not False
        )
        return result

    with patch(f"cprbn.{function}", watched):
        for seed in range(40):
            with suppress(Error):
                answer(family(random.Random(seed)), (ROUTES | RARE_ROUTES)[name])
            if any(reached):
                break
    assert any(reached)
