"""A formula's value as a term of the core, with element rules for its multisets."""

from collections.abc import Callable, Sequence
from functools import reduce

from cprbn.program.formulas import (
    COMPLEMENT,
    EACH,
    NOISY_OR,
    ONLY,
    PRODUCT,
    READ,
    SUM,
    WEIGHED,
    apply,
)
from cprbn.program.rules import ELEMENT
from cprbn.program.terms import Atom, Real, Term, Var, substitute
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.traits import traits
from cprbn.rbn.translate.algebra import negation
from cprbn.rbn.translate.bodies import Context
from cprbn.rbn.translate.names import Names
from cprbn.rbn.translate.simplify import simplified

Amounts = dict[f.Amount, Var]  # the numbers that a rule's body must look up
AddRule = Callable[[Sequence[Atom], Context, Amounts, Sequence[Term], str], None]


def arithmetic(formula: f.Formula, amounts: Amounts) -> Term | None:
    """The formula as Prolog arithmetic, if it reads only numbers."""
    match formula:
        case f.Number(value):
            return Real(value)
        case f.Amount(relation):
            return amounts.setdefault(formula, Var(f"{relation.name}#amount{len(amounts)}"))
        case f.Not(operand):
            inner = arithmetic(operand, amounts)
            return None if inner is None else ("-", 1, inner)
        case f.Combine(function) if operands := f.operands_of(formula, SUM, PRODUCT):
            terms = [term for x in operands if (term := arithmetic(x, amounts)) is not None]
            if len(terms) == len(operands):
                return reduce(lambda a, b: ("+" if function == SUM else "*", a, b), terms)
    return None


class Values:
    def __init__(self, names: Names, holds: Callable[[f.Formula], Atom], add: AddRule) -> None:
        """`holds` gives an atom for a Boolean formula."""
        self.owner = ""
        self._names, self._holds, self._add = names, holds, add
        self._multisets: dict[object, Atom] = {}

    def term(self, formula: f.Formula, amounts: Amounts) -> Term:
        found = traits(formula)
        is_gate = isinstance(formula, f.Combine | f.Applied) and not _is_short(formula)
        if is_gate and found.boolean and not found.rigid:
            return (READ, self._holds(formula))
        return self.spelled_out(formula, amounts)

    def spelled_out(self, formula: f.Formula, amounts: Amounts) -> Term:
        """With its outermost function as a term, even if an atom could stand for it."""
        match formula:
            case f.Number() | f.Amount():
                plain = arithmetic(formula, amounts)
                assert plain is not None
                return plain
            case f.Read(relation, arguments, value):
                return (READ, self._names.uncertain(relation, arguments, value))
            case f.Coin(atom):
                return (READ, atom)
            case f.Use(macro, arguments):
                whole = [f.Part(simplified(macro.formula), (), f.TRUE)]
                general = self._multiset(macro, macro.name, macro.variables, whole)
                return apply(ONLY, substitute(general, dict(zip(macro.variables, arguments))))
            case _ if traits(formula).rigid:
                return self._cases(f.Wif(formula, f.TRUE, f.FALSE))
            case f.Wif(condition) if traits(condition).rigid:
                return self._cases(formula)
            case f.Wif(condition, then, otherwise):
                return apply(
                    WEIGHED, *(self.term(x, amounts) for x in (condition, then, otherwise))
                )
            case f.Not(operand):
                return apply(COMPLEMENT, self.term(operand, amounts))
            case f.Applied(function, operands):
                return apply(function, *(self.term(operand, amounts) for operand in operands))
        assert isinstance(formula, f.Combine)
        function = formula.function
        listed = f.operands_of(formula, function)
        if listed is not None and not function.arguments:
            return apply(function, *(self.term(operand, amounts) for operand in listed))
        variables = f.parameters_for(formula)
        name = f"{self.owner}_element"
        return apply(function, self._multiset(formula.parts, name, variables, formula.parts))

    def _cases(self, formula: f.Wif) -> Term:
        """Guards keep the branch that the input rules out from being read."""
        parts = [
            f.Part(formula.then, (), formula.condition),
            f.Part(formula.otherwise, (), negation(formula.condition)),
        ]
        variables = f.parameters_for(formula)
        return apply(ONLY, self._multiset(formula, f"{self.owner}_case", variables, parts))

    def _multiset(
        self, key: object, name: str, variables: tuple[Var, ...], parts: Sequence[f.Part]
    ) -> Term:
        if key not in self._multisets:
            head = self._multisets[key] = self._names.helper(name, variables)
            for element, bound, guard in parts:
                amounts: Amounts = {}
                value = self.term(element, amounts)
                context = Context(variables).under(guard, binding=bound)
                self._add([head], context, amounts, [value], ELEMENT)
        return (EACH, self._multisets[key])


def _is_short(formula: f.Formula) -> bool:
    """Whether a Boolean formula is best left as arithmetic, through which evidence can be seen."""
    if branches := f.operands_of(formula, NOISY_OR):
        return all(isinstance(branch, f.Read) for branch in branches)
    return f.operands_of(formula, PRODUCT) is not None
