"""Checks that keep `--engine problog` from giving a number that ProbLog has got wrong."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from problog import logic
from problog.engine_stack import BooleanBuiltIn, SimpleBuiltIn, Transformations
from problog.formula import LogicFormula

from cprbn.engines.problog.stock import SandboxedEngine, Value, decode
from cprbn.errors import InputError, LimitError, Place
from cprbn.export.problog.support import FINDALL_ORDER, SMALLEST_PROBABILITY
from cprbn.export.problog.translate import splits_small_probability
from cprbn.graphs import components
from cprbn.ground.formulas.functions import FAINT
from cprbn.ground.theory import Event, Theory
from cprbn.program.arithmetic import Dialect, evaluate
from cprbn.program.builtins import BUILTINS, Builtin
from cprbn.program.goals import IfThenElse, calls, walk
from cprbn.program.rules import Program
from cprbn.program.terms import Term, is_ground, make_atom, matches, predicate, substitute
from cprbn.program.writer import show

ADVICE = "The default engine has no such limit: leave out --engine problog."
# Breaking loops may visit the ground program's nodes this often, beyond a few visits to each.
UNROLLING_STEPS = 200_000
_VISITS_PER_EDGE = 4
_TOLERATED_EXCESS = 1e-12
_NEGLIGIBLE = 1e-7  # as a share of a result


def refusal(cause: str, place: Place | None = None) -> InputError:
    return InputError(f"ProbLog {cause}", place, ADVICE)


def check_rounding(theory: Theory, dialect: Dialect, smallest: float) -> None:
    """Refuse if the probability that ProbLog misplaces could show in a result of some size."""
    faults = [fault for event in theory.events for fault in _misplaced(event, dialect)]
    if math.fsum(fault.probability for fault in faults) > _NEGLIGIBLE * smallest:
        worst = max(faults, key=lambda fault: fault.probability)
        raise refusal(f"{worst.cause} {worst.probability:.3g}", worst.place)


class _Misplaced(NamedTuple):
    probability: float
    cause: str
    place: Place | None


def _misplaced(event: Event, dialect: Dialect) -> Iterator[_Misplaced]:
    rule = event.rule
    reads = f"reads a probability under {SMALLEST_PROBABILITY:g} as 0, and an outcome has"
    if rule and rule.role and not rule.annotations:  # a formula's case that is beyond a double
        yield _Misplaced(math.exp(-FAINT), f"{reads} less than", rule.place)
    if not rule or not rule.annotations or splits_small_probability(rule):
        return
    for chance in (*event.chances, event.rest):
        if 0 < chance < SMALLEST_PROBABILITY:
            yield _Misplaced(chance, reads, rule.place)
    if rule.distribution is None and event.binding and not rule.role:
        values = dict(zip(rule.event_variables(), event.binding))
        total = math.fsum(evaluate(substitute(t, values), dialect) for t in rule.annotations)
        if total > 1 + _TOLERATED_EXCESS:
            cause = "does not scale computed probabilities, and these exceed 1 by"
            yield _Misplaced(total - 1, cause, rule.place)


def mode_doubt(program: Program) -> str | None:
    """Some goals depend on how far their arguments are bound, which ProbLog's tables ignore."""
    for rule in program.rules:
        builtins = (BUILTINS.get(predicate(atom)) for atom in calls(rule.body))
        inspects = any(builtin and builtin.inspects for builtin in builtins)
        if inspects or any(isinstance(goal, IfThenElse) for goal in walk(rule.body)):
            return "meets an if-then-else or a type test with other arguments bound"
    return None


class GuardedEngine(SandboxedEngine):
    """Refuses when a built-in's result is not ours, and notes steps that ProbLog may get wrong.

    Its findall can give answers out of order, and its unifier can lose a binding between
    variables. Nothing in their results shows when, so `doubt` only says that one has been used.
    """

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.doubt: str | None = None
        super().__init__()

    def load_builtins(self) -> None:
        super().load_builtins()
        for (name, arity), ours in BUILTINS.items():
            if index := self.get_builtins().get(f"{name}/{arity}"):
                self._compare(name, ours, self.get_builtin(index))

    def _compare(self, name: str, ours: Builtin, wrapper: BooleanBuiltIn | SimpleBuiltIn) -> None:
        theirs = wrapper.base_function

        def compared(*values: Value, **state: Any) -> Any:
            result = theirs(*values, **state)
            terms = tuple(map(decode, values))
            expected = ours.solve(self.dialect, *terms)
            if isinstance(wrapper, BooleanBuiltIn):
                same = bool(result) == bool(expected)
            elif all(map(is_ground, expected)):
                found = [tuple(map(decode, row)) for row in result or ()]
                same = _instances(terms, found) == _instances(terms, expected)
            else:
                self.doubt, same = f"runs {name} on terms with variables", True
            if not same:
                raise refusal(f"gives {show(make_atom(name, terms))} another meaning")
            return result

        wrapper.base_function = compared

    def eval_builtin(self, context: Sequence[Value], **state: Any) -> Any:
        name = state.get("call_origin", ("",))[0]
        if name == "findall/3":
            self.doubt = FINDALL_ORDER
        elif name == "all_or_none/3":
            self.doubt = self.doubt or "lists other answers for an aggregate"
        elif name in ("'='/2", "'\\='/2") and not any(map(logic.is_ground, context)):
            self._doubt_unifier()
        return super().eval_builtin(context=context, **state)

    def eval_define(self, context: Sequence[Value], transform: Any = None, **state: Any) -> Any:
        unbound = [value for value in context if not logic.is_ground(value)]
        if unbound:
            if not all(map(logic.is_variable, unbound)) or len(set(unbound)) < len(unbound):
                self._doubt_unifier()
            transform = transform or Transformations()
            transform.addFunction(self._watch_answer)
        return super().eval_define(context=context, transform=transform, **state)

    def _watch_answer(self, answer: Sequence[Value]) -> Sequence[Value]:
        if not logic.is_ground(*answer):
            self._doubt_unifier()
        return answer

    def _doubt_unifier(self) -> None:
        self.doubt = self.doubt or "can lose a binding between terms with variables"


def _instances(terms: tuple[Term, ...], rows: Sequence[tuple[Term, ...]]) -> list[Any]:
    return [row for row in rows if matches(("row", *terms), ("row", *row), {})]


class GuardedFormula(LogicFormula):  # type: ignore[misc]
    """A ground program whose loops ProbLog may unroll only so far."""

    _steps_left = math.inf

    def check_loops(self) -> None:
        """Call this between grounding and loop breaking."""
        children = {key: () if kind == "atom" else node.children for key, node, kind in self}

        def successors(key: int) -> list[int]:
            return [abs(child) for child in children[key] if child]

        for component in components(children, successors):
            inside = set(component)
            if any(child and -child in inside for key in component for child in children[key]):
                raise negative_loop()  # ProbLog's grounder misses some, and then reads them wrongly
        edges = len(children) + sum(map(len, children.values()))
        self._steps_left = UNROLLING_STEPS + _VISITS_PER_EDGE * edges

    def is_probabilistic(self, key: int | None) -> bool:
        """Loop breaking asks this at each step, so this is where the steps are counted."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise LimitError(
                "ProbLog unrolls a loop along each of its paths, and this theory has too many",
                advice=ADVICE,
            )
        return bool(super().is_probabilistic(key))


def negative_loop() -> InputError:
    return refusal("cannot run a loop through negation, even one that every world resolves")
