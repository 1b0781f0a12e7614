"""Rules that cause an atom with a formula's probability.

Wherever a function is linear in an operand, the operand can be a coin: a product is then a
conjunction, and a noisy-or a rule for each element. All else is left to `values`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cprbn.errors import InputError, Place
from cprbn.program.arithmetic import Dialect
from cprbn.program.formulas import MEAN, NOISY_OR, PROBABILITY, PRODUCT, SUM, Function, apply
from cprbn.program.probabilities import distribution
from cprbn.program.rules import CHANCE, Rule
from cprbn.program.terms import Atom, Term, Var, is_ground, substitute
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.translate.algebra import negation, product
from cprbn.rbn.translate.bodies import Bodies, Context, with_readable_variables
from cprbn.rbn.translate.domain import Domain
from cprbn.rbn.translate.mixtures import as_choices
from cprbn.rbn.translate.names import Names
from cprbn.rbn.translate.simplify import simplified
from cprbn.rbn.translate.values import Amounts, Values, arithmetic

# Each use of a macro needs coins of its own, but all can share its value.
_MOST_EXPANSIONS = 1_000
_MOST_CONDITIONS = 6


class Translator:
    def __init__(self, names: Names, domain: Domain) -> None:
        self.rules: list[Rule] = []
        self.bodies = Bodies(names, domain, self._holds)
        self._names, self._values = names, Values(names, self._holds, self._add)
        self._helpers: dict[f.Formula | f.Macro, Atom] = {}
        self._owner: tuple[str, Place | None] = ("", None)

    def define(self, name: str, place: Place | None) -> None:
        """The rules that follow are for this definition."""
        self._owner = (name, place)
        self._values.owner = name

    def softmax(self, heads: Sequence[Atom], context: Context, scores: Sequence[f.Formula]) -> None:
        amounts: Amounts = {}
        terms = [self._values.term(score, amounts) for score in scores]
        chances = [apply(Function("softmax", (k,)), *terms) for k in range(len(heads))]
        self._add(heads, context, amounts, chances, CHANCE)

    def cause(self, head: Atom, context: Context, formula: f.Formula) -> None:
        """Each instance of the context tosses coins of its own."""
        if formula == f.FALSE or context.is_impossible:
            return
        found, amounts = traits(formula), Amounts()
        if found.unit and (chance := arithmetic(formula, amounts)) is not None:
            self._add([head], context, amounts, None if formula == f.TRUE else [chance], None)
        elif found.unit and not found.boolean and _is_long(context):
            self.cause(head, context.under(self._coin(context, formula)), f.TRUE)
        elif not self._by_coins(head, context, formula):
            amounts.clear()
            chance = self._values.spelled_out(formula, amounts)
            self._add(
                [head],
                context,
                amounts,
                [chance if found.unit else apply(PROBABILITY, chance)],
                CHANCE,
            )

    def _by_coins(self, head: Atom, context: Context, formula: f.Formula) -> bool:
        """False if the formula's outermost function needs its operands' values."""
        found = traits(formula)
        match formula:
            case f.Read() | f.Given() | f.Same() | f.Coin() | f.Not() | f.Use() if found.boolean:
                self.cause(head, context.under(formula), f.TRUE)
            case f.Use() if _expansions(formula) > _MOST_EXPANSIONS:
                return False
            case f.Use():
                self.cause(head, context, simplified(f.expanded(formula)))
            case f.Not(operand) if found.unit:
                self.cause(head, context.under(negation(self._coin(context, operand))), f.TRUE)
            case f.Wif(condition, then, otherwise) if found.unit or traits(condition).boolean:
                coin = self._coin(context, condition)
                self.cause(head, context.under(coin), then)
                self.cause(head, context.under(negation(coin)), otherwise)
            case f.Combine(function, parts) if function == NOISY_OR and found.unit:
                for element, variables, guard in parts:
                    self.cause(head, context.under(guard, binding=variables), element)
            case _ if factors := f.operands_of(formula, PRODUCT):
                return self._conjunction(head, context, factors)
            case _ if same := self._linear(context, formula):
                self.cause(head, context, same)
            case _:
                return False
        return True

    def _conjunction(self, head: Atom, context: Context, factors: Sequence[f.Formula]) -> bool:
        others = [factor for factor in factors if not traits(factor).boolean]
        if len(others) == len(factors):
            if not all(traits(factor).unit for factor in factors):
                return False
            others = [factor for factor in factors if arithmetic(factor, {}) is not None]
        coins = [self._coin(context, factor) for factor in factors if factor not in others]
        self.cause(head, context.under(*coins), product(others))
        return True

    def _linear(self, context: Context, formula: f.Formula) -> f.Formula | None:
        """A formula with the same expectation that is nearer to rules."""
        found = traits(formula)
        match formula:
            case f.Combine(function, parts) if found.unit and _takes_coins(function, formula):
                coins = [
                    part._replace(
                        formula=self._coin(context.under(binding=part.variables), part.formula)
                    )
                    for part in parts
                ]
                return simplified(replace(formula, parts=tuple(coins)))
            case f.Applied(function, (f.Combine(total, parts, most),)) if (
                function == Function("esum") and total == SUM and not found.certain
            ):
                if all(traits(part.formula).bounds[0] >= 0 for part in parts):
                    factors = (p._replace(formula=f.Applied(function, (p.formula,))) for p in parts)
                    return simplified(f.Combine(PRODUCT, tuple(factors), most))
        return as_choices(formula)

    def _coin(self, context: Context, formula: f.Formula) -> f.Formula:
        """A Boolean formula that holds with a formula's probability."""
        if traits(formula).boolean:
            return formula
        if isinstance(formula, f.Not) and arithmetic(formula, {}) is None:
            return negation(self._coin(context, formula.operand))
        name = (
            formula.macro.name.lower() if isinstance(formula, f.Use) else f"{self._owner[0]}_coin"
        )
        coin = self._names.helper(name, context.variables)
        self.cause(coin, Context(context.variables), formula)
        return f.Coin(coin)

    def _holds(self, formula: f.Formula) -> Atom:
        key = formula.macro if isinstance(formula, f.Use) else formula
        if key not in self._helpers:
            name, variables, body = (
                f"{self._owner[0]}_if",
                f.parameters_for(formula),
                formula,
            )
            if isinstance(key, f.Macro):
                name, variables, body = key.name, key.variables, simplified(key.formula)
            self._helpers[key] = self._names.helper(name, variables)
            self.cause(self._helpers[key], Context(variables), body)
        values: dict[Var, Term] = {}
        if isinstance(formula, f.Use):
            values.update(zip(formula.macro.variables, formula.arguments))
        atom: Atom = substitute(self._helpers[key], values)
        return atom

    def _add(
        self,
        heads: Sequence[Atom],
        context: Context,
        amounts: Amounts,
        chances: Sequence[Term] | None,
        role: str | None,
    ) -> None:
        if context.is_impossible:
            return
        known = None
        if chances and not role and all(map(is_ground, chances)):
            try:
                known = distribution(heads, chances, Dialect.PROBLOG, computed=False)
            except InputError:  # its range is known to be right
                message = "a probability in this formula is too small for a double"
                raise InputError(message, self._owner[1]) from None
        body, annotations = self.bodies.body(context, amounts), tuple(chances or ())
        rule = Rule(tuple(heads), body, self._owner[1], annotations or None, known, role)
        self.rules.append(with_readable_variables(rule))


@lru_cache(maxsize=1 << 14)
def _expansions(formula: f.Formula) -> int:
    """How many uses of macros it has once they are all written out."""
    if traits(formula).boolean:
        return 0
    return isinstance(formula, f.Use) + sum(map(_expansions, f.subformulas(formula)))


def _is_long(context: Context) -> bool:
    """Whether a helper should start afresh, so that a chain of WIFs has rules of linear size."""
    return sum(not traits(c).rigid for c in context.conditions) > _MOST_CONDITIONS


def _takes_coins(function: Function, formula: f.Combine) -> bool:
    """Whether it is a mean or a threshold with an element that is not a coin yet."""
    found = [traits(part.formula) for part in formula.parts]
    if function == MEAN:
        return all(t.unit for t in found) and not all(t.boolean or t.certain for t in found)
    is_threshold = function.name in ("atleast", "exactly") and not function.code
    return is_threshold and not all(t.boolean for t in found)
