"""Models with known numbers, and cases drawn from them by plain simulation."""

import math
from random import Random

PEOPLE = ("ann", "bob", "cy", "di")
FRIENDS = [("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("cy", "di"), ("di", "cy")]
SMOKERS = "\n".join(
    [
        *(f"person({name})." for name in PEOPLE),
        *(f"friend({x},{y})." for x, y in FRIENDS),
        "t(_)::stress(X) :- person(X).",
        "smokes(X) :- stress(X).",
        "t(_)::smokes(X) :- friend(X,Y), smokes(Y).",
        "t(_)::cough(X); t(_)::asthma(X) :- smokes(X).\n",
    ]
)
SMOKERS_VALUES = {"stress(X)": 0.25, "smokes(X)": 0.4, "cough(X)": 0.5, "asthma(X)": 0.2}

CLINIC = """domain person = 0..5;
input age = {0: 0.2, 1: 0.9, 2: 0.5, 3: 0.1, 4: 0.7, 5: 0.4};
ill([person]x) = l-reg{ $base, $ageing * age(x) };
outbreak() = l-reg{ $quiet, sum{ $each * ill(x) | x } };
alarm() = WIF outbreak() THEN #hit ELSE #false-alarm;
"""
AGES = (0.2, 0.9, 0.5, 0.1, 0.7, 0.4)
CLINIC_VALUES = {"base": -1, "ageing": 2, "quiet": -2, "each": 0.7, "hit": 0.9, "false-alarm": 0.1}


def logistic(x):
    return 1 / (1 + math.exp(-x))


def smokers_world(random):
    stressed, influence, cough, asthma = SMOKERS_VALUES.values()
    smoking = {x for x in PEOPLE if random.random() < stressed}
    links = [pair for pair in FRIENDS if random.random() < influence]
    for _ in PEOPLE:
        smoking |= {x for x, y in links if y in smoking}
    world = {}
    for x in PEOPLE:
        draw = random.random() if x in smoking else 1
        world[f"smokes({x})"] = x in smoking
        world[f"cough({x})"], world[f"asthma({x})"] = draw < cough, cough <= draw < cough + asthma
    return world


def clinic_world(random):
    base, ageing, quiet, each, hit, false_alarm = CLINIC_VALUES.values()
    world = {f"ill({k})": random.random() < logistic(base + ageing * x) for k, x in enumerate(AGES)}
    outbreak = random.random() < logistic(quiet + each * sum(world.values()))
    alarm = random.random() < (hit if outbreak else false_alarm)
    return world | {"outbreak()": outbreak, "alarm()": alarm}


def drawn(world, count, seed=1, missing=0.3):
    random = Random(seed)
    return [
        {atom: None if random.random() < missing else x for atom, x in world(random).items()}
        for _ in range(count)
    ]


def as_csv(cases):
    cells = {True: "true", False: "false", None: ""}
    lines = [cases[0], *([cells[value] for value in case.values()] for case in cases)]
    return "".join(",".join(line) + "\n" for line in lines)
