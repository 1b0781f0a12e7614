"""Reading and writing the user's files."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cprbn.errors import InputError, LimitError, Source
from cprbn.limits import FILE_BYTES


def read_source(path: Path) -> Source:
    """A UTF-8 file, with or without a byte-order mark, and with any line ends.

    Other bytes are kept as surrogates. They do no harm in a comment, and elsewhere the parser
    refuses them in their place.
    """
    with _reported(path), path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        text = file.read(FILE_BYTES + 1)
    if len(text) > FILE_BYTES:
        raise LimitError(f"{path} is larger than {FILE_BYTES // 10**6} MB")
    return Source(str(path), text)


def check_destination(path: Path, sources: Iterable[Path]) -> None:
    """Before any work, refuse a file that cannot be written, or is a source under another name."""
    with _reported(path):
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise InputError(f"{path}: there is no folder {target.parent}")
        if target.exists():
            if not target.is_file():
                raise InputError(f"{path} is not a regular file")
            if any(source.exists() and source.samefile(target) for source in sources):
                raise InputError(f"{path} is part of the model, and will not be overwritten")
        if not all(os.access(p, os.W_OK) for p in (target.parent, target) if p.exists()):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def write_whole(path: Path, text: str) -> None:
    """Write a UTF-8 file in one step. After any failure, what was there before is still there."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".cprbn-{os.urandom(8).hex()}.tmp")
    with _reported(path):
        try:
            with draft.open("xb") as file:
                file.write(text.encode(errors="backslashreplace"))
            with suppress(FileNotFoundError):
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
