"""pyAgrum loads the exported networks, and finds our marginals in them."""

import random
from pathlib import Path

import pyagrum
import pytest
from pytest import approx

import cprbn
from tests import strategies_first_order as first_order
from tests import strategies_prolog as prolog
from tests import strategies_propositional as propositional
from tests.enumeration_terms import write, write_case

PROGRAMS = Path(__file__).parent.parent / "programs"
PRECISION = 1e-6  # pyAgrum reads numbers in single precision
THEORIES = {
    **{
        path.stem: path.read_text("utf-8")
        for path in PROGRAMS.glob("*.cpl")
        if path.stem != "epidemic"  # a million people, for lifting
    },
    "aggregates": """
        v(a,2):0.2. v(b,-3):0.5 ; v(b,1):0.25. v(c,2):0.7. v(d,1).
        sum(S) :- aggregate_all(sum(W), v(_,W), S).
        top(M) :- aggregate_all(max(W), v(_,W), M).
        many :- aggregate_all(count, v(_,_), N), N >= 3. evidence(many).""",
    "wide or": """
        cause(X):0.1 :- between(1, 40, X).
        effect:0.3 :- cause(_).
        evidence(effect). evidence(cause(7), false).""",
    "long body": "".join(f"c{k}:0.9. " for k in range(30))
    + f"a:0.5 ; b:0.25 :- {', '.join(f'c{k}' for k in range(29))}, \\+c29. evidence(a, false).",
    "many heads": " ; ".join(f"face({k}):1/40" for k in range(40))
    + ". face(1):0.3 ; face(1):0.2 ; face(2):0.1. low :- face(X), X < 9. evidence(low).",
    "loop with several heads": """
        a:0.3. b:0.2. c:0.1.
        b:0.5 ; c:0.4 :- a. a:0.6 ; d:0.3 :- b, c. c :- d. evidence(c).""",
    "loop through negation": """
        s:0.4. p:0.7 :- s, \\+q. q:0.6 :- \\+s, \\+p. q:0.1. evidence(q, false).""",
    "inhibition": "a:0.8. b:0.5. 0.6::\\+a :- b. evidence(a).",
    "settled atoms and goals": """
        fact. a:0.5. b:0.2. never :- \\+fact.
        query(fact). query(never). query((a ; b)). evidence(fact). evidence(b, false).""",
    "awkward names": r"""
        '<b>&amp;"x\\':0.5. p("日本", 'é'):0.3 ; p("中国", e):0.1 ; node:0.2 ; none:0.1
            :- '<b>&amp;"x\\'.
        p(a):0.1. p_a:0.2. 'C1':0.3. '':0.4. p(-1):0.5. p(1):1e-30. '*/ }\n':0.6. table :- node.
        evidence(p("日本", 'é'), false).""",
}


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
