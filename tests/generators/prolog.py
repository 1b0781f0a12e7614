"""Random theories without loops that are meant as Prolog reads them, left to right."""

from itertools import count

from tests.generators.propositional import coin, rule, some
from tests.oracles.terms import NOT, Case, Clause, list_of, variables, write

_CONSTANTS = ["a", "b", 1]
_GOALS = ["call"] * 4 + ["if", "if", "findall", "findall", "once", "not", "or", "forall", "test"]


class _Writer:
    """Writes one clause's goals. `bound` lists the variables that earlier goals make ground."""

    def __init__(self, rng, arities):
        self.rng, self.arities = rng, arities
        self.fresh = (f"X{k}" for k in count())

    def known(self, bound):
        return self.rng.choice(bound if bound and self.rng.random() < 0.8 else _CONSTANTS)

    def call(self, bound):
        rng, name = self.rng, self.rng.choice(list(self.arities))
        new = [next(self.fresh), next(self.fresh)]
        arity = self.arities[name]
        values = [
            rng.choice(new) if rng.random() < 0.65 else self.known(bound) for _ in range(arity)
        ]
        goal = ("call", name, *values) if rng.random() < 0.15 else (name, *values)
        return goal, variables((*bound, *values))

    def goals(self, bound, depth):
        goals = []
        for _ in range(self.rng.choice([1, 1, 2])):
            goal, bound = self.goal(bound, depth)
            goals.append(goal)
        return (",", *goals) if goals[1:] else goals[0], bound

    def goal(self, bound, depth):
        kind = self.rng.choice(_GOALS) if depth else "call"
        if kind == "call":
            return self.call(bound)
        if kind == "test":
            name = self.rng.choice(["==", "\\==", "\\="])
            return (name, self.known(bound), self.known(bound)), bound
        inner, inside = self.goals(bound, depth - 1)
        result = next(self.fresh)
        if kind == "findall" and "findall" in write(inner):  # lists of lists are too many
            kind = "once"

        def branch(bound):
            goals = [] if self.rng.random() < 0.5 else [self.goals(bound, depth - 1)]
            known = self.known(goals[0][1] if goals else bound)
            return (",", *(goal for goal, _ in goals), ("=", result, known))

        match kind:
            case "if":
                return ("if", inner, branch(inside), branch(bound)), [*bound, result]
            case "or":
                return (";", branch(bound), branch(bound)), [*bound, result]
            case "once":
                return ("once", inner), inside
            case "not":
                return (NOT, inner), bound
            case "forall":
                return ("forall", inner, self.call(inside)[0]), bound
        found = ("findall", self.known(inside), inner, result)
        other, rest = next(self.fresh), next(self.fresh)
        use = self.rng.choice(
            [
                (",",),
                ("length", result, other),
                ("member", other, result),
                ("append", other, rest, result),
                ("=", result, (".", other, rest)),
            ]
        )
        return (",", found, use), variables((*bound, result, use))


def control(rng):
    """If-then-else, findall and their kin, over answers that come in some order and may repeat."""
    arities, clauses, atoms = {"e": 1, "f": rng.randint(1, 2)}, [], []
    for name, arity in arities.items():
        for _ in range(rng.randint(1, 3)):
            size = rng.choice([1, 1, 1, 2])
            heads = [(name, *rng.choices(_CONSTANTS, k=arity)) for _ in range(size)]
            clauses.append(rule(rng, heads, [], certain=0.3))
            atoms += heads
    for name in ["p", "q", "r"][: rng.randint(1, 3)]:
        writer, arity = _Writer(rng, dict(arities)), rng.randint(1, 2)
        for _ in range(rng.choice([1, 1, 2])):
            body, bound = writer.goals([], rng.choice([1, 1, 2]))
            size = rng.choice([1, 1, 1, 2])
            heads = [(name, *(writer.known(bound) for _ in range(arity))) for _ in range(size)]
            clauses.append(rule(rng, heads, [body], certain=0.7))
        arities[name] = arity
    queries = [(name, *"AB"[:arity]) for name, arity in list(arities.items())[2:]]
    evidence = [(atom, rng.random() < 0.5) for atom in some(rng, atoms, 0, 1)]
    return Case(tuple(clauses), tuple(queries), tuple(evidence), domain=None)


def _term(rng, depth=2):
    kind = rng.random() if depth else 0
    if kind < 0.65:
        return rng.choice([*"XYZUWXYHIJK", "a", "[]"])
    if kind < 0.8:
        return ("f", _term(rng, depth - 1), _term(rng, depth - 1))
    items = [_term(rng, depth - 1) for _ in range(rng.randint(1, 2))]
    return list_of(items, rng.choice(["[]", "T", "Z"]))


def _numbering():
    """`number(Term, 0, _)` binds each variable to a number, which shows those that are aliased."""
    both = (",", ("number", "A", "N", "K"), ("number", "B", "K", "M"))
    pair = (";", ("=", "T", ("f", "A", "B")), ("=", "T", (".", "A", "B")))
    variable = (",", ("=", "T", "N"), ("is", "M", ("+", "N", 1)))
    body = ("if", ("var", "T"), variable, ("if", pair, both, ("=", "M", "N")))
    return Clause((("number", "T", "N", "M"),), (body,))


def unification(rng):
    """Calls and answers with partial lists and aliased variables."""
    coins, names = ["c0", "c1", "c2"], ["p", "q", "r"]
    clauses = [_numbering(), *(coin(rng, atom) for atom in coins)]

    def goal(callees):
        if not callees or rng.random() < 0.25:
            return ("=", rng.choice("XYZ"), _term(rng, 1))
        name, a, b = rng.choice(callees), _term(rng, 1), _term(rng, 1)
        return rng.choice(
            [
                *[(name, a, b)] * 4,
                ("call", (name, a), b),
                ("once", (name, a, b)),
                ("findall", a, (name, a, b), rng.choice("UW")),
                ("member", a, list_of([b, _term(rng, 1)])),
                ("append", list_of([a]), b, rng.choice("XYZ")),
                (";", (name, a, b), ("=", a, b)),
            ]
        )

    for k, name in enumerate(names):
        for _ in range(rng.randint(1, 3)):
            body = [goal(names[:k]) for _ in range(rng.randint(min(k, 1), 2))]
            body += some(rng, coins, 0, 1)
            clauses.append(Clause(((name, _term(rng), _term(rng)),), tuple(body)))
        asked = (name, _term(rng, 1), _term(rng, 1))
        shown = ("f", *asked[1:])
        built = (",", ("=", "G", asked), ("call", "G"))
        body = (rng.choice([asked, built]), ("number", shown, 0, "N"))
        clauses.append(Clause((("seen", name, shown),), body))
    return Case(tuple(clauses), (("seen", "A", "B"),), domain=None)
