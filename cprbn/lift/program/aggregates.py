"""`aggregate_all` as a formula, so that grounding need not list its results.

That is possible where the result is only computed with: compared, or made into a probability.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from cprbn.graphs import components
from cprbn.program.arithmetic import Dialect, as_term, evaluate
from cprbn.program.builtins import BUILTINS
from cprbn.program.formulas import EACH, READ, WEIGHED, Function, apply, combination
from cprbn.program.goals import (
    Body,
    Findall,
    Goal,
    all_variables,
    calls,
    map_calls,
    visible_variables,
)
from cprbn.program.rules import CHANCE, ELEMENT, Definitions, Program, Rule, definitions
from cprbn.program.terms import (
    Compound,
    Predicate,
    Real,
    Term,
    Var,
    arguments,
    make_atom,
    matches,
    predicate,
    substitute,
    variables,
)

_ARITHMETIC = {(name, 2) for name in ("is", "<", ">", "=<", ">=", "=:=", "=\\=")}
_NO_ITEM = {"sum": 0.0, "max": -1e300, "min": 1e300}


def with_formulas(program: Program) -> Program:
    if not any(isinstance(goal, Findall) and goal.fold for r in program.rules for goal in r.body):
        return program
    defined, numbers = definitions(program.rules), count()

    def callees(key: Predicate) -> list[Predicate]:
        return [predicate(atom) for rule, _ in defined.get(key, ()) for atom in calls(rule.body)]

    group = {key: k for k, keys in enumerate(components(defined, callees)) for key in keys}
    rules: list[Rule] = []
    for rule in program.rules:
        body = tuple(_unfolded(goal, defined, numbers) for goal in rule.body)
        inside = {
            group.get(predicate(a)) for g in body if isinstance(g, Findall) for a in calls(g.body)
        }
        is_recursive = any(group[predicate(head)] in inside for head in rule.heads)
        made = (
            None if is_recursive else _rewritten(rule._replace(body=body), program.dialect, numbers)
        )
        rules += made or [rule]
    return program._replace(rules=tuple(rules))


def _unfolded(goal: Goal, defined: Definitions, numbers: Iterator[int]) -> Goal:
    """The aggregate itself, for a call of a predicate that only names one."""
    match defined.get(predicate(goal), ()) if isinstance(goal, tuple) else ():
        case [(Rule((head,), (Findall(template, body, result, str(fold)),), _, None), _)]:
            assert isinstance(goal, tuple)
            if list(variables((head,))) == list(arguments(head)):
                own = variables((template, result)) | all_variables(body)
                values: dict[Var, Term] = {v: Var(f"_#local{next(numbers)}") for v in own}
                values.update(zip(arguments(head), arguments(goal)))
                if not any(isinstance(inner, Findall) for inner in body):
                    body = map_calls(body, lambda atom: substitute(atom, values))
                    return Findall(
                        substitute(template, values), body, substitute(result, values), fold
                    )
    return goal


def _rewritten(rule: Rule, dialect: Dialect, numbers: Iterator[int]) -> list[Rule] | None:
    others: list[Goal] = []
    steps: list[Compound] = []  # the arithmetic on the results
    folds: list[tuple[Findall, list[Var]]] = []
    computed: dict[Var, None] = {}
    for goal in rule.body:
        if isinstance(goal, Findall) and goal.fold:
            inside = variables((goal.template,)) | all_variables(goal.body)
            bound = visible_variables(tuple(others))
            outside = variables((*rule.heads, *(rule.annotations or ()))) | visible_variables(
                rule.body
            )
            is_new = isinstance(goal.result, Var) and goal.result not in bound | computed
            if any(v in outside and v not in bound for v in inside):
                return None
            if not (is_new or isinstance(goal.result, int)):
                return None
            folds.append((goal, [variable for variable in inside if variable in bound]))
            computed |= variables((goal.result,))
        elif computed.keys().isdisjoint(all_variables((goal,))):
            others.append(goal)
        elif isinstance(goal, tuple) and predicate(goal) in _ARITHMETIC:
            steps.append(goal)
            bound = visible_variables(tuple(others))
            computed |= {
                v: None for v in variables(goal[1:2]) if goal[0] == "is" and v not in bound
            }
        else:
            return None
    chances = rule.annotations or ()
    is_chance = not computed.keys().isdisjoint(variables(chances))
    if not folds or rule.role or (is_chance and len(rule.heads) > 1):
        return None
    given = [v for v in variables((*steps, *chances[:is_chance])) if v not in computed]
    if computed.keys() & variables(rule.heads) or set(given) - set(
        visible_variables(tuple(others))
    ):
        return None
    made: list[Rule] = []
    totals = [_total(fold, shared, rule, next(numbers), made) for fold, shared in folds]
    chance = chances[0] if is_chance else 1
    code = partial(_value, [fold for fold, _ in folds], given, steps, chance, dialect)
    formula = apply(Function("aggregate_all", code=code), *totals, *given)
    if is_chance:
        return [*made, Rule(rule.heads, tuple(others), rule.place, (formula,), None, CHANCE)]
    test = make_atom(f"$some_test{next(numbers)}", list(variables((formula,))))
    made.append(Rule((test,), (), rule.place, (formula,), None, CHANCE))
    return [*made, rule._replace(body=(*others, test))]


def _total(fold: Findall, shared: list[Var], rule: Rule, number: int, made: list[Rule]) -> Term:
    assert fold.fold
    value: Term = fold.template
    body: Body = fold.body
    if not isinstance(value, int | Real | Var):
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
