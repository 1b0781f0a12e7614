import pytest
from pytest import approx

import cprbn
from cprbn.cplogic.parser import Parser
from cprbn.errors import Source
from cprbn.program.writer import show


def answer(text, *queries, **options):
    return dict(cprbn.parse(text).query(*queries, **options))


def term(text):
    return Parser(Source("t", text)).only_term()


@pytest.mark.parametrize(
    "text",
    [
        "c:0.5. a:0.2 ; b:0.6 :- c.",
        "0.5::c. 0.2::a ; 0.6::b <- c.",
        "c : 1/2 ← · . (a : 0.2) ∨ (b : 0.6) ← c ∧ ¬fail.",
        "c:0.5 ← . 0.2::a ; b:0.6:-c.",
        ":- use_module(library(pita)). :- if(current_predicate(use_rendering/1)). a. :- endif."
        " :- pita. :- begin_lpad. c:5.0e-1. map_query a:0.2;b:0.6 :- c. :- end_lpad."
        " draw :- format('~w', [x]), !, missing.",
        "/* a. */ c:0.5. % b.\nv(X):discrete(X, [1:0.2, 2:0.6]) :- c. a :- v(1). b :- v(2).",
    ],
)
def test_notations_agree(text):
    assert answer(text, "a", "b") == approx({"a": 0.1, "b": 0.3})


@pytest.mark.parametrize(
    "fact",
    ["p(a, 007)", "p(a):0.25", "0.25 :: p(1,b)", "0.5::p(a):0.5", "not(a,b)", "'[|]'(a,b)", "p(é)"],
)
def test_a_run_of_flat_facts_reads_as_spaced_ones_do(fact):
    quick, spaced = (
        [(clause, place.line) for clause, place in Parser(Source("t", f"{text}.\n" * 3)).clauses()]
        for text in (fact, fact.replace(")", " )"))
    )
    assert quick == spaced


def test_a_negation_of_several_arguments_denies_their_conjunction():
    found = answer("a:0.5. b:0.5. c :- \\+(a,b). d :- not(a,b).", "c", "d")
    assert found == approx({"c": 0.75, "d": 0.75})


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("f( a , 'b' , 'B c' , \"s\" )", "f(a,b,'B c',\"s\")"),
        ("[1,2|[3]]", "[1, 2, 3]"),
        ("1-(2-3)-4", "1-(2-3)-4"),
        ("1 - -1", "1- -1"),
        ("-(1)", "-(1)"),
        ("- 1", "-(1)"),
        ("2**3^4*5", "2**3^4*5"),
        ("(a,b;c)", "a, b; c"),
        ("f((a,b),-)", "f((a, b),-)"),
        ("\\+ (a,b)", "\\+ (a, b)"),
        ("'it''s\\n'", "'it\\'s\\n'"),
        ("f(0'a, 0x1F, 1.0e3, 007, -0x10)", "f(97,31,1000.0,7,-16)"),
        ("café(Été, 'Été', 東京)", "café(Été,'Été',東京)"),
        ("X is 7 mod 2", "X is 7 mod 2"),
    ],
)
def test_terms_are_written_so_that_they_read_back(text, written):
    assert show(term(text)) == written
    assert term(written) == term(text)


@pytest.mark.parametrize(
    "encoded",
    [
        b"\xef\xbb\xbf0.5::caf\xc3\xa9.\n",
        b"% note\r\n0.5::caf\xc3\xa9.\r\n",
        b"% note\r0.5::caf\xc3\xa9.",
        b"% Latin-1 \xe9\n0.5::\xc2\xa0caf\xc3\xa9.",
    ],
)
def test_files_as_people_save_them(tmp_path, encoded):
    (tmp_path / "M.CPL").write_bytes(encoded)
    assert dict(cprbn.load(tmp_path / "M.CPL").query()) == approx({"café": 0.5})


@pytest.mark.parametrize("encoding", ["utf-16-le", "latin-1"])
@pytest.mark.parametrize("text", ["0.5::café.", "0.5::'café'."])
def test_other_encodings_are_named(tmp_path, encoding, text):
    (tmp_path / "m.cpl").write_text(text, encoding)
    with pytest.raises(cprbn.InputError, match=r"m\.cpl:1:.*UTF-8"):
        cprbn.load(tmp_path / "m.cpl")


def test_utf_16_as_windows_saves_it(tmp_path):
    (tmp_path / "m.cpl").write_bytes("% thé\r\n0.5::café.\r\n".encode("utf-16"))
    assert dict(cprbn.load(tmp_path / "m.cpl").query()) == approx({"café": 0.5})


def test_the_rest_is_exact_for_numbers_as_written():
    none = " none :- \\+a, \\+b, \\+c."
    assert answer("a:0.1 ; b:0.2 ; c:0.7." + none, "none") == {"none": 0}
    assert answer("a:P ; b:P ; c:P :- P is 1/3." + none, "none") == {"none": 0}
    assert answer("a:0.5 ; b:0.25 ; c:0.24999999999999999999." + none, "none")["none"] == approx(
        1e-20, rel=1e-9, abs=0
    )


def test_each_dialect_keeps_its_arithmetic():
    rule = "v(A,B,C) :- A is 4/2, B is -7//2, C is round(2.5)."
    assert list(answer(f"0.5::a. {rule}", "v(_,_,_)")) == ["v(2.0,-4,2)"]
    assert list(answer(f"a:0.5. {rule}", "v(_,_,_)")) == ["v(2,-3,3)"]


def test_operators_can_be_declared():
    assert answer(":- op(200, xfx, likes). 0.5::ann likes bob.") == approx({"likes(ann,bob)": 0.5})


def test_own_definitions_win_over_the_library_without_disturbing_it():
    text = "member(ann, club). 0.5::a :- member(ann, club), memberchk(2, [1,2])."
    assert answer(text, "a", "member(_,_)") == approx({"a": 0.5, "member(ann,club)": 1})


def test_random_choice_from_a_list():
    found = answer("p(V) :- select_weighted(id, [1,3], [a,b], V, _).", "p(_)")
    assert found == approx({"p(a)": 0.25, "p(b)": 0.75})


def test_data_files_and_consult_add_clauses_once(tmp_path):
    (tmp_path / "m.cpl").write_text(":- consult(data). :- [m]. b :- a.")
    (tmp_path / "data.pl").write_text("0.5::a.")
    assert cprbn.load(tmp_path / "m.cpl", tmp_path / "data.pl").query("b")["b"] == approx(0.5)


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        (":- use_module('plugin.py').", "never runs Python"),
        (":- use_module(plugin).", "no file"),
        (":- consult('../outside.pl').", "outside the model's folder"),
        (":- consult(link).", "no file"),
        ("q :- consult('plugin.py').", "only as a directive"),
        ("q :- G = use_module('plugin.py'), call(G).", "only as a directive"),
        ("q :- G = ['plugin.py'], call(G).", "cannot be called"),
    ],
)
def test_a_model_runs_no_python_and_stays_in_its_folder(tmp_path, clause, cause):
    folder = tmp_path / "model"
    folder.mkdir()
    (tmp_path / "outside.pl").write_text("q.")
    (folder / "link.pl").symlink_to(tmp_path / "outside.pl")
    (folder / "plugin.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "m.pl").write_text(clause)
    with pytest.raises(cprbn.InputError, match=cause):
        cprbn.load(folder / "m.pl").query("q")
    assert not (tmp_path / "ran").exists()
