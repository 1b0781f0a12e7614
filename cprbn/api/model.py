"""A model, and the questions that it answers."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cprbn.api.asking import Asking, Options, Queries, asking_of, limits_of
from cprbn.api.languages import Reading
from cprbn.api.network import check_form, network_suffix
from cprbn.api.results import Marginals, Worlds
from cprbn.api.tree import DEFAULT_NODES, check_tree, drawn_tree
from cprbn.api.worker import isolated
from cprbn.errors import InputError
from cprbn.files import check_destination, write_whole
from cprbn.limits import Limits
from cprbn.plan.jobs import ENGINES, SPLITS, Method
from cprbn.program.rules import Program
from cprbn.tasks.marginals import marginals
from cprbn.tasks.question import pose
from cprbn.tasks.report import Plan, plan

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cprbn.export.tree import Tree
    from cprbn.tasks.crosscheck import Comparison
    from cprbn.tasks.findings import Explanation, MostProbable
    from cprbn.tasks.network import NetworkNames

T = TypeVar("T")


class Model:
    """A model that has been read. Made by `load` or `parse`.

    Each method takes the same question. `queries` replace the model's own, `evidence` adds to the
    model's own, and `do` forces atoms. With `counterfactual`, the evidence is about the world in
    which they are not forced. `time_limit` is in seconds and `memory_limit` in gigabytes.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def query(
        self,
        *queries: Queries,
        engine: str = "auto",
        split: str = "auto",
        approximate: bool = False,
        **options: "Unpack[Options]",
    ) -> Marginals:
        """The probability of each instance of each query."""
        task = partial(marginals, method=_method(engine, split, approximate))
        return Marginals(self._run(task, queries, options))

    def plan(
        self,
        *queries: Queries,
        engine: str = "auto",
        split: str = "auto",
        **options: "Unpack[Options]",
    ) -> Plan:
        """The question's sizes and predicted costs, without inference."""
        return self._run(partial(plan, method=_method(engine, split)), queries, options)

    def sample(
        self,
        *queries: Queries,
        count: int = 10,
        seed: int | None = None,
        approximate: bool = False,
        **options: "Unpack[Options]",
    ) -> Worlds:
        """Worlds drawn at random, given the evidence."""
        task = partial(_sample, count=count, seed=seed, approximate=approximate)
        return self._run(task, queries, options)

    def mpe(self, *queries: Queries, **options: "Unpack[Options]") -> "MostProbable":
        """The most probable joint values of the query atoms, with all else summed out."""
        return self._run(_mpe, queries, options)

    def explain(self, *queries: Queries, **options: "Unpack[Options]") -> "dict[str, Explanation]":
        """For each query, the outcomes behind it and its derivatives, or why it cannot hold."""
        _refuse_counterfactual("explain", options)
        return self._run(_explain, queries, options)

    def tree(
        self,
        *queries: Queries,
        output: str | PathLike[str] | None = None,
        max_nodes: int = DEFAULT_NODES,
        relevant: bool = False,
        **options: "Unpack[Options]",
    ) -> "Tree":
        """The execution model, with the leaves marked in which the given queries hold.

        `output` is a .dot or .svg file to draw it in. With `relevant`, it has only the events that
        the question depends on.
        """
        _refuse_counterfactual("tree", options)
        asking, path = asking_of(queries, options), None if output is None else Path(output)
        check_tree(max_nodes, path)
        if path:
            check_destination(path, self._reading.files())
        task = partial(
            drawn_tree,
            path=path,
            max_nodes=max_nodes,
            relevant=relevant,
            marked=bool(asking.queries),
        )
        tree, text = self._isolated(task, asking, limits_of(options))
        if path:
            write_whole(path, text)
        return tree

    def translate(self, *queries: Queries, **options: "Unpack[Options]") -> str:
        """The model and the question as a program for stock ProbLog."""
        return self._run(_translate, queries, options)

    def crosscheck(self, *queries: Queries, **options: "Unpack[Options]") -> "Comparison":
        """Our answers beside stock ProbLog's. The limits hold for each of the two."""
        from cprbn.tasks.crosscheck import compare, stock_answer

        asking, limits = asking_of(queries, options), limits_of(options)
        ours = self._isolated(partial(marginals, method=Method()), asking, limits)
        return compare(ours, partial(self._isolated, stock_answer, asking), limits)

    def network(
        self,
        *queries: Queries,
        output: str | PathLike[str],
        form: str = "original",
        relations: bool = False,
        **options: "Unpack[Options]",
    ) -> "NetworkNames":
        """Write the question's Bayesian network to a .net, .bif, .dot or .svg file.

        With `relations`, draw the graph of a relational Bayesian network's relations instead.
        """
        from cprbn.tasks.network import export_network, export_relations

        path = Path(output)
        check_form(form)
        suffix = network_suffix(path, drawn=relations)
        task = partial(
            export_relations if relations else partial(export_network, form=form), suffix=suffix
        )
        check_destination(path, self._reading.files())
        text, names = self._run(task, queries, options)
        write_whole(path, text)
        return names

    def _run(self, task: Callable[..., T], queries: Iterable[Queries], options: Options) -> T:
        return self._isolated(task, asking_of(queries, options), limits_of(options))

    def _isolated(self, task: Callable[..., T], asking: Asking, limits: Limits) -> T:
        return isolated(partial(_perform, task, self._reading, asking, limits), limits)


def _method(engine: str, split: str, approximate: bool = False) -> Method:
    for name, value, options in (("engine", engine, ENGINES), ("split", split, SPLITS)):
        if value not in options:
            raise InputError(f"the {name} must be one of {', '.join(options)}, not {value!r}")
    if split == "rank-one" and engine not in ("auto", "native", "lifted"):
        raise InputError(f"the {engine} engine cannot take the signed terms of a rank-one split")
    return Method(engine, split, approximate)


def _perform(task: Callable[..., T], reading: Reading, asking: Asking, limits: Limits) -> T:
    program, question = reading.program(asking)
    return task(
        pose(program, question._replace(counterfactual=asking.counterfactual)), limits=limits
    )


def _refuse_counterfactual(command: str, options: Options) -> None:
    if options.get("counterfactual"):
        raise InputError(f"{command} is about one world, and cannot take a counterfactual")


# These import their tasks in the child process, so that numpy starts there with one thread.
def _sample(
    program: Program, limits: Limits, count: int, seed: int | None, approximate: bool
) -> Worlds:
    from cprbn.tasks.sample import sample

    return Worlds(sample(program, count, seed, approximate, limits))


def _mpe(program: Program, limits: Limits) -> "MostProbable":
    from cprbn.tasks.mpe import mpe

    return mpe(program, limits)


def _explain(program: Program, limits: Limits) -> "dict[str, Explanation]":
    from cprbn.tasks.explain import explain

    return explain(program, limits)


def _translate(program: Program, limits: Limits) -> str:
    from cprbn.export.problog.translate import translate

    return translate(program)
