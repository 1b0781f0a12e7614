"""Our answers beside stock ProbLog's."""

from collections.abc import Callable
from typing import NamedTuple

from cprbn.errors import Error
from cprbn.limits import Limits
from cprbn.program.rules import Program
from cprbn.tasks.marginals import Answer


class Row(NamedTuple):
    atom: str
    ours: float
    problog: float | None
    agrees: bool


class Comparison(NamedTuple):
    rows: list[Row]
    source: str  # what ProbLog ran: "file" or "translation"
    failure: Error | None  # why ProbLog gave no answer

    @property
    def agrees(self) -> bool:
        return self.failure is None and all(row.agrees for row in self.rows)


def stock_answer(program: Program, limits: Limits) -> tuple[dict[str, float], str]:
    """Runs in the child process."""
    raise NotImplementedError


def compare(
    ours: Answer, theirs: Callable[[Limits], tuple[dict[str, float], str]], limits: Limits
) -> Comparison:
    """`theirs` runs `stock_answer` in a child process under the limits given to it."""
    raise NotImplementedError
