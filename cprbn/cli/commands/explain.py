"""`cprbn explain`."""

from typing import Any

import click

import cprbn
from cprbn.api.results.explanations import WITHHELD
from cprbn.cli.options import FORMAT, takes_question
from cprbn.cli.output import as_columns, as_csv, as_json, probability
from cprbn.cli.running import ask, emit, note_nothing_asked
from cprbn.tasks.results import Explanation


@click.command()
@takes_question
@FORMAT
def explain(form: str, **question: Any) -> None:
    """Print the outcomes behind each query, or why it cannot hold.

    Each has the probability that it happened, given the evidence and that the query holds, and the
    derivative of the query's probability in its chance.
    """
    found = ask(cprbn.Model.explain, **question)
    if not found:
        note_nothing_asked()
    if form == "json":
        emit(as_json({"explanations": {atom: _fields(one) for atom, one in found.items()}}))
    elif form == "csv":
        emit(as_csv(found.to_rows()))
    else:
        emit("\n".join(_text(atom, one) for atom, one in found.items()))


def _fields(found: Explanation) -> dict[str, object]:
    return found._asdict() | {
        "outcomes": [outcome._asdict() for outcome in found.outcomes],
        "failures": [failure._asdict() for failure in found.failures],
    }


def _text(query: str, found: Explanation) -> str:
    rows = [
        (
            atom,
            f"{happened:.6g}",
            "withheld" if derivative is None else f"{derivative:+.6g}" if derivative else "0",
            f"{chance:.6g}",
            source,
            event,
        )
        for atom, happened, derivative, chance, source, event in found.outcomes
    ]
    header = ("outcome", "happened", "derivative", "chance", "source", "event")
    lines = as_columns([header, *rows]).splitlines() if rows else []
    lines += [f"{source}: {WITHHELD}" for source in found.withheld]
    lines += [
        f"{atom}{f' by {source}' if source else ''}: {reason}"
        for atom, source, _, reason in found.failures
    ]
    return f"{query}: {probability(found.probability)}\n" + "".join(f"  {x}\n" for x in lines)
