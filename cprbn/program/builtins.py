"""The built-in predicates, for both grounders. None of them touches the world outside.

A built-in takes the dialect and its arguments, and gives tuples to unify the arguments with.
Unification itself (`=`) and `call/N` belong to the grounders.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cprbn.errors import InputError, LimitError
from cprbn.limits import COMPUTED_VALUES, ENDLESS, LIST_LENGTH, NAME_LENGTH
from cprbn.program.arithmetic import Dialect, UnboundError, as_term, evaluate
from cprbn.program.terms import (
    LIST,
    Compound,
    Predicate,
    Real,
    Term,
    Text,
    Var,
    is_ground,
    list_items,
    make_atom,
    make_list,
    predicate,
    split,
    standard_order,
)
from cprbn.program.writer import show

Solutions = Sequence[Compound]


class Builtin(NamedTuple):
    solve: Callable[..., Solutions]
    waits: tuple[int, ...] = ()  # the arguments that it waits for the body to bind
    binds: tuple[int, ...] = ()  # the arguments that it can bind
    grounds: bool = False  # all its arguments are ground once it has succeeded
    inspects: bool = False  # it asks how far a term is bound, so its place in the body matters


def _test(holds: Callable[..., object]) -> Callable[..., Solutions]:
    return lambda _, *values: [values] if holds(*values) else []


def _numeric(holds: Callable[[Any, Any], bool]) -> Builtin:
    def solve(dialect: Dialect, a: Term, b: Term) -> Solutions:
        return [(a, b)] if holds(evaluate(a, dialect), evaluate(b, dialect)) else []

    return Builtin(solve, waits=(0, 1), grounds=True)


def _ordering(holds: Callable[[Any, Any], bool]) -> Builtin:
    return Builtin(_test(lambda a, b: holds(standard_order(a), standard_order(b))), waits=(0, 1))


def _kind(*kinds: type) -> Builtin:
    return Builtin(_test(lambda term: isinstance(term, kinds)), inspects=True)


def _need(term: Term, kind: Any, name: str) -> Any:
    if isinstance(term, Var):
        raise UnboundError(f"it needs {name}")
    if not isinstance(term, kind):
        raise InputError(f"expected {name}, but got {show(term)}")
    return term


def _integer(term: Term) -> int:
    return int(_need(term, int, "an integer"))


def _items(term: Term) -> Compound:
    items = list_items(term)
    if items is None:
        _need(term[-1] if isinstance(term, tuple) and term[0] == LIST else term, (), "a list")
    return items or ()


def _text(term: Term) -> str:
    value = _need(term, str | int | Real | Text, "an atom or a number")
    return value.value if isinstance(value, Text) else str(value)


def _fresh(count: int) -> list[Term]:
    if count > LIST_LENGTH:
        raise LimitError(f"a list is longer than {LIST_LENGTH:,}")
    return [Var(f"_#new{k}") for k in range(count)]


def _between(_: Dialect, low: Term, high: Term, value: Term) -> Solutions:
    endless = high in ("inf", "infinite")
    if not isinstance(value, Var):
        inside = _integer(low) <= _integer(value) and (endless or _integer(value) <= _integer(high))
        return [(low, high, value)] if inside else []
    if endless or _integer(high) - _integer(low) >= COMPUTED_VALUES:
        raise LimitError(f"between/3 would give more than {COMPUTED_VALUES:,} values")
    return [(low, high, k) for k in range(_integer(low), _integer(high) + 1)]


def _plus(_: Dialect, a: Term, b: Term, total: Term) -> Solutions:
    if isinstance(a, Var):
        return [(_integer(total) - _integer(b), b, total)]
    if isinstance(b, Var):
        return [(a, _integer(total) - _integer(a), total)]
    return [(a, b, _integer(a) + _integer(b))]


def _succ(dialect: Dialect, a: Term, b: Term) -> Solutions:
    return [(low, high) for low, _, high in _plus(dialect, a, 1, b) if low >= 0]


def _length(_: Dialect, items: Term, count: Term) -> Solutions:
    if isinstance(count, int) and list_items(items) is None:
        return [(make_list(_fresh(count)), count)] if count >= 0 else []
    return [(items, len(_items(items)))]


def _numbered(_: Dialect, listed: Term, first: Term, number: Term, item: Term) -> Solutions:
    items, first = _items(listed), _integer(first)
    numbers = range(first, first + len(items))
    if isinstance(number, int):
        numbers = range(number, number + (number in numbers))
    found = ((k, items[k - first]) for k in numbers)
    if is_ground(item):  # comparing is far quicker than unifying
        found = ((k, other) for k, other in found if other == item or not is_ground(other))
    return [(listed, first, k, other) for k, other in found]


def _univ(_: Dialect, term: Term, parts: Term) -> Solutions:
    if not isinstance(term, Var):
        return [(term, make_list(split(term) if isinstance(term, tuple) else [term]))]
    if not (items := _items(parts)):
        raise InputError("=.. needs a list that starts with a name")
    return [(_compose(items[0], items[1:]), parts)]


def _compose(name: Term, values: Sequence[Term]) -> Term:
    if not values:
        _text(name)
        return name
    if name == LIST and len(values) == 2:
        return make_list(values[:1], values[1])
    return make_atom(_need(name, str, "an atom"), values)


def _functor(_: Dialect, term: Term, name: Term, arity: Term) -> Solutions:
    if isinstance(term, Var):
        return [(_compose(name, _fresh(_integer(arity))), name, arity)]
    return [(term, term[0], len(split(term)) - 1) if isinstance(term, tuple) else (term, term, 0)]


def _arg(_: Dialect, position: Term, term: Term, value: Term) -> Solutions:
    parts = split(_need(term, tuple, "a compound term"))
    return [(k, term, parts[k]) for k in range(1, len(parts))]


def _compare(_: Dialect, order: Term, a: Term, b: Term) -> Solutions:
    first, second = standard_order(a), standard_order(b)
    return [("<" if first < second else ">" if first > second else "=", a, b)]


def _sorter(arrange: Callable[[Compound], Sequence[Term]]) -> Builtin:
    return Builtin(lambda _, items, __: [(items, make_list(arrange(_items(items))))], binds=(1,))


def _by_key(pair: Term) -> Compound:
    return standard_order(_need(pair, tuple, "a pair Key-Value")[1])


def _atom_number(_: Dialect, name: Term, number: Term) -> Solutions:
    if isinstance(name, Var):
        return [(_text(number), number)]
    text = _text(name)
    try:
        return [(name, int(text) if text.lstrip("+-").isdigit() else Real(text))]
    except ValueError:
        return []


def _atom_concat(_: Dialect, a: Term, b: Term, whole: Term) -> Solutions:
    if not isinstance(a, Var) and not isinstance(b, Var):
        return [(a, b, _joined([a, b]))]
    text = _text(whole)
    return [(text[:k], text[k:], whole) for k in range(len(text) + 1)]


def _atom_chars(_: Dialect, name: Term, letters: Term) -> Solutions:
    if isinstance(name, Var):
        return [(_joined(_items(letters)), letters)]
    return [(name, make_list(list(_text(name))))]


def _join(_: Dialect, items: Term, glue: Term, whole: Term) -> Solutions:
    return [(items, glue, _joined(_items(items), _text(glue)))]


def _joined(parts: Sequence[Term], glue: str = "") -> str:
    texts = list(map(_text, parts))
    if sum(map(len, texts)) + len(glue) * (len(texts) - 1) > NAME_LENGTH:
        raise LimitError(f"an atom gets more than {NAME_LENGTH:,} characters", advice=ENDLESS)
    return glue.join(texts)


_SILENT = Builtin(_test(lambda *_: True))

BUILTINS: dict[Predicate, Builtin] = {
    ("fail", 0): Builtin(_test(lambda: False), grounds=True),
    ("false", 0): Builtin(_test(lambda: False), grounds=True),
    ("is", 2): Builtin(
        lambda dialect, _, term: [(as_term(evaluate(term, dialect)), term)], (1,), (0,), True
    ),
    ("<", 2): _numeric(operator.lt),
    (">", 2): _numeric(operator.gt),
    ("=<", 2): _numeric(operator.le),
    (">=", 2): _numeric(operator.ge),
    ("=:=", 2): _numeric(operator.eq),
    ("=\\=", 2): _numeric(operator.ne),
    ("==", 2): Builtin(_test(operator.eq), waits=(0, 1)),
    ("\\==", 2): Builtin(_test(operator.ne), waits=(0, 1)),
    ("@<", 2): _ordering(operator.lt),
    ("@>", 2): _ordering(operator.gt),
    ("@=<", 2): _ordering(operator.le),
    ("@>=", 2): _ordering(operator.ge),
    ("compare", 3): Builtin(_compare, waits=(1, 2), binds=(0,)),
    ("between", 3): Builtin(_between, waits=(0, 1), binds=(2,), grounds=True),
    ("succ", 2): Builtin(_succ, binds=(0, 1), grounds=True),
    ("plus", 3): Builtin(_plus, binds=(0, 1, 2), grounds=True),
    ("var", 1): _kind(Var),
    ("nonvar", 1): _kind(str, int, Real, Text, tuple),
    ("atom", 1): _kind(str),
    ("atomic", 1): _kind(str, int, Real, Text),
    ("number", 1): _kind(int, Real),
    ("integer", 1): _kind(int),
    ("float", 1): _kind(Real),
    ("compound", 1): _kind(tuple),
    ("callable", 1): _kind(str, tuple),
    ("ground", 1): Builtin(_test(is_ground), inspects=True),
    ("is_list", 1): Builtin(_test(lambda term: list_items(term) is not None), inspects=True),
    ("length", 2): Builtin(_length, binds=(0, 1)),
    ("$numbered", 4): Builtin(_numbered, binds=(2, 3)),  # an item of a list, and its number
    ("=..", 2): Builtin(_univ, binds=(0, 1)),
    ("functor", 3): Builtin(_functor, binds=(0, 1, 2)),
    ("arg", 3): Builtin(_arg, binds=(0, 1, 2)),
    ("sort", 2): _sorter(lambda items: sorted(set(items), key=standard_order)),
    ("atom_number", 2): Builtin(_atom_number, binds=(0, 1), grounds=True),
    # Output is dropped: a goal has no single moment at which it runs.
    ("nl", 0): _SILENT,
    **{
        (name, arity): _SILENT
        for name in ("write", "writeln", "writenl", "debugprint")
        for arity in range(1, 10)
    },
    # The library gives these their usual names, which a ProbLog file is free to define.
    ("$msort", 2): _sorter(lambda items: sorted(items, key=standard_order)),
    ("$keysort", 2): _sorter(lambda items: sorted(items, key=_by_key)),
    ("$atom_concat", 3): Builtin(_atom_concat, binds=(0, 1, 2), grounds=True),
    ("$atom_chars", 2): Builtin(_atom_chars, binds=(0, 1), grounds=True),
    ("$atomic_list_concat", 3): Builtin(_join, binds=(2,), grounds=True),
}
UNIFY = ("=", 2)
COMPARISONS = {(name, 2) for name in ("<", ">", "=<", ">=", "=:=", "=\\=")}  # of numbers
ARITHMETIC = {("is", 2), *COMPARISONS}


def is_builtin(key: Predicate) -> bool:
    return key in BUILTINS or key == UNIFY or is_metacall(key)


def is_test(goal: object) -> bool:
    """Whether a goal is a comparison, which waits for its variables and binds none."""
    builtin = BUILTINS.get(predicate(goal)) if isinstance(goal, tuple) else None
    return bool(builtin and builtin.waits and not builtin.binds)


def is_metacall(key: Predicate) -> bool:
    return key[0] == "call" and key[1] > 0
