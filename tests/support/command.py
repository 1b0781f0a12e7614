"""Run the command in a process of its own."""

import subprocess
import sys

import pytest

CPRBN = [sys.executable, "-m", "cprbn"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a terminal")


def cprbn(*arguments):
    return subprocess.run([*CPRBN, *arguments], capture_output=True, encoding="utf-8")
