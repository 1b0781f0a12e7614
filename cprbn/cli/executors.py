"""`--jobs` and `--scheduler`. A command under `@takes_executor` gets them as `executor=`.

That is None without either option. Otherwise it is open for as long as the command runs.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any

import click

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
        with _executor(jobs, scheduler) as executor:
            command(executor=executor, **options)

    return with_executor


def _executor(jobs: int | None, scheduler: str | None) -> AbstractContextManager[object]:
    if scheduler is not None:
        from cprbn.api.isolation.dask import dask_cluster

        return dask_cluster(scheduler)
    if jobs is not None and jobs > 1:
        from cprbn.api.isolation.pool import local_processes

        return local_processes(jobs)
    return nullcontext()
