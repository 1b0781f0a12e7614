"""The programs that the benchmark times: our engines, and their peers."""

import json
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.bench.theories import Theory, as_cplint, as_problog

SCRIPTS = Path(sysconfig.get_path("scripts"))


class Solver(NamedTuple):
    name: str
    command: tuple[str, ...]  # the path of the theory follows
    suffix: str
    write: Callable[[Theory], str]
    read: Callable[[str], dict[str, float]]  # the marginals, from standard output


def cprbn(engine: str) -> Solver:
    command = (str(SCRIPTS / "cprbn"), "run", "--engine", engine, "--format", "json")
    return Solver(engine, command, ".cpl", as_cplint, lambda text: json.loads(text)["marginals"])


def problog(compiler: str) -> Solver:
    command = (str(SCRIPTS / "problog"), "-k", compiler)
    return Solver(f"problog -k {compiler}", command, ".pl", as_problog, _read_problog)


def _read_problog(text: str) -> dict[str, float]:
    lines = (line.rpartition(":\t") for line in text.splitlines())
    return {atom.strip(): float(chance) for atom, _, chance in lines if atom}


SDD = cprbn("sdd")
STOCK_PROBLOG = (problog("sdd"), problog("ddnnf"))
