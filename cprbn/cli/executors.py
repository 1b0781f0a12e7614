"""`--jobs` and `--scheduler`. A command under `@takes_executor` gets them as `executor=`.

That is None without either option. Otherwise it is open for as long as the command runs.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

import click

from cprbn.api.isolation.dask import dask_cluster
from cprbn.api.isolation.pool import local_processes
from cprbn.cli.running import FAULT, INTERRUPTED, fail
from cprbn.errors import Error

_MOST_JOBS = 1024


def takes_executor(command: Callable[..., None]) -> Callable[..., None]:
    @click.option(
        "--jobs",
        type=click.IntRange(1, _MOST_JOBS),
        metavar="N",
        help="Share slices, samples and cases among N local processes.",
    )
    @click.option(
        "--scheduler", metavar="ADDRESS", help="Share them among the workers of a Dask cluster."
    )
    @wraps(command)
    def with_executor(jobs: int | None, scheduler: str | None, **options: Any) -> None:
        if jobs is not None and scheduler is not None:
            raise click.UsageError("Give --jobs or --scheduler, not both.")
        with ExitStack() as stack:
            executor = None
            try:
                if scheduler is not None:
                    executor = stack.enter_context(dask_cluster(scheduler))
                elif jobs is not None and jobs > 1:
                    executor = stack.enter_context(local_processes(jobs))
            except Error as error:
                fail(str(error), FAULT)
            except KeyboardInterrupt:
                fail("interrupted", INTERRUPTED)
            command(executor=executor, **options)

    return with_executor
