"""The likelihood that is climbed, and its gradient, held against enumeration."""

import math
import os
from contextlib import ExitStack
from itertools import product
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from cprbn.api.asking import asking_of
from cprbn.api.cases import read_cases
from cprbn.api.learning.learn import rows_of
from cprbn.api.learning.rbn import network_study
from cprbn.api.learning.theory import theory_study
from cprbn.api.loading import read_text
from cprbn.errors import Source
from cprbn.limits import Limits
from cprbn.tasks.learning.objective import Objective
from cprbn.tasks.learning.problem import Head, Unknown
from cprbn.tasks.learning.space import Space
from tests.generators.rbn import random_network
from tests.learning_data import FRIENDS, PEOPLE, SMOKERS, drawn, smokers_world
from tests.oracles.rbn import OWN_FUNCTIONS, Undefined, label, structures, write_network

ROUNDS = int(os.environ.get("CPRBN_ROUNDS", "1"))
ONE_BY_ONE = {
    "cprbn.tasks.learning.planning._CHEAP_SECONDS": 0,
    "cprbn.tasks.learning.planning._ENTRY_SECONDS": 1,
    "cprbn.ground.formulas.lower._MANY_ATOMS": 1,
}
ROUTES = {
    "together": {},
    "one by one": ONE_BY_ONE,
    "folded": {
        "cprbn.ground.formulas.tables._FEW_CASES": 0,
        "cprbn.ground.formulas.tables._GAIN": 1,
    },
    "swept": ONE_BY_ONE
    | {"cprbn.plan.planner._CHEAP": -1, "cprbn.plan.planner.SWEEP_SECONDS": 1e-12},
}
# The random networks' numbers that become parameters. Others stay, so that the two kinds mix.
NAMES = {0.25: "#a", 0.5: "#b", 0.9: "#c", 0.1: "#d", -2: "$u", 1.5: "$v", 0.3: "$w"}


def objective_of(text, language, cases, route):
    """And the unknowns' names."""
    reading = read_text(Source("model", text), language, OWN_FUNCTIONS if language == "rbn" else {})
    given = (reading, asking_of((), {}), rows_of(read_cases(cases, reading)))
    problem = (network_study(*given, ()) if language == "rbn" else theory_study(*given)).problem
    with ExitStack() as stack:
        for name, value in ROUTES[route].items():
            stack.enter_context(patch(name, value))
        return Objective(problem, Limits()), [unknown.name for unknown in problem.unknowns]


def check(objective, exact, values, random):
    """The slope is compared along one random direction."""
    found, gradient = objective(np.array(values))
    step = np.array([random.uniform(-1e-6, 1e-6) for _ in values])
    ahead, behind = (exact((values + sign * step).tolist()) for sign in (1, -1))
    assert found == pytest.approx((ahead + behind) / 2, rel=1e-8, abs=1e-9)
    assert gradient @ step == pytest.approx((ahead - behind) / 2, rel=1e-5, abs=1e-12)


def log_likelihood(worlds, cases):
    seen = [{atom: x for atom, x in case.items() if x is not None}.items() for case in cases]
    return sum(math.log(sum(p for world, p in worlds if own <= world.items())) for own in seen)


def smokers_likelihood(values, cases):
    stressed, influence, cough, asthma = values
    sets = {}
    for coins in product((False, True), repeat=len(PEOPLE) + len(FRIENDS)):
        smoking = {x for x, holds in zip(PEOPLE, coins) if holds}
        for _ in PEOPLE:
            smoking |= {x for (x, y), on in zip(FRIENDS, coins[4:]) if on and y in smoking}
        chances = [stressed] * len(PEOPLE) + [influence] * len(FRIENDS)
        chance = math.prod(p if coin else 1 - p for p, coin in zip(chances, coins))
        sets[frozenset(smoking)] = sets.get(frozenset(smoking), 0) + chance
    worlds = []
    for smoking, chance in sets.items():
        outcomes = {"cough": cough, "asthma": asthma, None: 1 - cough - asthma}
        for picks in product(outcomes, repeat=len(smoking)):
            got = dict(zip(smoking, picks))
            world = {f"{s}({x})": got.get(x) == s for x in PEOPLE for s in ("cough", "asthma")}
            world |= {f"smokes({x})": x in smoking for x in PEOPLE}
            worlds.append((world, chance * math.prod(map(outcomes.get, picks))))
    return log_likelihood(worlds, cases)


@pytest.mark.parametrize("route", ["together", "one by one", "swept"])
def test_a_theory_with_a_loop(route):
    cases = drawn(smokers_world, 12)
    cases += cases[:3]
    objective, _ = objective_of(SMOKERS, "cpl", cases, route)
    for values in ([0.2, 0.7, 0.1, 0.6], [0.5, 0.5, 0.25, 0.25]):
        check(objective, lambda at: smokers_likelihood(at, cases), values, Random(0))


def with_numbers(network, numbers):
    def changed(part):
        if isinstance(part, tuple) and part[:1] == ("number",):
            return ("number", numbers.get(part[1], part[1]))
        return tuple(map(changed, part)) if isinstance(part, tuple) else part

    relations = {n: r._replace(formulas=changed(r.formulas)) for n, r in network.relations.items()}
    macros = {name: changed(macro) for name, macro in network.macros.items()}
    return network._replace(relations=relations, macros=macros, evidence={})


@pytest.mark.parametrize("route", ["together", "one by one", "folded"])
def test_random_networks(route):
    checked = 0
    for seed in range(25 * ROUNDS):
        random = Random(f"{route} {seed}")
        network = random_network(random, most_atoms=6)
        text = write_network(with_numbers(network, NAMES))
        at = {
            n[1:]: random.uniform(*(0.05, 0.95) if n[0] == "#" else (-2, 2)) for n in NAMES.values()
        }

        def worlds(values, network=network):
            numbers = {old: values[name[1:]] for old, name in NAMES.items()}
            found = structures(with_numbers(network, numbers))
            return [({label(a): x for a, x in world.items()}, p) for world, p in found]

        try:
            possible = worlds(at)
        except Undefined:
            continue
        if "#" not in text and "$" not in text:
            continue
        picked = random.choices(*zip(*possible), k=5)
        cases = [{a: x if random.random() < 0.7 else None for a, x in w.items()} for w in picked]
        objective, names = objective_of(text, "rbn", cases, route)

        def exact(values, at=at, names=names, cases=cases, worlds=worlds):
            return log_likelihood(worlds(at | dict(zip(names, values))), cases)

        check(objective, exact, [at[name] for name in names], random)
        checked += 1
    assert checked > 10


def test_coordinates_keep_their_bounds_and_carry_slopes():
    bounds = [(0, 1)] * 4 + [(-2, 3), (1, math.inf), (-math.inf, 4), (-math.inf, math.inf)]
    space = Space([Unknown("", *pair) for pair in bounds], [Head((0, 1, 2), 0.8)])
    point, slopes, step = np.random.default_rng(0).normal(size=(3, len(bounds))) * 3
    values = space.values(point)
    assert all(low <= x <= high for x, (low, high) in zip(values, bounds))
    assert values[:3].sum() <= 0.8
    change = space.values(point + 1e-7 * step) - space.values(point - 1e-7 * step)
    assert space.gradient(point, slopes) @ step == pytest.approx(slopes @ change / 2e-7)
