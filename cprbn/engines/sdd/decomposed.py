"""Compile a part's tables along its elimination, with SDD variables for the network's own.

Each step's variable sits above the parameters of its tables and above its children, so that the
diagram is as large as the junction tree at most, and smaller wherever tables have structure.
"""

from collections.abc import Sequence
from operator import and_, or_

from cprbn.engines.sdd.circuit import Circuit, Counter, Sdd, VtreeBuilder, Watch, balanced, nested
from cprbn.plan.forms import NONE, Test, values_in
from cprbn.plan.tables.decomposition import Decomposition
from cprbn.plan.tables.elimination import heavy_first
from cprbn.plan.tables.factors import Combination, Table
from cprbn.plan.tables.parts import is_fixed


def compile_decomposed(plan: Decomposition, asked: Sequence[Test], budget: float) -> Circuit:
    buckets = plan.elimination.buckets
    children = [below[::-1] for below in heavy_first(buckets)]  # a left side gets negated
    roots = [k for k, bucket in enumerate(buckets) if not bucket.separator]
    placed = {number for bucket in buckets for number in bucket.factors}
    constant = [number for number in range(len(plan.factors)) if number not in placed]

    encoding = _Encoding(plan)
    vtree = encoding.vtree
    trees: list[int] = []
    for bucket, below in zip(buckets, children):
        own = [encoding.add_variable(bucket.variable), *encoding.add_tables(bucket.factors)]
        trees.append(nested(own + [trees[child] for child in below], vtree.join))
    if top := encoding.add_tables(constant) + [trees[root] for root in roots]:
        balanced(top, vtree.join)

    manager = encoding.manager = vtree.manager()
    watch = Watch(manager, budget, len(buckets))
    messages: dict[int, Sdd] = {}
    for k, (bucket, below) in enumerate(zip(buckets, children)):
        factors = [encoding.factor(number) for number in bucket.factors]
        messages[k] = nested(factors + [messages.pop(child) for child in below], and_)
        encoding.forget(bucket.variable)
        watch.step()
    root = balanced([manager.true(), *map(encoding.factor, constant), *messages.values()], and_)

    counter = Counter(root, vtree.variable_count, [literal for literal, _, _ in encoding.weights])
    answers = [encoding.literals(test) for test in asked]

    def run(chances: Sequence[float]) -> tuple[float, list[float]]:
        total = counter.count(
            [1 - chances[k] if inverse else chances[k] for _, k, inverse in encoding.weights]
        )
        return total, counter.shares(answers, total)

    return run


class _Encoding:
    """A network variable with two values is one SDD variable, and otherwise one for each value.

    A chance is a free variable whose two weights sum to 1, so it counts only where it is asserted.
    """

    def __init__(self, plan: Decomposition) -> None:
        self.vtree = VtreeBuilder()
        self.manager: Sdd = None
        self.weights: list[tuple[int, int, bool]] = []  # a literal, its chance, and if 1 less that
        self._domains, self._factors = plan.domains, plan.factors
        self._indicators: dict[int, dict[int, int]] = {}
        self._outcomes: dict[int, list[list[tuple[int, int]]]] = {}  # values and their literals
        self._tests: dict[int, dict[int, Sdd]] = {}

    def add_variable(self, variable: int) -> int:
        values = values_in(self._domains[variable])
        numbers, leaves = self.vtree.variables(len(values) if len(values) > 2 else 1)
        literals = numbers if len(values) > 2 else (-numbers[0], numbers[0])
        self._indicators[variable] = dict(zip(values, literals))
        return balanced(leaves, self.vtree.join)

    def add_tables(self, numbers: Sequence[int]) -> list[int]:
        trees = []
        for number in numbers:
            table, leaves = self._factors[number], []
            if not isinstance(table, Table):
                continue
            domain = self._domains[table.child]
            self._outcomes[number] = []
            for _, values, first in table.block.causes:
                first += table.offset
                if len(values) == 1:
                    picks = [(values[0], 0)]
                elif len(values) == 2:
                    (literal,), new = self.vtree.variables(1)
                    self.weights += [(literal, first, False), (-literal, first + 1, False)]
                    picks = [(values[0], literal), (values[1], -literal)]
                    leaves += new
                else:
                    kept = [k for k, value in enumerate(values) if domain >> value & 1]
                    literals, new = self.vtree.variables(len(kept))
                    for literal, k in zip(literals, kept):
                        self.weights += [(literal, first + k, False), (-literal, first + k, True)]
                    picks = [(values[k], literal) for literal, k in zip(literals, kept)]
                    leaves += new
                self._outcomes[number].append(picks)
            if leaves:
                trees.append(balanced(leaves, self.vtree.join))
        return trees

    def literals(self, test: Test) -> list[int] | None:
        """Exclusive literals for the values that pass a test, or None if all values do."""
        variable, mask = test
        domain = self._domains[variable]
        if not domain & ~mask:
            return None
        return [self._indicators[variable][value] for value in values_in(domain & mask)]

    def forget(self, variable: int) -> None:
        self._tests.pop(variable, None)

    def factor(self, number: int) -> Sdd:
        factor, test = self._factors[number], self._test
        if isinstance(factor, Table):
            return self._table(number, factor)
        assert isinstance(factor, Combination)  # an SDD cannot count signed terms
        rows = [
            test(factor.carry, 1 << a) & test(factor.picked, 1 << b) & test(factor.child, 1 << c)
            for a, b, c in factor.rows(self._domains)
        ]
        return balanced([self.manager.false(), *rows], or_)

    def _table(self, number: int, table: Table) -> Sdd:
        manager, child, test = self.manager, table.child, self._test
        rows, conditions = [], []
        for cause, picks in zip(table.block.causes, self._outcomes.pop(number)):
            condition = manager.true()
            for slot, mask in cause.condition:
                condition &= test(table.parents[slot], mask)
            effects = [
                test(child, 1 << value) & manager.literal(k) if k else test(child, 1 << value)
                for value, k in picks
            ]
            rows.append(condition & balanced(effects or [manager.false()], or_))
            conditions.append(condition)
        if self._domains[child] & NONE:
            idle = ~balanced([manager.false(), *conditions], or_) & test(child, NONE)
            for slot in table.block.parents:
                idle &= test(table.parents[slot], -1)
            rows.append(idle)
        result = balanced([manager.false(), *rows], or_)
        if table.carry is not None:
            passed_on = test(table.carry, ~NONE) & test(child, ~NONE)
            result = (test(table.carry, NONE) & result) | passed_on
        return result

    def _test(self, variable: int, mask: int) -> Sdd:
        """That a variable has exactly one value, and that this is in the mask."""
        domain = self._domains[variable]
        mask &= domain
        if not mask or is_fixed(domain):
            return self.manager.true() if mask else self.manager.false()
        known = self._tests.setdefault(variable, {})
        if not known:
            known.update(self._values(variable))
        if mask not in known:
            known[mask] = balanced([known[1 << value] for value in values_in(mask)], or_)
        return known[mask]

    def _values(self, variable: int) -> dict[int, Sdd]:
        literal = self.manager.literal
        indicators = self._indicators[variable]
        if len(indicators) == 2:
            return {1 << value: literal(number) for value, number in indicators.items()}
        leaves = [({1 << value: literal(n)}, literal(-n)) for value, n in indicators.items()]
        return balanced(leaves, _one_of_both)[0]


def _one_of_both(
    left: tuple[dict[int, Sdd], Sdd], right: tuple[dict[int, Sdd], Sdd]
) -> tuple[dict[int, Sdd], Sdd]:
    """Each side gives when just one of its indicators holds, and when none does."""
    ones = {mask: one & right[1] for mask, one in left[0].items()}
    ones.update({mask: left[1] & one for mask, one in right[0].items()})
    return ones, left[1] & right[1]
