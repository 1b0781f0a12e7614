"""The execution model."""

import json
import math
import os
from collections import Counter
from xml.etree import ElementTree

import pytest
from pytest import approx

import cprbn
from cprbn.export.tree import remarks
from cprbn.limits import Limits
from cprbn.tasks.tree import execution_tree
from tests.generators.outcomes import FAMILIES, examples, written
from tests.oracles.well_founded import Grounding, worlds
from tests.support.command import cprbn as command
from tests.support.paths import PROGRAMS
from tests.support.running import posed

EXAMPLES = int(os.environ.get("CPRBN_EXAMPLES", "25"))
SHOPPING = PROGRAMS / "shopping.cpl"


def leaves(tree):
    return [node for node in tree.nodes if node.kind == "leaf"]


def test_shopping_is_as_on_the_slides():
    tree = cprbn.load(SHOPPING).tree("bought(spaghetti)")
    short = {"shops(john)": "j", "shops(mary)": "m", "bought(steak)": "t", "bought(fish)": "f"}
    found = [
        ("".join(short.get(atom, "s") for atom in leaf.state), leaf.probability, bool(leaf.holds))
        for leaf in leaves(tree)
    ]
    assert found == [
        ("jsm", approx(0.027), True),
        ("jsmf", approx(0.063), True),
        ("js", approx(0.01), True),
        ("jtms", approx(0.027), True),
        ("jtmf", approx(0.063), False),
        ("jt", approx(0.01), False),
        ("ms", approx(0.216), True),
        ("mf", approx(0.504), False),
        ("", approx(0.08), False),
    ]
    assert tree.marginals == approx({"bought(spaghetti)": 0.343})


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_leaves_agree_with_enumeration(family):
    answered = 0
    for (case, text, atoms), _ in examples(family, EXAMPLES):
        ground = Grounding(case)
        every = list(worlds(ground.rules, ground.events, {}))
        if any(world.undefined for world in every):
            continue
        program = posed(text.replace("evidence(", "seen(").replace("query(", "asked("))
        try:
            tree = execution_tree(program, Limits(), 1000, relevant=False, marked=False)
        except cprbn.InputError as error:
            assert "no execution model" in error.message or "is unbound" in error.message
            continue
        varying = written(atoms) - set.intersection(*(written(world.true) for world in every))
        expected, found = Counter(), Counter()
        for chance, true, _ in every:
            expected[frozenset(written(true) & varying)] += float(chance)
        for leaf in leaves(tree):
            found[frozenset(varying.intersection(leaf.state))] += leaf.probability
        assert found == approx(expected), text
        answered += 1
    assert answered >= EXAMPLES / 2


def test_an_event_waits_for_its_negated_atoms():
    tree = cprbn.parse("0.5::a :- \\+b. 0.5::b :- c. 0.5::c.").tree()
    assert [leaf.state for leaf in leaves(tree)] == [("c", "b"), ("c", "a"), ("c",), ("a",), ()]


def test_a_wait_that_never_ends_is_refused():
    with pytest.raises(cprbn.InputError, match=r"1:1: the theory has no execution model"):
        cprbn.parse("0.5::a; 0.5::b :- \\+c. c :- a, b.").tree()


def test_evidence_excludes_leaves():
    tree = cprbn.load(SHOPPING).tree("shops(john)", evidence="bought(spaghetti)")
    assert (tree.evidence, tree.marginals) == (approx(0.343), approx({"shops(john)": 127 / 343}))
    assert sum(leaf.excluded for leaf in leaves(tree)) == 4
    with pytest.raises(cprbn.InputError, match="evidence is impossible"):
        cprbn.load(SHOPPING).tree(evidence=["bought(fish)", "~shops(mary)"])


def test_the_part_that_the_question_depends_on():
    assert len(cprbn.load(SHOPPING).tree("bought(fish)", relevant=True).nodes) == 5
    unlistable = cprbn.parse("0.5::p(_). q :- p(1).").tree("q")
    assert (unlistable.relevant, unlistable.marginals) == (True, {"q": 0.5})


def test_a_large_tree_is_cut_and_says_so():
    tree = cprbn.parse("0.9::p(N) :- between(1,50,N).").tree("p(1)", max_nodes=21)
    assert (len(tree.nodes), tree.is_cut, tree.marginals) == (21, True, {})
    assert math.fsum(node.probability for node in tree.nodes if node.kind == "cut") == approx(1)
    assert "cut at 21 nodes" in remarks(tree, 3)[0]


def test_only_a_cp_theory_has_one():
    with pytest.raises(cprbn.InputError, match="no mechanisms"):
        execution_tree(posed("0.5::a.")._replace(causal=False), Limits(), 9, False, False)


def test_text_stays_text_in_a_picture(tmp_path):
    pytest.importorskip("pygraphviz")
    cprbn.parse(r"""0.5::'<b>&"\\N'.""").tree(output=tmp_path / "t.svg")
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "t.svg").getroot().itertext()]
    assert r"""'<b>&"\\N'""" in texts


def test_the_command(tmp_path):
    found = json.loads(command("tree", SHOPPING, "--format", "json").stdout)
    assert (len(found["nodes"]), found["cut"]) == (17, False)
    assert len(command("tree", SHOPPING, "--format", "csv").stdout.splitlines()) == 18
    for wrong in (["-o", tmp_path / "t.png"], ["--max-nodes", "0"], ["--counterfactual"]):
        assert command("tree", SHOPPING, *wrong).returncode == 2
    assert not list(tmp_path.iterdir())
