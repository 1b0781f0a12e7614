"""Random relational Bayesian networks, small enough to enumerate."""

from itertools import product

from tests.oracles.rbn import Network, Relation

CHANCES = (0.1, 0.25, 0.5, 0.7, 0.9, 0, 1)
WEIGHTS = (-2, -0.5, 0.3, 1, 1.5, 2)
OF_CHANCES = ("n-or", "n-or", "max", "min", "mean", "prod", "atleast(2)", "exactly(1)", "counts")
OF_CHANCES += ("atleast(1)", "exactly(0)", "esum", "invsum", "ll-reg", "median")


class Maker:
    def __init__(self, random, network, named):
        """Formulas mention only the `named` objects."""
        self.random, self.network, self.named = random, network, named
        self.usable, self.fresh = [], iter("yzuvwstpqmnk" * 50)
        self.recursive = None

    def arguments(self, count, scope):
        options = [*scope[-2:], *scope, *scope, *self.named[:1]]
        return (
            tuple(self.random.choice(options) for _ in range(count))
            if options or not count
            else None
        )

    def guard(self, scope, depth=1):
        random, network = self.random, self.network
        if depth and random.random() < 0.35:
            operator = random.choice("&|~")
            return (operator, *(self.guard(scope, depth - 1) for _ in range(1 + (operator != "~"))))
        tests = [(name, len(next(iter(rows), "xy"))) for name, rows in network.inputs.items()]
        name, arity = random.choice(
            [*tests, *((d, 1) for d in network.domains), ("=", 2), ("=", 2)]
        )
        if (given := self.arguments(arity, scope)) is None:
            return ("number", 1)
        if name == "=":
            return ("~", ("=", *given)) if random.random() < 0.7 else ("=", *given)
        return ("atom", name, given)

    def read(self, scope):
        if not self.usable:
            return ("number", self.random.choice(CHANCES))
        name = self.random.choice(self.usable)
        if name in self.network.macros:
            given = self.arguments(len(self.network.macros[name][0]), scope)
            return ("number", 0.5) if given is None else ("@", name, given)
        relation = self.network.relations[name]
        if (given := self.arguments(len(relation.types), scope)) is None:
            return ("number", 0.5)
        if relation.values:
            return ("is", name, given, self.random.choice(relation.values))
        return ("atom", name, given)

    def chance(self, scope, depth):
        """A formula that nearly always stays in [0, 1]."""
        random = self.random

        def inner():
            return self.chance(scope, depth - 1)

        kind = random.choice(["read", "read", "read", "number", "input"])
        if depth:
            kind = random.choice(
                [kind, "~", "*", "wif", "wif", "convex", "logic", *["combine"] * 6]
            )
        if kind == "read":
            return self.read(scope)
        if kind == "number":
            return ("number", random.choice(CHANCES))
        if kind == "input":
            return self.guard(scope, 0)
        if kind == "~":
            return random.choice([("~", inner()), ("-", ("number", 1), inner())])
        if kind == "*":
            return ("*", inner(), inner())
        if kind == "logic":
            return (random.choice("&|"), self.read(scope), inner())
        if kind == "wif":
            return (
                "wif",
                random.choice([self.read(scope), self.guard(scope, 0), inner()]),
                inner(),
                inner(),
            )
        if kind == "convex":
            weight = random.choice([self.read(scope), inner(), ("number", 0.25)])
            other = (
                ("number", random.choice([0.5, 0.75, 0.8]))
                if random.random() < 0.3
                else ("~", weight)
            )
            return ("+", ("*", weight, inner()), ("*", other, inner()))
        return self.combination(scope, depth)

    def combination(self, scope, depth):
        random = self.random
        variables = tuple(next(self.fresh) for _ in range(random.choice([0, 1, 1, 1, 1, 2])))
        inside = [*scope, *variables]
        constraint = self.guard(inside) if random.random() < 0.6 else None
        elements = [self.chance(inside, depth - 1) for _ in range(random.choice([1, 1, 2]))]
        if self.recursive and variables and scope and random.random() < 0.7:
            order = random.choice([*["less"] * 4, *(["link"] * ("link" in self.network.inputs))])
            constraint = ("atom", order, (variables[0], scope[0]))
            elements[0] = ("*", elements[0], ("atom", self.recursive, variables[:1]))
        function = random.choice([*OF_CHANCES, "l-reg", "l-reg", "sum"])
        if function in ("l-reg", "sum"):
            weights = WEIGHTS if function == "l-reg" else (0.05, 0.1)
            elements = [("*", ("number", random.choice(weights)), element) for element in elements]
        return ("combine", function, tuple(elements), variables, constraint)


def random_network(random, *, size=3, most_atoms=9, with_inputs=True, with_recursion=True):
    objects = ["a", 2, "C", "d", 5, "f", "g"][:size]
    cut = random.randint(0, size)
    domains = (
        {"thing": objects}
        if random.random() < 0.6
        else {"thing": objects[:cut], "other": objects[cut:]}
    )
    inputs = {}
    if with_inputs:
        inputs["link"] = {row: 1 for row in product(objects, repeat=2) if random.random() < 0.3}
        inputs["w"] = {
            (o,): random.choice(CHANCES) for o in objects if o == "a" or random.random() < 0.7
        }
    network = Network(domains, inputs, {"w"}, {}, {}, {})
    maker = Maker(random, network, objects if with_inputs else objects[: random.randint(0, 1)])
    for name in random.sample(["r", "S", "length", "t-1", "q"], 5):
        arity = random.choice([0, 1, 1, 1, 2])
        variables = ("x", "x2")[:arity]
        if name == "q" and maker.usable:
            network.macros[name] = (variables, maker.chance(list(variables), 2))
            maker.usable.append(name)
            continue
        types = tuple(random.choice([*domains, None, None]) for _ in variables)
        values = ("lo", "mid", "hi") if arity < 2 and random.random() < 0.08 else ()
        network.relations[name] = Relation(variables, types, (), values)
        if len(list(network.atoms())) > most_atoms:
            del network.relations[name]
            continue
        recursive = with_recursion and arity == 1 and not values and random.random() < 0.3
        maker.recursive, depth = name if recursive else None, random.choice([1, 2, 2, 3])
        if not maker.usable and not recursive and not values:
            formulas = [("number", random.choice(CHANCES[:5]))]
        else:
            formulas = [maker.chance(list(variables), depth - bool(values)) for _ in values or "1"]
        network.relations[name] = Relation(variables, types, tuple(formulas), values)
        maker.usable.append(name)
        maker.recursive = None
    atoms = list(network.atoms())
    for atom in random.sample(atoms, min(len(atoms), random.choice([0, 1, 2]))):
        network.evidence[atom] = random.choice(network.relations[atom[0]].values or (True, False))
    return network
