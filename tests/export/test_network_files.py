"""`cprbn network` writes a whole file, or leaves everything as it was."""

import errno
import os
from pathlib import Path

import pytest

import cprbn
from tests.support.command import cprbn as command
from tests.support.command import posix

MODEL = "a:0.5. b:0.5 :- a."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.cpl").write_text(MODEL)


@pytest.mark.parametrize(
    ("name", "start"),
    [("n.NET", "net"), ("n.Bif", "network"), ("n.dot", "digraph"), ("n.SVG", "<?xml")],
)
def test_the_suffix_picks_the_format(name, start):
    run = command("network", "m.cpl", "-o", name, "-q", "b", "-e", "~b", "--do", "a")
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    assert Path(name).read_text("utf-8").split()[0] == start
    assert set(os.listdir()) == {"m.cpl", name}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Missing option"),
        (["-o", "m.cpl"], 2, "must end in one of .net, .bif, .dot, .svg"),
        (["-o", "old.net", "--form", "other"], 2, "original"),
        (["-o", "missing/n.net"], 1, "there is no folder"),
        (["-o", "folder.net"], 1, "not a regular file"),
        (["-o", "n" * 300 + ".net"], 1, "nnn.net: "),
        (["-o", "old.net", "-q", "c"], 1, "c/0"),
        (["-o", "old.net", "-e", "a", "-e", "~a"], 1, "the evidence is impossible"),
        (["-o", "old.net", "--time-limit", "1e-9"], 3, "time limit"),
    ],
)
def test_a_refusal_changes_nothing(arguments, status, message):
    Path("old.net").write_text("old")
    Path("folder.net").mkdir()
    run = command("network", "m.cpl", *arguments)
    assert run.returncode == status
    assert message in run.stderr
    assert "Traceback" not in run.stderr
    assert set(os.listdir()) == {"m.cpl", "old.net", "folder.net"}
    assert (Path("old.net").read_text(), Path("m.cpl").read_text()) == ("old", MODEL)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("fact.", {}, "the network is empty"),
        ("c:0.5. a :- c, \\+a.", {}, "a loop through negation"),
        (MODEL, {"form": "other"}, "the form must be"),
        (MODEL, {"output": "n.png"}, "must end in"),
    ],
)
def test_faults_in_python(text, options, message):
    with pytest.raises(cprbn.InputError, match=message):
        cprbn.parse(text).network(**{"output": "n.net", **options})


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_model_is_not_overwritten_through_a_link(link):
    link("m.cpl", "n.net")
    with pytest.raises(cprbn.InputError, match="part of the model"):
        cprbn.load("m.cpl").network(output="n.net")


def test_a_consulted_file_is_not_overwritten():
    Path("m.cpl").rename("rules.net")
    Path("m.cpl").write_text(":- consult('rules.net').")
    with pytest.raises(cprbn.InputError, match="part of the model"):
        cprbn.load("m.cpl").network(output="rules.net")


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("n.net").write_text("old")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(cprbn.InputError, match="No space left"):
        cprbn.load("m.cpl").network(output="n.net")
    assert set(os.listdir()) == {"m.cpl", "n.net"}
    assert Path("n.net").read_text() == "old"


@posix
def test_a_replaced_file_keeps_its_link_and_permissions():
    Path("private.net").touch(0o600)
    os.symlink("private.net", "n.net")
    cprbn.load("m.cpl").network(output="n.net")
    assert Path("n.net").is_symlink()
    assert Path("private.net").read_text().startswith("net")
    assert Path("private.net").stat().st_mode & 0o777 == 0o600
