"""The manual's examples run, and print what it says."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cprbn
from tests.support.paths import PROGRAMS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNABLE = [page for page in PAGES if re.search("```(console|pycon)", page.read_text("utf-8"))]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(PROGRAMS, "programs")
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"(?:%|//) (\S+\.\w+)\n", text):
            Path(named[1]).write_text(text, "utf-8")
        elif kind == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                line = [sys.executable, "-m", *shlex.split(command)]
                run = subprocess.run(line, capture_output=True, encoding="utf-8")
                printed = run.stdout + run.stderr
                assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), (
                    printed
                )
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\(([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", sorted(PROGRAMS.iterdir()), ids=lambda path: path.name)
def test_programs_agree_with_stock_problog(path):
    text = path.read_text("utf-8")
    for large, small in {"1000000": "8", "200000": "1", "540": "0"}.items():  # ProbLog cannot lift
        text = re.sub(rf"\b{large}\b", small, text)
    comparison = cprbn.parse(text, path.suffix[1:]).crosscheck()
    assert comparison.rows
    assert comparison.agrees
