"""Numbers that can be looked up under any spelling of an atom."""

from collections.abc import Iterator, Mapping

from cprbn.api.asking import given
from cprbn.api.languages.theory_question import read_goal
from cprbn.errors import Error
from cprbn.program.writer import show


class ByAtom(Mapping[str, float]):
    def __init__(self, numbers: dict[str, float]) -> None:
        self._numbers = numbers

    def __getitem__(self, atom: str) -> float:
        if atom in self._numbers:
            return self._numbers[atom]
        try:
            return self._numbers[show(read_goal(given(atom, "query")))]
        except Error:
            raise KeyError(atom) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __repr__(self) -> str:
        return repr(self._numbers)
