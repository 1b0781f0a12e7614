"""Answer one query after another, keeping the grounding and the plan of the last."""

from cprbn.ground.question import ground
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.plan.rewrites.systems import find_loops
from cprbn.program.rules import Observation, Program
from cprbn.program.terms import Term
from cprbn.tasks.marginals import Answer, answer, marginals
from cprbn.tasks.prepare import from_grounding
from cprbn.tasks.repeated.grounded import Grounded, grounded, is_reusable, may_lift
from cprbn.tasks.repeated.switched import Switched, Values

# A first question is planned for any values only if that is sure to cost next to nothing.
_SMALL_EVENTS, _SMALL_SECONDS = 2_000, 0.06
_MOST_CARRIED = 200  # observations of earlier questions that a new grounding allows for


class Memory:
    def __init__(self) -> None:
        self._key: object = None  # all of the last question but the observations that may change
        self._given: dict[Term, Observation] = {}  # those, as they were when grounding
        self._may_ground = False  # lifting is known not to help
        self._grounded: Grounded | None = None
        self._switched: Switched | None = None
        self._tuned: Switched | None = None  # the last plan, which may take other chances
        self._was_tunable = False

    def marginals(
        self, program: Program, count: int, method: Method, limits: Limits, tunable: bool = False
    ) -> Answer:
        """The last `count` observations are likely to change."""
        cut = len(program.evidence) - count
        fixed, given = program.evidence[:cut], {o.goal: o for o in program.evidence[cut:]}
        if not is_reusable(program, count, method) or len(given) < count:
            return marginals(program, method, limits)
        key = (program._replace(evidence=fixed), method, limits)
        is_same = key == self._key
        is_known = is_same and given.keys() <= self._given.keys()
        if not (is_known and self._grounded):
            carried = self._given if is_same and self._is_small() else {}
            known = {**(carried if len(carried) <= _MOST_CARRIED else {}), **given}
            may_ground = is_known and self._may_ground
            self._key, self._given, self._may_ground = key, known, False
            self._grounded = self._switched = None
            if not may_ground and may_lift(program, method):
                found = marginals(program, method, limits)
                self._given, self._may_ground = given, found.engine != "lifted"
                return found
            program = program._replace(evidence=(*fixed, *known.values()))
            grounding = ground(program)
            if any(o.atom in grounding.assumed for o in grounding.evidence[::-1][: len(known)]):
                return answer(program, from_grounding(program, grounding), method, limits)
            self._keep(
                grounded(program, grounding, len(known), method, limits), method, limits, tunable
            )
        row = tuple(
            given[goal].value == seen.value if goal in given else None
            for goal, seen in self._given.items()
        )
        is_repeated, self._was_tunable = is_known or (tunable and self._was_tunable), tunable
        return self._answer(row, given, method, limits, tunable, is_repeated)

    def _is_small(self) -> bool:
        """A formula's table may rely on the evidence, so a program with one never is."""
        found = self._grounded
        return (
            found is not None
            and len(found.prepared.stratified.theory.events) <= _SMALL_EVENTS
            and not any(rule.role for rule in found.program.rules)
        )

    def _keep(self, found: Grounded, method: Method, limits: Limits, tunable: bool) -> None:
        self._grounded, theory = found, found.prepared.stratified.theory
        if (
            tunable
            and self._tuned
            and self._tuned.retune(theory, *found.question(), method, limits)
        ):
            self._switched = self._tuned

    def _answer(
        self,
        row: Values,
        given: dict[Term, Observation],
        method: Method,
        limits: Limits,
        tunable: bool,
        is_repeated: bool,
    ) -> Answer:
        found = self._grounded
        assert found is not None
        theory = found.prepared.stratified.theory
        is_small = len(theory.events) <= _SMALL_EVENTS and not find_loops(theory)
        if not self._switched and (is_repeated or (is_small and (found.switches or tunable))):
            self._switched = self._tuned = found.switched(method, limits, tunable)
        if switched := self._switched:
            is_quick = switched.seconds(1) <= _SMALL_SECONDS
            pays = is_quick or (is_repeated and found.pays(switched, [row], method, limits))
            if pays and isinstance(result := found.answers(switched, [row])[0], Answer):
                return result
        # A message about impossible evidence points at this question's own words.
        places = [given.get(goal, seen).place for goal, seen in self._given.items()]
        placed = [seen._replace(place=place) for seen, place in zip(found.given, places)]
        return found._replace(given=placed).afresh(row, method, limits)
