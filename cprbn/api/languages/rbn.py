"""A relational Bayesian network as a model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cprbn import progress
from cprbn.api.asking import Asking
from cprbn.api.languages.rbn_lexicon import NetworkLexicon, spelt_literal
from cprbn.api.languages.reading import Spelling
from cprbn.errors import InputError, Source
from cprbn.program.formulas import Functions
from cprbn.program.rules import Program
from cprbn.rbn.meaning.combinations import check_functions
from cprbn.rbn.meaning.resolve import Network, resolve
from cprbn.rbn.read.files import Written, read_network
from cprbn.rbn.read.parser import parse_literal
from cprbn.rbn.translate.asking import asked, settled, settled_by, unlisted
from cprbn.rbn.translate.checks import check_on_domain
from cprbn.rbn.translate.program import program_of
from cprbn.tasks.lifting import some_true_instances
from cprbn.tasks.question import Question


class RelationalNetwork(NamedTuple):
    written: Written
    functions: Functions
    paths: Sequence[Path]

    def files(self) -> set[Path]:
        return set(self.paths)

    def lexicon(self) -> NetworkLexicon:
        return NetworkLexicon(self.written, self.functions)

    def spelling(self) -> Spelling:
        return spelt_literal

    def program(self, asking: Asking) -> tuple[Program, Question]:
        progress.report("translating the network")
        written = self.written
        network = resolve(written, asking.parameters, self.functions)
        _check_parameters(network, asking.parameters)
        vocabulary = network.vocabulary
        queries = [parse_literal(place.source) for place in asking.queries] or written.queries
        reads = [asked(query, vocabulary) for query in queries]
        evidence = [settled(literal, vocabulary) for literal in written.evidence]
        evidence += list(unlisted(written.signatures.values(), evidence, vocabulary))
        evidence += [settled_by(*literal, vocabulary) for literal in asking.evidence]
        forced = [settled_by(*literal, vocabulary) for literal in asking.do]
        check_on_domain(network, some_true_instances)
        return program_of(network, reads, evidence, forced), Question()


def read_rbn(
    model: Source, paths: Sequence[Path], data: Sequence[Path], functions: Functions
) -> RelationalNetwork:
    check_functions(functions)
    written = read_network(model, data)
    resolve(written, {}, functions)  # for its errors
    return RelationalNetwork(written, dict(functions), paths)


def check_known(given: Iterable[str], parameters: Collection[str]) -> None:
    for name in (name for name in given if name not in parameters):
        known = ", ".join(parameters) or "none"
        raise InputError(f"the network has no parameter {name}", advice=f"It has {known:.500}.")


def _check_parameters(network: Network, values: Mapping[str, float]) -> None:
    check_known(values, network.parameters)
    if unset := [word for name, word in network.parameters.items() if name not in values]:
        names = ", ".join(word.text for word in unset[:20]) + ", ..." * (len(unset) > 20)
        raise InputError(
            f"no value is set for {names}",
            unset[0].place,
            f"Set each parameter, as in  --set {unset[0].text[1:]}=0.5",
        )
