"""Look up every name in a network's formulas."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import count
from math import isfinite
from typing import NamedTuple

from cprbn.errors import InputError
from cprbn.program.formulas import MAX, PRODUCT, SUM, Functions
from cprbn.program.terms import Var
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.combinations import combined, neutral_element
from cprbn.rbn.meaning.parents import conjuncts
from cprbn.rbn.meaning.sorts import within_types
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.meaning.unknowns import Unknowns, by_count
from cprbn.rbn.meaning.vocabulary import Vocabulary, check_arity, vocabulary_of
from cprbn.rbn.read import syntax
from cprbn.rbn.read.data import NUMERIC, Input, number_in, unknown
from cprbn.rbn.read.files import Written
from cprbn.rbn.read.objects import object_named
from cprbn.rbn.read.syntax import Word

_STAND_IN = 0.5  # for a parameter that has no value, while the model is only checked
_NEARLY_ONE = 1 - 1e-9


class Network(NamedTuple):
    vocabulary: Vocabulary
    definitions: tuple[f.Defined, ...]
    parameters: dict[str, Word]  # the first use of each, by its name without # or $


class _Scope(NamedTuple):
    variables: Mapping[str, Var]
    known: tuple[f.Formula, ...] = ()  # the constraints around it
    constraining: bool = False  # a numeric relation then means "this tuple is listed"


def resolve(
    written: Written,
    values: Mapping[str, float],
    functions: Functions,
    unknowns: Unknowns | None = None,
) -> Network:
    resolver = _Resolver(written, values, functions, unknowns or Unknowns({}, {}))
    definitions = []
    for definition in written.definitions:
        if definition.is_macro:
            resolver.macro(definition.name)
        else:
            relation = resolver.vocabulary.relations[definition.name.text]
            definitions.append(f.Defined(relation, *resolver.body(definition), definition.place))
    return Network(resolver.vocabulary, tuple(definitions), resolver.parameters)


class _Resolver:
    def __init__(
        self, written: Written, values: Mapping[str, float], own: Functions, unknowns: Unknowns
    ) -> None:
        self._unknowns = unknowns
        self.vocabulary = vocabulary_of(written)
        self._typed = self.vocabulary.partial()
        self.parameters: dict[str, Word] = {}
        self._values, self._own, self._numbers = values, own, count()
        self._macros: dict[str, f.Macro | None] = {}  # None while it is being resolved
        self._written: dict[str, syntax.Definition] = {}
        for macro in (definition for definition in written.definitions if definition.is_macro):
            if self._written.setdefault(macro.name.text, macro) is not macro:
                raise InputError(f"@{macro.name.text} is defined twice", macro.place)

    def body(self, given: syntax.Definition) -> tuple[tuple[Var, ...], tuple[f.Formula, ...]]:
        scope = _Scope(self._bound(given.variables))
        formulas = tuple(self._formula(formula, scope) for formula in given.formulas)
        return tuple(scope.variables.values()), formulas

    def macro(self, word: Word) -> f.Macro:
        name = word.text
        if name not in self._written:
            raise unknown(f"@{name} is not a macro", word, list(self._written))
        if name not in self._macros:
            self._macros[name] = None
            variables, (formula,) = self.body(self._written[name])
            self._macros[name] = f.Macro(name, variables, formula, self._written[name].place)
        found = self._macros[name]
        if found is None:
            advice = "Only a relation can be recursive."
            raise InputError(f"the macro @{name} depends on itself", word.place, advice)
        return found

    def _bound(self, variables: tuple[syntax.Variable, ...]) -> dict[str, Var]:
        found: dict[str, Var] = {}
        for _, word in variables:
            if word.text in found:
                raise InputError(f"the variable {word.text} is listed twice", word.place)
            found[word.text] = Var(f"{word.text}#{next(self._numbers)}")
        return found

    def _formula(self, given: syntax.Expression, scope: _Scope) -> f.Formula:
        match given:
            case Word():
                return _constant(given)
            case syntax.Parameter(word):
                return self._parameter(word)
            case syntax.Atom():
                return self._atom(given, scope)
            case syntax.Comparison(left, right):
                return self._comparison(left, right, scope)
            case syntax.Combination():
                return self._combination(given, scope)
        if given.operator == "sformula":
            scope = scope._replace(constraining=True)
        return _operation(given, [self._formula(operand, scope) for operand in given.operands])

    def _parameter(self, word: Word, stand_in: float = _STAND_IN) -> f.Formula:
        self.parameters.setdefault(word.text[1:], word)
        if word.text[1:] in self._unknowns.parameters:
            return self._unknowns.parameters[word.text[1:]]
        value = self._values.get(word.text[1:], stand_in)
        if word.text[0] == "#" and not 0 <= value <= 1:
            raise InputError(f"{word.text} is a probability, and cannot be {value:g}", word.place)
        return f.Number(value, word.text)

    def _argument(self, word: Word, scope: _Scope) -> f.Argument:
        if word.text in scope.variables and not word.quoted:
            return scope.variables[word.text]
        if object_named(word.text) not in self.vocabulary.objects:
            message = f"{word.text} is neither a variable here nor an object of the domain"
            raise unknown(message, word, list(scope.variables))
        return object_named(word.text)

    def _atom(self, atom: syntax.Atom, scope: _Scope) -> f.Formula:
        if atom.is_macro:
            macro = self.macro(atom.name)
            check_arity(atom, len(macro.variables))
            return f.Use(macro, tuple(self._argument(word, scope) for word in atom.arguments))
        relation = self.vocabulary.relation(atom)
        arguments = tuple(self._argument(word, scope) for word in atom.arguments)
        if relation.values and not (scope.constraining and isinstance(relation, Input)):
            if isinstance(relation, Input) and not relation.is_numbered:
                name, listed_values = relation.name, ", ".join(relation.values[:5])
                raise InputError(
                    f"{name} is used as a number, but the data gives it names: {listed_values}",
                    atom.name.place,
                    f"Compare it with =, or number them, as in  values {name} = {{a, b}};",
                )
            tests = self._tests(atom, scope).values()
            terms = (f.inline(PRODUCT, [f.Number(k), test]) for k, test in enumerate(tests))
            return f.inline(SUM, terms)
        if not isinstance(relation, Input):
            return f.Read(relation, arguments, None, atom.name.place)
        listed = f.Given(relation, arguments)
        if relation.kind != NUMERIC or scope.constraining:
            return listed
        is_total = len(relation.rows) == len(self.vocabulary.objects) ** relation.arity
        if relation.default is None and not is_total and listed not in scope.known:
            raise InputError(
                f"{relation.name} has no default, and does not list every tuple",
                atom.name.place,
                f"Give it a numeric default ({relation.place}).",
            )
        return self._unknowns.amount(f.Amount(relation, arguments))

    def _tests(self, atom: syntax.Atom, scope: _Scope) -> dict[str, f.Formula]:
        """For each value of an atom, whether it has that value."""
        relation = self.vocabulary.relation(atom)
        if isinstance(relation, Input) and relation.kind == NUMERIC:
            raise InputError(
                f"{relation.name} is numeric, and = compares no numbers", atom.name.place
            )
        if not relation.values:
            holds = self._atom(atom, scope)
            return {"false": f.Not(holds), "true": holds}
        arguments = tuple(self._argument(word, scope) for word in atom.arguments)
        if isinstance(relation, Input):
            return {value: f.Given(relation, arguments, value) for value in relation.values}
        return {v: f.Read(relation, arguments, v, atom.name.place) for v in relation.values}

    def _comparison(
        self, left: syntax.Atom | Word, right: syntax.Atom | Word, scope: _Scope
    ) -> f.Formula:
        if isinstance(left, Word):
            if isinstance(right, Word):
                return f.Same((self._argument(left, scope), self._argument(right, scope)))
            left, right = right, left
        tests = self._tests(left, scope)
        if isinstance(right, Word):
            if right.text not in tests:
                raise unknown(
                    f"{right.text} is not a value of {left.name.text}", right, list(tests)
                )
            return tests[right.text]
        others = self._tests(right, scope)
        if not (common := [value for value in tests if value in others]):
            names = f"{left.name.text} and {right.name.text}"
            raise InputError(f"{names} have no value in common", left.name.place)
        return f.inline(MAX, (f.all_of([tests[value], others[value]]) for value in common))

    def _combination(self, given: syntax.Combination, outer: _Scope) -> f.Formula:
        bound = self._bound(given.variables)
        scope = _Scope({**outer.variables, **bound}, outer.known)
        sorts = [(self.vocabulary.sort(sort), bound[word.text]) for sort, word in given.variables]
        guards: list[f.Formula] = [f.Given(sort, (variable,)) for sort, variable in sorts if sort]
        if given.constraint is not None:
            guards += conjuncts(self._formula(given.constraint, scope._replace(constraining=True)))
        if not all(traits(guard).boolean for guard in guards):
            raise InputError("this constraint must be true or false", given.function.place)
        scope = scope._replace(known=(*scope.known, *guards))
        elements = [self._formula(element, scope) for element in given.elements]
        if loose := [guard for guard in guards if not traits(guard).rigid]:
            neutral = neutral_element(given.function, elements, self._own)
            if neutral is None:
                raise InputError(
                    f"the constraint of this {given.function.text} can use only input relations "
                    "and equality",
                    given.function.place,
                )
            elements = [f.Wif(f.all_of(loose), element, neutral) for element in elements]
        guard = f.all_of(guard for guard in guards if traits(guard).rigid)
        parts = tuple(
            within_types(f.Part(element, tuple(bound.values()), guard), self._typed)
            for element in elements
        )
        arguments = [self._setting(word) for word in given.arguments]
        most = min(len(self.vocabulary.objects) ** len(bound), 2**100)
        numbers = [x.value if isinstance(x, f.Number) else _STAND_IN for x in arguments]
        if all(isinstance(argument, f.Number) for argument in arguments):
            return combined(given.function, numbers, parts, most, self._own)
        if given.function.text != "counts":
            message = f"the argument of {given.function.text} cannot be learnt"
            raise InputError(message, given.function.place, "Give it with --set.")
        return by_count(combined(given.function, numbers, parts, most, self._own), arguments)

    def _setting(self, word: Word) -> f.Formula:
        if word.text[:1] in ("#", "$"):
            return self._parameter(word, 1.0)  # which can be a threshold
        return f.Number(number_in(word, "an argument of a combination function"))


def _constant(word: Word) -> f.Formula:
    if word.text.lower() in ("true", "false"):
        return f.Number(float(word.text.lower() == "true"))
    if word.quoted or word.text[0] not in ".0123456789":
        advice = (
            f"An atom has parentheses, as in {word.text}(), and a parameter starts with # or $."
        )
        raise InputError(f"{word.text} is not a formula", word.place, advice)
    value = number_in(word, "this")
    if _NEARLY_ONE < value <= 1 and (rest := 1 - Decimal(word.text)) > 0:
        return f.Not(f.Number(float(rest)))  # a double would lose the digits of its complement
    return f.Number(value)


def _operation(given: syntax.Operation, operands: list[f.Formula]) -> f.Formula:
    match given.operator, operands:
        case "()" | "sformula", [inner]:
            return inner
        case "~", [inner]:
            return f.Not(inner)
        case "-", [f.Number(value, None)]:
            return f.Number(-value)
        case "-", [inner]:
            return f.inline(PRODUCT, [f.Number(-1.0), inner])
        case "/", [f.Number(value, None)] if value and isfinite(1 / value):
            return f.Number(1 / value)
        case "/", _:
            raise InputError(
                "a divisor must be a number other than 0", syntax.first_word(given).place
            )
        case "WIF", _:
            return f.Wif(*operands)
        case "+", [f.TRUE, second] if negated := _negated(second):
            return f.Not(negated)
    function = {"+": SUM, "*": PRODUCT, "&": PRODUCT, "|": MAX}[given.operator]
    return f.inline(function, operands)


def _negated(formula: f.Formula) -> f.Formula | None:
    match f.operands_of(formula, PRODUCT):
        case (f.Number(-1.0, None), inner):
            return inner
    if isinstance(formula, f.Number) and not formula.parameter and formula.value < 0:
        return f.Number(-formula.value)
    return None
