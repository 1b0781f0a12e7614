"""Seeded random models give the same answers lifted and ground, on domains of 1 to 5."""

import os
from random import Random

import pytest

import cprbn
from tests.rbn_enumeration import OWN_FUNCTIONS, write_network
from tests.rbn_random import random_network
from tests.rbn_running import in_this_process

ROUNDS = int(os.environ.get("CPRBN_ROUNDS", "1"))
LIMITS = {"time_limit": 0.4, "memory_limit": 0.5}  # the planner declines what would be slow


def network(random):
    size = random.randint(1, 5)
    made = random_network(random, size=size, most_atoms=45, with_inputs=False, with_recursion=False)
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


def outcome(model, engine):
    try:
        return model.query(engine=engine, **LIMITS)
    except cprbn.Error as error:
        return error


def is_lifted_rightly(text, language):
    with in_this_process():
        model = cprbn.parse(text, language, functions=OWN_FUNCTIONS if language == "rbn" else None)
        lifted = outcome(model, "lifted")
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
@pytest.mark.parametrize("maker", [network, theory])
def test_lifted_and_ground_agree(maker, batch):
    seeds = (f"{maker.__name__} {batch} {k}" for k in range(70))
    assert sum(is_lifted_rightly(*maker(Random(seed))) for seed in seeds) > 10
