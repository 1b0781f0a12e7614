"""The benchmark gives its peers the same question, and notices a wrong answer."""

import math

import pytest

from cprbn.cli.main import main
from tests.bench import compare as comparing
from tests.bench.commands import COMMANDS
from tests.bench.compare import compare, difference
from tests.bench.markdown import Layout
from tests.bench.process import Run
from tests.bench.rows import Row, Table
from tests.bench.solvers import NATIVE, PYAGRUM, SDD, Answer, problog
from tests.bench.targets import costlier_by_at_most, faster
from tests.bench.theories import Unavailable, example, from_files, shuffled, workload

PATIENT = faster(1, patience=math.inf)


@pytest.fixture(autouse=True)
def one_run(monkeypatch):
    monkeypatch.setattr(comparing, "RUNS", 1)


@pytest.mark.parametrize(
    ("theory", "peer"),
    [
        (workload("grid", 6), PYAGRUM),
        (workload("bn2o", 3), PYAGRUM),
        (shuffled(workload("records", 500)), problog("sdd")),
    ],
    ids=lambda part: part.name,
)
def test_a_peer_finds_the_known_answer(theory, peer):
    outcome = compare(Row(theory, PATIENT, peers=(peer,)), {})
    known, found = theory.load().known, outcome.peers[0].answer.marginals
    assert known
    assert {atom: found[atom] for atom in known} == pytest.approx(known)
    assert outcome.faults == []


def test_problog_gets_the_translation_of_a_model_and_its_data(tmp_path):
    (tmp_path / "m.cpl").write_text("a:0.5 :- d(_).")
    (tmp_path / "d.cpl").write_text("d(1). d(2).")
    theory = from_files("m", tmp_path / "m.cpl", tmp_path / "d.cpl", options=["-q", "a"])
    outcome = compare(Row(theory, PATIENT, peers=(problog("sdd"),)), {})
    assert outcome.peers[0].answer.marginals == {"a": 0.75}


def test_a_wrong_answer_is_shown():
    row = Row(example("shopping", {"bought(spaghetti)": 0.127}), PATIENT, SDD, (NATIVE,))
    layout = Layout(Table("key", "Title", [row]))
    line = layout.line(row, compare(row, {}))
    assert line.endswith("| **wrong** |")
    assert line.count("|") == layout.heading().splitlines()[-1].count("|")


def test_every_command_is_timed():
    assert main.commands.keys() <= COMMANDS.keys()


@pytest.mark.parametrize(
    ("seconds", "size", "met"), [(12, 12, True), (13, 1, False), (1, 13, False)]
)
def test_growth_is_judged_in_time_and_memory(seconds, size, met):
    small = Run(1, 1, None, 0, "", "")
    large = small._replace(seconds=seconds, peak_bytes=size)
    assert costlier_by_at_most(12).is_met(large, small) == met


def test_a_missing_file_skips_the_row():
    with pytest.raises(Unavailable, match="there is no absent"):
        compare(Row(from_files("m", "absent.cpl"), PATIENT), {})


@pytest.mark.parametrize(
    ("error", "accuracy", "agrees"),
    [(0.02, math.inf, True), (0.005, 1, False), (0.02, 0.005, False)],
)
def test_an_approximate_answer_is_held_to_its_error_and_the_target(error, accuracy, agrees):
    ours, exact = Answer({"a": 0.51}, {"a": error}), Answer({"a": 0.5}, {})
    assert (difference(ours, exact, ["a"], accuracy) is None) == agrees
