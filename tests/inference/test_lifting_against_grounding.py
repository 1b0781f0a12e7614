"""Seeded random models give the same answers lifted and ground, on domains of 1 to 8."""

import os
from random import Random

import pytest

import cprbn
from tests.generators.rbn import random_network
from tests.oracles.rbn import OWN_FUNCTIONS, write_network
from tests.support.running import in_this_process

ROUNDS = int(os.environ.get("CPRBN_ROUNDS", "1"))
LIMITS = {"time_limit": 0.4, "memory_limit": 0.5}  # the planner declines what would be slow


def network(random):
    size = random.randint(1, 5)
    made = random_network(
        random, size=size, most_atoms=45, with_inputs=random.random() < 0.3, with_recursion=False
    )
    atoms = list(made.atoms())
    if atoms and random.random() < 0.3:  # the same evidence on several objects
        name, value = random.choice(atoms)[0], random.random() < 0.5
        if not made.relations[name].values:
            made.evidence.update({a: value for a in atoms if a[0] == name and a[1][:1] != ("a",)})
    last = [atom for atom in atoms if atom[0] == list(made.relations)[-1]]
    queries = [*last[:1], *random.sample(atoms, min(len(atoms), random.randint(0, 1)))]
    return write_network(made._replace(queries=queries if random.random() < 0.85 else ())), "rbn"


def theory(random):
    """Each predicate reads earlier ones, and now and then any."""
    size = random.randint(1, 5)
    cut = random.randint(0, size)
    lines = [
        random.choice(
            [f"p(X) :- between(1, {size}, X).", f"n({size}). p(X) :- n(N), between(1, N, X)."]
        )
        if random.random() < 0.5
        else " ".join(f"p({k})." for k in range(1, size + 1)),
        ":- dynamic old/1. " + " ".join(f"old({k})." for k in range(1, cut + 1)),
    ]
    arities = {name: random.choice([0, 1, 1, 1, 2]) for name in "abcde"}
    arities["a"], arities["e"] = random.choice([1, 1, 2]), random.choice([0, 0, 1])

    def atom(name, variables):
        given = [random.choice([*variables * 4, "1"]) for _ in range(arities[name])]
        return f"{name}({','.join(given)})" if given else name

    for k, name in enumerate(arities):
        usable = list(arities)[: 5 if random.random() < 0.08 else k]
        for _ in range(random.choice([1, 1, 2])):
            own = ["X", "Y"][: arities[name]]
            variables = own + ["Z"] * (len(own) < 2 and random.random() < 0.6)
            body = [f"{random.choice(['p', 'p', 'p', 'old'])}({v})" for v in variables]
            if len(variables) == 2 and random.random() < 0.6:
                body.append(" \\= ".join(variables))
            for other in random.sample(usable, min(len(usable), random.randint(1, 2))):
                sign = "\\+" * (random.random() < 0.3 and other < name)
                body.append(sign + atom(other, variables))
            chance = random.choice(
                ["0.3::", "0.8::", "0.5::", ""] if usable else ["0.4::", "0.9::"]
            )
            if k and usable[-1] < name and random.random() < 0.3:
                fold = random.choice(["count", "count", "sum(2)", "max(1)"])
                goal = atom(random.choice(usable), ["W", "W", *own])
                body.append(f"aggregate_all({fold}, (p(W), {goal}), N)")
                if random.random() < 0.3:
                    chance, body = "P::", [*body, "P is N / 12"]
                else:
                    body.append(f"N {random.choice(['>=', '<', '=:='])} {random.randint(0, 3)}")
            head = f"{name}({','.join(own)})" if own else name
            if chance == "0.3::" and random.random() < 0.3 and name != "e" and not arities["e"]:
                head += "; 0.2::e"
            lines.append(f"{chance}{head} :- {', '.join(body) or 'true'}.")
    for name in random.sample(list(arities), random.randint(0, 2)):
        value = random.choice(["true", "false"])
        if arities[name] == 1 and random.random() < 0.4:
            lines.append(f"evidence({name}(X), {value}) :- old(X).")
        else:
            lines.append(f"evidence({atom(name, ['1', str(size)])}, {value}).")
    lines += [f"query({atom(n, ['1', '1', '_'])})." for n in ("e", random.choice("abcd"))]
    return "\n".join(lines), "cpl"


def population(random):
    """Several classes, larger than the members that are kept, under rules of many shapes."""
    size, pick = random.randint(3, 8), random.choice
    cut = random.randint(0, size)
    lines = [
        f"p(X) :- between(1, {size}, X). old(X) :- between(1, {cut}, X).",
        pick(["q(X) :- between(2, 4, X).", "q(u). q(v). q(w).", "q(X) :- old(X)."]),
        *(f"w({k}, {pick([1, 1, 1, -2, 0.5])})." for k in range(1, size + 1)),
        "0.3::a(X) :- p(X). 0.2::b(X) :- old(X). 0.4::c(X) :- q(X). 0.3::g. 0.1::h. 0.05::r.",
    ]

    def one(variable):
        return pick(["a({})", "b({})", "a({})", "\\+a({})", "old({})"]).format(variable)

    def some():
        return pick(["g", "h", "g", "\\+g"])

    def total():
        fold = pick(["count", "sum(W)", "sum(W*2)", "max(W)", "min(W)"])
        return f"aggregate_all({fold}, (w(Z,W), {one('Z')}), N), N {pick(['>', '=<', '=:='])} 1"

    in_pair = ["c(Y)", "a(X)", "c(Y), a(X)", "c(Y), b(X)"]
    shapes = [
        lambda: f"a(X) :- p(X), {some()}",
        lambda: f"b(X) :- p(X), ({one('X')} ; {some()})",
        lambda: f"{pick('hr')} :- p(X), {one('X')}, {some()}",
        lambda: f"{pick('hr')} :- p(X), {one('X')}",
        lambda: f"{pick('gr')} :- h",
        lambda: f"r :- (b(X) ; c(Y), {some()})",
        lambda: f"b(X); 0.1::{pick(['h', 'r', 'a(X)'])} :- a(X)",
        lambda: f"\\+b(X) :- p(X), {pick(['a(X)', 'g'])}",
        lambda: f"{pick(['b(X)', 'r', 'c(Y)'])} :- p(X), q(Y), {pick(in_pair)}",
        lambda: f"b(X) :- p(X), a(Y), X \\= Y, {one('X')}",
        lambda: f"r :- p(X), \\+ (b(Y), Y \\= X), {one('X')}",
        lambda: f"r :- forall(old(X), {one('X')})",
        lambda: f"{pick(['r :- ', 'h :- ', 'c(X) :- q(X), '])}{total()}",
        lambda: f"r :- n(N), aggregate_all(count, (p(X), {one('X')}), M), N > M",
        lambda: "t(X,0) :- a(X). 0.6::t(X,T) :- between(1,2,T), U is T-1, t(X,U). b(X) :- t(X,2)",
    ]  # fmt: skip
    lines += [f"{pick([0.2, 0.5, 0.8])}::{pick(shapes)()}." for _ in range(random.randint(2, 5))]
    lines.append("n(N) :- aggregate_all(count, b(_), N).")
    observed = ["r", "h", "b(1)", f"a({size})", "n(2)", "(a(1), b(_))"]
    for _ in range(random.randint(0, 2)):
        value = pick(["true", "false"])
        if random.random() < 0.5:
            lines.append(f"evidence({pick(observed)}, {value}).")
        else:
            goal = pick(["a(X)", "b(X)", "\\+b(X)", "(a(X) ; b(X))"])
            lines.append(f"evidence({goal}, {value}) :- {pick(['old(X)', 'w(X,1)'])}.")
    asked = ["g", "h", "b(_)", "c(_)", "a(2)", "(a(X), b(Y))", "(b(X), c(Y))", "n(1)"]
    return "\n".join([*lines, f"query(r). query({pick(asked)})."]), "cpl"


def outcome(model, engine):
    try:
        return model.query(engine=engine, **LIMITS)
    except cprbn.Error as error:
        return error


def is_lifted_rightly(text, language):
    with in_this_process():
        model = cprbn.parse(text, language, functions=OWN_FUNCTIONS if language == "rbn" else None)
        lifted = outcome(model, "lifted")
        assert "$" not in str(lifted), text
        if isinstance(lifted, cprbn.InputError) and "nothing can be lifted" in lifted.message:
            return False
        ground = outcome(model, "native")
    if isinstance(ground, cprbn.LimitError):
        return False
    if isinstance(ground, cprbn.Error) or isinstance(lifted, cprbn.Error):
        # A formula's range is checked only where the evidence on the members allows.
        excused = "some possible world" in str(ground) and "evidence" in text
        assert excused or (isinstance(ground, cprbn.Error) and isinstance(lifted, cprbn.Error)), (
            text
        )
        return False
    for atom in {*ground, *lifted}:  # either may leave out an instance that cannot hold
        assert lifted.get(atom, 0) == pytest.approx(ground.get(atom, 0), rel=1e-8, abs=1e-13), text
    assert lifted.log_evidence == pytest.approx(ground.log_evidence, abs=1e-9), text
    return True


@pytest.mark.parametrize("batch", range(2 * ROUNDS))
@pytest.mark.parametrize("maker", [network, theory, population])
def test_lifted_and_ground_agree(maker, batch):
    seeds = (f"{maker.__name__} {batch} {k}" for k in range(70 if maker is theory else 50))
    assert sum(is_lifted_rightly(*maker(Random(seed))) for seed in seeds) > 10
