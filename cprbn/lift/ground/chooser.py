"""Write choices among atoms, some of which may be too unlikely for a double."""

import math
from collections.abc import Mapping

from cprbn.ground.formulas.functions import log_sum
from cprbn.ground.formulas.writer import Writer
from cprbn.ground.theory import Event, Literals, definition

_RUNG = 230.0  # the log of a coin that is rare, and still far from underflow


class Chooser:
    def __init__(self, writer: Writer, depth: float) -> None:
        """It leaves out what is less likely than exp(-depth). `cut` is the likeliest such log."""
        self.writer, self._depth = writer, depth
        self.cut = -math.inf
        self._ladder: list[int] = []  # shared, as the choices exclude each other

    def choose(self, body: Literals, logs: Mapping[int, float]) -> None:
        writer, total = self.writer, log_sum(list(logs.values()))
        logs = {atom: log - total for atom, log in logs.items()}
        self.cut = max([self.cut, *(log for log in logs.values() if log < -self._depth)])
        rare = {atom: log for atom, log in logs.items() if -self._depth <= log < -2 * _RUNG}
        usual = {
            a: math.exp(log) for a, log in logs.items() if log >= -self._depth and a not in rare
        }
        if rare:
            candidates, taken = writer.exclusive_atoms(len(rare)), writer.atom()
            writer.events.append(Event(tuple(candidates), (1 / len(rare),) * len(rare), 0.0, body))
            for candidate, (atom, log) in zip(candidates, rare.items()):
                rungs, rest = divmod(-log - math.log(len(rare)), _RUNG)
                chosen, condition = writer.atom(), (candidate, self._rung(int(rungs)))
                writer.events.append(
                    Event((chosen,), (math.exp(-rest),), -math.expm1(-rest), condition)
                )
                writer.events += [definition(atom, (chosen,)), definition(taken, (chosen,))]
            body = (*body, -taken)
        writer.events.append(Event(tuple(usual), tuple(usual.values()), 0.0, body))

    def _rung(self, count: int) -> int:
        """An atom that needs so many rare coins in a row."""
        ladder = self._ladder
        while len(ladder) < count:
            ladder.append(self.writer.atom())
            self.writer.events.append(
                Event((ladder[-1],), (math.exp(-_RUNG),), 1.0, tuple(ladder[-2:-1]))
            )
        return ladder[count - 1]
