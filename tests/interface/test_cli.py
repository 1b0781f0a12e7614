import json
import math
import os
import signal
import subprocess
import sys
import time
from unittest.mock import patch

import psutil
import pytest
from click.testing import CliRunner
from pytest import approx

from cprbn.cli.main import main
from tests.support.command import CPRBN, cprbn, posix
from tests.support.paths import ROOT


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "m.cpl"
    path.write_text("0.5::p(10). 0.25::p(9). 0.5::p(-1). 0.5::(-q). fact. sure :- fact.")
    return path


@pytest.fixture
def endless(tmp_path):
    """Work that stays inside one call to a C library."""
    path = tmp_path / "join.cpl"
    path.write_text(
        "n(X) :- between(1,999,X). 0.5::a :- n(A), n(B), n(C), n(D), m(A,B,C,D)."
        " m(A,B,C,D) :- n(A), n(B), n(C), n(D), A > 0. query(a)."
    )
    return path


def test_text_lists_all_but_plain_facts_in_natural_order(model):
    assert cprbn("run", model).stdout == "-q: 0.5\np(-1): 0.5\np(9): 0.25\np(10): 0.5\nsure: 1\n"


def test_json(model):
    run = cprbn("run", model, "-q", "p(9),p(10)", "-e", "p(10)", "-e", "~p(-1)", "--format", "json")
    assert json.loads(run.stdout) == {
        "marginals": approx({"p(9), p(10)": 0.25}),
        "log_evidence": approx(math.log(0.25)),
        "engine": "sdd",
        "exact": True,
    }


def test_csv_holds_no_formula(model):
    assert (
        cprbn("run", model, "-q", "-q", "--format", "csv").stdout == "atom,probability\n'-q,0.5\n"
    )


def test_plan_as_json(model):
    plan = json.loads(cprbn("plan", model, "-q", "p(_)", "--format", "json").stdout)
    assert (plan["atoms"], plan["parts"], plan["circuits"]) == (3, 3, 1)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["-q", "nope"], 1), (["-q", "p("], 1), (["missing.pl"], 1), (["--time-limit", "0"], 2)],
)
def test_exit_status(model, arguments, status):
    run = cprbn("run", model, *arguments)
    assert (run.returncode, run.stdout) == (status, "")
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("limit", [("--time-limit", "0.5"), ("--memory-limit", "0.15")])
def test_limits_stop_work_inside_a_library(endless, limit):
    run = cprbn("run", endless, *limit)
    assert run.returncode == 3
    assert f"{limit[0][2:].replace('-', ' ')} of {limit[1]}" in run.stderr


def worker_of(process):
    while not (children := psutil.Process(process.pid).children()):
        time.sleep(0.02)
    while sum(children[0].cpu_times()[:2]) < 0.4:
        time.sleep(0.02)
    return children[0]


@posix
def test_ctrl_c_stops_everything(endless):
    process = subprocess.Popen(
        [*CPRBN, "run", endless],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    worker = worker_of(process)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate()[1] == b"error: interrupted\n"
    assert process.returncode == 130
    assert not worker.is_running()


@posix
def test_the_worker_does_not_outlive_a_killed_command(endless):
    process = subprocess.Popen([*CPRBN, "run", endless], stderr=subprocess.PIPE)
    worker = worker_of(process)
    process.kill()
    process.communicate()  # the pipe closes when the worker ends too
    assert not worker.is_running() or not worker.open_files()


@posix
def test_progress_shows_on_a_terminal(endless):
    ours, theirs = os.openpty()
    line = [*CPRBN, "run", endless, "--time-limit", "2"]
    with subprocess.Popen(line, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
        shown = b""
        while b"error" not in shown:
            shown += os.read(ours, 4096)
    assert b"grounding 1 s" in shown or b"grounding 2 s" in shown


@pytest.mark.parametrize(
    "arguments",
    [
        "run --time-limit nan",
        "shell --memory-limit nan",
        "run --split rank-one --engine sdd",
        "plan --split rank-one --engine problog",
        "network --relations -o m.net",
        "learn -q sure",
    ],
)
def test_wrong_usage(model, arguments):
    assert CliRunner().invoke(main, [*arguments.split(), str(model)]).exit_code == 2


def test_learn_offers_no_query():
    assert "--query" not in CliRunner().invoke(main, ["learn", "--help"]).stdout


@pytest.mark.parametrize("module", ["click", "cprbn.errors", "cprbn.api.model"])
def test_ctrl_c_during_the_imports(module):
    script = f"""if True:
        import runpy, signal, sys
        def press(event, arguments):
            if event == "import" and arguments[0] == {module!r}:
                signal.raise_signal(signal.SIGINT)
        sys.addaudithook(press)
        runpy.run_module("cprbn", run_name="__main__")
    """
    line = [sys.executable, "-c", script, "run", ROOT / "programs/shopping.cpl"]
    run = subprocess.run(line, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (130, "error: interrupted\n")


def test_ctrl_c_during_the_output(model):
    with patch("cprbn.cli.commands.run.emit", side_effect=KeyboardInterrupt):
        assert CliRunner().invoke(main, ["run", str(model)]).exit_code == 130


def test_plan_as_csv_has_a_header_and_names_the_engine_asked_for(model):
    lines = cprbn("plan", model, "--engine", "problog", "--format", "csv").stdout.splitlines()
    assert (lines[0], lines[-1]) == ("item,value", "choice,problog")
