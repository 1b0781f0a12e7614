"""Seeded random relational Bayesian networks, held against a plain evaluation of their formulas."""

import math
import os
from contextlib import ExitStack
from random import Random
from unittest.mock import patch

import pytest

import cprbn
from tests.generators.rbn import random_network
from tests.oracles.rbn import OWN_FUNCTIONS, Undefined, marginals, write_network
from tests.support.running import in_this_process

ROUNDS = int(os.environ.get("CPRBN_ROUNDS", "1"))
# Small networks reach the paths for wide formulas only if those start early.
WIDE = {
    "cprbn.ground.formulas.lower._FEW_ATOMS": 0,
    "cprbn.ground.formulas.lower._MANY_ATOMS": 1,
    "cprbn.ground.formulas.tables._FEW_CASES": 0,
    "cprbn.ground.formulas.tables._GAIN": 1,
    "cprbn.ground.formulas.mixture._FEWEST_TERMS": 2,
    "cprbn.rbn.translate.chances._MOST_CONDITIONS": 0,
    "cprbn.rbn.translate.chances._MOST_EXPANSIONS": 0,
}


def answer(text, replaced=(), **options):
    with ExitStack() as stack:
        stack.enter_context(in_this_process())
        for name, value in dict(replaced).items():
            stack.enter_context(patch(name, value))
        return cprbn.parse(text, "rbn", functions=OWN_FUNCTIONS).query(**options)


def check(network, replaced=(), **options):
    """Whether there was an answer to compare."""
    text = write_network(network)
    try:
        expected, evidence = marginals(network)
    except Undefined:
        return check_undefined(network, replaced, **options)
    try:
        found = answer(text, replaced, **options)
    except cprbn.InputError as error:
        refused = options.get("engine") == "problog" and "ProbLog" in error.message
        assert refused or (not evidence and "impossible" in error.message), f"{error}\n{text}"
        return False
    return compare(found, expected, evidence, text)


def check_undefined(network, replaced, **options):
    """It must be refused, unless a factor of 0 hides the fault. Then the answer must be right."""
    text = write_network(network)
    try:
        found = answer(text, replaced, **options)
    except cprbn.InputError:
        return False
    try:
        return compare(found, *marginals(network, cutting=True), text)
    except Undefined as fault:
        # A wide formula's range is checked only in the cases that the evidence leaves.
        assert replaced and network.evidence and "world" in str(fault), f"{fault}\n{text}"
        return False


def compare(found, expected, evidence, text):
    assert evidence, text
    assert dict(found) == pytest.approx(expected, rel=1e-7, abs=1e-11), text
    assert found.log_evidence == pytest.approx(math.log(evidence), abs=1e-8), text
    return True


@pytest.mark.parametrize("batch", range(2 * ROUNDS))
@pytest.mark.parametrize(
    ("engine", "replaced", "count"),
    [
        ("sdd", {}, 50),
        ("native", {}, 50),
        ("sdd", WIDE, 40),
        ("native", WIDE, 40),
        ("problog", {}, 15),
    ],
    ids=["sdd", "native", "sdd-wide", "native-wide", "problog"],
)
def test_random_networks(engine, replaced, count, batch):
    seeds = (f"{engine} {bool(replaced)} {batch} {k}" for k in range(count))
    answered = [check(random_network(Random(seed)), replaced, engine=engine) for seed in seeds]
    assert sum(answered) > count / 4
