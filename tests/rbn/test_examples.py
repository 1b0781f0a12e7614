"""The paper's examples against closed forms and stock ProbLog, and each command on a network."""

import math
import os
import subprocess
import sys
from itertools import product

import pytest

import cprbn
from tests.support.paths import PROGRAMS
from tests.support.running import ask, close_to

EXAMPLES = ["robot", "cancer", "symmetric", "temporal", "function"]
ODD = """domain d = {ann, 'Bob B'}; values colour = {red, 1};
    is([d]x) = 0.3; colour([d]x) = SOFTMAX 0, is(x);
    Big-1() = l-reg{ 2 * (colour(x) = red), is(x) | x }; length() = mean{ 0.5 * is(x) | x };
    evidence Big-1();"""


def example(name):
    return cprbn.load(PROGRAMS / f"{name}.rbn")


def robot():
    """Given the terminals and the paths between hall and lab, the two are independent."""
    joint = [0, 0]
    for dock, hall, lab, store, out, back in product((0, 1), repeat=6):
        weight = math.prod(0.2 if t else 0.8 for t in (dock, hall, lab, store))
        weight *= math.prod(0.4 if is_open else 0.6 for is_open in (out, back))
        others = math.prod((1 - 0.4 * t) * (1 - 0.3 * 0.4) for t in (dock, store))
        hall_fails = (1 - hall) * others * (1 - max(lab * out, 0.3 * back))
        lab_fails = (1 - lab) * others * (1 - max(hall * back, 0.3 * out))
        joint[dock] += weight * (1 - hall_fails) * lab_fails
    return {"terminal(dock)": joint[1] / sum(joint), "terminal(lab)": 0}


def cancer():
    def spared(p):
        risks = enumerate((0.01, 0.04, 0.15, 0.4))
        return 1 - sum(math.comb(3, k) * p**k * (1 - p) ** (3 - k) * risk for k, risk in risks)

    return {"cancer(ann)": 1 - spared(0.15) * spared(0.4)}


def symmetric():
    return {"friends(bob,ann)": 0.4 / 0.64, "lonely(bob)": 0.6 * 0.6 * 0.4 / 0.64}


def temporal():
    fourth = 0.4 + (0.3 - 0.4) * 0.5**3
    return {"rain(1)": 0.3 * (0.4 + 0.6 * 0.5**3) / fourth, "rain(5)": 0.7}


def function():
    chances = {"soup": 0.25, "salad": 0.75 * 0.4, "stew": 0.75 * 0.6}
    same = sum(p * p for p in chances.values())
    return {f"picks(ann,{dish})": p * p / same for dish, p in chances.items()}


@pytest.mark.parametrize("engine", ["sdd", "native", "problog"])
@pytest.mark.parametrize("closed_form", [robot, cancer, symmetric, temporal, function])
def test_an_example_has_its_closed_form(closed_form, engine):
    expected = closed_form()
    assert ask(example(closed_form.__name__), *expected, engine=engine) == close_to(expected)


@pytest.mark.parametrize("name", EXAMPLES)
def test_stock_problog_runs_the_translation(name, tmp_path):
    file = tmp_path / "translation.pl"
    file.write_text(example(name).translate(), "utf-8")
    printed = subprocess.check_output([sys.executable, "-m", "problog", file], text=True)
    pairs = (line.split(":") for line in printed.splitlines())
    theirs = {atom.strip(): float(chance) for atom, chance in pairs}
    assert theirs == pytest.approx(ask(example(name)), abs=1e-7)


def test_crosscheck_pairs_atoms_by_the_models_own_names():
    comparison = cprbn.parse(ODD, "rbn").crosscheck()
    assert comparison.agrees
    assert {row.atom for row in comparison.rows} == set(ask(ODD))


def test_the_most_probable_world():
    found = cprbn.parse("a() = 0.6; b() = WIF a() THEN 0.5 ELSE 0.9;", "rbn").mpe()
    assert found.assignment == {"a()": False, "b()": True}
    assert found.probability == close_to(0.36)


def test_plan_gives_the_parent_formulas():
    assert example("temporal").plan().parents == [
        "rain(t) reads rain(u) for each u where ~zero(t) & pred(u,t)"
    ]


@pytest.mark.parametrize("suffix", [".dot", ".net", ".bif"])
def test_the_auxiliary_network_has_only_what_the_question_needs(suffix, tmp_path):
    names = example("temporal").network("rain(2)", output=tmp_path / f"network{suffix}")
    assert set(names.atoms) == {f"rain({day})" for day in (1, 2, 3, 4)}


def test_a_picture_joins_the_values_of_a_categorical_atom(tmp_path):
    text = "values c = {red, green}; c() = SOFTMAX 0, 1; a() = 0.5;"
    cprbn.parse(text, "rbn").network(output=tmp_path / "network.dot")
    assert (tmp_path / "network.dot").read_text("utf-8").count(" -> ") == 1


def test_the_parser_is_cached_with_the_bytecode(tmp_path):
    def parse(*flags):
        script = "import os; vars(os).pop('getuid', 0); import cprbn; cprbn.parse('a()=1;', 'rbn')"
        line = [sys.executable, "-X", f"pycache_prefix={tmp_path}", *flags, "-c", script]
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        ran = subprocess.run(line, env=environment, capture_output=True)
        assert (ran.returncode, ran.stderr) == (0, b"")

    parse("-B")  # with no folder to write in
    parse()
    (cached,) = tmp_path.rglob("*.lark")
    cached.write_bytes(b"damaged")
    parse()
    assert cached.read_bytes() != b"damaged"
