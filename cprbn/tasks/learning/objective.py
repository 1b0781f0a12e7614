"""The log-likelihood of a problem's cases, as a function of its unknowns."""

import math
from collections.abc import Sequence

import numpy as np

from cprbn import progress
from cprbn.errors import InputError
from cprbn.ground.formulas.functions import Array
from cprbn.limits import Limits
from cprbn.plan.tape import Tape
from cprbn.tasks.learning.chances import Chances, Point, StandIns
from cprbn.tasks.learning.grounding import GroundDataset, Grounder
from cprbn.tasks.learning.planning import planned
from cprbn.tasks.learning.problem import Case, Problem
from cprbn.tasks.learning.scores import Score, Scorer


class Objective:
    """Refuses a case that no values make possible."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        tape = Tape()
        grounder = Grounder(StandIns(tape), limits)
        plans = [
            (ground, plan)
            for dataset in problem.datasets
            for ground in [GroundDataset(dataset, grounder)]
            for plan in planned(ground, _distinct(dataset.cases), limits)
        ]
        self._scorer = scorer = Scorer([plan for _, plan in plans], tape, limits)
        self._faults, idle = list(grounder.bounded.values()), grounder.doubtful
        idle = idle - grounder.bounded.keys()
        self._chances = Chances(
            grounder.graph, grounder.stand_ins, grounder.bounded, idle, len(problem.unknowns)
        )
        self.is_bounded = bool(grounder.bounded)
        self.weight = float(scorer.weights.sum())
        self._cuts = [plan.cut for _, plan in plans for _ in plan.cases]
        grounds = [ground for ground, plan in plans for _ in plan.cases]
        with np.errstate(all="ignore"):
            for k in np.flatnonzero(scorer(scorer.planned).logs == -math.inf):
                raise grounds[k].impossible(scorer.cases[k])

    def __call__(self, unknowns: Array, barrier: float = 0.0) -> tuple[float, Array]:
        """With its gradient. It is -inf where a formula is no probability, or a case impossible.

        `barrier` times the logarithms of their margins is added for the formulas that could leave
        [0, 1], which keeps a search inside.
        """
        with np.errstate(all="ignore"):
            point = self._chances.at(unknowns)
            if not (point.margins >= 0).all() or np.isnan(point.chances).any():
                return -math.inf, unknowns
            logs, slopes = self._score(point)
            total = float(logs @ self._scorer.weights)
            if not math.isfinite(total):
                return -math.inf, unknowns
            margins = point.margins + np.finfo(float).eps  # one may be 0 for all values
            total += barrier * float(np.log(margins).sum())
            gradient = self._chances.gradient(
                point, slopes[self._chances.inputs], barrier / margins
            )
        return (total, gradient) if np.isfinite(gradient).all() else (-math.inf, unknowns)

    def _score(self, point: Point) -> Score:
        inputs = self._scorer.planned.copy()
        inputs[self._chances.inputs] = point.chances
        with progress.listening(None):
            return self._scorer(inputs)

    def check_cuts(self, unknowns: Array) -> None:
        """Refuse a case that chances too faint to be kept could help to explain."""
        if any(self._cuts):
            with np.errstate(all="ignore"):
                logs = self._score(self._chances.at(unknowns)).logs
            for cut, log, case in zip(self._cuts, logs, self._scorer.cases):
                if cut:
                    cut.check(log, case.name)

    def fault(self, unknowns: Array) -> InputError:
        """Why it is -inf here."""
        with np.errstate(all="ignore"):
            point = self._chances.at(unknowns)
            for k in np.flatnonzero(~(point.margins >= 0)):
                return self._faults[k % len(self._faults)]
            if not np.isnan(point.chances).any():
                for k in np.flatnonzero(self._score(point).logs == -math.inf):
                    case = self._scorer.cases[k]
                    message = f"{case.name} has probability 0 at all the values that were tried"
                    return InputError(message, case.place)
        return InputError("no values were found at which every formula has a value and a slope")


def _distinct(cases: Sequence[Case]) -> list[Case]:
    """The first of equal cases takes the weight of all."""
    alike: dict[frozenset[int], list[Case]] = {}
    for case in cases:
        alike.setdefault(frozenset(case.literals), []).append(case)
    return [some[0]._replace(weight=math.fsum(c.weight for c in some)) for some in alike.values()]
