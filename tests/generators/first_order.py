"""Random theories with variables over a few integers, in which the order of goals is free."""

from fractions import Fraction
from itertools import count, product

from tests.generators.propositional import asking, chances, coin, rule, signed, some
from tests.oracles.terms import (
    COMPARISONS,
    IDENTITIES,
    NOT,
    Case,
    Clause,
    event_variables,
    functor,
    list_of,
    variables,
)


class _Writer:
    """Writes goals on some predicates. `bound` lists the variables that other goals bind."""

    def __init__(self, rng, arities):
        self.rng, self.arities = rng, arities
        self.domain = tuple(range(rng.choice([2, 2, 3])))
        self.locals = (f"L{k}" for k in count())

    def term(self, names):
        constant = not names or self.rng.random() < 0.15
        return self.rng.choice(self.domain if constant else names)

    def atom(self, predicates, names):
        name = self.rng.choice(predicates)
        arity = self.arities[name]
        return (name, *(self.term(names) for _ in range(arity))) if arity else name

    def ground_atoms(self, name):
        rows = product(self.domain, repeat=self.arities[name])
        return [(name, *row) if row else name for row in rows]

    def facts(self, name):
        atoms = some(self.rng, self.ground_atoms(name), 1, 4)
        return [coin(self.rng, a) if self.rng.random() < 0.6 else Clause((a,)) for a in atoms]

    def test(self, bound):
        name = self.rng.choice([*COMPARISONS, *IDENTITIES, "\\=", "\\="])
        left = self.term(bound)
        if name in COMPARISONS and self.rng.random() < 0.3:
            left = (self.rng.choice("+-*"), left, self.term(bound))
        return (name, left, self.term(bound))

    def assignment(self, name, bound):
        if self.rng.random() < 0.4:
            return ("=", *self.rng.sample([name, self.term(bound)], 2))
        total = (self.rng.choice("+-*"), self.term(bound), self.term([]))
        return ("is", name, ("mod", total, len(self.domain)))

    def negation(self, predicates, bound):
        names = [*bound, next(self.locals)] if self.rng.random() < 0.4 else bound
        goals = [self.atom(predicates, names)]
        if self.rng.random() < 0.3:
            inner = [*bound, *variables(goals[0])]
            more = [self.test(inner), self.atom(predicates, names)]
            goals.append(self.rng.choice([*more, self.negation(predicates, inner)]))
        return (NOT, (",", *self.rng.sample(goals, len(goals))) if goals[1:] else goals[0])

    def body(self, positive, negative, bound=(), depth=1):
        """Some goals in any order, and the variables that are then certainly bound."""
        rng = self.rng
        goals = [self.atom(positive, ["X", "Y", "Z"]) for _ in range(rng.choice([1, 1, 2]))]
        bound = variables((*bound, *goals))
        choices = []
        for _ in range(depth and rng.choice([0, 0, 0, 0, 0, 1, 1, 2])):
            ways = [self.body(positive, negative, bound, depth - 1) for _ in range(2)]
            choices.append([way for way, _ in ways])
            bound = [name for name in ways[0][1] if name in ways[1][1]]
        for name in ("U", "W"):
            if depth and rng.random() < 0.15:
                goals.append(self.assignment(name, bound))
                bound = [*bound, name]
        for branches in choices:
            if rng.random() < 0.4:  # a branch may wait for a goal that waits for the choice
                waiting = rng.choice([self.test(bound), self.negation(negative, bound)])
                rng.choice(branches).insert(0, waiting)
            goals.append((";", *((",", *branch) for branch in branches)))
        if rng.random() < 0.3:
            goals.append(self.test(bound))
        while rng.random() < 0.3:
            goals.append(self.negation(negative, bound))
        if depth and rng.random() < 0.15:  # these variables may be blank
            goals.append((NOT, self.atom(negative, event_variables((",", *goals)))))
        return rng.sample(goals, len(goals)), bound

    def case(self, clauses, predicates):
        atoms = [atom for name in predicates for atom in self.ground_atoms(name)]
        queries = [self.atom([name], ["A", "B", "C"]) for name in some(self.rng, predicates, 1, 3)]
        queries += some(self.rng, atoms, 0, 2)
        self.rng.shuffle(queries)
        return asking(self.rng, clauses, atoms, queries, self.domain)


def relations(rng):
    """Rules with all that a function-free body may hold, in layers or in loops."""
    names = ["e", "f", "p", "q", "r"]
    writer = _Writer(rng, {name: rng.choice([0, 1, 1, 1, 2, 2]) for name in names})
    clauses = [fact for name in ["e", "f", *some(rng, names, 0, 1)] for fact in writer.facts(name)]
    loops = rng.choice(["none", "positive", "any"])
    for k in [2, 3, 4, *(rng.randint(2, 4) for _ in range(rng.randint(0, 3)))]:
        positive = names[:k] + (names[: k + 1] if loops != "none" else [])
        body, bound = writer.body(positive, names if loops == "any" else names[:k])
        heads = [writer.atom([names[k]], bound)]
        heads += [writer.atom(names[k:], bound) for _ in range(rng.choice([0, 0, 0, 1, 2]))]
        clause = rule(rng, [signed(rng, head, 0.07) for head in heads], body, certain=0.5)
        if bound and len(heads) < 3 and rng.random() < 0.2:
            share = ("/", ("+", rng.choice(bound), rng.randint(0, 2)), 4)
            clause = clause._replace(chances=(share, ("-", 1, share))[: len(heads)])
        clauses.append(clause)
    return writer.case(clauses, names)


def recursion(rng):
    """Left, right, double and mutual recursion over a graph, with calls that bind little."""
    names = ["p", "q", "r"][: rng.randint(1, 3)]
    writer = _Writer(rng, {"e": 2, **{name: rng.choice([1, 2, 2]) for name in names}})
    writer.domain = tuple(range(rng.randint(2, 4)))
    clauses = writer.facts("e") + writer.facts(rng.choice(["e", *names]))
    negated = rng.choice([0, 0, 0.3])
    for k, name in enumerate(names + rng.choices(names, k=rng.randint(1, 4))):
        callees = ["e", *names] if k else ["e"]
        body = [writer.atom(callees, ["X", "Y", "Z"]) for _ in range(rng.choice([1, 2, 2, 3]))]
        bound = variables(tuple(body))
        if rng.random() < 0.2:
            body[0] = (";", body[0], writer.atom(callees, ["X", "Y", "Z"]))
            both = [name for name in variables(body[0][1]) if name in variables(body[0][2])]
            bound = variables((*both, *body[1:]))
        if rng.random() < negated:
            body.insert(rng.randint(0, len(body)), writer.negation(callees, bound))
        clauses.append(rule(rng, [writer.atom([name], bound)], body, certain=0.85))
    return writer.case(clauses, names)


def interlocking_loops(rng):
    """Many predicates that call each other. Nothing is uncertain, so grounding is all."""
    names = [f"p{k}" for k in range(rng.randint(3, 7))]
    writer = _Writer(rng, {"e": 2, **{name: rng.choice([0, 1, 1, 2, 2]) for name in names}})
    facts = some(rng, writer.ground_atoms("e"), 2, 5)
    facts += [rng.choice(writer.ground_atoms(name)) for name in some(rng, names, 1, 3)]
    clauses = [Clause((atom,)) for atom in facts]
    negated = rng.choice([0, 0, 0.1])
    for name in names + rng.choices(names, k=rng.randint(2, 10)):
        body = [writer.atom(["e", *names], list("XYZ")) for _ in range(rng.choice([1, 1, 2, 3]))]
        bound = variables(tuple(body))
        if rng.random() < 0.2:
            body.insert(0, (";", writer.atom(names, bound), writer.atom(names, bound)))
        if rng.random() < negated:
            body.append(writer.negation(names, bound))
        clauses.append(Clause((writer.atom([name], bound),), tuple(body)))
    queries = [writer.atom([name], list("ABC")) for name in some(rng, names, 1, len(names))]
    return Case(tuple(rng.sample(clauses, len(clauses))), tuple(queries), domain=writer.domain)


def open_recursion(rng):
    """Recursion whose answers hold variables, some of them aliased."""
    names = ["p", "q", "r"]
    writer = _Writer(rng, {"c": 1, "p": 1, "q": 2, "r": rng.randint(2, 3)})
    clauses = [coin(rng, atom) for atom in writer.ground_atoms("c")]
    for _ in range(rng.randint(4, 8)):
        body = [
            writer.atom(["c", *names], list("XYZW")) for _ in range(rng.choice([0, 1, 1, 2, 3]))
        ]
        if rng.random() < 0.3:
            body.insert(rng.randint(0, len(body)), ("=", *rng.sample("XYZW", 2)))
        if rng.random() < 0.5:
            body.insert(rng.randint(0, len(body)), writer.atom(["c"], []))
        clauses.append(Clause((writer.atom(names, list("XYZ")),), tuple(body)))
    atoms = [atom for name in names for atom in writer.ground_atoms(name)]
    return Case(tuple(clauses), tuple(some(rng, atoms, 2, 8)), domain=writer.domain)


def games(rng):
    """Recursion through negation, which is valid if no world has a cycle of moves."""
    domain = tuple(range(rng.randint(3, 7)))
    clauses = [rule(rng, [("win", "X")], some(rng, _WINNING, 2, 2), certain=0.7)]
    for _ in range(rng.randint(2, 7)):
        a, b = sorted(rng.sample(domain, 2), reverse=rng.random() < 0.15)
        heads = (("move", a, b), ("move", b, a))[: rng.choice([1, 1, 1, 2])]
        clauses.append(Clause(heads, (), chances(rng, len(heads))))
    clauses += [Clause((("win", rng.choice(domain)),), (), (Fraction(1, 2),))] * rng.randint(0, 2)
    queries = [("win", rng.choice(["A", 0]))]
    return asking(rng, clauses, [("win", k) for k in domain], queries, domain)


_WINNING = [("move", "X", "Y"), (NOT, ("win", "Y"))]
_WRAPPERS = [
    lambda values: values,
    lambda values: (list_of(values),),
    lambda values: (("t", *values),),
    lambda values: (("s", ("s", values[0])), *values[1:]),
    lambda values: (values[0], list_of(values[1:], values[0])),
]


def structures(rng):
    """Another family's theory with its arguments inside terms and lists, and with meta-calls."""
    case = rng.choice([relations, relations, recursion, recursion, open_recursion, games])(rng)
    wrappers = {}

    def atom(term):
        if functor(term) == NOT:
            return (NOT, atom(term[1]))
        if isinstance(term, str):
            return term
        return (term[0], *wrappers.setdefault(term[0], rng.choice(_WRAPPERS))(term[1:]))

    def goal(term):
        if functor(term) in (",", ";", NOT):
            inner = (term[0], *map(goal, term[1:]))
            return ("call", inner) if rng.random() < 0.1 else inner
        if functor(term) in ("is", *COMPARISONS, *IDENTITIES):
            return term
        term = atom(term)
        if isinstance(term, str) or rng.random() < 0.8:
            return term
        cut = rng.randint(1, len(term))
        return ("call", term[:cut] if cut > 1 else term[0], *term[cut:])

    return case._replace(
        clauses=tuple(
            clause._replace(heads=tuple(map(atom, heads)), body=tuple(map(goal, body)))
            for clause in case.clauses
            for heads, body, _ in [clause]
        ),
        queries=tuple(map(atom, case.queries)),
        evidence=tuple((atom(term), seen) for term, seen in case.evidence),
        do=tuple((atom(term), forced) for term, forced in case.do),
    )
