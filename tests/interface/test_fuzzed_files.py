"""Seeded mutations of the example files give an answer or a message, never a traceback."""

import os
import re
from random import Random

import pytest

import cprbn
from tests.support.paths import PROGRAMS
from tests.support.running import in_this_process

EXAMPLES = sorted(PROGRAMS.iterdir())
ROUNDS = int(os.environ.get("CPRBN_ROUNDS", "1"))
TOKEN = re.compile(r"%[^\n]*|\w+(?:\.\d+)?|\s+|.")
STRAYS = [
    *"()[]{},;:.|=~'\"-_@#\\\0é\udcff",
    "0",
    "1.5",
    "-1",
    "1e999",
    "X",
    "\\+",
    "::",
    ":-",
    "WIF",
]
MODEL = "on([item]x) = WIF zero(x) THEN load(x) ELSE n-or{ 0.5 * on(y) | y : next(y,x) };"
DATA = {
    "plant.rdef": """<?xml version="1.0"?><root><Relations>
        <Rel name="item" arity="1" argtypes="Domain" valtype="boolean" type="predefined"/>
        <Rel name="next" arity="2" argtypes="item,item" valtype="boolean" type="predefined"/>
        <Rel name="load" arity="1" argtypes="item" valtype="numeric" default="0.5"/>
        <Rel name="on" arity="1" argtypes="item" default="?" type="probabilistic"/>
        </Relations><Data><DataForInputDomain>
        <Domain><obj ind="0" name="a"/><obj ind="1" name="b"/></Domain>
        <PredefinedRels><d rel="item" args="(a)(b)" val="true"/>
        <d rel="next" args="(a,b)" val="true"/><d rel="load" args="[item]" val="0.3"/>
        </PredefinedRels>
        <ProbabilisticRelsCase><d rel="on" args="(b)" val="false"/></ProbabilisticRelsCase>
        </DataForInputDomain></Data></root>""",
    "plant.pl": "item(a). item(b). next(a,b). load(a,0.3). evidence(on(b), false). query(on(_)).",
}


def mutated(text, random):
    tokens = [token for token in TOKEN.findall(text) if not token.startswith("%")]
    for _ in range(random.choice([1, 1, 2])):
        solid = [k for k, token in enumerate(tokens) if not token.isspace()]
        at, other = random.choice(solid), tokens[random.choice(solid)]
        alike = [t for t in tokens if t[0].isalnum() and t[0].isdigit() == tokens[at][0].isdigit()]
        replacements = [[], [other], [tokens[at], other], [random.choice(STRAYS)]]
        tokens[at : at + 1] = random.choice([*replacements, [random.choice(alike or STRAYS)]])
    return "".join(tokens).encode(errors="surrogateescape")


def check(*files):
    """Whether there is an answer."""
    try:
        with in_this_process():
            found = cprbn.load(*files).query(time_limit=1)
    except cprbn.Error as error:
        located = error.place or any(file.name in error.message for file in files)
        assert located or isinstance(error, cprbn.LimitError), (error, files[-1].read_bytes())
        return False
    assert all(0 <= chance <= 1 for chance in found.values())
    return True


@pytest.mark.parametrize(
    "path", [p for p in EXAMPLES if p.suffix in (".cpl", ".rbn")], ids=lambda p: p.name
)
def test_a_mutated_model(path, tmp_path):
    text = re.sub(r"\b(\d)\d{3,}\b(?<!\.\d{4})(?<!\.\d{6})", r"\g<1>0", path.read_text("utf-8"))
    random, answers = Random(path.name), []
    for _ in range(40 * ROUNDS):
        (tmp_path / path.name).write_bytes(mutated(text, random))
        answers.append(check(tmp_path / path.name))
    assert not all(answers)


@pytest.mark.parametrize("name", DATA)
def test_mutated_data(name, tmp_path):
    (tmp_path / "plant.rbn").write_text(MODEL)
    (tmp_path / name).write_text(DATA[name])
    assert check(tmp_path / "plant.rbn", tmp_path / name)
    random = Random(name)
    for _ in range(100 * ROUNDS):
        (tmp_path / name).write_bytes(mutated(DATA[name], random))
        check(tmp_path / "plant.rbn", tmp_path / name)
