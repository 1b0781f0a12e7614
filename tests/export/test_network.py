"""pyAgrum loads the exported networks, and finds our marginals in them."""

import random

import pyagrum
import pytest
from pytest import approx

import cprbn
from tests.generators import first_order, prolog, propositional
from tests.generators.theories import THEORIES
from tests.oracles.terms import write, write_case

PRECISION = 1e-6  # pyAgrum reads numbers in single precision


def agree(model, path, **options):
    """Hold pyAgrum's marginals against ours, and give its network."""
    ours = model.query(do=options.get("do", ()))
    names = model.network(output=path, **options)
    network = pyagrum.loadBN(str(path))
    inference = pyagrum.LazyPropagation(network)
    inference.setEvidence(names.evidence)
    theirs = {atom: inference.posterior(names.atoms[atom]).tolist()[1] for atom in ours}
    assert theirs == approx(dict(ours), abs=PRECISION)
    return network


def parents(network):
    name = {node: network.variable(node).name() for node in network.nodes()}
    return {name[node]: {name[parent] for parent in network.parents(node)} for node in name}


@pytest.mark.parametrize("suffix", [".net", ".bif"])
@pytest.mark.parametrize("form", ["original", "modified"])
@pytest.mark.parametrize("name", sorted(THEORIES))
def test_pyagrum_finds_our_marginals(name, form, suffix, tmp_path):
    agree(cprbn.parse(THEORIES[name]), tmp_path / f"n{suffix}", form=form)


@pytest.mark.parametrize(
    "family",
    [
        propositional.tangles,
        propositional.positive_loops,
        propositional.negative_loops,
        propositional.tables,
        propositional.wide_gates,
        first_order.relations,
        prolog.control,
    ],
)
def test_random_theories(family, tmp_path):
    answered = 0
    for seed in range(12):
        case = family(random.Random(seed))
        do = {write(atom): value for atom, value in case.do}
        try:
            model = cprbn.parse(write_case(case))
            model.query(do=do)
        except cprbn.InputError:
            continue
        answered += 1
        agree(model, tmp_path / "n.net", form="original", do=do)
        agree(model, tmp_path / "n.bif", form="modified", do=do)
    assert answered


def test_the_original_form_is_that_of_the_slides(tmp_path):
    network = agree(cprbn.parse(THEORIES["shopping"]), tmp_path / "n.net")
    assert parents(network) == {
        "C1": set(),
        "C2": set(),
        "shops_john": {"C1"},
        "shops_mary": {"C2"},
        "C3": {"shops_john"},
        "C4": {"shops_mary"},
        "bought_spaghetti": {"C3", "C4"},
        "bought_steak": {"C3"},
        "bought_fish": {"C4"},
    }
    assert list(network.variable("C4").labels()) == ["none", "bought_spaghetti", "bought_fish"]


def test_the_modified_form_is_that_of_the_slides(tmp_path):
    network = agree(cprbn.parse(THEORIES["shopping"]), tmp_path / "n.net", form="modified")
    assert parents(network) == {
        "shops_john": set(),
        "shops_mary": set(),
        "C3": {"shops_john"},
        "C4": {"shops_mary"},
        "C3_1": {"C3"},
        "C3_2": {"C3"},
        "C4_1": {"C4"},
        "C4_2": {"C4"},
        "bought_spaghetti": {"C3_1", "C4_1"},
        "bought_steak": {"C3_2"},
        "bought_fish": {"C4_2"},
    }


@pytest.mark.parametrize("form", ["original", "modified"])
@pytest.mark.parametrize(
    ("name", "helper"), [("wide or", "effect_or_1"), ("long body", "C31_and_1")]
)
def test_parents_are_divorced(name, helper, form, tmp_path):
    found = parents(agree(cprbn.parse(THEORIES[name]), tmp_path / "n.bif", form=form))
    assert max(map(len, found.values())) == 5
    assert helper in found


def test_a_head_that_is_not_needed_gets_no_node(tmp_path):
    """Its other causes are left out, so its marginal would be wrong."""
    names = cprbn.parse(THEORIES["shopping"]).network("bought(fish)", output=tmp_path / "n.net")
    assert set(names.atoms) == {"shops(mary)", "bought(fish)"}


def test_labels_and_evidence_are_in_the_files(tmp_path):
    model = cprbn.parse("""p('é<', "x"):0.5. evidence(p('é<', "x"), false).""")
    model.network(output=tmp_path / "n.net")
    model.network(output=tmp_path / "n.bif")
    hugin, bif = ((tmp_path / name).read_text("utf-8") for name in ("n.net", "n.bif"))
    assert """label = "p('é<',''x'')";""" in hugin
    assert 'evidence = "false";' in hugin
    assert """// p('é<',"x")\n// evidence: p_e_x = false\n""" in bif


def test_tables_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("cprbn.export.bayes.gates.NETWORK_ENTRIES", 20)
    with pytest.raises(cprbn.LimitError, match="more than 20 entries"):
        cprbn.parse(THEORIES["shopping"]).network(output=tmp_path / "n.net")
