"""Workloads as the Bayesian networks that a modeller would build for pyAgrum."""

import math
import re
from itertools import product
from typing import NamedTuple

from tests.bench.generate import Statement


class Network(NamedTuple):
    # For each Boolean node, its parents, and P(true) for their values, the last parent fastest.
    nodes: dict[str, tuple[list[str], list[float]]]
    observed: list[str]  # as true
    asked: list[str]


def grid(statements: list[Statement]) -> Network:
    """A node for each place, with the links into it folded into its table."""
    links: dict[str, dict[str, float]] = {}
    for atom, chance, _ in _rules(statements):
        start, end = re.findall(r"n\d+_\d+", atom)
        links.setdefault(f"reach({end})", {})[f"reach({start})"] = chance
    nodes = {node: _noisy_or(causes) for node, causes in links.items()}
    return Network({"reach(n0_0)": ([], [1.0]), **nodes}, [], _arguments(statements, "query({})."))


def bn2o(statements: list[Statement]) -> Network:
    """Negative findings are absorbed into the priors, and positive ones divorced into chains."""
    priors, causes = {}, {}
    for atom, chance, body in _rules(statements):
        if body:
            causes.setdefault(atom, {})[body] = chance
        else:
            priors[atom] = chance
    diseases = _arguments(statements, "query({}).")
    negative = _arguments(statements, "evidence({},false).")
    nodes, observed = {}, []
    for disease in diseases:
        ill = priors[disease] * math.prod(1 - causes[f].get(disease, 0) for f in negative)
        nodes[disease] = ([], [ill / (ill + 1 - priors[disease])])
    for finding in _arguments(statements, "evidence({},true)."):
        carry, leak = {}, priors[finding]
        for disease in filter(causes[finding].__contains__, diseases):  # one order for all chains
            link = f"{finding} after {disease}"
            nodes[link] = _noisy_or({**carry, disease: causes[finding][disease]}, leak)
            carry, leak = {link: 1.0}, 0.0
        observed += carry
    return Network(nodes, observed, diseases)


BUILDERS = {"grid": grid, "bn2o": bn2o}


def _noisy_or(causes: dict[str, float], leak: float = 0.0) -> tuple[list[str], list[float]]:
    rows = product(*[(1.0, 1 - chance) for chance in causes.values()])
    return list(causes), [1 - (1 - leak) * math.prod(row) for row in rows]


def _rules(statements: list[Statement]) -> list[tuple[str, float, str]]:
    """The head, probability and body of each uncertain rule."""
    return [(*s[0][0], s[1]) for s in statements if not isinstance(s, str)]


def _arguments(statements: list[Statement], form: str) -> list[str]:
    before, after = form.split("{}")
    texts = (s for s in statements if isinstance(s, str))
    return [
        s[len(before) : -len(after)] for s in texts if s.startswith(before) and s.endswith(after)
    ]
