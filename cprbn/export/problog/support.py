"""What a translation must know of stock ProbLog: its reserved names, and stand-ins for its gaps."""

import re
from functools import cache

from cprbn.cplogic.reader import read_program
from cprbn.errors import Source
from cprbn.export.problog.aggregates import FOLD_RULES
from cprbn.export.problog.syntax import exact_number
from cprbn.program.arithmetic import Dialect
from cprbn.program.rules import Definitions, definitions
from cprbn.program.terms import Predicate, Real, Term

SMALLEST_PROBABILITY = 1e-9  # ProbLog reads anything less as 0
FINDALL_ORDER = "does not always give the answers of findall/3 in Prolog's order"

# ProbLog's predicates that we lack, by arity. A theory is free to define them.
_RESERVED = {
    0: "dbg_printdb notrace print_state reset_state trace",
    1: "check_state cmd_args condition dbreference evidence possible primitive probabilityX "
    "query rational seq set_state simple unknown",
    2: "clause create_scope evidence find_scope module nocache numbervars subquery subsumes_chk "
    "subsumes_term varnumbers",
    3: "all all_or_none clause numbervars sample_uniform1 subquery subquery_in_scope",
    4: "subquery_in_scope",
    5: "subquery",
    6: "subquery_in_scope",
}
_RESERVED_KEYS = {(name, arity) for arity, names in _RESERVED.items() for name in names.split()}
_RESERVED_WITH_ARGUMENTS = {"call_in_scope", "call_nc", "error", "try_call"}
_RESERVED_ALWAYS = re.compile(r"consult|use_module|\.|_.*|body_[0-9]+", re.DOTALL)

# The built-ins that ProbLog lacks or gets wrong, and the predicates below that replace them.
STAND_INS = {
    ("@<", 2): "term_before",
    ("@>", 2): "term_after",
    ("@=<", 2): "term_not_after",
    ("@>=", 2): "term_not_before",
    ("compare", 3): "term_order",
    ("sort", 2): "sorted_set",
    ("$msort", 2): "sorted_list",
    ("$keysort", 2): "sorted_pairs",
    ("is_list", 1): "proper_list",
}
FILL_BLANK = "bound_or_blank"
MISSING_FUNCTIONS = {("gcd", 2), ("log2", 1)}

# The built-ins called here are ProbLog's own. Its compare/3 orders numbers as text.
_SUPPORT = r"""
bound_or_blank(X) :- nonvar(X) ; var(X), X = '$blank'.

proper_list(L) :- nonvar(L), (L = [] ; L = [_|Rest], proper_list(Rest)).

term_before(A, B) :- term_order(O, A, B), O = '<'.
term_after(A, B) :- term_order(O, A, B), O = '>'.
term_not_after(A, B) :- term_order(O, A, B), O \= '>'.
term_not_before(A, B) :- term_order(O, A, B), O \= '<'.

term_order(O, A, B) :-
    number(A), number(B), (A < B, O = '<' ; A > B, O = '>' ; A =:= B, compare(O, A, B)).
term_order(O, A, B) :- same_functor(A, B, N), argument_order(O, 1, N, A, B).
term_order(O, A, B) :- \+ (number(A), number(B)), \+ same_functor(A, B, _), compare(O, A, B).

same_functor(A, B, N) :- compound(A), compound(B), functor(A, F, N), functor(B, F, N).

argument_order('=', K, N, _, _) :- K > N.
argument_order(O, K, N, A, B) :-
    arg(K, A, X), arg(K, B, Y), term_order(First, X, Y),
    (First \= '=', O = First ; First = '=', Next is K+1, argument_order(O, Next, N, A, B)).

sorted_set(Xs, Set) :- merge_sorted(whole, Xs, Sorted), distinct(Sorted, Result), Set = Result.
sorted_list(Xs, Sorted) :- merge_sorted(whole, Xs, Result), Sorted = Result.
sorted_pairs(Xs, Sorted) :- merge_sorted(key, Xs, Result), Sorted = Result.

distinct([], []).
distinct([X], [X]).
distinct([X,Y|Zs], Set) :-
    term_order(O, X, Y), distinct([Y|Zs], Rest), (O = '=', Set = Rest ; O = '<', Set = [X|Rest]).

merge_sorted(_, [], []).
merge_sorted(_, [X], [X]).
merge_sorted(By, Xs, Sorted) :-
    length(Xs, N), N > 1, Half is N//2, split_at(Half, Xs, Front, Back),
    merge_sorted(By, Front, As), merge_sorted(By, Back, Bs), merged(By, As, Bs, Sorted).

split_at(0, Xs, [], Xs).
split_at(N, [X|Xs], [X|Front], Back) :- N > 0, M is N-1, split_at(M, Xs, Front, Back).

merged(_, [], Bs, Bs).
merged(_, [A|As], [], [A|As]).
merged(By, [A|As], [B|Bs], [First|Rest]) :-
    (By = whole, term_order(O, A, B) ; By = key, arg(1, A, K), arg(1, B, L), term_order(O, K, L)),
    (   O \= '>', First = A, merged(By, As, [B|Bs], Rest)
    ;   O = '>', First = B, merged(By, [A|As], Bs, Rest)
    ).
"""


def is_reserved(key: Predicate) -> bool:
    """Whether ProbLog has a meaning of its own for a predicate that is not built in here."""
    name, arity = key
    return (
        key in _RESERVED_KEYS
        or (arity > 0 and name in _RESERVED_WITH_ARGUMENTS)
        or bool(_RESERVED_ALWAYS.fullmatch(name))
    )


@cache
def support_library() -> Definitions:
    return definitions(read_program([(Source("support", _SUPPORT + FOLD_RULES), None)]).rules)


def stock_arithmetic(term: Term, dialect: Dialect, *, kept: bool) -> Term:
    """An expression to which ProbLog gives the dialect's value.

    `kept` says that the value becomes a term, so that 2 and 2.0 differ.
    """
    if isinstance(term, Real):
        return exact_number(term)
    if not isinstance(term, tuple):
        return term
    term = (term[0], *[stock_arithmetic(part, dialect, kept=kept) for part in term[1:]])
    match term:
        case ("^", a, b):  # ProbLog gives it the priority of a product
            return ("**", a, b)
        case ("\\", a):
            return ("-", -1, a)
        case ("log", base, a):
            return ("/", ("log", a), ("log", base))
    return _cplint_function(term, kept) if dialect is Dialect.CPLINT else term


def _cplint_function(term: Term, kept: bool) -> Term:
    match term:
        case ("/", a, b) if kept and not isinstance(a, Real) and not isinstance(b, Real):
            return ("max", ("div", a, b), term)  # of two equal values, the first: the integer
        case ("//", a, b):
            return ("*", ("sign", ("*", a, b)), ("//", ("abs", a), ("abs", b)))
        case ("rem", a, b):
            return ("*", ("sign", a), ("mod", ("abs", a), ("abs", b)))
        case ("round" | "integer", a):
            return ("truncate", ("+", a, ("/", ("sign", a), 2)))
        case ("float_integer_part", a):
            return ("float", ("truncate", a))
    return term
