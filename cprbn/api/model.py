"""A model, and the questions that it answers."""

from __future__ import annotations  # or `inspect.signature` needs the names that load lazily

import weakref
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from cprbn.api import performing
from cprbn.api.arguments import (
    DEFAULT_NODES,
    check_form,
    check_tree,
    method_of,
    network_suffix,
    refuse_counterfactual,
)
from cprbn.api.asking import Asking, Options, Queries, asking_of, limits_of
from cprbn.api.isolation.parent import Work, dismiss, isolated
from cprbn.api.languages.reading import Lexicon, Reading
from cprbn.api.results.case_answers import CaseAnswers
from cprbn.api.results.comparison import Comparison
from cprbn.api.results.explanations import Explanations
from cprbn.api.results.learned import Learned
from cprbn.api.results.marginals import Marginals
from cprbn.api.results.most_probable import MostProbable
from cprbn.api.results.network import Network
from cprbn.api.results.plan import Plan
from cprbn.api.results.tree import Tree
from cprbn.api.results.worlds import Worlds
from cprbn.files import check_destination, write_whole
from cprbn.limits import Limits, deep_terms
from cprbn.plan.jobs import Method
from cprbn.tasks.learning.problem import Search
from cprbn.tasks.marginals import marginals
from cprbn.tasks.plan import plan

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from cprbn.api.cases import CaseData


class Model:
    """A model that has been read. Made by `load` or `parse`.

    Each method takes the same question. `queries` replace the model's own, `evidence` adds to the
    model's own, and `do` forces atoms. With `counterfactual`, the evidence is about the world in
    which they are not forced. `time_limit` is in seconds and `memory_limit` in gigabytes.
    """

    def __init__(self, reading: Reading, reuse: bool = True) -> None:
        self._reading, self._reuse, self._spelling = reading, reuse, reading.spelling()
        self._kept = performing.Kept(reading)  # also the key of the process that holds it
        weakref.finalize(self, dismiss, self._kept)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._reading, self._reuse)

    def close(self) -> None:
        """Give back the process that holds the compiled model. A later query starts another."""
        dismiss(self._kept)

    def query(
        self,
        *queries: Queries,
        engine: str = "auto",
        split: str = "auto",
        approximate: bool = False,
        executor: Executor | None = None,
        **options: Unpack[Options],
    ) -> Marginals:
        """The probability of each instance of each query."""
        method = method_of(engine, split, approximate)
        asking, limits = asking_of(queries, options, engine), limits_of(options)
        if asking.counterfactual or not self._reuse:
            task = partial(marginals, method=method)
            return Marginals(self._isolated(task, asking, limits, executor), self._spelling)
        again = partial(performing.query_again, method, asking, limits)
        answer = isolated(Work(again, self._kept, executor, key=self._kept), limits)
        return Marginals(answer, self._spelling)

    def query_cases(
        self,
        cases: CaseData,
        *queries: Queries,
        engine: str = "auto",
        split: str = "auto",
        executor: Executor | None = None,
        **options: Unpack[Options],
    ) -> CaseAnswers:
        """The same under each row of evidence in a CSV file, a DataFrame or some mappings."""
        from cprbn.api.cases import is_frame, read_cases

        method = method_of(engine, split)
        asking, limits = asking_of(queries, options, engine), limits_of(options)
        with deep_terms():
            literals, rows, table, _ = read_cases(cases, self._reading)
        asking = asking._replace(evidence=(*asking.evidence, *((at, True) for at in literals)))
        task = partial(performing.cases, rows, len(literals), method, asking, limits)
        outcomes = isolated(Work(task, self._reading, executor), limits)
        return CaseAnswers(
            outcomes, table, cases.index if is_frame(cases) else None, self._spelling
        )

    def plan(
        self,
        *queries: Queries,
        engine: str = "auto",
        split: str = "auto",
        **options: Unpack[Options],
    ) -> Plan:
        """The question's sizes and predicted costs, without inference."""
        task = partial(plan, method=method_of(engine, split))
        return Plan(*self._isolated(task, asking_of(queries, options, engine), limits_of(options)))

    def sample(
        self,
        *queries: Queries,
        count: int = 10,
        seed: int | None = None,
        approximate: bool = False,
        executor: Executor | None = None,
        **options: Unpack[Options],
    ) -> Worlds:
        """Worlds drawn at random, given the evidence."""
        task = partial(performing.sample, count=count, seed=seed, approximate=approximate)
        return Worlds(self._run(task, queries, options, executor), self._spelling)

    def mpe(self, *queries: Queries, **options: Unpack[Options]) -> MostProbable:
        """The most probable joint values of the query atoms, with all else summed out."""
        return MostProbable(*self._run(performing.mpe, queries, options))

    def explain(self, *queries: Queries, **options: Unpack[Options]) -> Explanations:
        """For each query, the outcomes behind it and its derivatives, or why it cannot hold."""
        refuse_counterfactual("explain", options)
        return Explanations(self._run(performing.explain, queries, options), self._spelling)

    def learn(
        self,
        cases: CaseData | None = None,
        *,
        inputs: str | Iterable[str] = (),
        output: str | PathLike[str] | None = None,
        data_output: str | PathLike[str] | None = None,
        seed: int = 0,
        restarts: int = 0,
        max_iterations: int = Search().max_iterations,
        **options: Unpack[Options],
    ) -> Learned:
        """The values of the unknown numbers that make the cases most likely."""
        from cprbn.api.learning.learn import learn

        refuse_counterfactual("learn", options)
        asking, limits = asking_of((), options), limits_of(options)
        search = Search(seed, restarts, max_iterations)
        return learn(self._reading, asking, cases, inputs, (output, data_output), search, limits)

    def tree(
        self,
        *queries: Queries,
        output: str | PathLike[str] | None = None,
        max_nodes: int = DEFAULT_NODES,
        relevant: bool = False,
        **options: Unpack[Options],
    ) -> Tree:
        """The execution model, with the leaves marked in which the given queries hold.

        `output` is a .dot or .svg file to draw it in. With `relevant`, it has only the events that
        the question depends on.
        """
        refuse_counterfactual("tree", options)
        asking, path = asking_of(queries, options), None if output is None else Path(output)
        check_tree(max_nodes, path)
        if path:
            check_destination(path, self._reading.files())
        task = partial(
            performing.tree,
            path=path,
            max_nodes=max_nodes,
            relevant=relevant,
            marked=bool(asking.queries),
        )
        tree, text = self._isolated(task, asking, limits_of(options))
        if path:
            write_whole(path, text)
        return Tree(*tree)

    def translate(self, *queries: Queries, **options: Unpack[Options]) -> str:
        """The model and the question as a program for stock ProbLog."""
        return self._run(performing.translate, queries, options)

    def crosscheck(self, *queries: Queries, **options: Unpack[Options]) -> Comparison:
        """Our answers beside stock ProbLog's. The limits hold for each of the two."""
        from cprbn.tasks.crosscheck import compare, stock_answer

        asking, limits = asking_of(queries, options), limits_of(options)
        ours = self._isolated(partial(marginals, method=Method()), asking, limits)
        return Comparison(*compare(ours, partial(self._isolated, stock_answer, asking), limits))

    def network(
        self,
        *queries: Queries,
        output: str | PathLike[str] | None = None,
        form: str = "original",
        relations: bool = False,
        **options: Unpack[Options],
    ) -> Network:
        """Draw the question's Bayesian network, or write it to a .net, .bif, .dot or .svg file.

        With `relations`, draw the graph of a relational Bayesian network's relations instead.
        """
        from cprbn.tasks.network import export_network, export_relations

        path = None if output is None else Path(output)
        check_form(form)
        suffix = network_suffix(path, drawn=relations) if path else ".svg"
        task = partial(
            export_relations if relations else partial(export_network, form=form), suffix=suffix
        )
        if path:
            check_destination(path, self._reading.files())
        text, names = self._run(task, queries, options)
        if path:
            write_whole(path, text)
        return Network(*names, text, suffix)

    def _run[T](
        self,
        task: Callable[..., T],
        queries: Iterable[Queries],
        options: Options,
        executor: Executor | None = None,
    ) -> T:
        return self._isolated(task, asking_of(queries, options), limits_of(options), executor)

    def _isolated[T](
        self,
        task: Callable[..., T],
        asking: Asking,
        limits: Limits,
        executor: Executor | None = None,
    ) -> T:
        work = partial(performing.perform, task, asking, limits)
        return isolated(Work(work, self._reading, executor), limits)


def lexicon_of(model: Model) -> Lexicon:
    """Its names, for the shell."""
    return model._reading.lexicon()
