"""Small random theories, and their worlds with every event's outcome spelled out.

Counterfactuals and derivatives need the outcomes of events that do not fire, and those of chance 0.
"""

import math
import random
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from tests.generators import first_order, propositional
from tests.generators.propositional import chances, coin, rule, signed, some
from tests.oracles.terms import NOT, Case, Clause, write, write_case
from tests.oracles.well_founded import Grounding, worlds

MOST_WORLDS = 250


class Example(NamedTuple):
    case: Case  # for the enumeration
    text: str  # for cprbn: the same theory, with each uncertain clause on the same line
    atoms: list  # those that may be forced


def plain(family):
    def example(rng):
        case = family(rng)._replace(do=())
        heads = [rule.head for rule in Grounding(case).rules]
        atoms = [head[1] for head in heads if isinstance(head, tuple) and head[0] == "caused"]
        return Example(case, write_case(case), list(dict.fromkeys(atoms)))

    example.__name__ = family.__name__
    return example


def chain(rng):
    """Rows of tables, which have a twin of their own, with general heads."""
    values, times = ["x", "y", "z"][: rng.randint(2, 3)], [0, 1]
    clauses = [Clause(tuple(("s", 0, v) for v in values), (), chances(rng, len(values)))]
    clauses += [coin(rng, "c")]
    for before in some(rng, values, 2, 2):
        heads = tuple(("s", "T", v) for v in some(rng, values, 2, 2))
        body = (("=", "T", 1), ("s", 0, before), *[signed(rng, "c")] * rng.randint(0, 1))
        clauses.append(Clause(heads, body, chances(rng, 2, full=rng.random() < 0.7)))
    atoms = [("s", t, v) for t in times for v in values]
    evidence = [(("s", 1, rng.choice(values)), rng.random() < 0.6)]
    case = Case(tuple(clauses), (("s", "A", "B"),), tuple(evidence), (), (1,))
    return Example(case, write_case(case), [*atoms, "c"])


def aggregates(rng):
    """A sum or a maximum between other causes. The enumeration gets a rule for each subset."""
    items = [("w", k, rng.randint(1, 3)) for k in range(rng.randint(2, 3))]
    clauses = [coin(rng, "c"), rule(rng, some(rng, items, 1, 2), [signed(rng, "c")])]
    clauses += [rule(rng, [item], some(rng, ["c", *items], 0, 1), 0.3) for item in items]
    name, fold = rng.choice([("sum", sum), ("max", max)])
    subsets = []
    for holding in product([True, False], repeat=len(items)):
        weights = [item[2] for item, holds in zip(items, holding) if holds]
        body = tuple(item if holds else (NOT, item) for item, holds in zip(items, holding))
        subsets += [Clause((("r", fold(weights)),), body)] if weights or name == "sum" else []
    results = list(dict.fromkeys(clause.heads[0] for clause in subsets))
    clauses += [rule(rng, ["top"], [signed(rng, r)], 0.5) for r in some(rng, results, 1, 2)]
    atoms = ["c", "top", *items, *results]
    case = propositional.asking(rng, clauses, atoms)._replace(do=())
    text = f"{write_case(case)}\nr(R) :- aggregate_all({name}(X), w(_,X), R)."
    return Example(case._replace(clauses=(*case.clauses, *subsets)), text, atoms)


FAMILIES = [
    *map(plain, [propositional.tangles, propositional.positive_loops, propositional.tables]),
    *map(plain, [propositional.negative_loops, first_order.relations]),
    chain,
    aggregates,
]


def examples(family, count):
    """Seeded examples that are small enough to enumerate, each with its source of randomness."""
    for seed in range(100 * count):
        example = family(rng := random.Random(seed))
        events = Grounding(example.case).events
        if example.atoms and math.prod(map(len, events.values())) <= MOST_WORLDS:
            yield example, rng
            if not (count := count - 1):
                return


def choices(events):
    """Each way to pick an outcome for every event, and its chance."""
    for outcomes in product(*[range(len(shares)) for shares in events.values()]):
        chosen = dict(zip(events, outcomes))
        yield chosen, math.prod([Fraction(events[e][k]) for e, k in chosen.items()])


def world(ground, chosen):
    (only,) = worlds(ground.rules, ground.events, chosen)
    return only


def agrees(case, true):
    return all((atom in true) == seen for atom, seen in case.evidence)


def written(atoms):
    return {write(atom) for atom in atoms}


def forced(do):
    return {write(atom): value for atom, value in do}
