"""Imports go one way along the pipeline."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.support.paths import ROOT

PACKAGE = ROOT / "cprbn"
_FIRST_TABLE = (ROOT / "docs/architecture.md").read_text("utf-8").split("\n## ")[0]
STAGES = re.findall(r"^\| `(\w+)/` \|", _FIRST_TABLE, re.MULTILINE)
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in PACKAGE.rglob("[!_]*.py")
}


def imported(path):
    """The dotted names that a file imports, in functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def rank(name):
    """The files beside the stages come first. The package's own names are those of its API."""
    part = name.removeprefix("cprbn.").split(".")[0]
    if (PACKAGE / f"{part}.py").exists():
        return -1
    return STAGES.index(part if part in STAGES else "api")


def ours(names):
    return [name for name in names if name.split(".")[0] == "cprbn"]


def test_the_manual_lists_every_stage():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(STAGES)


def test_a_stage_imports_only_those_before_it():
    backwards = [
        (module, name)
        for module, path in MODULES.items()
        for name in ours(imported(path))
        if rank(name) > rank(module)
    ]
    assert backwards == []


def test_no_modules_import_each_other():
    uses = {
        module: {name if name in MODULES else name.rpartition(".")[0] for name in imported(path)}
        for module, path in MODULES.items()
    }
    TopologicalSorter(uses).prepare()


def test_the_oracles_share_no_code_with_the_product():
    used = [name for path in (ROOT / "tests/oracles").glob("*.py") for name in imported(path)]
    assert ours(used) == []
    assert all(name.startswith("tests.oracles") for name in used if name.startswith("tests"))


def test_start_up_loads_no_heavy_library():
    script = "import sys, cprbn.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"problog", "clingo", "numpy", "rich", "psutil", "lark"} & set(loaded)
