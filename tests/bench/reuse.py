"""Asking hepar2 again, and asking it for 10,000 cases beside pyAgrum.

Our figures are the least of a few runs, each in a new process.
"""

import multiprocessing
import random
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import cprbn

HEPAR2 = Path(__file__).parents[3] / "shared" / "networks" / "hepar2.cpl"
CASES, RUNS, TOLERANCE = 10_000, 3, 1e-6
ATOM = r"(\w+)\((\w+)\)"

Row = dict[str, bool]


def question(count: int) -> tuple[str, list[Row]]:
    """The theory without its evidence, and distinct values for the atoms that it observed."""
    text, rng = HEPAR2.read_text("utf-8"), random.Random(1)
    atoms = re.findall(r"^evidence\((.*),true\)", text, re.MULTILINE)
    numbers = rng.sample(range(2 ** len(atoms)), count)
    rows = [{atom: bool(n >> k & 1) for k, atom in enumerate(atoms)} for n in numbers]
    return re.sub(r"(?m)^evidence.*\n", "", text), rows


def asked_twice() -> tuple[float, float]:
    text, (first, second) = question(2)
    start = time.perf_counter()
    model = cprbn.parse(text)
    model.query(evidence=first)
    middle = time.perf_counter()
    model.query(evidence=second)
    return middle - start, time.perf_counter() - middle


def our_cases() -> tuple[float, list[dict[str, float]]]:
    """Reading and planning are counted."""
    text, rows = question(CASES)
    start = time.perf_counter()
    found = cprbn.parse(text).query_cases(rows)
    return time.perf_counter() - start, [dict(case or {}) for case in found]


def pyagrum_cases() -> tuple[float, list[dict[str, float]]]:
    """Only the loop is counted. One inference object is reused, with the queries as targets."""
    import pyagrum as gum

    text, rows = question(CASES)
    network = _network(text, gum)
    asked = re.findall(rf"^query\({ATOM}\)", text, re.MULTILINE)
    places = {f"{n}({v})": (n, network.variable(n).index(v)) for n, v in asked}
    likelihoods = {
        (f"{n}({v})", holds): (n, [float((x == v) == holds) for x in network.variable(n).labels()])
        for n, v in re.findall(ATOM, " ".join(rows[0]))
        for holds in (True, False)
    }
    likelihoods = {
        key: (name, weights.index(1) if sum(weights) == 1 else weights)  # hard evidence is quicker
        for key, (name, weights) in likelihoods.items()
    }
    evidence = [dict(map(likelihoods.__getitem__, row.items())) for row in rows]
    inference, found = gum.ShaferShenoyInference(network), []  # LazyPropagation is slower here
    inference.setNumberOfThreads(1)  # more are slower on so small a network
    inference.setTargets({name for name, _ in asked})
    start = time.perf_counter()
    for seen in evidence:
        inference.updateEvidence(seen)
        found.append({atom: inference.posterior(n)[k] for atom, (n, k) in places.items()})
    return time.perf_counter() - start, found


def _network(text: str, gum: Any) -> Any:
    """Each rule is one row of a table."""
    network = gum.BayesNet()
    for line in text.splitlines():
        head, _, body = line.partition(":-")
        if outcomes := re.findall(rf"{ATOM}:([0-9.e-]*[0-9])", head):
            name, parents = outcomes[0][0], dict(re.findall(ATOM, body))
            if name not in network.names():
                network.add(gum.LabelizedVariable(name, "", [value for _, value, _ in outcomes]))
                for parent in parents:
                    network.addArc(parent, name)
            network.cpt(name)[parents] = [float(chance) for _, _, chance in outcomes]
    return network


def _runs(measure: Callable[[], Any], count: int = RUNS) -> list[Any]:
    def once() -> Any:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(measure).result()

    return [once() for _ in range(count)]


def table() -> tuple[str, bool]:
    """In Markdown, and whether the answers agree."""
    if not HEPAR2.exists():
        return "", True
    first, second = map(min, zip(*_runs(asked_twice)))
    ours, found = min(_runs(our_cases), key=lambda run: run[0])
    ((theirs, expected),) = _runs(pyagrum_cases, 1)
    gap = max(abs(a.get(atom, 2) - p) for a, b in zip(found, expected) for atom, p in b.items())
    lines = [
        "\n### Asking again, through the Python API\n",
        "| hepar2 | cprbn | against | ratio | target | speed |\n|---|--:|---|--:|---|---|",
    ]
    for name, own, rival, other, times in (
        ("a second query", second, "loading and asking once", first, 5),
        (f"{CASES:,} cases", ours, "pyAgrum", theirs, 2),
    ):
        verdict = f"{times}× faster | {'met' if other >= times * own else '**missed**'}"
        lines.append(
            f"| {name} | {own:.3g} s | {rival}, {other:.3g} s | {other / own:.1f} | {verdict} |"
        )
    return "\n".join(lines), gap <= TOLERANCE
