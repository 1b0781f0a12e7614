"""A program that is grounded once, for any values of some of its observations."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cprbn.engines.result import Result
from cprbn.errors import Error, ImpossibleEvidence
from cprbn.ground.formulas.cut import FaintEvidence
from cprbn.ground.question import Asked, Grounding, Instance, Observed
from cprbn.lift.program.classes import is_promising
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.plan.planner import make_plan
from cprbn.program.rules import Program, Query
from cprbn.program.terms import is_ground
from cprbn.tasks.lifting import SMALLEST_CLASS
from cprbn.tasks.marginals import Answer, answer, check_defined, labelled
from cprbn.tasks.prepare import Prepared, from_grounding
from cprbn.tasks.repeated.switched import Switched, Values

_PLANNING_SECONDS, _PLANNING_PER_EVENT = 5e-4, 3e-5
_SLACK_SECONDS = 0.1


def is_reusable(program: Program, count: int, method: Method) -> bool:
    """For other values of the last `count` observations."""
    plain = method.split != "rank-one" and not method.approximate
    given = program.evidence[len(program.evidence) - count :]
    is_exact = plain and method.engine in ("auto", "sdd", "native")
    return is_exact and all(is_ground(seen.goal) for seen in given)


def may_lift(program: Program, method: Method) -> bool:
    """Which objects are alike depends on the evidence's values, and grounding may be too big."""
    return method.engine == "auto" and is_promising(program, SMALLEST_CLASS)


class Grounded(NamedTuple):
    """A row has a value for each of `given`: whether it is as it was observed when grounding."""

    program: Program
    grounding: Grounding  # with only the fixed evidence
    prepared: Prepared
    given: Sequence[Observed]
    atoms: Sequence[int | bool]  # of each one given: its number, or its settled value
    labels: dict[str, int | bool]  # likewise, of what is asked
    switches: Sequence[int]  # the open atoms among `atoms`

    def question(self) -> tuple[Sequence[int], Sequence[int], Sequence[int]]:
        return self.prepared.open_atoms(), self.prepared.literals(), self.switches

    def switched(self, method: Method, limits: Limits, tunable: bool = False) -> Switched:
        theory = self.prepared.stratified.theory
        return Switched(theory, *self.question(), method, limits, tunable)

    def values(self, row: Values) -> Values | None:
        """Of the switches. None if the row is plainly impossible."""
        found: dict[int, bool] = {}
        for seen, atom, kept in zip(self.given, self.atoms, row):
            if kept is not None:
                value = kept == seen.value
                if value != (atom if isinstance(atom, bool) else found.setdefault(atom, value)):
                    return None
        return tuple(map(found.get, self.switches))

    def answers(self, switched: Switched, rows: Sequence[Values]) -> list[Answer | Error]:
        """An error where the evidence is impossible or too faint."""
        values = list(map(self.values, rows))
        possible = [some for some in values if some is not None]
        results = iter(switched(possible) if possible else ())
        asked, engine = self.prepared.open_atoms(), switched.engine or "sdd"

        def named(some: Values | None) -> Answer | Error:
            result: Result = (-math.inf, []) if some is None else next(results)
            if self.grounding.cut:
                try:
                    self.grounding.cut.check(result[0])
                except FaintEvidence as error:
                    return error.with_traceback(None)
            if some is None or result[0] == -math.inf:
                return ImpossibleEvidence("the evidence is impossible")
            seen = {a: float(v) for a, v in zip(self.switches, some) if v is not None}
            found = dict(zip(asked, result[1])) | seen
            chances = {
                label: float(atom) if isinstance(atom, bool) else min(1.0, found[atom])
                for label, atom in self.labels.items()
            }
            return Answer(
                chances, min(0.0, result[0]) if seen or self.prepared.evidence else 0.0, engine
            )

        return list(map(named, values))

    def afresh(self, row: Values, method: Method, limits: Limits) -> Answer:
        """By a plan for just this row, with the pruning that it allows."""
        return answer(self.program, self._for(row), method, limits)

    def pays(
        self, switched: Switched, rows: Sequence[Values], method: Method, limits: Limits
    ) -> bool:
        """Whether one plan is predicted to be about as quick as a plan for each row, or quicker."""
        seconds = switched.seconds(len(rows))
        planning = _PLANNING_SECONDS + _PLANNING_PER_EVENT * len(self.prepared.theory.events)
        if seconds <= _SLACK_SECONDS + 2 * len(rows) * planning or seconds == math.inf:
            return seconds < math.inf
        row = rows[len(rows) // 2]
        if self.values(row) is None:
            return False
        own = self._for(row)
        plan = make_plan(own.stratified.theory, own.open_atoms(), own.literals(), method, limits)
        solving = min(plan.jobs_cost.seconds, plan.sweep_cost.seconds) if plan else 0.0
        return seconds <= 2 * len(rows) * (planning + solving)

    def _for(self, row: Values) -> Prepared:
        given = [
            seen._replace(value=kept == seen.value)
            for seen, kept in zip(self.given, row)
            if kept is not None
        ]
        grounding = self.grounding._replace(evidence=[*self.grounding.evidence, *given])
        if None in row or self.values(row) is None:
            found = from_grounding(self.program, grounding)
        else:
            given = [seen for seen, atom in zip(given, self.atoms) if not isinstance(atom, bool)]
            evidence = [*self.prepared.evidence, *given]
            found = self.prepared._replace(grounding=grounding, evidence=evidence)
        # These were checked for all rows at once.
        return found._replace(faults={}, stratified=found.stratified._replace(undefined=None))


def grounded(
    program: Program, grounding: Grounding, count: int, method: Method, limits: Limits
) -> Grounded:
    """The last `count` observations, which are ground, may change."""
    cut = len(grounding.evidence) - count
    fixed, given = grounding._replace(evidence=grounding.evidence[:cut]), grounding.evidence[cut:]
    # Asking about them keeps them in the theory, and tells which are settled.
    marks = [Instance(("$given", k), seen.atom) for k, seen in enumerate(given)]
    asking = [Asked(Query(mark.goal), [mark]) for mark in marks]
    prepared = from_grounding(program, fixed._replace(asked=[*fixed.asked, *asking]))
    atoms = [prepared.asked.pop(mark.goal) for mark in marks]
    check_defined(prepared, method, limits)
    switches = list({atom: None for atom in atoms if not isinstance(atom, bool)})
    return Grounded(program, fixed, prepared, given, atoms, labelled(program, prepared), switches)
