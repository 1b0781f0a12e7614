% ProbLog's library(aggregate).

% For each group that the goal gives, a function of the list of its values.
aggregate(Function, Value, Group, Goal, (Group,Result)) :-
    all(Group-Value, Goal, Pairs), values_by_key(Pairs, Group, Values),
    call(Function, Values, Result).

sum(Xs, Sum) :- sum_list(Xs, Sum).
max(Xs, Max) :- max_list(Xs, Max).
min(Xs, Min) :- min_list(Xs, Min).
avg(Xs, Mean) :- sum_list(Xs, Sum), length(Xs, N), Mean is Sum/N.
