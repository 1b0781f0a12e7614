"""A network and a question as one core program."""

from collections.abc import Iterator, Sequence

from cprbn.errors import InputError, Place
from cprbn.program.rules import Observation, Program, Query, Rule
from cprbn.program.terms import Var, predicate, variables
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.describe import dependences
from cprbn.rbn.meaning.resolve import Network
from cprbn.rbn.meaning.sorts import head_types
from cprbn.rbn.translate.algebra import negation
from cprbn.rbn.translate.asking import Stated
from cprbn.rbn.translate.bodies import Context, with_readable_variables
from cprbn.rbn.translate.chances import Translator
from cprbn.rbn.translate.domain import Domain
from cprbn.rbn.translate.names import Names
from cprbn.rbn.translate.simplify import simplified


class Translation:
    """Rules as they are written, and all that they need."""

    def __init__(self, network: Network, place: Place) -> None:
        self.names = Names(network.vocabulary)
        self._domain = Domain(
            network.vocabulary.objects, self.names, place._replace(end=place.start)
        )
        self.translator = Translator(self.names, self._domain)

    def program(self) -> Program:
        helpers, domain = frozenset(self.names.helpers), self._domain
        return Program(
            rules=(*self.translator.rules, *domain.rules),
            declared=helpers | domain.declared,
            unlisted=helpers | domain.declared,
            label=self.names.labels,
            causal=False,
            hidden=helpers,
        )


def program_of(
    network: Network,
    queries: Sequence[f.Read],
    evidence: Sequence[Stated],
    forced: Sequence[Stated],
) -> Program:
    """With no query, every atom is asked for."""
    if not network.definitions:
        return Program((), causal=False)
    translation = Translation(network, network.definitions[0].place)
    names, heads = translation.names, set()
    _check_forced(forced, names)
    for defined in network.definitions:
        _define(defined, [x for x in forced if x.read.relation is defined.relation], translation)
        relation, value = defined.relation, next(iter(defined.relation.values), None)
        heads.add(predicate(names.uncertain(relation, defined.variables, value)))
    reads = queries or [f.Read(d.relation, d.variables, None, d.place) for d in network.definitions]
    asked = tuple(query for read in reads for query in _queries(read, translation))
    observed = tuple(
        Observation(
            names.uncertain(r.relation, r.arguments, r.value), str(holds).lower(), (), r.place
        )
        for r, holds in evidence
    )
    program = translation.program()
    return program._replace(
        queries=asked,
        evidence=observed,
        declared=program.declared | heads,
        dependences=tuple(dependences(network.definitions)),
    )


def _check_forced(forced: Sequence[Stated], names: Names) -> None:
    first: dict[object, Stated] = {}
    for stated in forced:
        read = stated.read
        label = names.labels(names.uncertain(read.relation, read.arguments, read.value))
        if read.value is not None and not stated.holds:
            raise InputError(f"~{label} does not say which value to force", read.place)
        if first.setdefault((read.relation, read.arguments), stated) != stated:
            raise InputError(f"{label} is forced in two ways", read.place)


def _define(defined: f.Defined, forced: Sequence[Stated], translation: Translation) -> None:
    (relation, variables, formulas, place), translator = defined, translation.translator
    translator.define(relation.name.lower(), place)
    context = Context((), variables).under(*head_types(defined))
    for read, holds in dict.fromkeys(forced):
        same = f.all_of(f.Same(pair) for pair in zip(variables, read.arguments))
        context = context.under(negation(same))
        if holds:
            atom = translation.names.uncertain(relation, read.arguments, read.value)
            translator.cause(atom, Context(()), f.TRUE)
    heads = [translation.names.uncertain(relation, variables, v) for v in relation.values or [None]]
    if relation.values:
        translator.softmax(heads, context, [simplified(score) for score in formulas])
    else:
        translator.cause(heads[0], context, simplified(formulas[0]))


def _queries(read: f.Read, translation: Translation) -> Iterator[Query]:
    """A `_` ranges over its type, so that atoms which cannot hold are listed too."""
    relation, pairs = read.relation, zip(read.relation.types, read.arguments)
    types = [f.Given(sort, (x,)) for sort, x in pairs if sort and isinstance(x, Var)]
    context = Context((), tuple(variables(read.arguments))).under(*types)
    body = translation.translator.bodies.body(context, {})
    for value in [read.value] if read.value or not relation.values else relation.values:
        goal = translation.names.uncertain(relation, read.arguments, value)
        rule = with_readable_variables(Rule((goal,), body))
        yield Query(rule.heads[0], rule.body, read.place)
