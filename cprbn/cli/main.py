"""The `cprbn` command."""

from typing import Any

import click

import cprbn
from cprbn.cli import output
from cprbn.cli.counterfactual import COUNTERFACTUAL
from cprbn.cli.explain import explain
from cprbn.cli.learn import learn
from cprbn.cli.mpe import mpe
from cprbn.cli.network import network_options
from cprbn.cli.options import ENGINE, FORMAT, SPLIT, takes_question
from cprbn.cli.run import run
from cprbn.cli.running import FAULT, ask, emit, fail, status_of
from cprbn.cli.sample import sample
from cprbn.cli.shell import shell
from cprbn.cli.tree import tree


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cprbn", prog_name="cprbn")
def main() -> None:
    """Exact probabilities for CP-logic theories and relational Bayesian networks.

    Exit status: 0 for an answer, 1 for a fault in the input, 2 for wrong usage, 3 for a limit.

    \b
    Completion in bash, and likewise in zsh and fish:
      eval "$(_CPRBN_COMPLETE=bash_source cprbn)"
    """


@main.command()
@takes_question
@COUNTERFACTUAL
def translate(**question: Any) -> None:
    """Print the model as a program for stock ProbLog."""
    emit(ask(cprbn.Model.translate, **question))


@main.command()
@takes_question
@COUNTERFACTUAL
@FORMAT
def crosscheck(form: str, **question: Any) -> None:
    """Print our answers beside stock ProbLog's.

    Exits with 1 if they differ, and with 3 if ProbLog gives none in time.
    """
    comparison = ask(cprbn.Model.crosscheck, each_timed=True, **question)
    emit(output.comparison(comparison, form))
    if comparison.failure:
        fail(f"ProbLog gives no answer: {comparison.failure}", status_of(comparison.failure))
    if not comparison.agrees:
        fail("the answers differ", FAULT)


@main.command()
@takes_question
@COUNTERFACTUAL
@ENGINE
@SPLIT
@FORMAT
def plan(form: str, **question: Any) -> None:
    """Check the model, and print its sizes and predicted cost. No inference."""
    emit(output.plan(ask(cprbn.Model.plan, **question), form))


@main.command()
@takes_question
@COUNTERFACTUAL
@network_options
def network(**question: Any) -> None:
    """Write the Bayesian network, for other tools or as a picture."""
    ask(cprbn.Model.network, **question)


for command in (run, tree, mpe, explain, sample, learn, shell):
    main.add_command(command)
