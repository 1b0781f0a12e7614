"""Numbers to be learnt, as formulas that no later stage can take for constants."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cprbn.program.formulas import Function
from cprbn.rbn.meaning import formulas as f


class Unknowns(NamedTuple):
    parameters: Mapping[str, f.Formula]  # by name, without # or $
    inputs: Mapping[str, Function]  # these list positions of unknowns in place of their numbers

    def amount(self, amount: f.Amount) -> f.Formula:
        """A tuple that is not listed keeps the default."""
        relation = amount.relation
        if relation.name not in self.inputs:
            return amount
        learnt = f.Applied(self.inputs[relation.name], (amount,))
        return f.Wif(f.Given(relation, amount.arguments), learnt, f.Number(relation.default or 0.0))


def by_count(counts: f.Formula, entries: Sequence[f.Formula]) -> f.Formula:
    """A use of `counts` with formulas for its entries."""
    assert isinstance(counts, f.Applied)
    result = entries[-1]
    for count, entry in reversed(list(enumerate(entries[:-1]))):
        result = f.Wif(f.Applied(Function("equals", (count,)), counts.operands), entry, result)
    return result
