% The list and higher-order predicates that every theory may call, with SWI-Prolog's meaning.
% A theory's own definition of any of them wins.

member(X, [X|_]).
member(X, [_|Xs]) :- member(X, Xs).

memberchk(X, Xs) :- ground(X), \+ \+ member(X, Xs).
memberchk(X, Xs) :- \+ ground(X), once(member(X, Xs)).

append([], Ys, Ys).
append([X|Xs], Ys, [X|Zs]) :- append(Xs, Ys, Zs).

append([], []).
append([Xs|Lists], All) :- append(Xs, Rest, All), append(Lists, Rest).

prefix(Part, Whole) :- append(Part, _, Whole).

select(X, [X|Xs], Xs).
select(X, [Y|Xs], [Y|Rest]) :- select(X, Xs, Rest).

select(X, [X|Xs], Y, [Y|Xs]).
select(X, [Z|Xs], Y, [Z|Ys]) :- select(X, Xs, Y, Ys).

selectchk(X, Xs, Rest) :- once(select(X, Xs, Left)), Rest = Left.

nextto(X, Y, [X,Y|_]).
nextto(X, Y, [_|Zs]) :- nextto(X, Y, Zs).

delete([], _, []).
delete([X|Xs], Y, Rest) :- \+ \+ X = Y, delete(Xs, Y, Rest).
delete([X|Xs], Y, [X|Rest]) :- X \= Y, delete(Xs, Y, Rest).

nth0(N, Xs, X) :- numbered_member(Xs, 0, N, X, _).
nth1(N, Xs, X) :- numbered_member(Xs, 1, N, X, _).
nth0(N, Xs, X, Rest) :- numbered_member(Xs, 0, N, X, Rest).
nth1(N, Xs, X, Rest) :- numbered_member(Xs, 1, N, X, Rest).

numbered_member([X|Xs], N, N, X, Xs).
numbered_member([Y|Xs], K, N, X, [Y|Rest]) :-
    \+ (integer(N), N =< K), Next is K+1, numbered_member(Xs, Next, N, X, Rest).

last([X], X).
last([_|Xs], X) :- last(Xs, X).

reverse(Xs, Ys) :- reverse_onto(Xs, [], Ys).

reverse_onto([], Ys, Ys).
reverse_onto([X|Xs], Done, Ys) :- reverse_onto(Xs, [X|Done], Ys).

same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

permutation(Xs, Ys) :- same_length(Xs, Ys), selected_in_turn(Xs, Ys).

selected_in_turn([], []).
selected_in_turn(Xs, [Y|Ys]) :- select(Y, Xs, Rest), selected_in_turn(Rest, Ys).

flatten(Term, Flat) :- flatten_onto(Term, [], Flat).

flatten_onto(Term, Tail, Flat) :-
    (   var(Term) -> Flat = [Term|Tail]
    ;   Term = [] -> Flat = Tail
    ;   Term = [X|Xs] -> flatten_onto(Xs, Tail, Rest), flatten_onto(X, Rest, Flat)
    ;   Flat = [Term|Tail]
    ).

sum_list([], 0).
sum_list([X|Xs], Sum) :- sum_onto(Xs, X, Sum).
sumlist(Xs, Sum) :- sum_list(Xs, Sum).

sum_onto([], Done, Sum) :- Sum is Done.
sum_onto([X|Xs], Done, Sum) :- Next is Done+X, sum_onto(Xs, Next, Sum).

max_list([X], X).
max_list([X,Y|Zs], Max) :- Larger is max(X,Y), max_list([Larger|Zs], Max).

min_list([X], X).
min_list([X,Y|Zs], Min) :- Smaller is min(X,Y), min_list([Smaller|Zs], Min).

max_member(Max, Xs) :- sort(Xs, Sorted), last(Sorted, Max).
min_member(Min, Xs) :- sort(Xs, [Min|_]).

numlist(Low, High, Xs) :- Low =< High, findall(X, between(Low, High, X), Xs).

is_set(Xs) :- is_list(Xs), sort(Xs, Set), same_length(Xs, Set).

list_to_set([], []).
list_to_set([X|Xs], [X|Set]) :- exclude(==(X), Xs, Others), list_to_set(Others, Set).

subset([], _).
subset([X|Xs], Ys) :- memberchk(X, Ys), subset(Xs, Ys).

intersection([], _, []).
intersection([X|Xs], Ys, [X|Zs]) :- memberchk(X, Ys), intersection(Xs, Ys, Zs).
intersection([X|Xs], Ys, Zs) :- \+ member(X, Ys), intersection(Xs, Ys, Zs).

subtract([], _, []).
subtract([X|Xs], Ys, Zs) :- memberchk(X, Ys), subtract(Xs, Ys, Zs).
subtract([X|Xs], Ys, [X|Zs]) :- \+ member(X, Ys), subtract(Xs, Ys, Zs).

union(Xs, Ys, Zs) :- subtract(Xs, Ys, Extra), append(Extra, Ys, Zs).

pairs_keys_values([], [], []).
pairs_keys_values([K-V|Pairs], [K|Ks], [V|Vs]) :- pairs_keys_values(Pairs, Ks, Vs).
pairs_keys(Pairs, Ks) :- pairs_keys_values(Pairs, Ks, _).
pairs_values(Pairs, Vs) :- pairs_keys_values(Pairs, _, Vs).

maplist(_, []).
maplist(P, [A|As]) :- call(P, A), maplist(P, As).

maplist(_, [], []).
maplist(P, [A|As], [B|Bs]) :- call(P, A, B), maplist(P, As, Bs).

maplist(_, [], [], []).
maplist(P, [A|As], [B|Bs], [C|Cs]) :- call(P, A, B, C), maplist(P, As, Bs, Cs).

maplist(_, [], [], [], []).
maplist(P, [A|As], [B|Bs], [C|Cs], [D|Ds]) :- call(P, A, B, C, D), maplist(P, As, Bs, Cs, Ds).

foldl(_, [], V, V).
foldl(P, [A|As], V0, V) :- call(P, A, V0, V1), foldl(P, As, V1, V).

foldl(_, [], [], V, V).
foldl(P, [A|As], [B|Bs], V0, V) :- call(P, A, B, V0, V1), foldl(P, As, Bs, V1, V).

partition(_, [], [], []).
partition(P, [X|Xs], [X|In], Out) :- call(P, X), partition(P, Xs, In, Out).
partition(P, [X|Xs], In, [X|Out]) :- \+ call(P, X), partition(P, Xs, In, Out).

include(P, Xs, In) :- partition(P, Xs, In, _).
exclude(P, Xs, Out) :- partition(P, Xs, _, Out).

% ProbLog's findall over distinct answers.
all_or_none(Template, Goal, Found) :- '$distinct'(Template, Goal, Found).
all(Template, Goal, Found) :- all_or_none(Template, Goal, Some), Some = [_|_], Found = Some.

values_by_key(Pairs, Key, Values) :-
    pairs_keys(Pairs, Keys), sort(Keys, Set), member(Key, Set), values_for(Pairs, Key, Values).

values_for([], _, []).
values_for([K-V|Pairs], Key, [V|Values]) :- K == Key, values_for(Pairs, Key, Values).
values_for([K-_|Pairs], Key, Values) :- K \== Key, values_for(Pairs, Key, Values).

% ProbLog's random choice from a list. Calls with the same Id and lists make the same choice.
select_uniform(Id, Values, Value, Rest) :-
    length(Values, N), findall(1, between(1, N, _), Weights),
    select_weighted(Id, Weights, Values, Value, Rest).

select_weighted(Id, Pairs, Value, Rest) :-
    findall(W, member((W,_), Pairs), Weights), findall(V, member((_,V), Pairs), Values),
    select_weighted(Id, Weights, Values, Value, Rest).

select_weighted(Id, [W|Ws], [X|Xs], Value, Rest) :-
    sum_list([W|Ws], Total), Total > 0, P is float(W)/Total,
    (   takes_first(Id, P, Ws, [X|Xs]), Value = X, Rest = Xs
    ;   \+ takes_first(Id, P, Ws, [X|Xs]), Rest = [X|Others],
        select_weighted(Id, Ws, Xs, Value, Others)
    ).

P::takes_first(_, P, _, _).

ignore(Goal) :- (call(Goal) -> true ; true).

% cplint's way to call background knowledge.
db(Goal) :- call(Goal).

msort(Xs, Sorted) :- '$msort'(Xs, Sorted).
keysort(Pairs, Sorted) :- '$keysort'(Pairs, Sorted).
atom_chars(Atom, Chars) :- '$atom_chars'(Atom, Chars).
atom_length(Atom, N) :- '$atom_chars'(Atom, Chars), length(Chars, N).
atom_concat(A, B, Whole) :- '$atom_concat'(A, B, Whole).
atomic_list_concat(Parts, Whole) :- '$atomic_list_concat'(Parts, '', Whole).
atomic_list_concat(Parts, Glue, Whole) :- '$atomic_list_concat'(Parts, Glue, Whole).

format(_).
format(_, _).
