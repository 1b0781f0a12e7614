"""Time against the size of the domain, lifted and ground."""

from tests.bench.compare import time_of
from tests.bench.solvers import cprbn
from tests.bench.theories import workload

SIZES = [5, 7, 10, 30, 100, 300, 1000, 3000, 10**4, 3 * 10**4, 10**5, 10**6]
PATIENCE = 20  # seconds; a line ends where a run takes longer, or is refused
COLOURS = {"robot": "C0", "census": "C1", "patrol": "C2"}
ENGINES = {"lifted": ("lifted", "-", "o"), "ground": ("native", "--", "x")}


def draw(axes) -> None:
    for family, colour in COLOURS.items():
        for name, (engine, line, marker) in ENGINES.items():
            points = []
            for size in SIZES:
                timing = time_of(
                    cprbn(f"--engine {engine}"), workload(family, size).load(), PATIENCE
                )
                if timing.answer is None:
                    break
                points.append((size, timing.run.seconds))
            style = {"color": colour, "linestyle": line, "marker": marker, "markersize": 4}
            axes.plot(*zip(*points), label=f"{family}, {name}", **style)
    axes.set(xscale="log", yscale="log", ylim=(0.1, PATIENCE), title="Lifted and ground inference")
    axes.set(xlabel="objects in the domain", ylabel="seconds, whole process")
    axes.legend(loc="upper right")
