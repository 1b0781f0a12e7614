"""Random theories of noisy connectives and aggregates, and of what the planner treats apart."""

from fractions import Fraction

from tests.generators.propositional import asking, chances, coin, rule, signed, some
from tests.oracles.terms import COMPARISONS, NOT, Case, Clause

_WEIGHTS = [
    [0, 1, 2, 3, 7],
    [-4, -1, 0, 1, 2, 5],
    [Fraction(n, 20) for n in (-30, -2, 2, 4, 5, 6, 20, 50)],  # written as floats
]


def _observing(rng, clauses, findings, queries, domain=()):
    evidence = [(atom, rng.random() < 0.7) for atom in findings if rng.random() < 0.7]
    return Case(
        tuple(rng.sample(clauses, len(clauses))), tuple(queries), tuple(evidence), (), domain
    )


def noisy_or(rng):
    """Two layers with most findings observed, now and then a noisy-and or a shared risk factor."""
    diseases = [("disease", k) for k in range(rng.randint(2, 4))]
    findings = [("finding", k) for k in range(rng.randint(1, 3))]
    risks = ["risk"] * (rng.random() < 0.3)
    clauses = [coin(rng, atom) for atom in risks]
    clauses += [coin(rng, atom, some(rng, risks, 0, 1)) for atom in diseases]
    for finding in findings:
        effect = finding
        if rng.random() < 0.2:
            effect = ("spared", finding[1])
            clauses.append(Clause((finding,), ((NOT, effect),)))
        clauses += [coin(rng, effect)] * (rng.random() < 0.4)
        for disease in some(rng, diseases, 2, 4):
            clauses.append(rule(rng, [effect], [signed(rng, disease, 0.15)], certain=0.2))
    return _observing(rng, clauses, findings, diseases + findings)


def noisy_max(rng):
    """Each cause picks a level, and an effect takes the highest or the lowest."""
    causes, levels = (
        [("cause", k) for k in range(rng.randint(2, 3))],
        [1, 2, 3][rng.randint(0, 1) :],
    )
    clauses, grades = [coin(rng, cause) for cause in causes], []
    for effect in range(rng.choice([1, 1, 2])):
        for cause in some(rng, causes, 2, 3 - effect):
            heads = [("level", effect, cause[1], k) for k in some(rng, levels, 2 - effect, 3)]
            clauses.append(rule(rng, heads, [cause], certain=0.2))
        fold = (rng.choice(["max", "max", "min"]), "L")
        body = ("aggregate_all", fold, ("level", effect, "C", "L"), "G")
        clauses.append(Clause((("grade", effect, "G"),), (body,)))
        grades.append(("grade", effect, rng.choice(levels)))
    return _observing(rng, clauses, grades, [*causes, ("grade", "E", "G")], domain=None)


def _items(rng, weights):
    """Clauses for `w(Key, Weight)`, which may share a cause, exclude each other or repeat."""
    atoms = [("w", key, rng.choice(weights)) for key in range(rng.randint(2, 5))]
    clauses, left = [coin(rng, "c")], atoms + some(rng, atoms, 0, 1)
    while left:
        size = rng.choice([1, 1, 1, 2])
        heads, left = left[:size], left[size:]
        clauses.append(rule(rng, heads, some(rng, ["c", (NOT, "c")], 0, 1), certain=0.15))
    return clauses, atoms


def aggregates(rng):
    """Counts, sums, maxima and minima of the same items, as results or held against a bound."""
    weights = rng.choice(_WEIGHTS)
    clauses, atoms = _items(rng, weights)
    tests = []
    for k in range(rng.randint(1, 2)):
        fold = rng.choice(["count", ("sum", "X"), ("sum", "X"), ("max", "X"), ("min", "X")])
        goal = rng.choice(
            [
                *[("w", "K", "X")] * 3,
                (",", ("w", "K", "X"), (">", "K", 0)),
                (",", ("w", "K", "X"), (NOT, rng.choice(atoms))),
                (";", ("w", "K", "X"), (",", "c", ("w", "K", "X"))),
            ]
        )
        total = ("aggregate_all", fold, goal, "R")
        if rng.random() < 0.7:
            clauses.append(Clause((("result", k, "R"),), (total,)))
        tests.append(("passes", k))
        bound = (rng.choice(list(COMPARISONS)), "R", rng.choice(weights))
        clauses.append(rule(rng, [tests[-1]], [total, bound], certain=0.6))
    queries = [("result", "A", "B"), *tests, *some(rng, ["c", *atoms], 0, 6)]
    return _observing(rng, clauses, some(rng, tests * 2 + atoms, 0, 1), queries, domain=None)


def thresholds(rng):
    """Exactly, at least or at most l out of k, observed, or feeding another count."""
    clauses, atoms = _items(rng, [0, 1])
    gates = [("gate", k) for k in range(rng.randint(1, 3))]
    for gate in gates:
        goal, least = ("w", "K", rng.choice(["X", "X", 1])), rng.randint(0, len(atoms) - 1)
        body = [("aggregate_all", "count", goal, "N"), (rng.choice([">=", "=<"]), "N", least)]
        exactly = [("aggregate_all", "count", goal, least)]
        clauses.append(rule(rng, [gate], rng.choice([body, body, exactly]), certain=0.8))
    clauses.append(Clause((("open", "N"),), (("aggregate_all", "count", ("gate", "G"), "N"),)))
    queries = some(rng, ["c", ("w", "A", "B"), ("gate", "A"), ("open", "A")], 2, 4)
    return _observing(rng, clauses, some(rng, gates, 1, 2), queries, domain=None)


def trees(rng):
    """Causes that are mostly read once, so that the planner folds them into what reads them."""
    unread, atoms, clauses = [], [], []
    for k in range(rng.randint(4, 9)):
        heads = [f"a{k}", *[f"b{k}"] * (rng.random() < 0.15)]
        for _ in range(rng.choice([1, 1, 2])):
            body = [unread.pop() for _ in range(rng.randint(0, min(2, len(unread))))]
            body += some(rng, atoms + heads, 1, 1) * (rng.random() < 0.15)
            body = [signed(rng, atom, 0.3 * (atom not in heads)) for atom in body]
            clauses.append(rule(rng, heads, body, certain=0.5 * bool(body)))
        unread, atoms = unread + heads, atoms + heads
    return asking(rng, clauses, atoms, queries=unread)


def copies(rng):
    """Parts of one shape but with their own numbers, apart or under a common cause."""
    common = ["risk"] * (rng.random() < 0.4)
    clauses, queries, evidence = [coin(rng, "risk")], [], []
    seen, size = rng.choice([None, True, True, False]), rng.randint(1, 2)
    for k in range(rng.randint(2, 3)):
        a, b, effect = ("a", k), ("b", k), ("effect", k)
        heads = [a, b][:size]
        clauses.append(Clause(tuple(heads), tuple(common), chances(rng, size, full=False)))
        clauses += [coin(rng, b)] * (size == 1)
        clauses += [coin(rng, effect, [a]), Clause((effect,), (b,))]
        queries += [a, b] if seen is not None else [a, b, effect]
        evidence += [(effect, seen)] * (seen is not None)
    return Case(tuple(clauses), tuple(queries), tuple(evidence))


def rare_causes(rng):
    """A noisy-or network whose terms cancel, and whose products leave the range of a double."""
    case = noisy_or(rng)

    def rarer(clause):
        if not clause.chances or isinstance(clause.chances[0], tuple) or rng.random() < 0.3:
            return clause
        return clause._replace(chances=(clause.chances[0] / 10 ** rng.choice([5, 12, 90, 200]),))

    return case._replace(clauses=tuple(map(rarer, case.clauses)))
