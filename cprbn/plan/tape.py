"""Numbers that remember how the planner combined them, so that a plan can take other numbers.

The planner only adds and multiplies chances. With each step on a tape, playing it forwards gives
the tables for new chances, and playing it backwards carries derivatives from tables to events.
"""

from collections.abc import Iterable, Sequence


class Traced(float):
    """Any operation but + and * gives a plain float, which is then taken for a constant."""

    __slots__ = ("position", "tape")
    position: int
    tape: Tape

    def __add__(self, other: float) -> float:
        return self.tape.record(float.__add__(self, other), False, self, other)

    def __mul__(self, other: float) -> float:
        return self.tape.record(float.__mul__(self, other), True, self, other)

    __radd__, __rmul__ = __add__, __mul__


class Tape:
    """The inputs come first."""

    def __init__(self) -> None:
        self._values: list[float] = []
        self._steps: list[tuple[int, bool, int, int]] = []  # a result, if a product, its operands

    def number(self, value: float) -> Traced:
        traced = Traced(value)
        traced.tape, traced.position = self, len(self._values)
        self._values.append(float(value))
        return traced

    def positions(self, numbers: Iterable[float]) -> list[int]:
        """A constant is given one."""
        return [(n if isinstance(n, Traced) else self.number(n)).position for n in numbers]

    def record(self, value: float, is_product: bool, left: float, right: float) -> Traced:
        first, second = self.positions((left, right))
        result = self.number(value)
        self._steps.append((result.position, is_product, first, second))
        return result

    def forwards(self, inputs: Sequence[float]) -> list[float]:
        """The value at each position."""
        values = [*inputs, *self._values[len(inputs) :]]
        for result, is_product, a, b in self._steps:
            values[result] = values[a] * values[b] if is_product else values[a] + values[b]
        return values

    def backwards(self, values: Sequence[float], slopes: list[float]) -> None:
        """Add to the derivative in each position what it does through later ones."""
        for result, is_product, a, b in reversed(self._steps):
            for own, other in ((a, b), (b, a)):
                if not is_product:
                    slopes[own] += slopes[result]
                elif values[other]:  # the slope in a 0 can overflow, and must not spread as NaN
                    slopes[own] += slopes[result] * values[other]
