"""Ground formulas as one graph, with a node for each distinct subformula, and constants folded."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cprbn.ground.formulas.functions import Number, evaluate, faint_odds, written
from cprbn.program.formulas import MEAN, ONLY, PROBABILITY, PRODUCT, SUM, UNKNOWN, WEIGHED, Function


class Indicator(NamedTuple):
    atom: int


class Applied(NamedTuple):
    function: Function
    operands: tuple[int, ...]


Node = Number | Indicator | Applied


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.atoms: list[tuple[int, ...]] = []  # that each node reads, in order of appearance
        self.unknown: set[int] = set()  # the nodes that depend on a number to be learnt
        self._numbers: dict[Node, int] = {}
        self._constants: dict[float, int] = {}
        self._applied: dict[Applied, int] = {}
        # A constant beyond a double stays a function, but as an operand it is the nearest number.
        self._rounded: dict[int, int] = {}
        self.zero, self.one = self.constant(0), self.constant(1)

    def constant(self, value: float) -> int:
        if value not in self._constants:
            self._constants[value] = self.number(written(value))
        return self._constants[value]

    def number(self, number: Number) -> int:
        return self._add(number, ())

    def indicator(self, atom: int) -> int:
        return self._add(Indicator(atom), (atom,))

    def apply(self, function: Function, operands: Sequence[int]) -> int:
        key = Applied(function, tuple(operands))
        if key not in self._applied:
            self._applied[key] = self._simplified(*key)
        return self._applied[key]

    def atoms_of(self, nodes: Iterable[int]) -> tuple[int, ...]:
        return tuple({atom: None for node in nodes for atom in self.atoms[node]})

    def replaced(self, roots: Iterable[int], by_atom: Mapping[int, int]) -> tuple[int, ...]:
        """The roots with other nodes in place of some atoms."""
        done: dict[int, int] = {}

        def visit(number: int) -> int:
            if number not in done:
                node = self.nodes[number]
                if isinstance(node, Applied):
                    done[number] = self.apply(node.function, [visit(k) for k in node.operands])
                else:
                    done[number] = by_atom.get(node[0], number) if self.atoms[number] else number
            return done[number]

        return tuple(map(visit, roots))

    def _simplified(self, function: Function, operands: tuple[int, ...]) -> int:
        if function in (ONLY, PROBABILITY):
            return operands[0]
        if function == MEAN:
            over = Function("over", (max(1, len(operands)),))
            return self.apply(over, [self.apply(SUM, operands)])
        if function == WEIGHED and operands[0] in (self.one, self.zero):
            return operands[1] if operands[0] == self.one else operands[2]
        if function in (SUM, PRODUCT):
            neutral = self.zero if function == SUM else self.one
            operands = tuple([operand for operand in operands if operand != neutral])
            if len(operands) == 1:
                return operands[0]
        if not self._rounded.keys().isdisjoint(operands):
            return self.apply(function, [self._rounded.get(k, k) for k in operands])
        if function == PRODUCT and self.zero in operands:
            return self.zero
        constants = [node for k in operands if isinstance(node := self.nodes[k], Number)]
        if len(constants) == len(operands) and function.name != UNKNOWN:
            number = self.number(Number(*map(float, evaluate(function, constants))))
            if faint_odds(function, constants) is None:
                return number
            self._rounded[faint := self._add(Applied(function, operands), ())] = number
            return faint
        number = self._add(Applied(function, operands), self.atoms_of(operands))
        if function.name == UNKNOWN or not self.unknown.isdisjoint(operands):
            self.unknown.add(number)
        return number

    def _add(self, node: Node, atoms: tuple[int, ...]) -> int:
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            self.atoms.append(atoms)
        return number
