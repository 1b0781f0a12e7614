"""A caller's question, as text that the model's language has yet to read."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from numbers import Real
from typing import NamedTuple, TypedDict

from cprbn.errors import InputError, Place, Source
from cprbn.files import composed
from cprbn.limits import Limits

Queries = str | Iterable[str]
# `{"rain": False}`, `["\\+rain", "wet"]` or just `"wet"`.
Literals = Mapping[str, bool] | Iterable[str] | str


class Options(TypedDict, total=False):
    """What every method of a model takes."""

    evidence: Literals
    do: Literals
    counterfactual: bool
    parameters: Mapping[str, float]
    time_limit: float | None
    memory_limit: float | None


class Asking(NamedTuple):
    """Each place covers the whole of a text that the caller gave."""

    queries: tuple[Place, ...]
    evidence: tuple[tuple[Place, bool], ...]
    do: tuple[tuple[Place, bool], ...]
    counterfactual: bool
    parameters: Mapping[str, float]
    must_lift: bool


def asking_of(queries: Iterable[Queries], options: Options, engine: str = "auto") -> Asking:
    for name in options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    texts = [q for some in queries for q in ([some] if isinstance(some, str) else some)]
    return Asking(
        tuple(given(text, "query") for text in texts),
        tuple(_literals(options.get("evidence", ()), "evidence")),
        tuple(_literals(options.get("do", ()), "do")),
        options.get("counterfactual", False),
        dict(_parameters(options.get("parameters", {}))),
        engine == "lifted",
    )


def limits_of(options: Options) -> Limits:
    return Limits(
        checked_limit("time", options.get("time_limit")),
        checked_limit("memory", options.get("memory_limit")),
    )


def checked_limit(kind: str, value: object) -> float | None:
    if value is None:
        return None
    if not isinstance(value, Real) or not isfinite(value) or value <= 0:
        raise InputError(f"the {kind} limit must be a finite number above 0, not {value!r}")
    return float(value)


def given(text: str, role: str) -> Place:
    if not isinstance(text, str):
        raise InputError(f"a {role} is given as text, not as {text!r}")
    text = composed(text)
    return Place(Source(f"<{role}>", text), 0, len(text))


def parameter_name(text: str) -> str:
    return composed(text.strip().lstrip("#$"))


def _literals(literals: Literals, role: str) -> Iterator[tuple[Place, bool]]:
    if isinstance(literals, str):
        literals = [literals]
    pairs = literals.items() if isinstance(literals, Mapping) else ((t, True) for t in literals)
    for text, value in pairs:
        if value not in (True, False):
            raise InputError(f"the value must be True or False, not {value!r}", given(text, role))
        yield given(text, role), bool(value)


def _parameters(values: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    for name, value in values.items():
        if not isinstance(value, Real) or not isfinite(value):
            raise InputError(f"the parameter {name} must be a finite number, not {value!r}")
        yield parameter_name(str(name)), float(value)
