"""What a relational Bayesian network has to learn, and from which cases."""

import math
from collections.abc import Sequence
from pathlib import Path

from cprbn.api.asking import Asking
from cprbn.api.languages.rbn import RelationalNetwork, check_known
from cprbn.errors import InputError
from cprbn.program.formulas import unknown
from cprbn.rbn.meaning import formulas as f
from cprbn.rbn.meaning.resolve import resolve
from cprbn.rbn.meaning.unknowns import Unknowns
from cprbn.rbn.read.data import NUMERIC
from cprbn.rbn.read.files import Written, read_data, together, usage_of
from cprbn.rbn.read.parser import parse_model
from cprbn.rbn.read.rdef import Domain, read_domains
from cprbn.rbn.read.records import records
from cprbn.rbn.read.syntax import Word
from cprbn.tasks.learning.filling import filled, numeral
from cprbn.tasks.learning.inputs import FittedInput, fitted_input
from cprbn.tasks.learning.problem import Dataset, Problem, Rows, Study, Unknown, with_cases
from cprbn.tasks.learning.rbn import Observations, dataset_of, parameter_uses

_BOUNDS = {"#": (0.0, 1.0), "$": (-math.inf, math.inf)}


def network_study(
    reading: RelationalNetwork, asking: Asking, rows: Rows, inputs: Sequence[str]
) -> Study:
    """With no parameter and no `inputs`, all numeric inputs of the .rdef are learnt."""
    uses = sorted(parameter_uses(reading.written), key=lambda word: word.place.start)
    unknowns = _parameters(uses, asking)
    parameters = {
        x.name: f.Applied(unknown(x.low, x.high), (f.Number(float(k)),))
        for k, x in enumerate(unknowns)
    }
    domains = _domains(reading)
    if rows.cases and domains[1:]:
        raise InputError(
            "the .rdef has several domains, and a table of cases can be about only one"
        )
    names = _inputs(*domains[0], inputs, by_default=not uses)
    fitted: list[FittedInput] = []
    datasets: list[Dataset] = []
    for number, (written, domain) in enumerate(domains, 1):
        suffix, own = f" in domain {number}" * bool(domains[1:]), {}
        for name in names if domain else ():
            assert domain
            own[name] = fitted_input(written.inputs[name], domain, len(unknowns))
            unknowns += own[name].unknowns(suffix)
        fitted += own.values()
        written = written._replace(
            inputs=written.inputs | {n: x.numbered() for n, x in own.items()}
        )
        symbols = Unknowns(parameters, {name: unknown(*x.bounds) for name, x in own.items()})
        network = resolve(written, asking.parameters, reading.functions, symbols)
        cases = {f"case {k}{suffix}": x for k, x in enumerate(records(domain) if domain else (), 1)}
        observed = Observations(cases, rows, asking.evidence, asking.do)
        datasets.append(dataset_of(written, network, observed))
    if not unknowns:
        advice = (
            "It learns each #p and $w that is not set, and the numeric inputs named by --input."
        )
        raise InputError("the network has nothing to learn", advice=advice)

    def texts(values: Sequence[float | None]) -> list[str]:
        numbers = {**asking.parameters, **dict(zip(parameters, values))}
        changes = [(w.place, numeral(x)) for w in uses if (x := numbers[w.text[1:]]) is not None]
        model = [filled(uses[0].place.source, changes)] if parameters else []
        changes = [change for some in fitted for change in some.changes(values)]
        return [*model, filled(changes[0][0].source, changes)] if changes else model

    return Study(Problem(unknowns, (), with_cases(datasets)), texts)


def _parameters(uses: Sequence[Word], asking: Asking) -> list[Unknown]:
    """Those that are not set. A name that is used with both signs is a probability."""
    bounds = {word.text[1:]: _BOUNDS["$"] for word in uses}
    bounds |= {word.text[1:]: _BOUNDS["#"] for word in uses if word.text[0] == "#"}
    check_known(asking.parameters, bounds)
    return [Unknown(name, *some) for name, some in bounds.items() if name not in asking.parameters]


def _domains(reading: RelationalNetwork) -> Sequence[tuple[Written, Domain | None]]:
    """The network on each domain of its .rdef, without the observations of any case."""
    paths = reading.paths[1:]
    files = [path for path in paths if path.suffix.lower() == ".rdef"]
    if not files or not reading.written.definitions:
        return [(reading.written, None)]
    if files[1:]:
        raise InputError("learning takes one .rdef, which may have several domains and cases")
    statements = parse_model(reading.written.definitions[0].place.source)
    usage = usage_of(statements)
    others = {path: read_data(path, usage) for path in paths if path not in files}

    def on(domain: Domain) -> Written:
        own = next(domain.cases())._replace(observed=())
        return together(statements, [others.get(path, own) for path in paths])

    return [(on(domain), domain) for domain in read_domains(_as_given(files[0]))]


def _as_given(path: Path) -> Path:
    """Short, for messages."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _inputs(
    written: Written, domain: Domain | None, named: Sequence[str], *, by_default: bool
) -> list[str]:
    declared = domain.relations if domain else {}
    numeric = [n for n, x in written.inputs.items() if x.kind == NUMERIC and n in declared]
    for name in set(named).difference(numeric):
        known = f"These are {', '.join(numeric):.500}." if numeric else ""
        raise InputError(f"{name} is not a numeric input of an .rdef", advice=known)
    return [name for name in numeric if name in named or (by_default and not named)]
