"""Names with any characters stay text, stay apart, and can be asked for as they are printed."""

import csv
from xml.etree import ElementTree

import pytest

import cprbn

NAMES = [
    *("it's", "'\"", "<b>&amp", "\\N\\", "\\x41\\", "\\x41\nb", "50%s", "x\ny", "a\x01b"),
    *("日本 שלום", "a,b", "f(x)", "a//b", "a=b", "_", "1..3"),
]
MODELS = {"cpl": "p(X):0.5 :- d(X).", "rbn": "p([d]x) = 0.5;"}


@pytest.fixture(params=MODELS)
def model(request, tmp_path):
    path, table = tmp_path / f"m.{request.param}", tmp_path / "d.csv"
    path.write_text(MODELS[request.param])
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([name] for name in ["name", *NAMES])
    return cprbn.load(path, table)


def test_a_printed_atom_names_that_atom(model):
    atoms = list(model.query())
    assert len(atoms) == len(NAMES)
    assert all(atom.isprintable() for atom in atoms)
    assert dict(model.query(*atoms, evidence=atoms)) == dict.fromkeys(atoms, 1)


def test_a_picture_shows_each_atom(model):
    texts = ElementTree.fromstring(model.network().text).itertext()
    assert set(model.query()) <= set(texts)


def test_pyagrum_reads_the_tables(model, tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    for path in (tmp_path / "n.net", tmp_path / "n.bif"):
        atoms = model.network(output=path).atoms
        assert len(set(atoms.values()) & pyagrum.loadBN(str(path)).names()) == len(NAMES)


def test_a_translation_keeps_the_names(model):
    own = cprbn.parse("".join(f"p('{escaped(name)}'):0.5. " for name in NAMES))
    assert list(cprbn.parse(model.translate()).query()) == list(own.query())


def escaped(name):
    return "".join(f"\\U{ord(c):08x}" for c in name)


def test_commas_in_objects_do_not_merge_atoms():
    text = "domain d = {a, c, 'a,b', 'b,c'}; r(x,y) = WIF x = a THEN 0.25 ELSE 0.5;"
    answer = cprbn.parse(text, "rbn").query()
    assert (len(answer), answer["r(a,'b,c')"], answer["r('a,b',c)"]) == (16, 0.25, 0.5)


def test_a_unicode_escape():
    assert list(cprbn.parse(r"'caf\u00e9s':0.5.").query()) == ["cafés"]


@pytest.mark.parametrize(
    ("text", "language", "cause"),
    [
        ("\x1b[31m", "rbn", r'found "\x1b"'),
        (r"domain d = {'\xd800\'};", "rbn", r"1:13: \xd800\ is not a character"),
        (r"'\ud800'.", "cpl", r"\ud800 is not a character"),
    ],
)
def test_a_character_that_is_refused(text, language, cause):
    with pytest.raises(cprbn.InputError) as raised:
        cprbn.parse(text, language)
    assert cause in str(raised.value)
