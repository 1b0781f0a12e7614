"""The `cprbn` command."""

import click

from cprbn.cli.commands.crosscheck import crosscheck
from cprbn.cli.commands.explain import explain
from cprbn.cli.commands.learn import learn
from cprbn.cli.commands.mpe import mpe
from cprbn.cli.commands.network import network
from cprbn.cli.commands.plan import plan
from cprbn.cli.commands.run import run
from cprbn.cli.commands.sample import sample
from cprbn.cli.commands.shell import shell
from cprbn.cli.commands.translate import translate
from cprbn.cli.commands.tree import tree
from cprbn.cli.running import ending_on_faults


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        with ending_on_faults():  # click would end Ctrl-C with the status of a fault
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cprbn", prog_name="cprbn")
def main() -> None:
    """Exact probabilities for CP-logic theories and relational Bayesian networks.

    Exit status: 0 for an answer, 1 for a fault in the input, 2 for wrong usage, 3 for a limit.

    \b
    Completion in bash, and likewise in zsh and fish:
      eval "$(_CPRBN_COMPLETE=bash_source cprbn)"
    """


for command in (
    run,
    plan,
    translate,
    crosscheck,
    network,
    tree,
    mpe,
    explain,
    sample,
    learn,
    shell,
):
    main.add_command(command)
