"""What the methods of a model do in the child process.

Most import their tasks there, so that numpy starts with one thread and the caller loads no engine.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cprbn.api.asking import Asking
from cprbn.api.languages.reading import Reading
from cprbn.export.tree import Tree
from cprbn.limits import Limits
from cprbn.plan.jobs import Method
from cprbn.program.rules import Program
from cprbn.tasks.marginals import Answer
from cprbn.tasks.question import Question, pose
from cprbn.tasks.results import Explanation, MostProbable, Sample

if TYPE_CHECKING:
    from cprbn.api.cases import Case
    from cprbn.tasks.repeated.cases import Outcome
    from cprbn.tasks.repeated.memory import Memory


_MOST_MEMORIES = 4


class Kept:
    """What a child process holds between queries."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.memories: dict[object, Memory] = {}  # by what was asked, the latest last


def perform[T](task: Callable[..., T], asking: Asking, limits: Limits, reading: Reading) -> T:
    return task(pose(*_read(reading, asking)), limits=limits)


def query_again(method: Method, asking: Asking, limits: Limits, kept: Kept) -> Answer:
    from cprbn.tasks.repeated.memory import Memory

    asked = (asking.queries, asking.do)
    memory = kept.memories.pop(asked, Memory())
    kept.memories[asked] = memory
    if len(kept.memories) > _MOST_MEMORIES:
        del kept.memories[next(iter(kept.memories))]
    program = pose(*_read(kept.reading, asking))
    count, tunable = len(asking.evidence), bool(asking.parameters)
    return memory.marginals(program, count, method, limits, tunable)


def cases(
    rows: Sequence[Case],
    count: int,
    method: Method,
    asking: Asking,
    limits: Limits,
    reading: Reading,
) -> list[Outcome]:
    from cprbn.tasks.repeated.cases import answer_cases

    return answer_cases(*_read(reading, asking), count, rows, method, limits)


def sample(
    program: Program, limits: Limits, count: int, seed: int | None, approximate: bool
) -> Sample:
    from cprbn.tasks.sample import sample

    return sample(program, count, seed, approximate, limits)


def mpe(program: Program, limits: Limits) -> MostProbable:
    from cprbn.tasks.mpe import mpe

    return mpe(program, limits)


def explain(program: Program, limits: Limits) -> dict[str, Explanation]:
    from cprbn.tasks.explanation.explain import explain

    return explain(program, limits)


def tree(
    program: Program,
    limits: Limits,
    path: Path | None,
    max_nodes: int,
    relevant: bool,
    marked: bool,
) -> tuple[Tree, str]:
    """The tree, and the text for the file if there is one."""
    from cprbn.tasks.tree import execution_tree, picture

    found = execution_tree(program, limits, max_nodes, relevant, marked)
    return found, picture(found, path.suffix.lower()) if path else ""


def translate(program: Program, limits: Limits) -> str:
    from cprbn.export.problog.translate import translate

    return translate(program)


def _read(reading: Reading, asking: Asking) -> tuple[Program, Question]:
    program, question = reading.program(asking)
    return program, question._replace(
        counterfactual=asking.counterfactual, must_lift=asking.must_lift
    )
