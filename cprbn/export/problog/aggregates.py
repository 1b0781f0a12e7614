"""`aggregate_all` as rules: list the answers that are possible, and fold over those that hold.

ProbLog tables the partial results, so the ground program is polynomial in them and the answers.
"""

from cprbn.program.goals import Findall

# Has a clause for each aggregate: a term that names its goal, an answer and the answer's value.
ITEM = "aggregate_item"
GOAL_ARGUMENT = {("all_or_none", 3): 2, ("possible", 1): 1}  # in ProbLog's built-ins used below

# all_or_none/3 shares its tables with the caller. findall/3 would ground the goal afresh.
_ITEMS = rf"""
possible_items(Goal, Items) :- all_or_none(Item, possible_item(Goal, Item), Items).
possible_item(Goal, item(Answer, Value)) :- possible({ITEM}(Goal, Answer, Value)).
item_holds(Goal, Answer) :- {ITEM}(Goal, Found, _), Found = Answer.
"""

_FOLD = r"""
aggregate_{0}(Goal, Result) :-
    possible_items(Goal, Items), partial_{0}(Goal, Items, Last), {0}_result(Last, Result).
partial_{0}(_, [], {1}).
partial_{0}(Goal, [item(Answer, _)|Items], Partial) :-
    \+ item_holds(Goal, Answer), partial_{0}(Goal, Items, Partial).
partial_{0}(Goal, [item(Answer, Value)|Items], Partial) :-
    \+ \+ item_holds(Goal, Answer), partial_{0}(Goal, Items, Rest), {0}_step(Rest, Value, Partial).
"""
_STARTS = {"count": "0", "sum": "over(0, 1)", "max": "none", "min": "none"}

# A partial sum is an exact decimal, over 1 only if all its terms are integers.
_STEPS = r"""
count_step(Rest, Value, Count) :- Count is Rest+Value.
count_result(Count, Count).

sum_step(over(A, B), Value, over(Digits, Scale)) :-
    decimal(Value, 10, C, D), Scale is max(B, D), Digits is A*(Scale//B)+C*(Scale//D).
sum_result(over(Digits, Scale), Sum) :- (Scale = 1 ; Digits = 0), Sum = Digits.
sum_result(over(Digits, Scale), Sum) :- Scale > 1, Digits =\= 0, Sum is float(Digits/Scale).

decimal(X, _, X, 1) :- integer(X).
decimal(X, Least, Digits, Scale) :-
    float(X), Low is floor(X*Least), Near is Low+floor(2*(X*Least-Low)),
    (   all_digits(X, Near, Least), Digits = Near, Scale = Least
    ;   \+ all_digits(X, Near, Least), Next is 10*Least, decimal(X, Next, Digits, Scale)
    ).
all_digits(X, Digits, Scale) :- X =:= float(Digits/Scale) ; abs(Digits) >= 10**16.

max_step(none, Value, Value).
max_step(A, B, Max) :- number(A), (number_before(A, B), Max = B ; \+ number_before(A, B), Max = A).
max_result(Max, Max) :- number(Max).

min_step(none, Value, Value).
min_step(A, B, Min) :- number(A), (number_before(B, A), Min = B ; \+ number_before(B, A), Min = A).
min_result(Min, Min) :- number(Min).

number_before(A, B) :- A < B ; A =:= B, float(A), integer(B).
"""

FOLD_RULES = _ITEMS + "".join(_FOLD.format(*fold) for fold in _STARTS.items()) + _STEPS


def fold_name(goal: Findall) -> str:
    """A sum of one integer is a count, which needs no decimals."""
    return "count" if goal.fold == "sum" and isinstance(goal.template, int) else str(goal.fold)
