"""The families of random theories that are held against enumeration."""

from tests.generators import connectives, first_order, prolog, propositional

# These also take the rare routes, which differ from the others only after grounding.
NETWORKS = [
    connectives.noisy_or,
    connectives.noisy_max,
    connectives.aggregates,
    connectives.thresholds,
    connectives.trees,
    connectives.copies,
    connectives.rare_causes,
    propositional.tables,
    propositional.wide_gates,
]
FAMILIES = [
    *NETWORKS,
    propositional.tangles,
    propositional.positive_loops,
    propositional.negative_loops,
    first_order.relations,
    first_order.recursion,
    first_order.interlocking_loops,
    first_order.open_recursion,
    first_order.games,
    first_order.structures,
    prolog.control,
    prolog.unification,
]
