"""Why an atom cannot hold: in each rule for it, the first goal that fails under the evidence."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from cprbn.errors import Error
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.builtins import is_builtin
from cprbn.program.goals import Body, Findall, Goal, IfThenElse, Not, Or, body_of, calls
from cprbn.program.probabilities import Distribution
from cprbn.program.rules import Program, Query, Rule, definitions
from cprbn.program.schedule import open_predicates, schedule
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    is_ground,
    make_atom,
    matches,
    predicate,
    substitute,
    variables,
)
from cprbn.program.writer import show
from cprbn.tasks.marginals import marginals
from cprbn.tasks.naming import Lines
from cprbn.tasks.results import Failure

_DEEPEST, _MOST = 10, 50  # steps back from the query, and failures


class _Attempt(NamedTuple):
    """One rule's way to an atom."""

    label: str
    atom: Atom
    rule: Rule  # with the one head that matches, and its body in running order
    values: dict[Var, Term]


def failures(program: Program, goal: Term, limits: Limits) -> list[Failure]:
    """Where the failing goal is an atom that cannot hold at all, that is explained next."""
    search, label = _Search(program, limits), program.label(goal)
    if atom := search.to_follow(goal):
        attempts = search.attempts(label, atom)
    else:
        attempts = [search.attempt(label, "$why", Rule(("$why",), body_of(goal)), {})]
    with suppress(Error):  # a part of a body can be out of reach where the whole is not
        for _ in range(_DEEPEST):
            attempts = search.step(attempts) if len(search.found) < _MOST else []
    return search.found[:_MOST]


class _Search:
    def __init__(self, program: Program, limits: Limits) -> None:
        self.found: list[Failure] = []
        self._program, self._limits, self._lines = program, limits, Lines()
        self._defined, self._opened = definitions(program.rules), open_predicates(program.rules)
        self._seen: set[Atom] = set()

    def to_follow(self, term: Term) -> Atom | None:
        """The term, if it is an atom of the model with no variable twice or inside an argument."""
        if not isinstance(term, str | tuple) or body_of(term) != (term,):
            return None
        free = [argument for argument in arguments(term) if not is_ground(argument)]
        plain = list(variables(free)) == free
        return term if plain and not self._is_given(predicate(term)) else None

    def _is_given(self, key: Predicate) -> bool:
        """Whether it is built in, or from the library."""
        rules = self._defined.get(key)
        if rules is None:
            return is_builtin(key)
        return self._program.causal and key in self._program.unlisted and not rules[0][0].place

    def attempt(self, label: str, atom: Atom, rule: Rule, values: dict[Var, Term]) -> _Attempt:
        body = schedule(rule, self._opened, values.keys())
        return _Attempt(label, atom, rule._replace(body=body), values)

    def attempts(self, label: str, atom: Atom) -> list[_Attempt]:
        self._seen.add(atom)
        found = []
        for rule, position in self._defined.get(predicate(atom), ()):
            head = rule.heads[position]
            values: dict[Var, Term] = {}
            pairs = zip(arguments(head), arguments(atom))
            if all(matches(own, given, values) for own, given in pairs if is_ground(given)):
                known = rule.distribution and Distribution(
                    (rule.distribution.chances[position],), 0
                )
                one = Rule((head,), rule.body, rule.place, distribution=known)
                found.append(self.attempt(label, atom, one, values))
        if not found:
            self.found.append(Failure(label, "", None, "no rule can cause it"))
        return found

    def step(self, attempts: list[_Attempt]) -> list[_Attempt]:
        """Record where each attempt fails, and give the attempts at the atoms to blame."""
        further: list[_Attempt] = []
        for attempt, (term, alone) in zip(attempts, self._first_to_fail(attempts)):
            label, source = attempt.label, self._lines(attempt.rule.place)
            if term is None:
                causes = ["its chance is 0", "the evidence excludes it"]
                if known := attempt.rule.distribution:
                    causes = [causes[known.chances[0] > 0]]
                self.found.append(Failure(label, source, None, " or ".join(causes)))
                continue
            text, blamed = self._text(term), self.to_follow(term) if alone else None
            if text or not blamed:
                after = "" if alone else " together with the goals before it"
                reason = f"{text or 'a condition'} cannot hold{after}"
                self.found.append(Failure(label, source, text, reason))
            if blamed and blamed not in self._seen:
                further += self.attempts(text or label, blamed)
        return further

    def _first_to_fail(self, attempts: list[_Attempt]) -> Iterator[tuple[Term | None, bool]]:
        """Each one's goal, and whether that cannot hold even by itself."""
        rules: list[Rule] = []
        queries: list[Query] = []

        def probe(goal: Term) -> str:
            """The name of a query for whether a goal has an instance that holds."""
            name = f"$any{len(queries)}"
            rules.append(Rule((name,), body_of(goal)))
            queries.append(Query(name))
            return show(name)

        probes: list[list[tuple[Term, str, str | None]]] = []
        for _, atom, rule, values in attempts:
            probes.append([])
            for k, goal in enumerate(rule.body, 1):
                name, term = f"$why{len(rules)}", substitute(_term(goal), values)
                head = make_atom(name, arguments(rule.heads[0]))
                rules.append(Rule((head,), rule.body[:k], rule.place))
                so_far = probe(make_atom(name, arguments(atom)))
                # A later goal may need its variables bound.
                alone = so_far if k == 1 else probe(term) if is_ground(term) else None
                probes[-1].append((term, so_far, alone))
        program = self._program._replace(
            rules=(*self._program.rules, *rules), queries=tuple(queries), label=show
        )
        chance = marginals(program, Method(), self._limits).marginals if rules else {}
        for some in probes:
            failed = ((term, alone) for term, so_far, alone in some if not chance[so_far])
            term, alone = next(failed, (None, None))
            yield term, alone is not None and not chance[alone]

    def _text(self, term: Term) -> str | None:
        """None if it would show a generated helper."""
        keys = map(predicate, calls(body_of(term)))
        if any(key in self._program.unlisted and not self._is_given(key) for key in keys):
            return None
        match term:
            case ("\\+", atom) if self.to_follow(atom):
                return f"\\+{self._program.label(atom)}"
        return self._program.label(term)


def _term(goal: Goal) -> Term:
    """The goal as it would be written."""
    match goal:
        case Not(body=(("=", left, right),)):
            return ("\\=", left, right)
        case Not():
            return ("\\+", _conjunction(goal.body))
        case Or():
            return _joined(";", list(map(_conjunction, goal.branches)))
        case IfThenElse():
            test = ("->", _conjunction(goal.condition), _conjunction(goal.then))
            return (";", test, _conjunction(goal.otherwise))
        case Findall(fold=None):
            return ("findall", goal.template, _conjunction(goal.body), goal.result)
        case Findall():
            fold = (
                "count" if (goal.fold, goal.template) == ("sum", 1) else (goal.fold, goal.template)
            )
            return ("aggregate_all", fold, _conjunction(goal.body), goal.result)
    return goal


def _conjunction(body: Body) -> Term:
    return _joined(",", list(map(_term, body)) or ["true"])


def _joined(operator: str, terms: list[Term]) -> Term:
    return reduce(lambda right, left: (operator, left, right), reversed(terms))
