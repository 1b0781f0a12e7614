"""Imports go one way along the pipeline."""

import re
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "cprbn"
STAGES = [
    "program",
    "cplogic",
    "rbn",
    "ground",
    "lift",
    "plan",
    "export",
    "engines",
    "tasks",
    "api",
    "cli",
]


def test_a_stage_imports_only_those_before_it():
    assert {p.parent.name for p in PACKAGE.glob("*/__init__.py")} == set(STAGES)
    backwards = [
        (path.name, used)
        for k, stage in enumerate(STAGES)
        for path in (PACKAGE / stage).rglob("*.py")
        for used in re.findall(r"(?:from|import) cprbn\.(\w+)", path.read_text("utf-8"))
        if used in STAGES[k + 1 :]
    ]
    assert backwards == []


def test_start_up_loads_no_heavy_library():
    script = "import sys, cprbn.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"problog", "clingo", "numpy", "rich", "psutil", "lark"} & set(loaded)
