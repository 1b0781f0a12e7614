"""What the pictures of networks show."""

import sys
from xml.etree import ElementTree

import pytest

import cprbn
from cprbn.export.pictures.graphviz import to_svg
from tests.generators.theories import THEORIES

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def drawn(tmp_path):
    def draw(text, *queries, **options):
        """The other text in each node, by its label."""
        cprbn.parse(text).network(*queries, output=tmp_path / "n.svg", **options)
        groups = ElementTree.parse(tmp_path / "n.svg").iterfind(f".//{SVG}g[@class='node']")
        lines = [[line.text.strip() for line in group.iter(f"{SVG}text")] for group in groups]
        return {label: " ".join(rest) for label, *rest in lines}

    return draw


def test_posteriors_and_evidence(drawn):
    nodes = drawn(THEORIES["shopping"], evidence="bought(spaghetti)", form="modified")
    assert nodes["bought(spaghetti)"] == "observed true"
    assert nodes["shops(john)"] == "0.37"
    assert nodes["C3"] == "bought(spaghetti) 0.292 bought(steak) 0.0787"
    assert nodes["C3.1"] == ""


def test_a_forced_atom_is_certain(drawn):
    nodes = drawn(THEORIES["shopping"], "shops(john)", "bought(steak)", do="shops(john)")
    assert (nodes["shops(john)"], nodes["bought(steak)"]) == ("1", "0.5")


def test_nothing_uncertain_looks_certain(drawn):
    assert drawn("a:0.99999. b:1e-9.", form="modified") == {"a": ">0.999", "b": "1e-09"}


def test_a_choice_on_a_loop_names_its_heads(drawn):
    assert drawn(THEORIES["loop with several heads"])["C4"].split()[::2] == ["b", "c"]


def test_many_choices_show_no_numbers(drawn):
    nodes = drawn(THEORIES["wide or"])
    assert (nodes["C1"], nodes["cause(7)"]) == ("", "observed false")


def test_names_stay_text(drawn):
    text = THEORIES["awkward names"] + r" '\\N&x;':0.5. '</td><script>':0.5."
    assert set(cprbn.parse(text).query()) <= set(drawn(text))


def test_a_long_name_is_cut(drawn):
    assert "a" * 57 + "..." in drawn("a" * 20_000 + ":0.5.")


def test_graphviz_reads_the_dot_file(tmp_path):
    cprbn.parse(THEORIES["shopping"]).network(output=tmp_path / "n.dot")
    assert ">0.343<" in to_svg((tmp_path / "n.dot").read_text("utf-8"))


def test_a_large_network_is_not_drawn(drawn):
    with pytest.raises(cprbn.LimitError, match=r"too large to draw: it has 402 nodes .* holds 400"):
        drawn("a(X):0.5 :- between(1, 201, X).")


def test_impossible_evidence_is_not_drawn(drawn):
    with pytest.raises(cprbn.InputError, match="the evidence is impossible"):
        drawn(THEORIES["shopping"], evidence=["bought(fish)", "~shops(mary)"])


def test_only_svg_needs_graphviz(drawn, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    cprbn.parse("a:0.5.").network(output=tmp_path / "n.dot")
    with pytest.raises(cprbn.LimitError, match="needs pygraphviz"):
        drawn("a:0.5.")
