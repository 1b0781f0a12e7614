"""What a query gives back."""

from collections.abc import Iterator, Mapping

from cprbn.api.asking import given
from cprbn.api.goals import read_goal
from cprbn.errors import Error
from cprbn.program.writer import show
from cprbn.tasks.marginals import Answer


class Marginals(Mapping[str, float]):
    """Each atom's probability, in natural order. An atom may be looked up in any spelling."""

    def __init__(self, answer: Answer) -> None:
        self._probabilities = answer.marginals
        self.log_evidence = answer.log_evidence
        self.engine = answer.engine
        self.exact = True

    def __getitem__(self, atom: str) -> float:
        if atom in self._probabilities:
            return self._probabilities[atom]
        try:
            return self._probabilities[show(read_goal(given(atom, "query")))]
        except Error:
            raise KeyError(atom) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._probabilities)

    def __len__(self) -> int:
        return len(self._probabilities)

    def __repr__(self) -> str:
        return repr(self._probabilities)
