"""Where the benchmark's theories and their known answers come from."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

from tests.bench import generate

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
NETWORKS = Path("..", "shared", "networks")  # other projects' files, which are never copied here


class Theory(NamedTuple):
    clauses: list[str]  # in cplint's notation
    known: dict[str, float]  # some of the marginals


class Unavailable(Exception):
    """The theory's file is not on this machine."""


def example(name: str, known: dict[str, float]) -> Theory:
    return Theory(_clauses((PROJECT / "programs" / f"{name}.cpl").read_text("utf-8")), known)


def workload(family: str, size: int) -> Theory:
    statements = generate.FAMILIES[family](size, random.Random(1))
    text = "\n".join(generate.render(statement, "cpl") for statement in statements)
    return Theory(_clauses(text), _known(HERE, f"{family}_{size}"))


def network(name: str) -> Theory:
    path = PROJECT / NETWORKS / f"{name}.cpl"
    if not path.is_file():
        raise Unavailable(f"there is no {NETWORKS / path.name}")
    return Theory(_clauses(path.read_text("utf-8")), _known(path.parent, name))


def shuffled(theory: Theory) -> Theory:
    return theory._replace(clauses=random.Random(1).sample(theory.clauses, len(theory.clauses)))


def as_cplint(theory: Theory) -> str:
    return "".join(f"{clause}.\n" for clause in theory.clauses)


def as_problog(theory: Theory) -> str:
    """Each `atom:0.5` as `0.5::atom`. The benchmark's heads have no nested terms."""
    return re.sub(r"(\w+(?:\([^()]*\))?):(\d(?:[\d.e+-]*\d)?)", r"\2::\1", as_cplint(theory))


def _clauses(text: str) -> list[str]:
    parts = re.split(r"\.(?:\s+|$)", re.sub(r"%.*", "", text))
    return [part.strip() for part in parts if part.strip()]


def _known(folder: Path, name: str) -> dict[str, float]:
    cases = json.loads((folder / "cases.json").read_text("utf-8"))
    return next((case["marginals"] for case in cases if case["name"] == name), {})
