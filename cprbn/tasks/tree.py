"""A CP-theory's execution model: one order of its events, as all give the same answers."""

import heapq
import math
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import Error, InputError
from cprbn.export.labels import remark
from cprbn.export.pictures.graphviz import to_svg
from cprbn.export.pictures.tree import to_dot
from cprbn.export.tree import Node, Tree
from cprbn.graphs import postorder
from cprbn.ground.execution import Process, State
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Program
from cprbn.program.terms import Term
from cprbn.tasks.faults import check_answerable, impossible_evidence
from cprbn.tasks.marginals import in_natural_order
from cprbn.tasks.naming import Lines, listed_atoms, with_helpers
from cprbn.tasks.prepare import Prepared, prepare
from cprbn.tasks.question import every_atom


class _Branch(NamedTuple):
    parent: int | None
    head: int | None
    chance: float
    probability: float
    state: State
    children: list[int]


def execution_tree(
    program: Program, limits: Limits, max_nodes: int, relevant: bool, marked: bool
) -> Tree:
    """With `marked`, each leaf says which of the program's queries hold in it."""
    if not program.causal:
        raise InputError(
            "only a CP-theory has an execution model: this model's formulas give probabilities, "
            "but fix no mechanisms",
            advice="The network command draws what depends on what.",
        )
    prepared, relevant = _prepared(program, relevant, limits)
    process = Process(prepared.theory)
    branches = _grown(process, max_nodes)
    order = postorder([0], lambda k: branches[k].children[::-1])[::-1]
    position = {k: at for at, k in enumerate(order)}

    atoms, lines = listed_atoms(program, prepared.theory), Lines()
    asked = {program.label(g): prepared.asked[g] for g in (_queried(prepared) if marked else ())}
    asked = in_natural_order(asked)
    outcomes = with_helpers(atoms, prepared.theory)

    def node(branch: _Branch) -> Node:
        parent, head, chance, probability, (true, _, coming), children = branch
        state = tuple(dict.fromkeys(atoms[atom] for atom in true if atom in atoms))
        above = None if parent is None else position[parent]
        here = Node(above, outcomes.get(head or 0), chance, probability, state, "leaf")
        if children and coming is not None:
            event = process.events[coming]
            source = lines(event.rule and event.rule.place)
            return here._replace(kind="event", source=source, event=remark(event))
        if coming is not None:
            return here._replace(kind="cut")
        holding = set(true)
        if any((seen.atom in holding) != seen.value for seen in prepared.evidence):
            return here._replace(excluded=True)
        holds = [k for k, a in asked.items() if (a if isinstance(a, bool) else a in holding)]
        return here._replace(holds=tuple(holds))

    nodes = [node(branches[k]) for k in order]
    always = {program.label(goal): None for goal, atom in prepared.asked.items() if atom is True}
    unseen = math.fsum(node.probability for node in nodes if node.kind == "cut")
    tree = Tree(nodes, tuple(in_natural_order(always)), None, {}, unseen, relevant)
    if tree.is_cut:
        return tree
    leaves = [node for node in nodes if node.kind == "leaf" and not node.excluded]
    if not leaves:
        raise impossible_evidence(prepared, Method(), limits)
    total = math.fsum(leaf.probability for leaf in leaves)
    marginals = {
        atom: math.fsum(leaf.probability for leaf in leaves if atom in leaf.holds) / total
        for atom in (asked if total else ())
    }
    return tree._replace(evidence=total if prepared.evidence else None, marginals=marginals)


def _prepared(program: Program, relevant: bool, limits: Limits) -> tuple[Prepared, bool]:
    """The whole theory unless told otherwise, or unless only the question's part has a meaning."""
    whole = not relevant and not any(query.implied for query in program.queries)
    queries = program.queries + (every_atom(program) if whole else ())
    try:
        prepared = prepare(program._replace(queries=queries))
        check_answerable(prepared, Method(), limits)
    except Error:
        if not whole:
            raise
        return _prepared(program, True, limits)
    return prepared, relevant


def _queried(prepared: Prepared) -> list[Term]:
    return [
        goal
        for query, instances in prepared.grounding.asked
        if not query.implied
        for goal in (query.goal, *(instance.goal for instance in instances))
        if goal in prepared.asked
    ]


def _grown(process: Process, max_nodes: int) -> list[_Branch]:
    """The most probable state is followed first, for as long as there is room."""
    branches = [_Branch(None, None, 1.0, 1.0, process.start(), [])]
    frontier = [(-1.0, 0)]
    while frontier:
        progress.report("following the events", len(branches) / max_nodes)
        _, number = heapq.heappop(frontier)
        *_, probability, state, children = branches[number]
        if state.next is None:
            continue
        event = process.events[state.next]
        ways = [way for way in (*zip(event.heads, event.chances), (None, event.rest)) if way[1]]
        if len(branches) + len(ways) > max_nodes:
            continue
        for head, chance in ways:
            children.append(len(branches))
            heapq.heappush(frontier, (-probability * chance, len(branches)))
            after = process.after(state, head)
            branches.append(_Branch(number, head, chance, probability * chance, after, []))
    return branches


def picture(tree: Tree, suffix: str) -> str:
    """The text of a .dot or an .svg file."""
    return to_dot(tree) if suffix == ".dot" else to_svg(to_dot(tree))
