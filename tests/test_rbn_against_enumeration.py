"""Seeded random relational Bayesian networks, held against a plain evaluation of their formulas."""

import math
import os
from contextlib import ExitStack
from random import Random
from unittest.mock import patch

import pytest

import cprbn
from tests.rbn_enumeration import OWN_FUNCTIONS, Undefined, marginals, write_network
from tests.rbn_random import random_network

ROUNDS = int(os.environ.get("CPRBN_ROUNDS", "1"))
# Small networks reach the paths for wide formulas only if those start early.
WIDE = {
    "cprbn.ground.formulas.lower._FEW_ATOMS": 0,
    "cprbn.ground.formulas.lower._MANY_ATOMS": 1,
    "cprbn.ground.formulas.tables._FEW_CASES": 0,
    "cprbn.ground.formulas.tables._GAIN": 1,
    "cprbn.ground.formulas.mixture._FEWEST_TERMS": 2,
}


def answer(text, replaced=(), **options):
    """In this process, which is far quicker than a child for each."""
    with ExitStack() as stack:
        stack.enter_context(patch("cprbn.api.model.isolated", lambda work, limits: work()))
        for name, value in dict(replaced).items():
            stack.enter_context(patch(name, value))
        return cprbn.parse(text, "rbn", functions=OWN_FUNCTIONS).query(**options)


def check(network, replaced=(), **options):
    """Whether there was an answer to compare."""
    text = write_network(network)
    try:
        expected, evidence = marginals(network)
    except Undefined as fault:
        # A factor that the input makes 0 cuts a dependence too, and evidence can rule a world out.
        try:
            answer(text, replaced, **options)
        except cprbn.InputError:
            return False
        excusable = any(mark in text for mark in ("*", "&", "prod")) or (
            replaced and network.evidence
        )
        assert excusable, f"{fault}\n{text}"
        return False
    try:
        found = answer(text, replaced, **options)
    except cprbn.InputError as error:
        refused = options.get("engine") == "problog" and "ProbLog" in error.message
        assert refused or (not evidence and "impossible" in error.message), f"{error}\n{text}"
        return False
    assert evidence, text
    assert dict(found) == pytest.approx(expected, rel=1e-7, abs=1e-11), text
    assert found.log_evidence == pytest.approx(math.log(evidence), abs=1e-8), text
    return True


@pytest.mark.parametrize("batch", range(2 * ROUNDS))
@pytest.mark.parametrize(
    ("engine", "replaced", "count"),
    [
        ("sdd", {}, 60),
        ("native", {}, 60),
        ("sdd", WIDE, 40),
        ("native", WIDE, 40),
        ("problog", {}, 25),
    ],
    ids=["sdd", "native", "sdd-wide", "native-wide", "problog"],
)
def test_random_networks(engine, replaced, count, batch):
    seeds = (f"{engine} {bool(replaced)} {batch} {k}" for k in range(count))
    answered = [check(random_network(Random(seed)), replaced, engine=engine) for seed in seeds]
    assert sum(answered) > count / 4
