"""Reading and writing the user's files."""

import errno
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import webencodings

from cprbn.errors import InputError, LimitError, Place, Source
from cprbn.limits import FILE_BYTES

NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # what is left of bytes that are not UTF-8
_LINE_END = re.compile(r"\r\r?\n|\r")  # Python's csv module often doubles the CR on Windows


def read_source(path: Path) -> Source:
    """A file with any line ends, in UTF-8 or in what its byte-order mark says.

    Other bytes are kept as surrogates. They do no harm in a comment, and elsewhere the parser
    refuses them in their place.
    """
    with _reported(path), path.open("rb") as file:
        data = file.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        raise LimitError(f"{path} is larger than {FILE_BYTES // 10**6} MB")
    try:
        text, _ = webencodings.decode(data, "utf-8", "surrogateescape")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not valid {error.encoding}: {error.reason}") from None
    return Source(str(path), composed(_LINE_END.sub("\n", text)))


def composed(text: str) -> str:
    """With one spelling for a letter and its accent, which macOS often keeps apart."""
    return unicodedata.normalize("NFC", text)


def check_text(source: Source, form: str = "UTF-8") -> None:
    if found := NOT_TEXT.search(source.text):
        raise not_text(Place(source, *found.span()), form)


def not_text(place: Place, form: str = "UTF-8") -> InputError:
    return InputError("this text is not UTF-8", place, f"Save the file as {form}.")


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


def write_whole(path: Path, text: str, errors: str = "backslashreplace") -> None:
    """Write a UTF-8 file in one step. After any failure, what was there before is still there."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".cprbn-{os.urandom(8).hex()}.tmp")
    with _reported(path):
        try:
            with draft.open("xb") as file:
                file.write(text.encode(errors=errors))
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
