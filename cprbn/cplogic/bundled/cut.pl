% ProbLog's library(cut). A clause's first argument is its rank, and the first that holds is taken.
% The reader lists the ranks of each predicate as '$clause_ranks'/3.

cut(Goal) :- cut(Goal, _).
cut(Goal, Rank) :-
    Goal =.. [Name|Arguments], length(Arguments, Arity), '$clause_ranks'(Name, Arity, Ranks),
    first_rank(Ranks, Name, Arguments, Rank).

first_rank([Rank|_], Name, Arguments, Rank) :- Goal =.. [Name,Rank|Arguments], call(Goal).
first_rank([Skipped|Ranks], Name, Arguments, Rank) :-
    Goal =.. [Name,Skipped|Arguments],
    (call(Goal) -> fail ; first_rank(Ranks, Name, Arguments, Rank)).
