% ProbLog's library(collect). The reader has turned each => into a call of a collect_ predicate.

collectgroup(Goal, Value, Group, Values) :-
    all(Group-Value, Goal, Pairs), values_by_key(Pairs, Group, Values).

collect_list(Goal, Group, Value, Values) :- collectgroup(Goal, Value, Group, Values).
collect_list(Goal, Value, Values) :- collectgroup(Goal, Value, none, Values).
