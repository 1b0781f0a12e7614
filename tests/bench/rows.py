"""The benchmark's tables. A row is a theory, a target, our command, and the peers beside it.

A peer may be another command of ours. For a model with data files, use `from_files`.
"""

from typing import NamedTuple

from tests.bench.solvers import (
    ASPMC,
    AUTO,
    NATIVE,
    PYAGRUM,
    SDD,
    STOCK_PROBLOG,
    Solver,
    command,
    cprbn,
    on,
    problog_sample,
)
from tests.bench.targets import (
    Target,
    about,
    accurate,
    behind_by_at_most,
    costlier_by_at_most,
    faster,
    slower_by_at_most,
)
from tests.bench.theories import (
    Theory,
    corpus_case,
    example,
    from_files,
    network,
    shuffled,
    unobserved,
    workload,
)


class Row(NamedTuple):
    theory: Theory
    target: Target
    ours: Solver = AUTO
    peers: tuple[Solver, ...] = ()


class Table(NamedTuple):
    key: str
    title: str
    rows: list[Row]


_SHOPPING = example(
    "shopping", {"bought(spaghetti)": 0.343, "bought(steak)": 0.1, "bought(fish)": 0.63}
)
_NETWORKS = ["alarm", "insurance", "hepar2", "hailfinder", "pigs"]
_SLOW_IN_PROBLOG = [
    workload("hmm", 50),
    workload("grid", 8),
    workload("pedigree", 20),
    workload("smokers", 12),
    workload("bn2o", 3),
    workload("heads", 60),
    *map(network, _NETWORKS),
]
_LONG = [workload("hmm", 1000), workload("records", 10000)]
_SOON_STOPPED = faster(10, patience=11)  # where 20 times our time would make the whole run long
_CASCADE = corpus_case("cascade-karate-evidence")
_SLOWEST_IN_CORPUS = ["cascade-karate-everyone", "gnn-alpha", "community", "er-alpha"]
_QUESTIONS = [
    (workload("pedigree", 20), "run --counterfactual --do gene(c0,m,a)"),
    (workload("hmm", 1000), "run --counterfactual --do state(500,sun)"),
    (workload("hmm", 1000), "run --counterfactual --do state(0,sun)"),
    (workload("hmm", 1000), "mpe -q state(_,_)"),
    (workload("hmm", 1000), "explain -q state(1000,rain)"),
]

_EXACT = [
    Table(
        "problog",
        "Beside stock ProbLog",
        [
            Row(_SHOPPING, behind_by_at_most(0.15), AUTO, STOCK_PROBLOG),
            *(Row(theory, faster(10), AUTO, STOCK_PROBLOG) for theory in _SLOW_IN_PROBLOG),
            *(Row(theory, _SOON_STOPPED, AUTO, STOCK_PROBLOG) for theory in _LONG),
        ],
    ),
    Table(
        "shuffled",
        "Beside stock ProbLog, with the clauses shuffled",
        [
            Row(shuffled(_SHOPPING), behind_by_at_most(0.15), AUTO, STOCK_PROBLOG),
            *(
                Row(shuffled(theory), _SOON_STOPPED, AUTO, STOCK_PROBLOG)
                for theory in (*_SLOW_IN_PROBLOG, *_LONG)
            ),
        ],
    ),
    Table(
        "pyagrum",
        "Beside pyAgrum",
        [
            Row(workload("grid", 16), faster(2), AUTO, (PYAGRUM,)),
            Row(workload("bn2o", 8), faster(2), AUTO, (PYAGRUM,)),
        ],
    ),
    Table(
        "aspmc",
        "Beside aspmc, which ignores evidence",
        [
            Row(unobserved(workload(*model)), faster(2), AUTO, (ASPMC,))
            for model in (
                ("hmm", 50),
                ("grid", 12),
                ("smokers", 12),
                ("smokers", 30),
                ("heads", 20),
            )
        ],
    ),
    Table(
        "guides",
        "Wide models and public networks",
        [
            Row(workload("bn2o", 16), about(2)),
            Row(workload("bn2o", 20), about(20, gigabytes=4)),
            *(Row(network(name), about(1)) for name in _NETWORKS),
        ],
    ),
]
_THEORIES = {
    row.theory.name: row.theory for table in _EXACT for row in table.rows if table.key != "aspmc"
}

TABLES = [
    *_EXACT,
    Table(
        "auto",
        "The choice of engine",
        [Row(theory, slower_by_at_most(2), AUTO, (SDD, NATIVE)) for theory in _THEORIES.values()],
    ),
    Table(
        "approximate",
        "Approximate answers",
        [
            Row(
                workload("bn2o", 20),
                accurate(about(4), 0.02),
                cprbn("--approximate --memory-limit 0.25 --time-limit 4"),
                (AUTO,),
            ),
            Row(workload("bn2o", 40), about(30), cprbn("--approximate")),
            Row(workload("grid", 30), accurate(about(10), 0.005), cprbn("--approximate")),
        ],
    ),
    Table(
        "rbn",
        "Relational Bayesian networks",
        [
            *(
                Row(theory, faster(10), AUTO, STOCK_PROBLOG)
                for theory in (workload("spread", 30), workload("robot", 30))
            ),
            Row(_CASCADE, behind_by_at_most(0.15), AUTO, STOCK_PROBLOG),  # ProbLog is quick on it
            Row(workload("votes", 1000), about(1.5)),
            Row(workload("spread", 100), about(1)),
            Row(workload("spread", 1000), about(6)),
            *(Row(corpus_case(name), about(2)) for name in _SLOWEST_IN_CORPUS),
        ],
    ),
    Table(
        "lifted",
        "Lifted inference",
        [
            Row(workload("robot", 10**6), slower_by_at_most(3), AUTO, (on(workload("robot", 30)),)),
            Row(
                workload("census", 10**6), slower_by_at_most(3), AUTO, (on(workload("census", 20)),)
            ),
            Row(workload("patrol", 100), about(10)),
            Row(from_files("epidemic", "programs/epidemic.cpl"), about(2)),
        ],
    ),
    Table(
        "questions",
        "Questions beyond marginals",
        [
            *(
                Row(theory, slower_by_at_most(3), command(line), (AUTO,))
                for theory, line in _QUESTIONS
            ),
            Row(
                unobserved(network("alarm")),
                faster(10),
                command("sample -n 10000"),
                (problog_sample(10000),),
            ),
        ],
    ),
    Table(
        "untuned",
        "Other kinds of model",
        [
            Row(workload("roads", 50), _SOON_STOPPED, AUTO, STOCK_PROBLOG),
            Row(workload("grammar", 8), behind_by_at_most(0.15), AUTO, STOCK_PROBLOG),
            Row(workload("peano", 1500), _SOON_STOPPED, AUTO, STOCK_PROBLOG),
            Row(workload("sensors", 100_000), _SOON_STOPPED, AUTO, STOCK_PROBLOG),
        ],
    ),
    Table(
        "large",
        "Loops, and ten times the size",
        [
            Row(workload("smokers", 30), about(3)),
            Row(workload("smokers", 100), about(10)),
            Row(workload("grid", 12), about(0.6)),
            Row(workload("pedigree", 300), about(1)),
            *(
                Row(
                    workload(family, 10 * size),
                    costlier_by_at_most(12),
                    AUTO,
                    (on(workload(family, size)),),
                )
                for family, size in (("hmm", 1000), ("records", 1000), ("spread", 100))
            ),
        ],
    ),
]
