"""The Bayesian network of a question, as the text of a file."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cprbn import progress
from cprbn.errors import InputError
from cprbn.export.bayes.convert import to_network
from cprbn.export.bayes.gates import FALSE, TRUE
from cprbn.export.bayes.nodes import Kind, Network, Node, atoms_only
from cprbn.export.formats.bif import to_bif
from cprbn.export.formats.hugin import to_hugin
from cprbn.export.formats.identifiers import names_in
from cprbn.export.labels import atom_label
from cprbn.export.pictures.graphviz import to_svg
from cprbn.export.pictures.network import Posteriors, check_size, to_dot
from cprbn.export.pictures.relations import relations_dot
from cprbn.graphs import reachable
from cprbn.ground.question import Observed
from cprbn.ground.theory import Theory, definition, inputs_of
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.plan.rewrites.loops import remove_loops
from cprbn.plan.rewrites.systems import find_loops
from cprbn.program.rules import Program
from cprbn.program.terms import Term, predicate
from cprbn.tasks.counterfactual import TwinLabels
from cprbn.tasks.faults import check_answerable, impossible_evidence
from cprbn.tasks.prepare import Prepared, prepare
from cprbn.tasks.solve import solve

_TABLE_WRITERS = {".net": to_hugin, ".bif": to_bif}
# More outcomes than this would crowd a picture, and asking for them can widen the question.
_MOST_OUTCOMES_SHOWN = 24


class NetworkNames(NamedTuple):
    """What a .net or .bif file calls things."""

    atoms: dict[str, str]  # each atom's node
    evidence: dict[str, str]  # each observed node's state


def export_network(
    program: Program, suffix: str, form: str, limits: Limits
) -> tuple[str, NetworkNames]:
    if isinstance(program.label, TwinLabels):
        program = program._replace(label=program.label.apart)
    prepared = prepare(program, assume=False)
    check_answerable(prepared, Method(), limits)
    _check_contradiction(prepared, limits)
    progress.report("building the network")
    theory = remove_loops(prepared.stratified.theory, find_loops(prepared.stratified.theory))
    label = partial(_own_label, program)
    nodes = to_network(theory, _labels(prepared, label), form == "modified", prepared.theory, label)
    network = _with_evidence([*nodes, *_settled(prepared)], prepared)
    if not network:
        raise InputError("the network is empty: there is no query, and no atom but plain facts")
    if suffix in _TABLE_WRITERS:
        return _TABLE_WRITERS[suffix](network), _names(network)
    if not program.causal:  # its choices are only the coins of a translation
        network = atoms_only(network)
    check_size(network)
    dot = to_dot(network, _posteriors(network, theory, prepared, limits))
    return to_svg(dot) if suffix == ".svg" else dot, _names(network)


def export_relations(program: Program, suffix: str, limits: Limits) -> tuple[str, NetworkNames]:
    if program.causal:
        raise InputError("only a relational Bayesian network has a graph of relations")
    dot = relations_dot(program.dependences)
    return to_svg(dot) if suffix == ".svg" else dot, NetworkNames({}, {})


def _check_contradiction(prepared: Prepared, limits: Limits) -> None:
    """A node can be marked with one state only."""
    first: dict[int, Observed] = {}
    for seen in prepared.evidence:
        if first.setdefault(seen.atom, seen).value != seen.value:
            raise impossible_evidence(
                prepared._replace(evidence=[first[seen.atom], seen]), Method(), limits
            )


def _own_label(program: Program, atom: Term) -> str:
    """Empty for a made-up atom that only passes a cause on, which an inhibitor does not."""
    key = predicate(atom) if isinstance(atom, str | tuple) else ("", 0)
    is_made_up = program.causal and key in program.unlisted and "inhibited_" not in key[0]
    return "" if is_made_up else program.label(atom)


def _labels(prepared: Prepared, own_label: Callable[[Term], str]) -> dict[int, str]:
    """The open atoms of the question, and the modeller's atoms that they depend on."""
    labels = {
        a: prepared.label(goal) for goal, a in prepared.asked.items() if not isinstance(a, bool)
    }
    labels |= {seen.atom: prepared.label(seen.goal) for seen in prepared.evidence}
    taken = set(labels.values())
    for atom in reachable(labels, inputs_of(prepared.theory).__getitem__):
        label = atom_label(prepared.theory, atom, own_label)
        if label and label not in taken:  # a second atom of the same name is a helper
            labels.setdefault(atom, label)
            taken.add(label)
    return labels


def _settled(prepared: Prepared) -> list[Node]:
    """The atoms of the question that have one value in every world."""
    values = {goal: value for goal, value in prepared.asked.items() if isinstance(value, bool)}
    uncertain = set(prepared.literals())
    values |= {o.goal: o.value for o in prepared.grounding.evidence if o.literal not in uncertain}
    return [
        Node(prepared.label(goal), Kind.ATOM, rows=(TRUE if value else FALSE,))
        for goal, value in values.items()
    ]


def _with_evidence(network: Network, prepared: Prepared) -> Network:
    states = {prepared.label(seen.goal): int(seen.value) for seen in prepared.grounding.evidence}
    return [
        node._replace(observed=states.get(node.label)) if node.kind is Kind.ATOM else node
        for node in network
    ]


def _posteriors(network: Network, theory: Theory, prepared: Prepared, limits: Limits) -> Posteriors:
    origins: dict[Kind, dict[int, int]] = {kind: {} for kind in Kind}
    for number, node in enumerate(network):
        if node.origin is not None:
            origins[node.kind][number] = node.origin
    asked: dict[int, tuple[int, ...]] = {k: (atom,) for k, atom in origins[Kind.ATOM].items()}
    choices = origins[Kind.CHOICE]
    if sum(len(theory.events[event].heads) for event in choices.values()) <= _MOST_OUTCOMES_SHOWN:
        for number, event in choices.items():
            theory, asked[number] = _with_outcomes(theory, event)
    atoms = [atom for some in asked.values() for atom in some]
    solution = solve(theory, atoms, prepared.literals(), Method(), limits)
    if solution.log_evidence == -math.inf:
        raise impossible_evidence(prepared, Method(), limits)
    priors = {k: node.rows[0][1:] for k, node in enumerate(network) if _is_settled(node)}
    return priors | {k: tuple(solution.marginals[a] for a in some) for k, some in asked.items()}


def _is_settled(node: Node) -> bool:
    return node.kind is Kind.ATOM and node.origin is None


def _with_outcomes(theory: Theory, number: int) -> tuple[Theory, tuple[int, ...]]:
    """A new atom for each head of an event, which holds if this very event causes that head."""
    events = list(theory.events)
    heads = events[number].heads
    outcomes = tuple(range(len(theory.names), len(theory.names) + len(heads)))
    events[number] = events[number]._replace(heads=outcomes)
    events += [definition(head, (outcome,)) for head, outcome in zip(heads, outcomes)]
    names = theory.names + (None,) * len(heads)
    return theory._replace(names=names, events=tuple(events)), outcomes


def _names(network: Network) -> NetworkNames:
    atoms = [pair for pair in zip(network, names_in(network)) if pair[0].kind is Kind.ATOM]
    return NetworkNames(
        {node.label: names.node for node, names in atoms},
        {n.node: n.states[node.observed] for node, n in atoms if node.observed is not None},
    )
