"""ProbLog's tabled engine, running clauses that we compile for it.

The engine sees a positive program without probabilities, so it only finds what can hold. It has
none of ProbLog's built-ins, and so no way to run Python or to touch a file.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from problog.clausedb import ClauseDB
from problog.engine_stack import StackBasedEngine, Transformations
from problog.eval_nodes import NODE_TRUE, complete, new_result

from cprbn.errors import LimitError, Place
from cprbn.ground.prolog.unify import Value, lowest_variable, resolve, unify
from cprbn.limits import ENDLESS, RECURSION_DEPTH, TOO_DEEP

Context = Sequence[Value]  # the values of a clause's variables
Message = Any
Results = dict[tuple[str, tuple[Value, ...]], Any]


class Clause(NamedTuple):
    head: tuple[Value, ...]
    size: int  # of its context
    body: int | None
    answer: Callable[[Engine, Context, Context], Context | None]  # from a call and a solution


class Step(NamedTuple):
    """A goal that Python solves."""

    solve: Callable[[Engine, Context], Iterable[Context]]


class LateCall(NamedTuple):
    """A call whose target is known only at run time. `target` gives the node that makes it."""

    target: Callable[[Context], Any]


class Database:
    """The nodes of the compiled program, as the engine reads them."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.get_node = self.nodes.__getitem__
        self.caller: Place | None = None  # the last of the user's clauses to make a call

    def add(self, node: Any) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def predicate(self, arity: int, find: Callable[[Context], list[int]]) -> int:
        """A tabled predicate. `find` gives the clauses that may match a call, in order."""
        return self.add(ClauseDB._define(f"p{len(self.nodes)}", arity, _Clauses(find), None))

    def call(self, predicate: int, values: Sequence[Value], place: Place | None) -> Any:
        return ClauseDB._call("", tuple(values), predicate, place, None, None)

    def either(self, branches: Sequence[int]) -> int:
        return self.add(ClauseDB._disj(tuple(branches), None))

    def each(self, goals: Sequence[int]) -> int:
        node = goals[-1]
        for goal in reversed(goals[:-1]):
            node = self.add(ClauseDB._conj((goal, node), None))
        return node

    def lineno(self, _: object) -> None:
        return None


class _Clauses(NamedTuple):
    find: Callable[[Context], list[int]]


class _Tables:
    """The engine's answer tables. Complete ones are shared between engines, open ones are not."""

    def __init__(self, finished: Results, database: Database) -> None:
        self._finished, self._database = finished, database
        self._open: Results = {}

    def get(self, goal: Any) -> Any:
        return self._finished.get((goal[0], tuple(goal[1])))

    def __contains__(self, goal: Any) -> bool:
        return False  # asked only of open tables, which must not take another engine's answers

    def __setitem__(self, goal: Any, results: Any) -> None:
        self._finished[goal[0], tuple(goal[1])] = results.items()

    def activate(self, goal: Any, node: Any) -> None:
        self._open[goal[0], tuple(goal[1])] = node
        if len(self._open) > RECURSION_DEPTH:
            raise LimitError(TOO_DEEP, self._database.caller, ENDLESS)

    def deactivate(self, goal: Any) -> None:
        del self._open[goal[0], tuple(goal[1])]

    def getEvalNode(self, goal: Any) -> Any:
        return self._open.get((goal[0], tuple(goal[1])))


class _Formula:
    """Stands in for the formula that the engine would build: every answer is plainly true."""

    TRUE, FALSE = NODE_TRUE, None

    def __init__(self, tables: _Tables) -> None:
        self._cache = tables

    def _true(self, *_: Any, **__: Any) -> Any:
        return NODE_TRUE

    add_and = add_or = add_disjunct = _true

    def flag(self, _: str) -> bool:
        return False


class Engine(StackBasedEngine):  # type: ignore[misc]
    """Solves one goal. With `proofs`, clauses give an answer for each proof."""

    def __init__(self, database: Database, proofs: bool, enter: Callable[[Context], None]) -> None:
        super().__init__(builtins=False)
        self.node_types.update(Clause=self._clause, Step=self._step, LateCall=self._late_call)
        self.database, self.proofs, self._enter = database, proofs, enter

    def solve(self, predicate: int, values: Context, finished: Results) -> list[Context]:
        target = _Formula(_Tables(finished, self.database))
        found = self.execute(predicate, target, self.database, context=list(values))
        return [answer for answer, _ in found]

    def eval_call(self, node_id: Any, node: Any, **state: Any) -> list[Message]:
        self.database.caller = node.location or self.database.caller
        return list(super().eval_call(node_id, node, **state))

    def _late_call(self, node: LateCall, **state: Any) -> list[Message]:
        return self.eval_call(node=node.target(state["context"]), **state)

    def _clause(self, node: Clause, node_id: int, context: Context, **state: Any) -> list[Message]:
        self._enter(context)
        bindings = unify(context, node.head)
        if bindings is None:
            return self._results([], **state)
        floor = lowest_variable(context)
        inner = [resolve(k, bindings, floor) for k in range(node.size)]
        state["transform"] = state.get("transform") or Transformations()
        state["transform"].addFunction(lambda solution: node.answer(self, context, solution))
        if node.body is None:
            return self._results([inner], **state)
        return list(self.eval(node.body, context=inner, **state))

    def _step(self, node: Step, context: Context, **state: Any) -> list[Message]:
        return self._results(node.solve(self, context), **state)

    def _results(
        self,
        contexts: Iterable[Context],
        parent: Any,
        identifier: Any = None,
        transform: Any = None,
        **_: Any,
    ) -> list[Message]:
        results = [
            r for r in (map(transform, contexts) if transform else contexts) if r is not None
        ]
        last = len(results) - 1
        messages = [
            new_result(parent, result, NODE_TRUE, identifier, k == last)
            for k, result in enumerate(results)
        ]
        return messages or [complete(parent, identifier)]

    # Plain lists and tuples serve as contexts, as we keep no state beside the variables.

    def create_context(self, content: Context, *_: Any, **__: Any) -> Context:
        return content

    _clone_context = create_context

    def _fix_context(self, context: Context) -> Context:
        return tuple(context)

    def context_min_var(self, context: Context) -> int:
        return lowest_variable(context)
