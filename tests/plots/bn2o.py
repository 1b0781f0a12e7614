"""Total table size after rank-one decomposition, against that after parent divorcing."""

import random
import statistics

import cprbn

NETWORKS = 40  # of each density
CAUSES = {3: "o", 6: "s", 12: "^"}  # of each finding, and the marker for such networks


def network(rng: random.Random, causes: int) -> str:
    """A two-layer noisy-or network, with every finding observed as present."""
    diseases, findings = rng.randint(15, 50), rng.randint(5, 25)
    clauses = [f"disease({d}):0.02." for d in range(diseases)]
    for f in range(findings):
        parents = rng.sample(range(diseases), causes)
        clauses += [f"finding({f}):0.5 :- disease({d})." for d in parents]
        clauses += [f"finding({f}):0.01.", f"evidence(finding({f}))."]
    return "\n".join([*clauses, "query(disease(_))."])


def sizes(seed: int, causes: int) -> tuple[float, float]:
    model = cprbn.parse(network(random.Random(f"{causes} {seed}"), causes))
    entries = model.plan(engine="native", split="rank-one").entries
    return entries["divorce"], entries["rank-one"]


def draw(axes) -> None:
    for causes, marker in CAUSES.items():
        points = [sizes(seed, causes) for seed in range(NETWORKS)]
        label = f"{causes} causes of each finding"
        axes.scatter(*zip(*points), s=22, marker=marker, alpha=0.75, label=label)
        ratio = statistics.median(divorced / signed for divorced, signed in points)
        print(f"{causes} causes: divorcing is {ratio:.2g} times as large, at the median")
    axes.set(xscale="log", yscale="log")
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    span = (min(ends), max(ends))
    axes.plot(span, span, color="0.4", linewidth=0.8, linestyle="--", label="equal size")
    axes.set(
        xlim=span,
        ylim=span,
        aspect="equal",
        title="Total table size of random BN2O networks",
        xlabel="entries after parent divorcing",
        ylabel="entries after rank-one decomposition",
    )
    axes.legend(loc="upper left")
