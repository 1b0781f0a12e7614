"""Solve a goal on an engine of its own: a root, a negation, a condition or a findall.

This is how negation is hidden from ProbLog's engine, which refuses some valid loops through it.
"""

from collections import Counter

from cprbn import progress
from cprbn.errors import InputError, LimitError
from cprbn.ground.builder import Builder
from cprbn.ground.prolog.conditions import Conditions
from cprbn.ground.prolog.engine import Context, Database, Engine, Results
from cprbn.ground.prolog.unify import Value, canonical, check_size
from cprbn.ground.theory import Literals
from cprbn.limits import ENDLESS, KEPT_ITEMS, NESTED_SUBGOALS, RESOLUTION_STEPS
from cprbn.program.terms import Atom, arguments

Goal = tuple[int, tuple[Value, ...]]  # a predicate's node and canonical arguments
Answer = tuple[tuple[Value, ...], Literals]

# A negation inside itself this often is put off, so that recursion through it takes no stack.
_NESTED_NEGATIONS = 3
_STEPS_BETWEEN_CHECKS = 500


class Subgoals:
    def __init__(self, builder: Builder) -> None:
        self.database = Database()
        self.conditions = Conditions(builder)
        self.builder = builder
        self._finished: dict[bool, Results] = {False: {}, True: {}}
        self._open: set[Goal] = set()
        self._open_negations: Counter[int] = Counter()
        self._negations: dict[Goal, Literals | None] = {}
        self._promised: dict[Goal, int] = {}  # atoms for negated goals that are not solved yet
        self._postponed: list[tuple[Goal, InputError | None]] = []
        self._kept = 0
        self._steps, self._next_check = 0, _STEPS_BETWEEN_CHECKS

    def root(self, goal: Goal) -> list[Answer]:
        answers = self._solve(goal, proofs=False)
        while self._postponed:
            self._negate(*self._postponed.pop())
        return answers

    def nested(self, goal: Goal, *, proofs: bool) -> list[Answer]:
        if goal in self._open:
            raise InputError("this findall, aggregate or condition depends on its own result")
        if len(self._open) > NESTED_SUBGOALS:
            raise LimitError(f"findalls and conditions run more than {NESTED_SUBGOALS} deep")
        self._open.add(goal)
        answers = self._solve(goal, proofs)
        self._open.remove(goal)
        return answers

    def negation(self, goal: Goal, flounders: InputError | None) -> Literals | None:
        """When the goal has no answer, or None if it always has one.

        `flounders` is raised if an answer binds one of the goal's arguments.
        """
        if goal in self._negations:
            return self._negations[goal]
        if goal not in self._promised:
            if goal not in self._open:
                if self._open_negations[goal[0]] < _NESTED_NEGATIONS:
                    return self._negate(goal, flounders)
                self._postponed.append((goal, flounders))
            self._promised[goal] = self.builder.helper()
        return (-self._promised[goal],)

    def _negate(self, goal: Goal, flounders: InputError | None) -> Literals | None:
        self._open_negations[goal[0]] += 1
        answers = self.nested(goal, proofs=False)
        self._open_negations[goal[0]] -= 1
        if flounders and (goal[1], ()) not in answers and any(a != goal[1] for a, _ in answers):
            raise flounders
        some = self.conditions.any_of(condition for _, condition in answers) if answers else None
        if (promised := self._promised.pop(goal, None)) and some is not None:
            self.builder.define(promised, some)
        result = () if some is None else (-some[0],) if some else None
        self._negations[goal] = result
        return result

    def _solve(self, goal: Goal, proofs: bool) -> list[Answer]:
        node, values = goal
        engine = Engine(self.database, proofs, self.step)
        found = engine.solve(
            node, (*values, engine.context_min_var(values) - 1), self._finished[proofs]
        )
        return [(canonical(a[:-1]), self.conditions.literals(a[-1:])) for a in found]

    def keep(self, atom: Atom) -> int:
        """The number of an atom of the theory. Refuses lists that grow without end."""
        known = len(self.builder.names)
        if (number := self.builder.atom(atom)) == known:
            self._kept += sum([len(term) for term in arguments(atom) if isinstance(term, tuple)])
        if self._kept > KEPT_ITEMS:
            message = f"the lists in uncertain atoms have more than {KEPT_ITEMS:,} items in all"
            raise LimitError(message, self.database.caller, ENDLESS)
        return number

    def step(self, values: Context) -> None:
        """Count a call or an answer, and refuse grounding that does not end."""
        self._steps += 1
        if self._steps < self._next_check:
            return
        progress.report("grounding")
        try:
            # Checks grow rarer as the terms grow, so that they take linear time in all.
            self._next_check = self._steps + _STEPS_BETWEEN_CHECKS + check_size(values) // 4
            if self._steps > RESOLUTION_STEPS:
                raise LimitError(f"grounding takes more than {RESOLUTION_STEPS:,} steps")
        except LimitError as error:
            raise LimitError(error.message, self.database.caller, ENDLESS) from None
