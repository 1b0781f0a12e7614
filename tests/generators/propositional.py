"""Random theories without variables. Each family is a function from a `random.Random` to a case."""

from fractions import Fraction
from itertools import product

from tests.oracles.terms import NOT, Case, Clause, functor


def chances(rng, count, full=None):
    """Probabilities for a head: some of them 0, and often with nothing left over."""
    whole = rng.choice([10, 10, 10, 100, 3, 7])
    cuts = sorted(rng.randint(0, whole) for _ in range(count))
    if full or (full is None and count > 1 and rng.random() < 0.4):
        cuts[-1] = whole
    shares = [high - low for low, high in zip([0, *cuts], cuts)]
    return tuple(("/", share, whole) if whole < 10 else Fraction(share, whole) for share in shares)


def coin(rng, atom, body=()):
    return Clause((atom,), tuple(body), (Fraction(rng.randint(1, 9), 10),))


def rule(rng, heads, body, certain=0.4):
    if len(heads) == 1 and rng.random() < certain:
        return Clause(tuple(heads), tuple(body))
    return Clause(tuple(heads), tuple(body), chances(rng, len(heads)))


def signed(rng, goal, negated=0.3):
    return (NOT, goal) if rng.random() < negated else goal


def some(rng, items, low, high):
    return rng.sample(items, min(len(items), rng.randint(low, high)))


def asking(rng, clauses, atoms, queries=None, domain=()):
    """The clauses shuffled, with queries, evidence and interventions on some ground atoms."""
    evidence = [(rng.choice(atoms), rng.random() < 0.5) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
    caused = {functor(head) for clause in clauses for head in clause.heads}
    forced = some(rng, [atom for atom in atoms if functor(atom) in caused], 1, 2)
    do = [(atom, rng.random() < 0.5) for atom in forced] if rng.random() < 0.2 else []
    queries = queries or (atoms if rng.random() < 0.5 else some(rng, atoms, 1, 2))
    shuffled = rng.sample(clauses, len(clauses))
    return Case(tuple(shuffled), tuple(queries), tuple(evidence), tuple(do), domain)


def _names(prefix, count):
    return [f"{prefix}{k}" for k in range(count)]


def _formula(rng, atoms, negated, depth=2):
    if not depth or rng.random() < 0.8:
        return signed(rng, rng.choice(atoms), negated)
    parts = [_formula(rng, atoms, negated, depth - 1) for _ in range(rng.randint(2, 3))]
    return signed(rng, (rng.choice(",;;"), *parts), negated)


def tangles(rng):
    """Anything may cause or inhibit anything."""
    atoms, negated = _names("a", rng.randint(2, 7)), rng.choice([0, 0.1, 0.3])
    clauses = [coin(rng, atom) for atom in some(rng, atoms, 1, 3)]
    for _ in range(rng.randint(2, 9)):
        heads = [
            signed(rng, rng.choice(atoms), negated / 3) for _ in range(rng.choice([1, 1, 2, 3]))
        ]
        body = [_formula(rng, atoms, negated) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))]
        clauses.append(rule(rng, heads, body))
    return asking(rng, clauses, atoms)


def positive_loops(rng):
    """A dense loop, whose rules read one of its atoms or several."""
    atoms, coins = _names("a", rng.randint(2, 8)), _names("c", 3)
    clauses = [coin(rng, atom) for atom in coins + some(rng, atoms, 1, 3)]
    widest = rng.choice([1, 2, 3])
    for _ in range(rng.randint(len(atoms), 2 * len(atoms) + 2)):
        body = some(rng, atoms, 1, widest) + [signed(rng, c) for c in some(rng, coins, 0, 1)]
        clauses.append(rule(rng, some(rng, atoms, 1, rng.choice([1, 1, 2])), body, certain=0.8))
    return asking(rng, clauses, atoms + coins)


def negative_loops(rng):
    """Loops through negation that a switch opens, unless a stray rule closes them again."""
    atoms, settings = _names("a", rng.randint(2, 5)), _names("s", rng.randint(2, 3))
    clauses = [Clause(tuple(settings), (), chances(rng, len(settings))), coin(rng, atoms[0])]
    for setting in settings:
        order = rng.sample(atoms, len(atoms))
        for k in some(rng, range(1, len(order)), 1, 3):
            body = [setting, *(signed(rng, atom, 0.7) for atom in some(rng, order[:k], 1, 2))]
            clauses.append(rule(rng, [order[k]], rng.sample(body, len(body)), certain=0.6))
    for _ in range(rng.choice([0, 0, 1, 2])):
        body = [signed(rng, atom) for atom in some(rng, atoms + settings, 1, 2)]
        clauses.append(rule(rng, [rng.choice(atoms)], body))
    return asking(rng, clauses, atoms + settings)


def tables(rng):
    """A Bayesian network, now and then with a row that is missing, repeated, short or certain."""
    flaws = rng.choice([0, 0, 0.1, 0.3])
    clauses, states, atoms = [], [], []
    for name in _names("v", rng.randint(2, 5)):
        values = [(name, state) for state in _names("s", rng.randint(1, 3))]
        for row in product(*some(rng, states, 0, 3)):
            for _ in range(rng.choice([0, 2]) if rng.random() < flaws else 1):
                body = row[1:] if rng.random() < flaws / 2 else row
                heads = some(rng, values, 1 if rng.random() < flaws else 3, 3)
                full = len(values) > 1 and rng.random() >= flaws
                uncertain = Clause(tuple(heads), body, chances(rng, len(heads), full))
                clauses.append(Clause((heads[0],), body) if rng.random() < 0.2 else uncertain)
        binary = len(values) == 1 or rng.random() < 0.15
        states.append([values[0], (NOT, values[0])] if binary else values)
        atoms += values
    return asking(rng, clauses, atoms)


def wide_gates(rng):
    """Atoms with many causes, and bodies with many literals."""
    atoms = _names("c", rng.randint(3, 6))
    clauses = [coin(rng, atom) for atom in atoms]
    if rng.random() < 0.5:
        values = _names("v", rng.randint(3, 9))
        clauses.append(Clause(tuple(values), (), chances(rng, len(values))))
        atoms += values
    for gate in _names("g", rng.randint(2, 6)):
        inputs = [signed(rng, atom, 0.4) for atom in some(rng, atoms, 3, 12)]
        match rng.choice(["causes", "causes", "pairs", ",", ";"]):
            case "causes":
                clauses += [rule(rng, [gate], [literal], certain=0.85) for literal in inputs]
            case "pairs":
                clauses += [rule(rng, [gate], some(rng, inputs, 2, 3), 0.9) for _ in inputs]
            case connective:
                clauses.append(rule(rng, [gate], [(connective, *inputs)]))
        atoms.append(gate)
    return asking(rng, clauses, atoms)
