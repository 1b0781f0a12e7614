"""Write function-free rules for clingo, rewritten so that it derives only what a query demands.

This is the magic-sets rewriting. Every constant is a number that stands for a term, so clingo
only joins: built-ins, and predicates that are not function-free, are calls back into Python.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from cprbn.errors import Place
from cprbn.ground.datalog.flatten import flatten
from cprbn.ground.datalog.survey import Survey, literal_of
from cprbn.program.builtins import BUILTINS, COMPARISONS, UNIFY, is_builtin
from cprbn.program.goals import Body, Goal, Not, calls, visible_variables
from cprbn.program.rules import Definitions, Rule
from cprbn.program.schedule import schedule
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    general_atom,
    is_ground,
    make_atom,
    predicate,
    variables,
)

_BOUNDS = COMPARISONS - {("=:=", 2)}
_LONGEST_PREFIX = 12  # each call repeats the literals before it, so a long body goes in stages
_VARIABLE = re.compile(r"V\d+")

Mode = tuple[bool, ...]  # which arguments a call binds


class Instance(NamedTuple):
    """What a row of clingo's output stands for: one alternative of a rule's body, or a fact."""

    rule: Rule
    variables: tuple[Var, ...]
    body: tuple[tuple[Atom, bool], ...]  # the uncertain literals


class Callback(NamedTuple):
    """A goal that Python solves, from the values of some variables for those of the others."""

    goal: Atom
    given: tuple[Var, ...]
    wanted: tuple[Var, ...]
    place: Place | None
    is_compared: bool  # the rule tests one of its variables, as in a recursion up to a bound


class Constants(dict[Term, int]):
    def __init__(self) -> None:
        super().__init__()
        self.terms: list[Term] = []

    def __missing__(self, term: Term) -> int:
        number = self[term] = len(self.terms)
        self.terms.append(term)
        return number


class Rewriting:
    def __init__(self, definitions: Definitions, survey: Survey, modal: set[Predicate]) -> None:
        self.lines: list[str] = []
        self.constants = Constants()
        self.instances: list[Instance] = []
        self.callbacks: list[Callback] = []
        self.negates = False
        self._definitions, self._survey, self._modal = definitions, survey, modal
        self._names: dict[object, str] = {}
        self._flat: dict[int, list[Body] | None] = {}
        self._plans: dict[tuple[Predicate, Mode], list[tuple[Rule, int, Body, Body]] | None] = {}
        self._pending: list[tuple[Predicate, Mode]] = []
        self._written: set[object] = set()
        self._whole: set[Predicate] = set()  # asked for in full, which covers every other call

    def demand(self, roots: Iterable[Atom]) -> list[Atom]:
        """Write all that some goals need. Gives back those that are not function-free."""
        others = []
        for root in sorted(roots, key=lambda root: any(map(is_ground, arguments(root)))):
            key, mode = predicate(root), tuple(map(is_ground, arguments(root)))
            if self._plan(key, mode) is None:
                others.append(root)
                continue
            self._call(root, mode, [])
            if not any(mode):
                self._whole.add(key)
            if key in self._survey.certain and self._first(("shown", key)):
                general = general_atom(key)
                self._show(Instance(Rule((general,)), arguments(general), ()), self._atom(general))
        while self._pending:
            self._define(*self._pending.pop())
        return others

    def _first(self, what: object) -> bool:
        """Whether this is the first time that something is to be written."""
        before = len(self._written)
        self._written.add(what)
        return len(self._written) > before

    def _plan(self, key: Predicate, mode: Mode) -> list[tuple[Rule, int, Body, Body]] | None:
        """The predicate's rules, flattened and ordered, if clingo can run them all in this mode."""
        if (key, mode) not in self._plans:
            self._plans[key, mode] = self._planned(key, mode) if key in self._definitions else None
        return self._plans[key, mode]

    def _planned(self, key: Predicate, mode: Mode) -> list[tuple[Rule, int, Body, Body]] | None:
        plan = []
        for rule, position in self._definitions[key]:
            if self._modal and not self._modal.isdisjoint([key, *map(predicate, calls(rule.body))]):
                return None  # clingo keeps one table for all the calls of a predicate
            if rule.is_fact():
                continue
            if id(rule) not in self._flat:
                self._flat[id(rule)] = flatten(rule, partial(self._helper, rule))
            bodies = self._flat[id(rule)]
            if bodies is None or not all(map(_is_flat, rule.heads)):
                return None
            bound = set(variables(_bound(rule.heads[position], mode)))
            for body in bodies:
                ordered = self._narrowed(schedule(rule._replace(body=body), (), bound), bound)
                if not _is_safe(rule, ordered, set(bound)):
                    return None
                plan.append((rule, position, body, ordered))
        return plan

    def _narrowed(self, body: Body, given: set[Var]) -> Body:
        """A call with nothing bound waits for a lookup in a table that can bind it."""
        goals, bound = list(body), set(given)
        for at in range(len(goals)):
            run = takewhile(self._is_defined, goals[at : at + _LONGEST_PREFIX])
            atoms = [(variables((atom,)).keys(), predicate(atom)) for atom in calls(tuple(run))]
            if atoms and bound.isdisjoint(own := atoms[0][0]):
                for k, (other, key) in enumerate(atoms):
                    if key in self._survey.tables and other & own and other & bound:
                        goals.insert(at, goals.pop(at + k))
                        break
            bound.update(visible_variables((goals[at],)))
        return tuple(goals)

    def _is_defined(self, goal: Goal) -> bool:
        return isinstance(goal, str | tuple) and predicate(goal) in self._definitions

    def _helper(self, rule: Rule, shared: list[Var], body: Body) -> Atom:
        atom = make_atom(f"$some{len(self._definitions)}", shared)
        self._definitions[predicate(atom)] = [(Rule((atom,), body, rule.place), 0)]
        if all(predicate(call) in self._survey.certain for call in calls(body)):
            self._survey.certain.add(predicate(atom))
        return atom

    def _define(self, key: Predicate, mode: Mode) -> None:
        plan, general = self._plan(key, mode), general_atom(key)
        if plan is None:
            asked = [self._demanded(general, mode)]
            solved = self._callback(general, tuple(_bound(general, mode)), asked, None, False)
            self._rule(self._atom(general), [solved])
            return
        self._list(key)
        for rule, position, body, ordered in plan:
            given = _bound(rule.heads[position], mode)
            bound = tuple(variables(given))
            wanted = self._fact((id(rule), bound), bound)
            self._rule(wanted, [self._demanded(rule.heads[position], mode)])
            if self._first((id(rule), id(body), bound)):
                self._instantiate(rule, body, ordered, bound, wanted)

    def _list(self, key: Predicate) -> None:
        """State the heads of a predicate's ground rules as facts."""
        if self._first(("listed", key)):
            rules = self._definitions.get(key, ())
            every = key in self._survey.tables
            heads = [rule.heads[at] for rule, at in rules if every or rule.is_fact()]
            line = self._fact(key, ()).replace("()", f"({','.join(['%d'] * key[1])}).")
            number = self.constants.__getitem__
            self.lines += [line % tuple(map(number, arguments(head))) for head in heads]

    def _instantiate(
        self, rule: Rule, body: Body, ordered: Body, given: tuple[Var, ...], wanted: str
    ) -> None:
        bound, prefix = dict.fromkeys(given), [wanted]
        uncertain, has_recursed = [], False
        literals = list(filter(None, map(literal_of, ordered)))
        compared = set(variables(tuple(a for a, _ in literals if predicate(a) in _BOUNDS)))
        for atom, positive in literals:
            key = predicate(atom)
            self.negates |= not positive and key != UNIFY
            # clingo joins a recursive rule anew in each round, and can pick a quadratic order.
            recurses = self._is_recursive(rule, key)
            if len(prefix) > 1 and (recurses or (has_recursed and key in BUILTINS)):
                prefix = self._stored(prefix, bound)
            has_recursed |= recurses
            if key == UNIFY:
                prefix.append(("=" if positive else "!=").join(map(self._term, arguments(atom))))
            elif key in BUILTINS:
                inputs = tuple(v for v in variables((atom,)) if v in bound)
                is_compared = not compared.isdisjoint(variables((atom,)))
                prefix.append(self._callback(atom, inputs, prefix, rule.place, is_compared))
            else:
                mode = tuple(not isinstance(a, Var) or a in bound for a in arguments(atom))
                self._call(atom, mode, prefix)
                if key not in self._survey.certain:
                    uncertain.append((atom, positive))
                if positive or key in self._survey.certain:
                    prefix.append(("" if positive else "not ") + self._atom(atom))
            bound.update(variables((atom,)))
            if len(prefix) > _LONGEST_PREFIX:
                prefix = self._stored(prefix, bound)
        if predicate(rule.heads[0]) in self._survey.certain:
            self._rule(self._atom(rule.heads[0]), prefix)
            return
        fired = self._fact((id(rule), id(body), given), bound)
        self._rule(fired, prefix)
        self._show(Instance(rule, tuple(bound), tuple(uncertain)), fired)
        for head in rule.heads:
            self._rule(self._atom(head), [fired])
        for _, atom in rule.references():
            self._call(atom, (True,) * len(arguments(atom)), [fired])

    def _is_recursive(self, rule: Rule, callee: Predicate) -> bool:
        component = self._survey.component
        heads = [component.get(predicate(head), -1) for head in rule.heads]
        return callee not in self._survey.tables and component.get(callee) in heads

    def _stored(self, prefix: list[str], bound: Iterable[Var]) -> list[str]:
        """One literal for the solutions of several."""
        so_far = self._fact(("so far", len(self.lines)), bound)
        self._rule(so_far, prefix)
        return [so_far]

    def _call(self, atom: Atom, mode: Mode, prefix: list[str]) -> None:
        key = predicate(atom)
        if key in self._survey.tables:
            self._list(key)
            return
        if key not in self._whole:
            self._rule(self._demanded(atom, mode), prefix)
            if self._first((key, mode)):
                self._pending.append((key, mode))

    def _callback(
        self,
        goal: Atom,
        given: tuple[Var, ...],
        prefix: list[str],
        place: Place | None,
        is_compared: bool,
    ) -> str:
        """A literal for a goal's solutions. Python sees only the values that pass the prefix."""
        number = len(self.callbacks)
        wanted = tuple(variable for variable in variables((goal,)) if variable not in given)
        self.callbacks.append(Callback(goal, given, wanted, place, is_compared))
        asked, solved = self._fact(("in", number), given), self._fact(number, given + wanted)
        inputs = ",".join([str(number), *map(self._term, given)])
        outputs = ",".join(map(self._term, wanted))
        self._rule(asked, prefix)
        self._rule(solved, [asked, f"({outputs})=@solve({inputs})"])
        return solved

    def _show(self, instance: Instance, literal: str) -> None:
        values = "".join(f",{self._term(variable)}" for variable in instance.variables)
        self.lines.append(f"#show ({len(self.instances)}{values},0):{literal}.")
        self.instances.append(instance)

    def _rule(self, head: str, body: list[str]) -> None:
        if len(body) > 1:  # clingo drops an anonymous variable before it joins, and no other
            uses = Counter(_VARIABLE.findall(" ".join([head, *body])))
            body = [
                _VARIABLE.sub(lambda v: v[0] if uses[v[0]] > 1 else "_", part)
                if part[0] == "p"
                else part
                for part in body
            ]
        self.lines.append(f"{head}:-{','.join(body)}." if body else f"{head}.")

    def _atom(self, atom: Atom) -> str:
        return self._fact(predicate(atom), arguments(atom))

    def _demanded(self, atom: Atom, mode: Mode) -> str:
        return self._fact((predicate(atom), mode), _bound(atom, mode))

    def _fact(self, relation: object, terms: Iterable[Term]) -> str:
        return f"p{self._name(relation)}({','.join(map(self._term, terms))})"

    def _term(self, term: Term) -> str:
        return f"V{self._name(term)}" if isinstance(term, Var) else str(self.constants[term])

    def _name(self, what: object) -> str:
        return self._names.get(what) or self._names.setdefault(what, str(len(self._names)))


def _bound(atom: Atom, mode: Mode) -> list[Var]:
    return [term for term, is_bound in zip(arguments(atom), mode) if is_bound]


def _is_flat(atom: Atom) -> bool:
    return all(isinstance(term, Var) or is_ground(term) for term in arguments(atom))


def _is_safe(rule: Rule, ordered: Body, bound: set[Var]) -> bool:
    """Whether each goal has the values that it needs, and the rule ends up ground."""
    for goal in ordered:
        if (literal := literal_of(goal)) is None:
            return False
        atom, key = literal[0], predicate(literal[0])
        unbound = variables((atom,)).keys() - bound
        if key in BUILTINS:
            waited = variables(arguments(atom)[k] for k in BUILTINS[key].waits)
            safe = not unbound or (BUILTINS[key].grounds and waited.keys() <= bound)
        elif key == UNIFY:
            safe = _is_flat(atom) and any(variables((s,)).keys() <= bound for s in atom[1:])
        else:
            safe = _is_flat(atom) and not is_builtin(key)
        if not safe or (unbound and isinstance(goal, Not)):
            return False
        bound |= unbound
    return variables(rule.heads + (rule.annotations or ())).keys() <= bound
