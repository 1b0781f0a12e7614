"""A relational Bayesian network's meaning, by evaluating its formulas in every structure.

This shares no code with the product. A formula is a nested tuple:

    ("number", 0.3)    ("atom", name, args)    ("is", name, args, value)    ("=", a, b)
    ("~", f)    ("+", f, g)    ("-", f, g)    ("*", f, g)    ("&", f, g)    ("|", f, g)
    ("wif", f, g, h)    ("@", name, args)    ("combine", function, elements, variables, constraint)
"""

import math
import statistics
from fractions import Fraction
from itertools import product
from typing import NamedTuple

OWN_FUNCTIONS = {"median": lambda values: statistics.median(values) if values else 0.25}
COUNTS = (0.1, 0.7, 0.4)


class Relation(NamedTuple):
    variables: tuple
    types: tuple  # a domain's name or None, for each variable
    formulas: tuple  # several are the scores of a SOFTMAX
    values: tuple = ()


class Network(NamedTuple):
    domains: dict  # name: objects
    inputs: dict  # name: {tuple: number}
    numeric: set
    macros: dict  # name: (variables, formula)
    relations: dict
    evidence: dict  # (name, objects): value
    queries: tuple = ()  # (name, objects); none means every atom

    @property
    def objects(self):
        return list(dict.fromkeys(o for members in self.domains.values() for o in members))

    def atoms(self):
        for name, relation in self.relations.items():
            columns = [self.domains[sort] if sort else self.objects for sort in relation.types]
            yield from ((name, row) for row in product(*columns))


class Undefined(Exception):
    """The network has no meaning on its domain."""


def coin_counts(values):
    if not all(0 <= value <= 1 for value in values):
        return None
    chances = [1]
    for p in values:
        chances = [a * (1 - p) + b * p for a, b in zip([*chances, 0], [0, *chances])]
    return chances


def combine(function, values):
    if any(value != value for value in values):
        return math.nan
    total, (name, _, argument) = sum(values), function.rstrip(")").partition("(")
    if name in ("atleast", "exactly"):
        chances, k = coin_counts(values), int(argument)
        return (
            sum(chances[k:] if name == "atleast" else chances[k : k + 1]) if chances else math.nan
        )
    return {
        "n-or": lambda: 1 - math.prod(1 - value for value in values),
        "max": lambda: max(values, default=0),
        "min": lambda: min(values, default=1),
        "mean": lambda: total / Fraction(max(1, len(values))),
        "sum": lambda: total,
        "prod": lambda: math.prod(values),
        "esum": lambda: math.exp(-total),
        "invsum": lambda: Fraction(1) / max(1, total),
        "l-reg": lambda: 1 / (1 + math.exp(-total)),
        "ll-reg": lambda: total / (Fraction(1) + total) if total >= 0 else math.nan,
        "counts": lambda: exact(COUNTS[min(sum(abs(v) > 1e-13 for v in values), len(COUNTS) - 1)]),
        "median": lambda: OWN_FUNCTIONS["median"](values),
    }[name]()


def exact(number):
    return Fraction(str(number))


def factors(formula):
    if formula[0] == "combine":
        return formula[2] if formula[1] == "prod" and not formula[3] and not formula[4] else ()
    return formula[1:] if formula[0] in ("*", "&") else ()


class Evaluator:
    """With `cutting`, a factor of 0 makes up for any fault in the others."""

    def __init__(self, network, cutting=False):
        self.network, self.exists, self.cutting = network, set(network.atoms()), cutting
        self._known = {}

    def is_cut(self, formula, scope):
        """Whether it is a product that the input makes 0."""
        return any(
            self.is_cut(factor, scope)
            or (self.is_certain(factor) and self.value(factor, scope, None) == 0)
            for factor in factors(formula)
        )

    def tuples(self, formula, scope):
        """Each element of a combination, with the values of the variables."""
        key = (id(formula), *scope.items())
        if key not in self._known:
            self._known[key] = formula, list(self._tuples(formula, scope))
        return self._known[key][1]

    def _tuples(self, formula, scope):
        _, _, elements, variables, constraint = formula
        for row in product(self.network.objects, repeat=len(variables)):
            inner = {**scope, **{v: (o, (id(formula), v)) for v, o in zip(variables, row)}}
            if constraint is None or self.value(constraint, inner, None, listing=True):
                own = {inner[v][1] for v in variables}
                for element in elements:
                    culprits = {b for _, binders in self.reads(element, inner) for b in binders}
                    if own.isdisjoint(culprits):
                        yield element, inner

    def reads(self, formula, scope, cutting=False):
        """Each atom that is read, and the binders of its arguments that have the wrong type."""
        kind, network = formula[0], self.network
        if cutting and self.is_cut(formula, scope):
            return
        if kind in ("atom", "is") and formula[1] in network.relations:
            given = [scope.get(a, (a, None)) for a in formula[2]]
            types = network.relations[formula[1]].types
            wrong = [
                b for (o, b), sort in zip(given, types) if sort and o not in network.domains[sort]
            ]
            yield (formula[1], tuple(o for o, _ in given)), wrong
        elif kind == "@":
            yield from self.reads(*self.opened(formula, scope), cutting)
        elif kind == "combine":
            for element, inner in self.tuples(formula, scope):
                yield from self.reads(element, inner, cutting)
        elif kind == "wif" and self.is_certain(formula[1]):
            weight = self.value(formula[1], scope, None)
            yield from self.reads(formula[2], scope, cutting) if weight != 0 else ()
            yield from self.reads(formula[3], scope, cutting) if weight != 1 else ()
        elif kind not in ("number", "atom", "is", "="):
            for operand in formula[1:]:
                yield from self.reads(operand, scope, cutting)

    def is_certain(self, formula):
        if formula[0] == "@":
            return self.is_certain(self.network.macros[formula[1]][1])
        if formula[0] in ("number", "atom", "is", "="):
            return formula[0] == "=" or formula[1] not in self.network.relations
        return all(map(self.is_certain, formula[2] if formula[0] == "combine" else formula[1:]))

    def opened(self, use, scope):
        variables, formula = self.network.macros[use[1]]
        return formula, {v: scope.get(a, (a, None)) for v, a in zip(variables, use[2])}

    def value(self, formula, scope, world, listing=False):
        kind, network = formula[0], self.network

        def of(operand):
            return self.value(operand, scope, world, listing)

        def objects(arguments):
            return tuple(scope[a][0] if a in scope else a for a in arguments)

        if self.cutting and not listing and self.is_cut(formula, scope):
            return 0
        if kind == "number":
            return exact(formula[1])
        if kind == "=":
            return int(len(set(objects(formula[1:]))) == 1)
        if kind == "is":
            return int(world[formula[1], objects(formula[2])] == formula[3])
        if kind == "atom":
            name, row = formula[1], objects(formula[2])
            if name in network.relations:
                return int(world[name, row])
            if name in network.domains:
                return int(row[0] in network.domains[name])
            if name == "less":
                return int(network.objects.index(row[0]) < network.objects.index(row[1]))
            listed = network.inputs[name]
            return int(row in listed) if listing else exact(listed.get(row, 0))
        if kind == "@":
            return self.value(*self.opened(formula, scope), world)
        if kind == "combine":
            elements = self.tuples(formula, scope)
            return combine(formula[1], [self.value(e, inner, world) for e, inner in elements])
        if kind == "wif":
            weight = of(formula[1])
            then = weight * of(formula[2]) if weight != 0 else 0
            return then + ((1 - weight) * of(formula[3]) if weight != 1 else 0)
        if kind == "~":
            return 1 - of(formula[1])
        a, b = of(formula[1]), of(formula[2])
        if self.cutting and kind in "*&" and 0 in (a, b):
            return 0
        return {"+": a + b, "-": a - b, "*": a * b, "&": a * b, "|": max(a, b)}[kind]


def structures(network, *, cutting=False):
    """Each possible world, and its probability."""
    evaluator, scopes, parents = Evaluator(network, cutting), {}, {}
    for atom in network.atoms():
        relation = network.relations[atom[0]]
        scopes[atom] = {v: (o, None) for v, o in zip(relation.variables, atom[1])}
        read = (evaluator.reads(formula, scopes[atom], cutting) for formula in relation.formulas)
        parents[atom] = {parent for some in read for parent, _ in some}
        if not parents[atom] <= evaluator.exists:
            raise Undefined("does not exist")
    worlds = [({}, 1)]
    while parents:
        atom = next((a for a in parents if not parents[a] & parents.keys()), None)
        if atom is None:
            raise Undefined("not well founded")
        del parents[atom]
        relation, longer = network.relations[atom[0]], []
        for world, chance in worlds:
            numbers = [evaluator.value(f, scopes[atom], world) for f in relation.formulas]
            if relation.values:
                weights = [math.exp(score) for score in numbers]
                outcomes = [(v, w / sum(weights)) for v, w in zip(relation.values, weights)]
            else:
                outcomes = [(True, numbers[0]), (False, 1 - numbers[0])]
            if not all(-1e-12 <= p <= 1 + 1e-12 for _, p in outcomes):
                raise Undefined("in some possible world")
            longer += [({**world, atom: v}, chance * p) for v, p in outcomes if p > 1e-14]
        worlds = longer
    return worlds


def label(atom, value=None):
    return f"{atom[0]}({','.join(map(str, atom[1]))})" + (f"={value}" if value else "")


def marginals(network, *, cutting=False):
    """Also the probability of the evidence. If that is 0, there are no marginals."""
    possible = structures(network, cutting=cutting)
    worlds = [w for w in possible if network.evidence.items() <= w[0].items()]
    total = math.fsum(chance for _, chance in worlds)
    found = {}
    for atom in (network.queries or network.atoms()) if total else ():
        for value in network.relations[atom[0]].values or [None]:
            chances = [chance for world, chance in worlds if world[atom] == (value or True)]
            found[label(atom, value)] = math.fsum(chances) / total
    return found, total


def write_formula(formula):
    kind = formula[0]
    if kind == "number":
        return str(formula[1])
    if kind in ("atom", "is", "@"):
        atom = "@" * (kind == "@") + label(formula[1:3])
        return f"({atom} = {formula[3]})" if kind == "is" else atom
    if kind == "=":
        return f"({formula[1]} = {formula[2]})"
    if kind == "combine":
        _, function, elements, variables, constraint = formula
        function = f"counts{COUNTS}" if function == "counts" else function
        listed, bound = ", ".join(map(write_formula, elements)), ", ".join(variables)
        if constraint and len(elements) % 2:
            where = write_formula(constraint)
            return f"(COMBINE {listed} WITH {function} FORALL {bound} WHERE {where})"
        return (
            f"{function}{{{listed} | {bound} : {write_formula(constraint) if constraint else ''}}}"
        )
    parts = [write_formula(operand) for operand in formula[1:]]
    if kind == "wif":
        return "(WIF {} THEN {} ELSE {})".format(*parts)
    return f"~{parts[0]}" if kind == "~" else f"({parts[0]} {kind} {parts[1]})"


def write_network(network):
    lines = [f"domain {n} = {{{', '.join(map(str, m))}}};" for n, m in network.domains.items()]
    for name, rows in network.inputs.items():
        keys = {row: label(("", row)) for row in rows}
        members = [
            f"{keys[r]}: {v}" if name in network.numeric else keys[r] for r, v in rows.items()
        ]
        lines.append(f"input {name} = {{{', '.join(members)}}};")
    for name, (variables, formula) in network.macros.items():
        lines.append(f"@{label((name, variables))} = {write_formula(formula)};")
    for name, (variables, types, formulas, values) in network.relations.items():
        head = label((name, [f"[{t}]{v}" if t else v for v, t in zip(variables, types)]))
        lines += [f"values {name} = {{{', '.join(values)}}};"] if values else []
        lines.append(
            f"{head} = {'SOFTMAX ' * bool(values)}{', '.join(map(write_formula, formulas))};"
        )
    lines += [f"evidence {label(atom)} = {value};" for atom, value in network.evidence.items()]
    lines += [f"query {label(atom)};" for atom in network.queries]
    return "\n".join(lines)
