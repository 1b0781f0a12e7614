"""Two worlds in one theory: the actual one, and one imagined, with the same outcome for each event.

An atom keeps its number in the imagined world. It gets a twin for the actual one only if the
intervention reaches it and the evidence depends on it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cprbn.graphs import reachable
from cprbn.ground.simplify import simplify
from cprbn.ground.theory import Event, Literals, Theory, causes, definition, inputs_of
from cprbn.plan.forms import Condition, Test, are_exclusive
from cprbn.plan.rewrites.systems import Extension, find_loops
from cprbn.plan.tables.network import build_network

_MOST_CASES = 6  # ways for a row's body to fail


class Twin(NamedTuple):
    theory: Theory
    actual: dict[int, int]  # for each atom that has a twin, its number


def twin(theory: Theory, switch: int, observed: Sequence[int]) -> Twin | None:
    """The switch holds in the imagined world only. None if the evidence does not depend on it."""
    theory = theory._replace(events=tuple(e for e in theory.events if e.heads != (switch,)))
    inputs = inputs_of(theory)
    behind = set(reachable(observed, inputs.__getitem__))
    if switch not in behind:
        return None
    readers: list[list[int]] = [[] for _ in inputs]
    for atom, read in enumerate(inputs):
        for cause in read:
            readers[cause].append(atom)
    reached = reachable([switch], readers.__getitem__)
    twinned = behind.intersection(reached)

    both = Extension(theory)
    actual = {atom: both.atom() for atom in reached}
    both.events.append(definition(switch, ()))
    imagined = theory._replace(events=(*theory.events, *both.events))
    worlds = _Worlds(both, actual, *(_table_heads(t, sorted(twinned)) for t in (theory, imagined)))
    for event in theory.events:
        both.events += [event] if twinned.isdisjoint(event.heads) else worlds.shared(event)
    copies = [
        whole._replace(
            atom=actual[whole.atom], body=worlds.past(whole.body), heads=worlds.past(whole.heads)
        )
        for whole in theory.aggregates
        if whole.atom in twinned
    ]
    return Twin(both.theory()._replace(aggregates=(*theory.aggregates, *copies)), actual)


class _Worlds:
    def __init__(
        self, both: Extension, actual: dict[int, int], tables: set[int], still_tables: set[int]
    ) -> None:
        """The last two are the heads of tables in the actual world, and in the imagined one."""
        self._both, self._tables, self._still_tables = both, tables, still_tables
        self._actual = actual | {-atom: -copy for atom, copy in actual.items()}

    def past(self, literals: Literals) -> Literals:
        """As they are in the actual world."""
        return tuple([self._actual.get(literal, literal) for literal in literals])

    def shared(self, event: Event) -> Iterator[Event]:
        """The events that give one event the same outcome in both worlds."""
        heads, body, rule = event.heads, event.body, event.rule
        in_fact = event._replace(heads=self.past(heads), body=self.past(body))
        changed = self.past(tuple([literal for literal in body if literal in self._actual]))
        if event.is_certain:
            yield from (in_fact, event)
        elif 0 < len(changed) <= _MOST_CASES and self._tables.issuperset(heads):
            # Where a row of a table applied, the heads show its outcome. Where it did not, nothing
            # is known of that outcome, so it is drawn afresh. The twin is then a table too.
            yield in_fact
            if not self._still_tables.issuperset(heads):  # its rows now overlap
                outcomes = tuple([self._both.atom() for _ in heads])
                yield from (definition(h, (*body, o), rule) for h, o in zip(heads, outcomes))
                heads, body = outcomes, tuple([b for b in body if b not in self._actual])
            for head, happened in zip(heads, in_fact.heads):
                yield definition(head, (*body, *changed, happened), rule)
            for k, literal in enumerate(changed):
                yield event._replace(heads=heads, body=(*body, *changed[:k], -literal))
        else:
            outcomes = tuple([self._both.atom() for _ in heads])
            yield event._replace(heads=outcomes, body=())
            for outcome, head, happened in zip(outcomes, heads, in_fact.heads):
                yield definition(happened, (*in_fact.body, outcome), rule)
                if happened != head:
                    yield definition(head, (*body, outcome), rule)


def _table_heads(theory: Theory, atoms: list[int]) -> set[int]:
    """Those heads of the atoms' causes that have several causes, of which no two fire together."""
    caused_by = causes(len(theory.names), theory.events)
    events = (event for atom in atoms for event in caused_by[atom] if not event.is_certain)
    heads = sorted({head for event in events for head in event.heads if len(caused_by[head]) > 1})
    read = [abs(b) for head in heads for event in caused_by[head] for b in event.body]
    theory, settled = simplify(theory, read)
    tests = build_network(_with_loops_cut(theory), [a for a in read if a not in settled]).tests
    known: dict[tuple[Literals, ...], bool] = {}

    def is_table(head: int) -> bool:
        bodies = tuple([event.body for event in caused_by[head]])
        if bodies not in known:
            known[bodies] = are_exclusive([_condition(body, tests) for body in bodies])
        return known[bodies]

    return set(filter(is_table, heads))


def _with_loops_cut(theory: Theory) -> Theory:
    """An atom on a loop becomes a coin, which leaves every world possible that was."""
    cut = {atom for loop in find_loops(theory) for atom in loop}
    if not cut:
        return theory
    events = [e._replace(heads=tuple(0 if h in cut else h for h in e.heads)) for e in theory.events]
    return theory._replace(events=(*events, *(Event((atom,), (0.5,), 0.5, ()) for atom in cut)))


def _condition(body: Literals, tests: Mapping[int, Test]) -> Condition:
    masks: dict[int, int] = {}
    for literal in body:
        if abs(literal) in tests:
            variable, mask = tests[abs(literal)]
            masks[variable] = masks.get(variable, -1) & (mask if literal > 0 else ~mask)
    # A mask of 0 would clash with itself, and so count as one condition more that is excluded.
    return tuple([(variable, mask) for variable, mask in masks.items() if mask])
