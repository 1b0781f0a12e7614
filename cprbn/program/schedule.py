"""Reorder a body so that negations, comparisons and arithmetic wait for their variables.

A goal stays where it was written unless a later goal can bind a variable that it needs. If the
caller may have bound that variable already, the goal is also tried in its own place, because it
may be the guard that ends a recursion. The result is plain Prolog, to be run left to right.
"""

from collections.abc import Collection, Iterable, Iterator
from collections.abc import Set as AbstractSet
from dataclasses import replace
from itertools import count

from cprbn.program.builtins import BUILTINS, UNIFY
from cprbn.program.goals import (
    Body,
    Findall,
    Goal,
    IfThenElse,
    Not,
    Or,
    all_variables,
    alternatives,
    calls,
    visible_variables,
)
from cprbn.program.rules import Rule
from cprbn.program.terms import Predicate, Var, predicate, variables

Variables = AbstractSet[Var]


def open_predicates(rules: Iterable[Rule]) -> set[Predicate]:
    """The predicates whose answers may hold variables."""
    general = [(rule, set(found)) for rule in rules if (found := variables(rule.heads))]
    opened: set[Predicate] = {("call", arity) for arity in range(1, 10)}
    while True:
        before = len(opened)
        for rule, in_head in general:
            if not in_head <= grounded(rule.body, set(), opened):
                opened.update(map(predicate, rule.heads))
        if len(opened) == before:
            return opened


def schedule(rule: Rule, opened: Collection[Predicate], bound: Variables | None = None) -> Body:
    """The body in running order. `bound` is what the call binds, if that is known."""
    in_head = set(variables(rule.heads + (rule.annotations or ())))
    flags = (Var(f"_#flag{k}") for k in count())
    maybe = in_head if bound is None else bound
    return _Scheduler(opened, flags).body(rule.body, bound or set(), maybe, in_head)


def grounded(body: Body, sure: Variables, opened: Collection[Predicate]) -> set[Var]:
    """The variables that are certainly ground once a body has succeeded."""
    sure = set(sure)
    for goal in body:
        if isinstance(goal, Or | IfThenElse):
            sure = set.intersection(*(grounded(b, sure, opened) for b in alternatives(goal)))
        elif isinstance(goal, Findall) and goal.fold:
            sure.update(variables((goal.result,)))
        elif goal in ("fail", "false"):
            sure.update(all_variables(body))
        elif isinstance(goal, tuple):
            key = predicate(goal)
            if key == UNIFY:
                grounds = any(variables((side,)).keys() <= sure for side in goal[1:])
            else:
                grounds = BUILTINS[key].grounds if key in BUILTINS else key not in opened
            if grounds:
                sure.update(variables(goal))
    return sure


def _binds(goal: Goal) -> set[Var]:
    """The variables that a goal can bind."""
    if isinstance(goal, Or | IfThenElse):
        return {v for branch in alternatives(goal) for inner in branch for v in _binds(inner)}
    if isinstance(goal, tuple) and (builtin := BUILTINS.get(predicate(goal))):
        return set(variables(goal[k + 1] for k in builtin.binds))
    return set(visible_variables((goal,)))


def _needs(goal: Goal, outer: Variables) -> set[Var]:
    """The variables that a goal waits for, `outer` being those that are not local to it."""
    if isinstance(goal, tuple) and (builtin := BUILTINS.get(predicate(goal))):
        return set(variables(goal[k + 1] for k in builtin.waits))
    if not isinstance(goal, Not | Or | IfThenElse):
        return set()
    inner = (BUILTINS.get(predicate(atom)) for atom in calls((goal,)))
    if any(builtin and builtin.inspects for builtin in inner):
        return set()
    if isinstance(goal, Not):
        return {variable for variable in all_variables(goal.body) if variable in outer}
    needed: set[Var] = set()
    for branch in alternatives(goal):
        waited = {variable for part in branch for variable in _needs(part, outer)}
        needed |= waited.difference(*map(_binds, branch))
    return needed & outer


class _Scheduler:
    def __init__(self, opened: Collection[Predicate], flags: Iterator[Var]) -> None:
        self.opened, self.flags = opened, flags

    def body(self, body: Body, sure: Variables, maybe: Variables, outer: Variables) -> Body:
        """`sure` is ground on entry, `maybe` might be, and `outer` is not local to the body."""
        if not all_variables(body):
            return body
        entry = sure, maybe
        sure, maybe = set(sure), set(maybe)
        contexts = [self._context(body, k, outer) for k in range(len(body))]
        needs = [_needs(goal, context) for goal, context in zip(body, contexts)]
        binds = [_binds(goal) for goal in body]
        aliased: list[set[Var]] = []  # variables that may share structure
        tried: dict[int, Var] = {}
        result: list[Goal] = []
        done: list[Goal] = []  # as written, in running order
        left = list(range(len(body)))

        def must_wait(k: int) -> bool:
            missing = needs[k] - sure
            missing = missing.union(*(group - sure for group in aliased if group & missing))
            return bool(missing) and any(binds[j] & missing for j in left if j != k)

        def placed(k: int) -> Goal:
            return self.goal(body[k], sure, maybe, contexts[k])

        while left:
            ready = (k for k in left if not must_wait(k) or (k not in tried and needs[k] <= maybe))
            k = next(ready, None)
            if k is None:  # each goal waits for another
                for j in left:
                    if spread := _spread(body, left, j, contexts[j] - sure):
                        return self.body((*done, spread), *entry, outer)
                k = left[0]
            if must_wait(k) and k not in tried and needs[k] <= maybe:
                tried[k] = next(self.flags)
                result.append(_attempt(placed(k), needs[k] - sure, tried[k]))
            else:
                result.append(_retry(placed(k), tried[k]) if k in tried else placed(k))
                left.remove(k)
                done.append(body[k])
                sure = grounded((body[k],), sure, self.opened)
                aliased.append(binds[k] - sure)
            maybe |= binds[k]
        return tuple(result)

    @staticmethod
    def _context(body: Body, k: int, outer: Variables) -> Variables:
        """The variables that the goal at `k` shares with the rest of its rule."""
        if isinstance(body[k], str | tuple):
            return outer
        return outer | visible_variables(body[:k] + body[k + 1 :]).keys()

    def goal(self, goal: Goal, sure: Variables, maybe: Variables, outer: Variables) -> Goal:
        match goal:
            case Not():
                shared = tuple(v for v in all_variables(goal.body) if v in outer)
                return Not(self.body(goal.body, sure, maybe, outer), shared, goal.probes)
            case Or():
                return Or(tuple(self.body(b, sure, maybe, outer) for b in goal.branches))
            case Findall():
                inner = outer | variables((goal.template,)).keys()
                return replace(goal, body=self.body(goal.body, sure, maybe, inner))
            case IfThenElse():
                bound = visible_variables(goal.condition).keys()
                after = grounded(goal.condition, sure, self.opened)
                return IfThenElse(
                    self.body(goal.condition, sure, maybe, outer),
                    self.body(goal.then, after, maybe | bound, outer | bound),
                    self.body(goal.otherwise, sure, maybe, outer),
                )
        return goal


def _spread(body: Body, left: list[int], k: int, unsure: Variables) -> Or | IfThenElse | None:
    """The choice at `k` with the other goals left inside each branch, where they can interleave."""
    before = tuple(body[j] for j in left if j < k)
    after = tuple(body[j] for j in left if j > k)
    match body[k]:
        case Or(branches):
            return Or(tuple(before + branch + after for branch in branches))
        case IfThenElse(condition, then, otherwise):
            tested = _needs(IfThenElse(condition, (), ()), unsure)
            if not any(tested & _binds(goal) for goal in before + after):
                return IfThenElse(condition, before + then + after, before + otherwise + after)
    return None


def _attempt(goal: Goal, needed: Variables, flag: Var) -> Goal:
    shared = tuple(sorted(needed, key=lambda variable: variable.name))
    tests = tuple(("ground", variable) for variable in shared)
    return Or(((*tests, goal, ("=", flag, "done")), (Not(tests, shared), ("=", flag, "later"))))


def _retry(goal: Goal, flag: Var) -> Goal:
    return Or(((("=", flag, "done"),), (("=", flag, "later"), goal)))
