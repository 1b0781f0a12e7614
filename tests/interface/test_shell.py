"""The shell, through a terminal and through a pipe."""

import os
import sys

import psutil
import pytest
from click.testing import CliRunner

from cprbn.cli.main import main
from tests.support.running import in_this_process

MODEL = """0.2::raining. 0.5::hose. wet :- raining. wet :- hose.
n(0). n(Y) :- n(X), Y is X + 1. endless :- n(X), X < 0.
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal(tmp_path):
    import pexpect

    model = tmp_path / "m.cpl"
    model.write_text(MODEL)

    def start():
        settings = {**os.environ, "TERM": "xterm", "XDG_STATE_HOME": str(tmp_path)}
        line = ["-m", "cprbn", "shell", str(model)]
        shell = pexpect.spawn(sys.executable, line, env=settings, encoding="utf-8", timeout=30)
        shell.expect_exact("?- ")
        return shell

    def typed(keys):
        shell.send(keys)
        shell.expect_exact("?- ")
        return shell.before

    shell = start()
    assert "raining: 0.2 " in typed("rai\t\r")
    typed("observe wet.\r")
    assert "raining: 0.333" in typed("\x1b[A\x1b[A\r")
    assert "snow" in typed("observe snow\r").partition("error")[2]
    shell.send("endless\r")
    shell.expect_exact("grounding")
    assert "interrupted" in typed("\x03")
    assert psutil.Process(shell.pid).children() == []
    model.write_text(MODEL.replace("0.2", "0.5"))
    typed("reload\r")
    assert "raining: 0.666" in typed("raining\r")
    shell.sendeof()
    shell.expect(pexpect.EOF)
    assert shell.wait() == 0

    shell = start()
    assert "raining: 0.5 " in typed("\x1b[A\r")
    shell.send("quit\r")
    shell.expect(pexpect.EOF)


def piped(path, text, lines):
    path.write_text(text)
    with in_this_process():
        return CliRunner().invoke(main, ["shell", str(path)], input="\n".join(lines))


def test_observing_forcing_and_retracting(tmp_path):
    lines = ["observe wet", "observe \\+ wet", "hose", "observe hose", "show", "retract wet"]
    lines += ["do hose", "wet", "retract", "wet", "retract wet"]
    run = piped(tmp_path / "m.cpl", MODEL, lines)
    assert run.stdout == "hose: 0\nobserve \\+ wet\nwet: 1\nwet: 0.6\n"
    assert "impossible" in run.stderr
    assert "wet is neither observed nor forced" in run.stderr
    assert run.exit_code == 1


def test_a_network(tmp_path):
    text = """domain d = {a}; values colour = {red, green, blue}; colour([d]x) = SOFTMAX 0, 0, 0;
        r() = (colour(a) = red : #p, 0.1);"""
    lines = ["set p=0.9", "observe ~colour(a)=green", "observe ~colour(a)=blue", "r()", "retract"]
    lines += ["observe colour(a)=green", "observe colour( a )=red", "set #p = 0.7", "r"]
    run = piped(tmp_path / "m.rbn", text, lines)
    assert (run.stdout, run.stderr) == ("r(): 0.9\nr(): 0.7\n", "")
