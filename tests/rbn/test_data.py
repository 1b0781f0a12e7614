"""Domains and observations from .rdef files, Prolog facts and CSV tables."""

import pytest

import cprbn
from tests.support.running import ask, close_to, load

SPREAD = "s([node]x) = 0.5; c([node]x) = n-or{ link(x,y) * s(y) | y : link(x,y) };"
RDEF = """<?xml version="1.0" encoding="UTF-8"?>
<root><Relations>
<Rel name="node" arity="1" argtypes="Domain" valtype="boolean" default="false" type="predefined"/>
<Rel name='link' arity="2" argtypes="node,node" valtype="numeric" default="0.9" type="predefined"/>
<Rel name="less" arity="2" argtypes="Domain,Domain" default="false" type="predefined"/>
<Rel name="s" arity="1" argtypes="node" valtype="boolean" default="?" type="probabilistic"/>
<Rel name="other" arity="0" valtype="boolean" default="false" type="probabilistic"/>
</Relations><Data><DataForInputDomain> <!-- a comment -->
<Domain><obj ind="2" name="far"/><obj ind="1" name="34"/><obj ind="0" name="Paul.jun"/></Domain>
<PredefinedRels>
<d rel="node" args="(34)(Paul.jun)" val="True"/>
<d rel="link" args="(34,Paul.jun)" val="0.4"/>
</PredefinedRels>
</DataForInputDomain></Data></root>"""


def with_case(entries, rdef=RDEF):
    case = f"<ProbabilisticRelsCase>{entries}</ProbabilisticRelsCase>"
    return rdef.replace("</PredefinedRels>", f"</PredefinedRels>{case}")


@pytest.fixture
def answer(tmp_path):
    return lambda text, files, *queries: ask(load(tmp_path, text, files), *queries)


def test_an_unlisted_tuple_has_the_default_but_passes_no_constraint(answer):
    found = answer(f"{SPREAD} d() = link(34,34);", {"d.rdef": RDEF}, "c(_)", "d()")
    assert found == close_to({"c(34)": 0.2, "c(Paul.jun)": 0, "d()": 0.9})


@pytest.mark.parametrize("declared", ["UTF-8", "UTF-16"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_rdef_that_was_saved_in_another_encoding(answer, declared, encoding):
    rdef = RDEF.replace("UTF-8", declared).replace("far", "Zoë").replace("\n", "\r\n")
    assert answer("r(x) = 0.5;", {"d.rdef": rdef.encode(encoding)}, "r(Zoë)") == {"r(Zoë)": 0.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("r() = 0,5;", "(?s)1:8: .*decimal point"),
        ("domain d = 1..9; input w = {1: 0,5, 2: 0,25};", "(?s)1:32: .*decimal point"),
        ("// a model\nr() = 1;".encode("utf-16-le").decode(), "not UTF-8"),
    ],
)
def test_a_fault_in_how_a_model_was_written(text, cause):
    with pytest.raises(cprbn.InputError, match=cause):
        cprbn.parse(text, "rbn")


def test_objects_are_ordered_by_index(answer):
    found = answer("r(x) = sum{ 0.1 | y : less(y,x) };", {"d.rdef": RDEF})
    assert found == close_to({"r(Paul.jun)": 0, "r(34)": 0.1, "r(far)": 0.2})


def test_a_product_of_types_lists_every_tuple_and_needs_no_default(answer):
    rdef = RDEF.replace("(34,Paul.jun)", "[node,node]").replace('"0.9"', '"?"')
    assert answer("r([Node]x) = link(x,x);", {"d.rdef": rdef}, "r(34)") == close_to({"r(34)": 0.4})


@pytest.mark.parametrize(("default", "unlisted"), [("?", 0.5), ("false", 0)])
def test_a_case_is_evidence(answer, default, unlisted):
    seen = '<d rel="s" args="(34)" val="true"/><d rel="other" args="()" val="true"/>'
    rdef = with_case(seen, RDEF.replace('"?"', f'"{default}"'))
    found = answer(SPREAD, {"d.rdef": rdef}, "s(_)")
    assert found == close_to({"s(34)": 1, "s(Paul.jun)": unlisted})


def test_a_categorical_relation_takes_its_values_from_the_file(answer):
    rdef = RDEF.replace('"boolean" default="?"', '"categorical" values="lo,hi" default="?"')
    rdef = with_case('<d rel="s" args="(34)" val="hi"/>', rdef)
    found = answer("s(x) = SOFTMAX 1, 1; r() = mean{ s(x) | x };", {"d.rdef": rdef}, "r()")
    assert found == close_to({"r()": 0.75})


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("</Domain>", "", 14, "not valid XML"),
        ("<root>", '<!DOCTYPE r [<!ENTITY e "x">]><root>', 2, "entities"),
        ('name="far"', 'name="34"', 9, "two objects are named 34"),
        ('rel="link"', 'rel="lnk"', 12, "Did you mean link"),
        ('rel="link"', 'rel="s"', 12, "cannot be predefined"),
        ("(34,Paul.jun)", "(34)", 12, "link has arity 2"),
        ("(34,Paul.jun)", "(34,Paul)", 12, "Paul is not an object"),
        ('"0.4"', '"0,4"', 12, "must be a number"),
        ('val="True"', 'val="yes"', 11, "true or false"),
        ('"boolean" default="false" type="pre', '"boolean" default="true" type="pre', 3, "honour"),
    ],
)
def test_a_fault_in_an_rdef(answer, old, new, line, cause):
    with pytest.raises(cprbn.InputError, match=cause) as caught:
        answer(SPREAD, {"d.rdef": RDEF.replace(old, new)})
    assert (caught.value.place.source.name[-6:], caught.value.place.line) == ("d.rdef", line)


@pytest.mark.parametrize(
    "files",
    [
        {"d.pl": "node(a). node('B c'). link(a, 'B c', 0.4). s('B c')."},
        {"d.pl": "node(a). node('B c'). link(a, 'B c', 0.4). evidence(s('B c'), true)."},
        {
            "node.csv": "\ufeffname\r\na\r\n\r\nB c\r\n",
            "link.csv": 'from, to, weight\na, "B c", .4\n,,\n',
            "s.csv": "name,seen\nB c,TRUE",
        },
    ],
)
def test_facts_and_tables(answer, files):
    assert answer(SPREAD, files, "c(_)") == close_to({"c(a)": 0.4, "c('B c')": 0})


@pytest.mark.parametrize(
    "files", [{"d.pl": ":- dynamic link/3.\nnode(a)."}, {"node.csv": "n\na", "link.csv": "x,y,w"}]
)
def test_a_relation_with_no_tuples(answer, files):
    assert answer(SPREAD, files, "c(a)") == {"c(a)": 0}


def test_facts_that_end_in_true_or_false(answer):
    found = answer("r(x) = 0.5 * rich(x);", {"d.pl": "rich(ann, true). rich(bob, false)."})
    assert found == close_to({"r(ann)": 0.5, "r(bob)": 0})


def test_facts_take_the_values_that_the_model_declares(answer):
    text = "values soil = {clay, sand, loam}; r(x) = 0.1 * soil(x) + 0.5 * (soil(x) = clay);"
    found = answer(text, {"d.pl": "soil(rome, loam). soil(oslo, sand)."})
    assert found == close_to({"r(rome)": 0.2, "r(oslo)": 0.1})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("d.pl", "w(a, clay).", "w is used as a number"),
        ("d.pl", "w(a, high). w(b, 0.5).", "d.pl:1:1: a value of w must be a number"),
        ("d.pl", "w(a, 0.5). w(b).", "d.pl:1:12: this fact about w needs a value"),
        ("d.pl", "w(Ann, 0.5).", "d.pl:1:1: a fact cannot have a variable"),
        ("d.pl", "0.5::w(a).", "d.pl:1:1: .* plain facts"),
        ("w.csv", "", "no header row"),
        ("w.csv", "a,b,c\n", "w.csv:1:1: w has 3 columns"),
        ("weights.csv", "a,b\n", "reads no relation of that name"),
        ("w.csv", "name,probability\na,0.5\n", "w.csv:1:1: .* cannot be uncertain"),
        ("w.csv", "name,weight\na,0.5\nb,\n", "w.csv:3:3: row 2, column weight"),
        ("w.csv", 'name,weight\n"a,0.5\n', "w.csv:2:1: this is not valid CSV"),
        ("w.csv", b"name,weight\n\xe9,0.5\n", "w.csv:2:1: this text is not UTF-8"),
        ("d.rdef", b"<root>\n<obj name='\xe9'/></root>", "d.rdef:2:12: this text is not UTF-8"),
        ("d.txt", "", "must end in"),
    ],
)
def test_a_fault_in_facts_or_a_table(answer, name, content, cause):
    with pytest.raises(cprbn.InputError, match=cause):
        answer("r(x) = w(x);", {name: content})
