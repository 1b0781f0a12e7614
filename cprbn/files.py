"""Reading the user's files."""

from pathlib import Path

from cprbn.errors import InputError, LimitError, Source
from cprbn.limits import FILE_BYTES


def read_source(path: Path) -> Source:
    """A UTF-8 file, with or without a byte-order mark, and with any line ends.

    Other bytes are kept as surrogates. They do no harm in a comment, and elsewhere the parser
    refuses them in their place.
    """
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(text) > FILE_BYTES:
        raise LimitError(f"{path} is larger than {FILE_BYTES // 10**6} MB")
    return Source(str(path), text)
