"""Results that can be looked up under any spelling of an atom."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from cprbn.api.asking import given
from cprbn.api.languages.reading import Spelling
from cprbn.errors import Error


class ByAtom[T](Mapping[str, T]):
    def __init__(self, entries: dict[str, T], spelling: Spelling) -> None:
        self._entries, self._spelling = entries, spelling

    def __getitem__(self, atom: str) -> T:
        if atom in self._entries:
            return self._entries[atom]
        with suppress(Error, KeyError):
            return self._entries[self._spelling(given(atom, "query"))]
        raise KeyError(
            f"{atom} has no entry of its own: it was not asked, cannot hold, or shares the entry "
            "of a large class of objects. Give it as a query."
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(self._entries)
