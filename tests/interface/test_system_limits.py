"""The command under limits that the system sets."""

import subprocess
import sys

import pytest

from tests.support.paths import PROGRAMS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v and /dev/full")
MODEL = PROGRAMS / "shopping.cpl"


def run(script):
    command = ["sh", "-c", script, "sh", sys.executable, "-m", "cprbn", "run", str(MODEL)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_gigabyte_of_address_space_is_enough():
    assert "bought(fish): 0.63" in run('ulimit -v 1000000; "$@"').stdout


def test_a_full_disk_is_reported():
    done = run('"$@" >/dev/full')
    assert done.returncode == 1
    assert done.stderr == "error: standard output: No space left on device\n"
