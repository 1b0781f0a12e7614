"""Where the benchmark's models and their known answers come from."""

import json
import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.bench import generate, networks

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
SHARED = Path("..", "shared")  # other projects' files, which are never copied here


class Input(NamedTuple):
    files: dict[str, str]  # the text for each name: the model, then any data
    known: dict[str, float]  # some of the marginals
    options: Sequence[str] = ()  # the question, as far as the files do not hold it
    problog: str | None = None  # without this, ProbLog gets our translation
    network: networks.Network | None = None  # for pyAgrum


class Theory(NamedTuple):
    name: str
    load: Callable[[], Input]


class Unavailable(Exception):
    """The row cannot be run on this machine."""


def from_files(
    name: str,
    *paths: str | Path,
    options: Sequence[str] = (),
    known: dict[str, float] | None = None,
) -> Theory:
    """A model in either language, and its data. The paths start at the project's root."""
    return Theory(
        name, lambda: Input({Path(p).name: _read(p) for p in paths}, known or {}, options)
    )


def example(name: str, known: dict[str, float]) -> Theory:
    return Theory(name, lambda: _plain(_clauses(_read(f"programs/{name}.cpl")), known))


def network(name: str) -> Theory:
    folder = SHARED / "networks"
    return Theory(
        name, lambda: _plain(_clauses(_read(folder / f"{name}.cpl")), _known(folder, name))
    )


def workload(family: str, size: int) -> Theory:
    name = f"{family}_{size}"

    def load() -> Input:
        statements = list(generate.FAMILIES[family](size, random.Random(1)))
        text = "".join(f"{generate.render(statement, 'cpl')}\n" for statement in statements)
        if family in generate.RBN_FAMILIES:
            return Input({"model.rbn": text}, _known(HERE, name))
        build = networks.BUILDERS.get(family)
        plain = _plain(_clauses(text), _known(HERE, name))
        return plain._replace(network=build and build(statements))

    return Theory(name, load)


def shuffled(theory: Theory) -> Theory:
    """An example, a network or a CP-logic workload, with its clauses in a random order."""

    def load() -> Input:
        written = theory.load()
        clauses = _clauses(written.files["theory.cpl"])
        return _plain(random.Random(1).sample(clauses, len(clauses)), written.known)

    return Theory(f"{theory.name}_shuffled", load)


def unobserved(theory: Theory) -> Theory:
    """A network or a CP-logic workload without its evidence."""

    def load() -> Input:
        clauses = _clauses(theory.load().files["theory.cpl"])
        return _plain([clause for clause in clauses if not clause.startswith("evidence")], {})

    return Theory(f"{theory.name}_unobserved", load)


def corpus_case(name: str) -> Theory:
    """One of the relational Bayesian networks in ../shared/rbn."""

    def load() -> Input:
        folder = SHARED / "rbn"
        words = next(c for c in json.loads(_read(folder / "cases.json")) if c["name"] == name)[
            "args"
        ]
        files = [word for word in words if word.endswith((".rbn", ".rdef"))]
        texts = {Path(file).name: _read(folder / file) for file in files}
        return Input(texts, _known(folder, name), words[len(files) :])

    return Theory(name, load)


def _plain(clauses: list[str], known: dict[str, float]) -> Input:
    """ProbLog gets each `atom:0.5` as `0.5::atom`. These heads have no nested terms."""
    text = "".join(f"{clause}.\n" for clause in clauses)
    problog = re.sub(r"(\w+(?:\([^()]*\))?):(\d(?:[\d.e+-]*\d)?)", r"\2::\1", text)
    return Input({"theory.cpl": text}, known, problog=problog)


def _clauses(text: str) -> list[str]:
    parts = re.split(r"\.(?:\s+|$)", re.sub(r"%.*", "", text))
    return [part.strip() for part in parts if part.strip()]


def _read(path: str | Path) -> str:
    if not (PROJECT / path).is_file():
        raise Unavailable(f"there is no {path}")
    return (PROJECT / path).read_text("utf-8")


def _known(folder: Path, name: str) -> dict[str, float]:
    cases = json.loads(_read(folder / "cases.json"))
    return next((case["marginals"] for case in cases if case["name"] == name), {})
