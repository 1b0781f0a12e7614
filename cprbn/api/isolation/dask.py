"""A Dask cluster as an executor."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cprbn.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

_CONNECTING = 10  # seconds


@contextmanager
def dask_cluster(address: str) -> Iterator[Executor]:
    """The workers of a running Dask scheduler."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "a scheduler needs Dask", advice="Install it with: pip install 'cprbn[dask]'"
        ) from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client
