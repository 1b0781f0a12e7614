"""Recursion that follows the order of the objects, and so is well founded on every domain."""

from collections.abc import Mapping, Sequence
from itertools import islice, product

from cprbn.graphs import components
from cprbn.rbn.meaning.formulas import Argument, Defined, Given, Relation, Use, expanded
from cprbn.rbn.meaning.parents import Parent, conjuncts

_MOST_TRIALS = 64

Step = tuple[Defined, Parent]


def descends(steps: Sequence[Step]) -> bool:
    """Whether each relation has an argument that no step moves one way, and each cycle the other.

    `steps` are all those among some relations that read each other.
    """
    relations = list(dict.fromkeys(defined.relation for defined, _ in steps))
    choices = product(*(range(len(relation.types)) for relation in relations))
    return any(
        _moves(steps, dict(zip(relations, positions)), direction)
        for positions in islice(choices, _MOST_TRIALS)
        for direction in (1, -1)
    )


def _moves(steps: Sequence[Step], positions: Mapping[Relation, int], direction: int) -> bool:
    level: dict[Relation, list[Relation]] = {relation: [] for relation in positions}
    for defined, parent in steps:
        own = defined.variables[positions[defined.relation]]
        read = parent.read.arguments[positions[parent.read.relation]]
        if read == own:
            level[defined.relation].append(parent.read.relation)
        elif (read, own)[::direction] not in _ascending_pairs(parent):
            return False
    groups = components(level, level.__getitem__)
    return not any(len(group) > 1 or group[0] in level[group[0]] for group in groups)


def _ascending_pairs(parent: Parent) -> set[tuple[Argument, ...]]:
    tests = [
        test
        for condition in parent.conditions
        for test in conjuncts(expanded(condition) if isinstance(condition, Use) else condition)
    ]
    return {test.arguments for test in tests if isinstance(test, Given) and test.relation.ascends}
