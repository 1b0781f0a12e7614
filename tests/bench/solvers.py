"""The programs that the benchmark times: our commands, and their peers."""

import json
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.bench.theories import HERE, PROJECT, Input, Theory, Unavailable

CPRBN, PROBLOG = (str(Path(sysconfig.get_path("scripts"), name)) for name in ("cprbn", "problog"))
ASPMC_COMMAND = PROJECT / ".venv" / "aspmc" / "bin" / "aspmc"


class Answer(NamedTuple):
    marginals: dict[str, float]
    errors: dict[str, float]  # half-widths, if it is approximate


class Solver(NamedTuple):
    name: str
    prepare: Callable[[Input, Path], list[str]]  # writes to a folder, untimed; gives the command
    read: Callable[[str], Answer]  # from standard output
    is_comparable: bool = True  # it answers the theory's own question


def cprbn(options: str = "") -> Solver:
    def prepare(given: Input, folder: Path) -> list[str]:
        return [CPRBN, "run", *_arguments(given, folder), *options.split(), "--format", "json"]

    return Solver(f"cprbn {options}".strip(), prepare, _read_json)


def command(line: str) -> Solver:
    """Another question or command of ours, which is only timed."""
    name, *options = shlex.split(line)

    def prepare(given: Input, folder: Path) -> list[str]:
        return [CPRBN, name, *_arguments(given, folder), *options]

    return Solver(f"cprbn {line}", prepare, _read_nothing, False)


def on(theory: Theory) -> Solver:
    """Our default command on another theory, as a yardstick."""

    def prepare(_: Input, folder: Path) -> list[str]:
        return AUTO.prepare(theory.load(), folder)

    return Solver(f"cprbn on {theory.name}", prepare, _read_nothing, False)


def problog_sample(count: int) -> Solver:
    def prepare(given: Input, folder: Path) -> list[str]:
        return [PROBLOG, "sample", _write(folder / "stock.pl", given.problog), "-N", str(count)]

    return Solver("problog sample", prepare, _read_nothing, False)


def problog(compiler: str) -> Solver:
    def prepare(given: Input, folder: Path) -> list[str]:
        text = given.problog or _translation(given, folder)
        return [PROBLOG, "-k", compiler, _write(folder / "stock.pl", text)]

    return Solver(f"problog -k {compiler}", prepare, _read_problog)


def _prepare_aspmc(given: Input, folder: Path) -> list[str]:
    """It has an environment of its own, which keeps its many libraries out of ours."""
    if not ASPMC_COMMAND.exists():
        raise Unavailable("aspmc is not installed: `make aspmc` does that")
    line = [str(ASPMC_COMMAND), "-m", "problog", "-c", _write(folder / "stock.pl", given.problog)]
    return ["sh", "-c", f"exec {shlex.join(line)} 2>&1"]  # it logs its results


def _read_aspmc(text: str) -> Answer:
    found = re.findall(r"\[RESULT\] aspmc: (.*): +(\S+)", text)
    return Answer(_by_atom({atom: float(chance) for atom, chance in found}), {})


def _prepare_pyagrum(given: Input, folder: Path) -> list[str]:
    assert given.network, "networks.py has no builder for this theory"
    path = _write(folder / "network.json", json.dumps(given.network))
    return [sys.executable, str(HERE / "run_pyagrum.py"), path]


def _arguments(given: Input, folder: Path) -> list[str]:
    return [*(_write(folder / name, text) for name, text in given.files.items()), *given.options]


def _translation(given: Input, folder: Path) -> str:
    command = [CPRBN, "translate", *_arguments(given, folder)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")
    if run.returncode:
        raise Unavailable(f"it has no translation: {' '.join(run.stderr.split())}")
    return run.stdout


def _write(path: Path, text: str) -> str:
    path.write_text(text, "utf-8")
    return str(path)


def _read_nothing(_: str) -> Answer:
    return Answer({}, {})


def _read_json(text: str) -> Answer:
    result = json.loads(text)
    return Answer(_by_atom(result["marginals"]), _by_atom(result.get("errors", {})))


def _read_problog(text: str) -> Answer:
    lines = (line.rpartition(":\t") for line in text.splitlines())
    return Answer(_by_atom({atom: float(chance) for atom, _, chance in lines if atom}), {})


def _by_atom(numbers: dict[str, float]) -> dict[str, float]:
    return {canonical(atom): number for atom, number in numbers.items()}


def canonical(atom: str) -> str:
    return atom.replace(" ", "").replace("()", "")


AUTO, SDD, NATIVE = cprbn(), cprbn("--engine sdd"), cprbn("--engine native")
STOCK_PROBLOG = (problog("sdd"), problog("ddnnf"))
ASPMC = Solver("aspmc", _prepare_aspmc, _read_aspmc)
PYAGRUM = Solver("pyAgrum", _prepare_pyagrum, _read_json)
