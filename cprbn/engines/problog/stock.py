"""Stock ProbLog's pipeline, on an engine that cannot run a model's Python, read a file or print."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any
from warnings import catch_warnings, simplefilter

from problog import logic
from problog.engine_stack import BooleanBuiltIn, StackBasedEngine
from problog.errors import GroundingError, ProbLogError
from problog.formula import LogicDAG, LogicFormula
from problog.program import PrologString
from problog.sdd_formula import SDD

from cprbn.export.problog.syntax import read_name
from cprbn.program.terms import Real, Term, Text, Var, make_atom, make_list

Value = Any  # one of ProbLog's terms or variables

_RECURSION_LIMIT = 100_000
# A subquery may name a compiler, which is another program.
_FORBIDDEN = {".", "consult", "_consult", "use_module", "subquery", "subquery_in_scope"}
_BUNDLED = {"library(lists)", "library(apply)", "library('lists.py')"}  # the first loads the last


class SandboxedEngine(StackBasedEngine):  # type: ignore[misc]
    """Loads nothing but ProbLog's own libraries of list predicates. Run it under `contained`."""

    def load_builtins(self) -> None:
        super().load_builtins()
        for signature, index in list(self.get_builtins().items()):
            name, arity = signature.rsplit("/", 1)
            if name in _FORBIDDEN:
                self.add_builtin(name, int(arity), _forbid)
            elif name == "_use_module":
                self.add_builtin(name, int(arity), _bundled_only(self.get_builtin(index)))


def _forbid(*_: Value, **__: Any) -> Any:
    raise GroundingError("a model may not load a file or start a subquery")


def _bundled_only(load: BooleanBuiltIn) -> Any:
    def checked(scope: Value, name: Value, *more: Value, **state: Any) -> Any:
        return (load if str(name) in _BUNDLED else _forbid)(scope, name, *more, **state)

    return checked


@contextmanager
def contained() -> Iterator[None]:
    """Keep ProbLog quiet, and undo the low recursion limit that importing it sets.

    It prints for write/1, for some faults of its own and to warn against `==`. It recurses over
    a theory's depth, so a deep theory needs a thread with a large stack.
    """
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _RECURSION_LIMIT))
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), catch_warnings():
            simplefilter("ignore")
            yield
    finally:
        sys.setrecursionlimit(before)


def parses(text: str) -> bool:
    try:
        with contained():
            list(PrologString(text))
    except Exception:  # its parser raises more than its own errors
        return False
    return True


def stock_marginals(text: str, queries: str | None = None) -> list[tuple[Term, float]]:
    """What `problog -k sdd` prints for a program, with its own queries or with some query/1 facts.

    Raises whatever ProbLog does.
    """
    with contained():
        goals = None if queries is None else [fact.args[0] for fact in PrologString(queries)]
        formula = SandboxedEngine().ground_all(
            PrologString(text), LogicFormula(), queries=goals, propagate_evidence=True
        )
        answers = SDD.create_from(LogicDAG.create_from(formula)).evaluate()
    return [(decode(goal), float(chance)) for goal, chance in answers.items()]


def describe(error: Exception) -> str:
    """The cause of a failure in ProbLog, without its position in a text that nobody has seen."""
    cause = error.base_message if isinstance(error, ProbLogError) else str(error)
    return f"{type(error).__name__}: {cause}".rstrip(": ")


def decode(value: Value) -> Term:
    items = []
    while logic.is_list(value):
        items.append(decode(value.args[0]))
        value = value.args[1]
    if items:
        return make_list(items, decode(value))
    if logic.is_variable(value):
        return Var(f"_#{value}")
    functor = value.functor
    if not isinstance(functor, str):
        return Real(functor) if isinstance(functor, float) else int(functor)
    if value.is_constant():
        return Text(read_name(functor))
    name = "\\+" if value.is_negated() else read_name(functor)
    return make_atom(name, [decode(part) for part in value.args])
