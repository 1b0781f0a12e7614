"""`aggregate_all` as a formula, so that grounding need not list its results.

That is possible where the result is only computed with: compared, or made into a probability.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from cprbn.errors import LimitError
from cprbn.graphs import components, membership
from cprbn.lift.program.sorts import question_of
from cprbn.program.arithmetic import Dialect, as_term, evaluate
from cprbn.program.builtins import ARITHMETIC, BUILTINS
from cprbn.program.formulas import EACH, READ, WEIGHED, Function, apply, combination
from cprbn.program.goals import (
    Body,
    Findall,
    Goal,
    Or,
    all_variables,
    calls,
    map_calls,
    visible_variables,
    walk,
)
from cprbn.program.rules import CHANCE, ELEMENT, Definitions, Program, Rule, definitions
from cprbn.program.terms import (
    Atom,
    Compound,
    Predicate,
    Real,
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

_EXACT_BELOW = 1e15  # a formula adds decimals of 15 digits
_NO_ITEM = {"sum": 0.0, "max": -1e300, "min": 1e300}


def with_formulas(program: Program) -> Program:
    if not any(isinstance(goal, Findall) and goal.fold for r in program.rules for goal in r.body):
        return program
    defined, numbers = definitions(program.rules), count()

    def callees(key: Predicate) -> list[Predicate]:
        return [predicate(atom) for rule, _ in defined.get(key, ()) for atom in calls(rule.body)]

    group = membership(components(defined, callees))

    def rewritten(rule: Rule) -> list[Rule]:
        body = tuple(_unfolded(goal, defined, numbers) for goal in rule.body)
        inside = {
            group.get(predicate(a)) for g in body if isinstance(g, Findall) for a in calls(g.body)
        }
        if any(group[predicate(head)] in inside for head in rule.heads):
            return [rule]
        return _rewritten(rule._replace(body=body), program.dialect, numbers) or [rule]

    rules = [made for rule in program.rules for made in rewritten(rule)]
    called: dict[Predicate, dict[Atom, None]] = {}
    for body in (*(r.body for r in rules), *(clause.body for clause in question_of(program))):
        for atom in calls(body):
            called.setdefault(predicate(atom), {})[atom] = None

    def specialised(rule: Rule) -> list[Rule]:
        """A rule for each call, as in `evidence(cases(540))`, if they all give the result."""
        key = predicate(rule.heads[0])
        is_unchanged = [id(own) for own, _ in defined.get(key, ())[:2]] == [id(rule)]
        atoms = called.get(key, {}) if is_unchanged else {}
        folds = {atom: _unfolded(atom, defined, numbers) for atom in atoms}
        if not folds or any(fold is atom or not is_ground(atom) for atom, fold in folds.items()):
            return [rule]
        return [r for a, fold in folds.items() for r in rewritten(Rule((a,), (fold,), rule.place))]

    return program._replace(rules=tuple(made for rule in rules for made in specialised(rule)))


def _unfolded(goal: Goal, defined: Definitions, numbers: Iterator[int]) -> Goal:
    """The aggregate itself, for a call of a predicate that only names one."""
    match defined.get(predicate(goal), ()) if isinstance(goal, tuple) else ():
        case [(Rule((head,), (Findall(template, body, result, str(fold)),), _, None), _)]:
            assert isinstance(goal, tuple)
            if list(variables((head,))) == list(arguments(head)):
                own = variables((template, result)) | all_variables(body)
                values: dict[Var, Term] = {v: Var(f"_#local{next(numbers)}") for v in own}
                values.update(zip(arguments(head), arguments(goal)))
                if not any(isinstance(inner, Findall) for inner in walk(body)):
                    body = map_calls(body, lambda atom: substitute(atom, values))
                    return Findall(
                        substitute(template, values), body, substitute(result, values), fold
                    )
    return goal


class _Parts(NamedTuple):
    """Of a rule's body."""

    others: Body
    folds: list[tuple[Findall, list[Var]]]  # each with the variables that it shares
    steps: list[Compound]  # the arithmetic on their results
    computed: set[Var]  # by the folds and the steps
    unifies: bool  # a result has to be the same term as another, so that 1 is not 1.0


def _parts(rule: Rule) -> _Parts | None:
    others: Body = ()
    folds, steps, computed, unifies = [], [], set[Var](), False
    outside = variables((*rule.heads, *(rule.annotations or ()))) | visible_variables(rule.body)

    def is_new(term: Term) -> bool:
        return isinstance(term, Var) and term not in computed and term not in _bound(others)

    for goal in rule.body:
        if isinstance(goal, Findall) and goal.fold:
            inside = variables((goal.template,)) | all_variables(goal.body)
            shared = [variable for variable in inside if variable in outside]
            if not _bound(others).issuperset(shared):
                return None
            folds.append((goal, shared))
            result = goal.result
        elif computed.isdisjoint(all_variables((goal,))):
            others += (goal,)
            continue
        elif isinstance(goal, tuple) and predicate(goal) in ARITHMETIC:
            steps.append(goal)
            if goal[0] != "is":
                continue
            result = goal[1]
        else:
            return None
        if is_new(result):
            computed.update(variables((result,)))
        else:
            unifies = True
    # An earlier negation waits for a result that it mentions.
    if not folds or not computed.isdisjoint([*all_variables(others), *variables(rule.heads)]):
        return None
    return _Parts(others, folds, steps, computed, unifies)


def _bound(body: Body) -> set[Var]:
    """The variables that the body mentions outside negations, whichever branches it takes."""
    found = set(variables(tuple(goal for goal in body if isinstance(goal, tuple))))
    for goal in body:
        if isinstance(goal, Or):
            found |= set.intersection(*map(_bound, goal.branches))
    return found


def _rewritten(rule: Rule, dialect: Dialect, numbers: Iterator[int]) -> list[Rule] | None:
    if rule.role or (parts := _parts(rule)) is None:
        return None
    others, folds, steps, computed, unifies = parts
    chances = rule.annotations or ()
    is_chance = not computed.isdisjoint(variables(chances))
    used = (*(fold.result for fold, _ in folds), *steps, *chances[:is_chance])
    given = [variable for variable in variables(used) if variable not in computed]
    if (is_chance and len(rule.heads) > 1) or not _bound(others).issuperset(given):
        return None
    # A formula's numbers have no type, so they are only known to be integers in a count.
    if unifies and (given or not all(isinstance(fold.template, int) for fold, _ in folds)):
        return None
    made: list[Rule] = []
    totals = [_total(fold, shared, rule, next(numbers), made) for fold, shared in folds]
    chance = chances[0] if is_chance else 1
    code = partial(_value, [fold for fold, _ in folds], given, steps, chance, dialect)
    evaluated = [Var(f"_#given{k}") for k in range(len(given))]
    others += tuple(("is", number, term) for number, term in zip(evaluated, given))
    formula = apply(Function("aggregate_all", code=code), *totals, *evaluated)
    if is_chance:
        return [*made, Rule(rule.heads, others, rule.place, (formula,), None, CHANCE)]
    test = make_atom(f"$some_test{next(numbers)}", list(variables((formula,))))
    made.append(Rule((test,), (), rule.place, (formula,), None, CHANCE))
    return [*made, rule._replace(body=(*others, test))]


def _total(fold: Findall, shared: list[Var], rule: Rule, number: int, made: list[Rule]) -> Term:
    assert fold.fold
    value: Term = fold.template
    body: Body = fold.body
    if not isinstance(value, int | Real):
        value = Var("_#value")
        body += (("is", value, fold.template),)
    answer = dict.fromkeys(shared) | variables((value,)) | visible_variables(body)
    item, multiset = (
        make_atom(f"$some_item{number}", list(answer)),
        make_atom(f"$some_all{number}", shared),
    )
    absent = Real(_NO_ITEM[fold.fold])
    element = apply(WEIGHED, (READ, item), value, absent)
    made.append(Rule((item,), body, rule.place))
    made.append(Rule((multiset,), (item,), rule.place, (element,), None, ELEMENT))
    made.append(Rule((multiset,), (), rule.place, (absent,), None, ELEMENT))
    return apply(combination(fold.fold), (EACH, multiset))


def _value(
    folds: Sequence[Findall],
    given: Sequence[Var],
    steps: Sequence[Compound],
    chance: Term,
    dialect: Dialect,
    *numbers: float,
) -> float:
    """The rule's probability if its arithmetic succeeds, and otherwise 0."""
    if any(abs(number) >= 1e300 for number in numbers[: len(folds)]):
        return 0.0
    if any(abs(number) >= _EXACT_BELOW for number in numbers):
        raise LimitError("the number has too many digits to be exact")
    terms = [as_term(int(number) if number.is_integer() else number) for number in numbers]
    values: dict[Var, Term] = {}
    if not all(map(partial(matches, values=values), [*(f.result for f in folds), *given], terms)):
        return 0.0
    for step in steps:
        asked = arguments(substitute(step, values))
        solutions = BUILTINS[predicate(step)].solve(dialect, *asked)
        if not solutions or not matches(asked[0], solutions[0][0], values):
            return 0.0
    return evaluate(substitute(chance, values), dialect)
