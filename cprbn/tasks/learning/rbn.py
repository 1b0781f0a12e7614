"""A relational Bayesian network and its cases as a problem."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cprbn.errors import Place
from cprbn.program.rules import Query
from cprbn.rbn.meaning.formulas import Read
from cprbn.rbn.meaning.resolve import Network
from cprbn.rbn.read.files import Written
from cprbn.rbn.read.records import Record
from cprbn.rbn.read.syntax import Combination, Parameter, Word
from cprbn.rbn.translate.asking import Stated, settled, settled_by, unlisted
from cprbn.rbn.translate.checks import check_on_domain
from cprbn.rbn.translate.program import program_of
from cprbn.tasks.learning.problem import Case, Dataset, Rows
from cprbn.tasks.lifting import some_true_instances

Texts = Sequence[tuple[Place, bool]]  # literals as a caller gave them


class Observations(NamedTuple):
    """All that is observed on one domain."""

    records: Mapping[str, Record]  # by name
    rows: Rows
    evidence: Texts  # in every case
    do: Texts


def dataset_of(written: Written, network: Network, observed: Observations) -> Dataset:
    vocabulary = network.vocabulary

    def literal(stated: Stated) -> int:
        number = numbers.setdefault(stated.read, len(numbers) + 1)
        return number if stated.holds else -number

    numbers: dict[Read, int] = {}
    common = [settled(seen, vocabulary) for seen in written.evidence]
    common += [settled_by(*text, vocabulary) for text in observed.evidence]
    columns = [settled_by(text, True, vocabulary) for text in observed.rows.texts]
    cases = observed.rows.renumbered(list(map(literal, columns)))
    for name, (data, weight, place) in observed.records.items():
        seen = [
            settled(x, vocabulary)
            for x in data.observed
            if x.atom.name.text in vocabulary.relations
        ]
        seen += list(unlisted(data.signatures, [*common, *seen], vocabulary))
        cases.append(Case(tuple(map(literal, seen)), name, place, weight))
    check_on_domain(network, some_true_instances)
    stated = [*(Stated(read, True) for read in numbers), *common]
    program = program_of(
        network, [], stated, [settled_by(*text, vocabulary) for text in observed.do]
    )
    queries = tuple(Query(x.goal, (), x.place) for x in program.evidence[: len(numbers)])
    return Dataset(
        program._replace(queries=queries, evidence=program.evidence[len(numbers) :]), cases
    )


def parameter_uses(written: Written) -> Iterator[Word]:
    """Each #p and $w in the text."""
    pending: list[Any] = [definition.formulas for definition in written.definitions]
    while pending:
        part = pending.pop()
        if isinstance(part, Parameter):
            yield part.word
        elif isinstance(part, tuple) and not isinstance(part, Word):
            pending += part
        if isinstance(part, Combination):
            yield from (word for word in part.arguments if word.text.startswith(("#", "$")))
