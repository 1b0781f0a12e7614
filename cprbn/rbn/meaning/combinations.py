"""Each combination function by its name, in terms of the core's functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from cprbn.errors import InputError
from cprbn.program.formulas import (
    MAX,
    MEAN,
    MIN,
    NOISY_OR,
    NONZERO,
    PRODUCT,
    SUM,
    Function,
    Functions,
    OfSum,
    combination,
)
from cprbn.rbn.meaning.formulas import FALSE, TRUE, Applied, Combine, Formula, Part
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.read.data import unknown
from cprbn.rbn.read.syntax import Word

_PLAIN = {f.name: f for f in (SUM, PRODUCT, MAX, MIN, NOISY_OR, MEAN)} | {
    "exists": MAX,
    "forall": MIN,
}
_OF_SUM = ("esum", "invsum", "l-reg", "ll-reg")
_THRESHOLDS = ("atleast", "exactly")
NAMES = (*_PLAIN, *_OF_SUM, *_THRESHOLDS, "counts")


def check_functions(functions: Mapping[str, Any]) -> None:
    for name, function in functions.items():
        if name in NAMES:
            raise InputError(f"{name} is a built-in combination function")
        if not callable(function.function if isinstance(function, OfSum) else function):
            raise InputError(f"the combination function {name} cannot be called: {function!r}")


def combined(
    name: Word, arguments: Sequence[float], parts: tuple[Part, ...], most: int, own: Functions
) -> Formula:
    text = name.text
    if text not in NAMES and text not in own:
        advice = "A function of your own is registered from Python."
        raise unknown(f"{text} is not a combination function", name, [*NAMES, *own], advice)
    if text in _THRESHOLDS:
        if len(arguments) != 1 or arguments[0] < 0 or arguments[0] % 1:
            raise InputError(f"{text} takes one whole number, as in {text}(2)", name.place)
        return Combine(combination(text, *arguments), parts, most)
    if text == "counts":
        if not arguments:
            raise InputError(
                "counts takes a value for each count, as in counts(0, 0.5)", name.place
            )
        parts = tuple(part._replace(formula=_nonzero(part.formula)) for part in parts)
        return Applied(Function(text, tuple(arguments)), (Combine(SUM, parts, most),))
    if arguments:
        raise InputError(f"{text} takes no arguments", name.place)
    if text in _PLAIN:
        return Combine(_PLAIN[text], parts, most)
    code = own.get(text)
    if code is None or isinstance(code, OfSum):
        return Applied(Function(text, code=code and code.function), (Combine(SUM, parts, most),))
    return Combine(Function(text, code=code, combines=True), parts, most)


def neutral_element(name: Word, elements: Sequence[Formula], own: Functions) -> Formula | None:
    """What changes nothing if it joins these elements."""
    function = _PLAIN.get(name.text)
    if function in (MAX, MIN) and not all(traits(element).unit for element in elements):
        return None
    if function == MEAN or (name.text in own and not isinstance(own[name.text], OfSum)):
        return None
    return TRUE if function in (PRODUCT, MIN) else FALSE


def _nonzero(formula: Formula) -> Formula:
    return formula if traits(formula).boolean else Applied(NONZERO, (formula,))
