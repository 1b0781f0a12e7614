"""Whether a network is defined on its domain: each atom that is read exists, and none reads itself.

Both are questions about the parent formulas, which are translated and ground like any other.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.graphs import components, shortest_path
from cprbn.program.rules import Program, Query
from cprbn.program.terms import Atom, Compound, arguments, predicate
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.descent import descends
from cprbn.rbn.meaning.parents import Parent, parents, relations_read
from cprbn.rbn.meaning.resolve import Network
from cprbn.rbn.meaning.sorts import doubts, head_types
from cprbn.rbn.translate.bodies import Context
from cprbn.rbn.translate.program import Translation
from cprbn.rbn.translate.simplify import simplified

_MOST_LINES = 30

Ground = tuple[f.Relation, Compound]


class _Link(NamedTuple):
    """Stands for a predicate over the arguments of an atom and of its parent."""

    relation: f.Relation
    read: f.Read
    missing: f.Given | None  # the type that the parent's argument lacks

    def ends(self, instance: Atom) -> tuple[Ground, Ground]:
        values, split = arguments(instance), len(self.relation.types)
        return (self.relation, values[:split]), (self.read.relation, values[split:])


def _cases(network: Network) -> Iterator[tuple[f.Defined, Parent, f.Given | None]]:
    """The parents that may lack a type, with that type, and those that may close a cycle."""

    def among(defined: f.Defined, relations: frozenset[f.Relation]) -> list[Parent]:
        return [p for formula in defined.formulas for p in parents(formula, True, relations)]

    partial = network.vocabulary.partial()
    for defined in network.definitions:
        for parent in among(defined, partial):
            yield from ((defined, parent, typed) for typed in doubts(parent, head_types(defined)))
    by_relation = {defined.relation: defined for defined in network.definitions}
    read = {
        relation: [other for formula in defined.formulas for other in relations_read(formula)]
        for relation, defined in by_relation.items()
    }
    for group in components(read, read.__getitem__):
        members = frozenset(group)
        steps = [(by_relation[r], p) for r in group for p in among(by_relation[r], members)]
        if steps and not descends(steps):
            yield from ((defined, parent, None) for defined, parent in steps)


def check_on_domain(network: Network, true_instances: Callable[[Program], Iterable[Atom]]) -> None:
    cases = list(_cases(network))
    if not cases:
        return
    translation = Translation(network, cases[0][0].place)
    links: dict[str, _Link] = {}
    queries = []
    for defined, parent, typed in cases:
        head = translation.names.helper("reads", (*defined.variables, *parent.read.arguments))
        conditions = [*head_types(defined), *parent.conditions, *([f.Not(typed)] if typed else [])]
        context = Context((), defined.variables + parent.variables)
        translation.translator.define("reads", defined.place)
        translation.translator.cause(head, context.under(*map(simplified, conditions)), f.TRUE)
        links[predicate(head)[0]] = _Link(defined.relation, parent.read, typed)
        queries.append(Query(head, (), defined.place))
    graph: dict[Ground, dict[Ground, Place | None]] = {}
    for instance in true_instances(translation.program()._replace(queries=tuple(queries))):
        link = links[predicate(instance)[0]]
        child, parent_atom = link.ends(instance)
        if link.missing:
            raise _missing(child, parent_atom, link)
        graph.setdefault(child, {}).setdefault(parent_atom, link.read.place)
    for group in components(graph, lambda atom: graph.get(atom, ())):
        if len(group) > 1 or group[0] in graph.get(group[0], ()):
            raise _cycle(graph, set(group), group[0])


def _label(atom: Ground) -> str:
    return f"{atom[0].name}({','.join(map(str, atom[1]))})"


def _missing(child: Ground, parent: Ground, link: _Link) -> InputError:
    assert link.missing
    culprit = parent[1][link.read.arguments.index(link.missing.arguments[0])]
    return InputError(
        f"{_label(child)} reads {_label(parent)}, which does not exist: "
        f"{culprit} is not a {link.missing.relation.name}",
        link.read.place,
        f"Give the variables of {child[0].name} their types, or test the type with WIF.",
    )


def _cycle(
    graph: dict[Ground, dict[Ground, Place | None]], members: set[Ground], start: Ground
) -> InputError:
    following = next(atom for atom in graph[start] if atom in members)
    path = [start, *(shortest_path(following, start, lambda atom: graph.get(atom, ())) or ())]
    lines = [f"  {_label(a)} reads {_label(b)}  ({graph[a][b]})" for a, b in pairwise(path)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"  and {len(lines) - _MOST_LINES:,} more"]
    return InputError(
        f"the network is not well founded on this domain: {_label(start)} depends on itself",
        graph[start][following],
        "\n".join(["The cycle:", *lines]),
    )
