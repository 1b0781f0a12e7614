"""Plan the most probable joint values of some atoms: all else is summed out first."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from cprbn import progress
from cprbn.graphs import Partition
from cprbn.ground.theory import Theory
from cprbn.plan.costs import IMPOSSIBLE, bucket_cost
from cprbn.plan.forms import Block, Cause, Form, Node, Test, mask_of
from cprbn.plan.jobs import Job
from cprbn.plan.orders import elimination_order
from cprbn.plan.planner import condensed, observations, observed_network
from cprbn.plan.rewrites.systems import find_loops
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.divorce import divorce
from cprbn.plan.tables.elimination import HOPELESS, Elimination, Scopes, eliminate
from cprbn.plan.tables.factors import Table
from cprbn.plan.tables.parts import Cutter, Part, Shape, is_fixed

_WIDEST = 200  # variables in one table, which is then hopeless


class MaxPlan(NamedTuple):
    jobs: list[tuple[Job, set[int]]]  # each with the variables to maximise over, which come last
    tests: dict[int, Test]  # what each atom asked means in the jobs


def plan_maximum(theory: Theory, asked: Sequence[int], evidence: Sequence[int]) -> MaxPlan | None:
    """None if the evidence is plainly impossible."""
    progress.report("planning")
    if (observed := observations(evidence)) is None:
        return None
    theory = condensed(theory, [*asked, *observed])
    (nodes, tests), domains = observed_network(theory, find_loops(theory), asked, observed)
    if domains is None:
        return None
    finest = _told_apart(nodes, domains, [tests[atom] for atom in asked])
    cutter = Cutter(nodes, domains, finest.values())
    by_shape: dict[Shape, list[Part]] = {}
    for part in map(cutter.whole, cutter.components()):
        by_shape.setdefault(part.shape, []).append(part)
    jobs = []
    for shape, parts in by_shape.items():
        plan, maximised = _summing_first(shape)
        cost = bucket_cost(plan, len(parts))
        jobs.append((Job(shape, parts, plan, None, IMPOSSIBLE, cost, "native"), maximised))
    return MaxPlan(jobs, {atom: finest[tests[atom]] for atom in asked})


def _told_apart(nodes: list[Node], domains: list[int], asked: list[Test]) -> dict[Test, Test]:
    """The same tests, on variables of which they tell all values apart. Adds those it needs."""
    masks: dict[int, dict[int, None]] = {}
    for variable, mask in asked:
        masks.setdefault(variable, {})[mask] = None
    found: dict[Test, Test] = {}
    form_of = cache(_classifier)
    for variable, own in masks.items():
        classes = [domains[variable]]
        for mask in own:
            classes = [part for whole in classes for part in (whole & mask, whole & ~mask) if part]
        if all(map(is_fixed, classes)):
            found.update({(variable, mask): (variable, mask) for mask in own})
            continue
        nodes.append(Node(form_of(tuple(classes)), (variable,), (1.0,) * len(classes)))
        domains.append(nodes[-1].form.domain)
        for mask in own:
            passing = mask_of(k for k, values in enumerate(classes) if values & mask)
            found[variable, mask] = (len(nodes) - 1, passing)
    return found


def _classifier(classes: tuple[int, ...]) -> Form:
    causes = tuple(Cause(((0, values),), (k,), k) for k, values in enumerate(classes))
    return Form((1 << len(classes)) - 1, (Block((0,), causes),), len(classes))


def _summing_first(shape: Shape) -> tuple[Decomposition, set[int]]:
    plan = divorce(shape)
    maximised = _determined(plan, {variable for variable, _ in shape.asked})
    if not plan.elimination.is_complete:
        return plan, maximised
    scopes, sizes = plan.scopes(), [float(domain.bit_count()) for domain in plan.domains]
    free = [bucket.variable for bucket in plan.elimination.buckets if sizes[bucket.variable] > 1]
    summed = [variable for variable in free if variable not in maximised]
    if not summed:
        return plan._replace(elimination=eliminate(free, scopes, sizes, {})), maximised
    left = _left_by_sums(scopes, maximised, len(sizes))
    if (widest := max(map(len, left))) > _WIDEST:
        return plan._replace(elimination=Elimination([], HOPELESS, widest)), maximised
    last = elimination_order(left)
    joint = [variable for variable in elimination_order(scopes + left) if variable not in maximised]
    best = min(
        (eliminate(first + last, scopes, sizes, {}) for first in (summed, joint)),
        key=lambda elimination: elimination.entries,
    )
    return plan._replace(elimination=best), maximised


def _determined(plan: Decomposition, known: set[int]) -> set[int]:
    """Some variables, and all whose values follow from theirs. For those, a sum is a maximum."""
    known = known | {variable for variable, domain in enumerate(plan.domains) if is_fixed(domain)}
    makers: dict[int, list[list[int]]] = {}
    for factor in plan.factors:
        *inputs, child = factor.variables()
        chancy = isinstance(factor, Table) and any(c.values[1:] for c in factor.block.causes)
        makers.setdefault(child, []).append([child] if chancy else inputs)
    missing = {child: set().union(*inputs) - known for child, inputs in makers.items()}
    readers: dict[int, list[int]] = {}
    for child, inputs_left in missing.items():
        for variable in inputs_left:
            readers.setdefault(variable, []).append(child)
    found = [child for child in missing if not missing[child] and child not in known]
    for variable in found:
        for child in readers.get(variable, ()):
            missing[child].remove(variable)
            if not missing[child] and child not in known:
                found.append(child)
    return known.union(found)


def _left_by_sums(scopes: Iterable[list[int]], maximised: set[int], size: int) -> Scopes:
    """The scopes once all other variables are summed out, in whatever order."""
    partition = Partition(size)
    split = [
        ([v for v in scope if v in maximised], [v for v in scope if v not in maximised])
        for scope in scopes
    ]
    for _, summed in split:
        for variable in summed[1:]:
            partition.join(summed[0], variable)
    around: dict[int, set[int]] = {}
    for kept, summed in split:
        if summed:
            around.setdefault(partition.find(summed[0]), set()).update(kept)
    return [kept for kept, summed in split if not summed] + list(map(sorted, around.values()))
