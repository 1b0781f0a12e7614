"""Loading a model, and the questions that it answers."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cprbn.api.asking import Literals, read_question
from cprbn.api.network import check_form, clause_files, network_suffix
from cprbn.api.results import Marginals
from cprbn.api.worker import isolated
from cprbn.cplogic.reader import SUFFIXES, read_program
from cprbn.errors import InputError, Source
from cprbn.files import check_destination, read_source, write_whole
from cprbn.limits import Limits, deep_terms
from cprbn.plan.jobs import ENGINES, SPLITS, Method
from cprbn.program.rules import Program
from cprbn.tasks.marginals import marginals
from cprbn.tasks.question import Question, pose
from cprbn.tasks.report import Plan, plan

if TYPE_CHECKING:
    from cprbn.tasks.crosscheck import Comparison
    from cprbn.tasks.network import NetworkNames

T = TypeVar("T")
Queries = str | Iterable[str]


def load(path: str | PathLike[str], *data: str | PathLike[str]) -> "Model":
    """Read a model from a file. Data files add clauses to it."""
    paths = [Path(name) for name in (path, *data)]
    for file in paths:
        if file.suffix.lower() not in SUFFIXES:
            raise InputError(f"{file}: a theory's file must end in {' or '.join(SUFFIXES)}")
    with deep_terms():
        return Model(read_program((read_source(file), file) for file in paths), paths)


def parse(text: str, language: str = "cpl") -> "Model":
    """Read a model from text."""
    if f".{language}" not in SUFFIXES:
        raise InputError(f"the language must be 'cpl', not {language!r}")
    with deep_terms():
        return Model(read_program([(Source("<text>", text.removeprefix("\ufeff")), None)]))


class Model:
    """A theory that has been read. Made by `load` or `parse`.

    Each method takes the same question. `queries` replace the model's own, `evidence` adds to the
    model's own, and `do` forces atoms. `time_limit` is in seconds and `memory_limit` in gigabytes.
    """

    def __init__(self, program: Program, files: Iterable[Path] = ()) -> None:
        self._program = program
        self._files = [file.absolute() for file in files]

    def query(
        self,
        *queries: Queries,
        evidence: Literals = (),
        do: Literals = (),
        engine: str = "auto",
        split: str = "auto",
        time_limit: float | None = None,
        memory_limit: float | None = None,
    ) -> Marginals:
        """The probability of each instance of each query."""
        task = partial(marginals, method=_method(engine, split))
        return Marginals(self._run(task, queries, evidence, do, Limits(time_limit, memory_limit)))

    def plan(
        self,
        *queries: Queries,
        evidence: Literals = (),
        do: Literals = (),
        engine: str = "auto",
        split: str = "auto",
        time_limit: float | None = None,
        memory_limit: float | None = None,
    ) -> Plan:
        """The question's sizes and predicted costs, without inference."""
        task = partial(plan, method=_method(engine, split))
        return self._run(task, queries, evidence, do, Limits(time_limit, memory_limit))

    def translate(
        self,
        *queries: Queries,
        evidence: Literals = (),
        do: Literals = (),
        time_limit: float | None = None,
        memory_limit: float | None = None,
    ) -> str:
        """The model and the question as a program for stock ProbLog."""
        return self._run(_translate, queries, evidence, do, Limits(time_limit, memory_limit))

    def crosscheck(
        self,
        *queries: Queries,
        evidence: Literals = (),
        do: Literals = (),
        time_limit: float | None = None,
        memory_limit: float | None = None,
    ) -> "Comparison":
        """Our answers beside stock ProbLog's. The limits hold for each of the two."""
        from cprbn.tasks.crosscheck import compare, stock_answer

        limits = Limits(time_limit, memory_limit)
        ours = self._run(partial(marginals, method=Method()), queries, evidence, do, limits)
        return compare(ours, partial(self._run, stock_answer, queries, evidence, do), limits)

    def network(
        self,
        *queries: Queries,
        output: str | PathLike[str],
        form: str = "original",
        evidence: Literals = (),
        do: Literals = (),
        time_limit: float | None = None,
        memory_limit: float | None = None,
    ) -> "NetworkNames":
        """Write the question's Bayesian network to a .net, .bif, .dot or .svg file."""
        from cprbn.tasks.network import export_network

        path = Path(output)
        check_form(form)
        task = partial(export_network, suffix=network_suffix(path), form=form)
        check_destination(path, [*self._files, *clause_files(self._program)])
        text, names = self._run(task, queries, evidence, do, Limits(time_limit, memory_limit))
        write_whole(path, text)
        return names

    def _run(
        self,
        task: Callable[..., T],
        queries: Iterable[Queries],
        evidence: Literals,
        do: Literals,
        limits: Limits,
    ) -> T:
        texts = [q for some in queries for q in ([some] if isinstance(some, str) else some)]
        with deep_terms():
            question = read_question(texts, evidence, do)
        return isolated(partial(_perform, task, self._program, question, limits), limits)


def _method(engine: str, split: str) -> Method:
    for name, value, options in (("engine", engine, ENGINES), ("split", split, SPLITS)):
        if value not in options:
            raise InputError(f"the {name} must be one of {', '.join(options)}, not {value!r}")
    if split == "rank-one" and engine not in ("auto", "native"):
        raise InputError(f"the {engine} engine cannot take the signed terms of a rank-one split")
    return Method(engine, split)


def _perform(task: Callable[..., T], program: Program, question: Question, limits: Limits) -> T:
    return task(pose(program, question), limits=limits)


def _translate(program: Program, limits: Limits) -> str:
    from cprbn.export.problog.translate import translate

    return translate(program)
