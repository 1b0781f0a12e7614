"""Ground a dataset once, and make a theory that serves any group of its cases."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cprbn.errors import ImpossibleEvidence, InputError
from cprbn.graphs import reachable
from cprbn.ground.formulas.cut import Cut
from cprbn.ground.formulas.graph import Graph
from cprbn.ground.formulas.instances import Formula, Instances
from cprbn.ground.formulas.symbolic import SymbolicLowering
from cprbn.ground.question import Asked, Grounding, Instance, Observed, instantiate
from cprbn.ground.theory import Event, inputs_of
from cprbn.limits import FORMULA_CASES, Limits
from cprbn.plan.jobs import Method
from cprbn.program.formulas import APPLY, COMPLEMENT, SUM
from cprbn.program.rules import Query, Rule
from cprbn.tasks.faults import check_answerable, impossible_evidence
from cprbn.tasks.learning.chances import StandIns
from cprbn.tasks.learning.problem import Case, Dataset
from cprbn.tasks.prepare import Prepared, from_grounding
from cprbn.tasks.solve import solve


class Switch(float):
    """A chance that is 1 in the cases that have a literal, or else in those that lack it."""

    literal: int
    if_present: bool
    __add__ = __radd__ = __mul__ = __rmul__ = None  # type: ignore[assignment]  # never folded


class Group(NamedTuple):
    """Some cases as one question. What they differ in is observed through switches."""

    cases: Sequence[Case]
    prepared: Prepared
    cut: Cut | None  # is held against each case, once the unknowns have their values


class Grounder:
    """All datasets share the graph of formulas, and so the unknowns."""

    def __init__(self, stand_ins: StandIns, limits: Limits) -> None:
        self.graph, self.stand_ins, self.limits = Graph(), stand_ins, limits
        self.doubtful: set[int] = set()  # nodes that may leave [0, 1]
        self.bounded: dict[int, InputError] = {}  # those of them that some possible world uses

    def with_stand_ins(self, rule: Rule) -> Rule:
        """A rule that has unknowns among plain probabilities gets a distribution."""
        graph, terms = self.graph, list[Any](rule.annotations or ())
        if rule.role or not any(isinstance(t, tuple) and t[0] == APPLY for t in terms):
            return rule
        heads = tuple(
            graph.apply(t[1], [graph.constant(t[2])])
            if isinstance(t, tuple)
            else graph.constant(float(t))
            for t in terms
        )
        rest = graph.apply(COMPLEMENT, [graph.apply(SUM, heads)])
        return rule._replace(distribution=self.stand_ins(heads, rest))


class GroundDataset:
    def __init__(self, dataset: Dataset, grounder: Grounder) -> None:
        rules = tuple(map(grounder.with_stand_ins, dataset.program.rules))
        self._program, self._grounder = dataset.program._replace(rules=rules), grounder
        builder, grounding = instantiate(self._program)
        self._common = grounding.evidence
        self._goals = [(instances[0], query.place) for query, instances in grounding.asked]
        watched = [*grounding.roots(), *builder.read]
        self._instances = Instances(grounding.theory, builder.numbers, watched, grounder.graph)
        self._formulas = self._instances.formulas()
        self._inputs = inputs_of(self._instances.theory)
        for event, nodes in self._formulas:
            for head in event.heads:
                self._inputs[head] += grounder.graph.atoms_of(nodes)

    def group(self, cases: Sequence[Case], most: int = FORMULA_CASES) -> Group:
        """`most` limits the table of a formula."""
        shared = set(cases[0].literals).intersection(*(case.literals for case in cases))
        varying = {abs(x) for case in cases for x in case.literals if x not in shared}
        evidence = [*self._common, *(self._observed(x) for x in sorted(shared, key=abs))]
        switched = {k: self._observed(k).atom for k in sorted(varying)}
        grounder, names = self._grounder, list(self._instances.theory.names)
        lowering = SymbolicLowering(grounder.graph, names, self._program.label, grounder.stand_ins)
        lowering.folded.most = most
        roots = [*switched.values(), *(seen.atom for seen in evidence)]
        lowering.lower(self._behind(roots), {seen.atom: seen.value for seen in evidence})
        for k, atom in switched.items():
            passes = lowering.writer.atom()
            lowering.writer.events += [_guard(passes, s * atom, -s * k) for s in (1, -1)]
            evidence.append(Observed("", passes, True, None))
        doubts = [Instance(("$doubt", k), d.atom) for k, d in enumerate(lowering.doubts)]
        theory, asked = lowering.theory(self._instances), [Asked(Query("$doubt"), doubts)]
        grounding = Grounding(theory, asked, evidence, lowering.faults, lowering.assumed)
        try:
            prepared = from_grounding(self._program, grounding)
        except ImpossibleEvidence as error:
            raise _named(error, cases[0], lowering.cut) from None
        check_answerable(prepared, Method(), grounder.limits)
        self._find_bounded(prepared, lowering)
        return Group(cases, prepared, lowering.cut)

    def impossible(self, case: Case) -> InputError:
        """For a case that no values make possible."""
        _, prepared, cut = self.group([case])
        return _named(impossible_evidence(prepared, Method(), self._grounder.limits), case, cut)

    def _observed(self, literal: int) -> Observed:
        instance, place = self._goals[abs(literal) - 1]
        return Observed(*instance, literal > 0, place)

    def _behind(self, roots: Collection[int]) -> list[Formula]:
        needed = set(reachable(roots, self._inputs.__getitem__))
        return [formula for formula in self._formulas if not needed.isdisjoint(formula.event.heads)]

    def _find_bounded(self, prepared: Prepared, lowering: SymbolicLowering) -> None:
        """A case of a formula that cannot occur must not restrict the unknowns."""
        grounder, found = self._grounder, list(zip(lowering.doubts, prepared.asked.values()))
        grounder.doubtful.update(doubt.node for doubt, _ in found)
        found = [(doubt, atom) for doubt, atom in found if doubt.node not in grounder.bounded]
        chances: dict[int, float] = {}
        if atoms := [atom for _, atom in found if not isinstance(atom, bool)]:
            given = [seen.literal for seen in prepared.evidence if seen.atom in lowering.assumed]
            theory = prepared.stratified.theory
            chances = solve(theory, atoms, given, Method(), grounder.limits).marginals
        for (node, _, event), atom in found:
            if atom if isinstance(atom, bool) else chances.get(atom):
                grounder.bounded[node] = InputError(
                    f"no values were found that keep {lowering.subject(event)} in [0, 1]",
                    event.rule and event.rule.place,
                )


def _guard(passes: int, body: int, excluding: int) -> Event:
    """Causes an atom where the body holds, but not in the cases that have the excluding literal."""
    chance, rest = Switch(0.5), Switch(0.5)
    chance.literal, chance.if_present = excluding, False
    rest.literal, rest.if_present = excluding, True
    return Event((passes,), (chance,), rest, (body,))


def _named(error: InputError, case: Case, cut: Cut | None) -> ImpossibleEvidence:
    """Raises instead, if it may only be the cut that makes the case impossible."""
    if cut:
        cut.check(-math.inf, case.name)
    cause = error.message.partition(": ")[2]
    message = f"{case.name} is impossible, whatever is learnt: {cause}"
    return ImpossibleEvidence(message, case.place or error.place, error.advice)
