"""What a query or a sample gives back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, overload

from cprbn.api.asking import given
from cprbn.api.goals import read_goal
from cprbn.api.showing import Rows, Tabular
from cprbn.errors import Error
from cprbn.program.writer import show
from cprbn.tasks.marginals import Answer, Errors

if TYPE_CHECKING:
    from cprbn.tasks.results import Sample

INTERVAL = "95% interval"


class _ByAtom(Mapping[str, float]):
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


class Marginals(Tabular, _ByAtom):
    """Each atom's probability, in natural order. An atom may be looked up in any spelling.

    Unless it is `exact`, `errors` has a half-width for each atom, of the `error_kind`.
    """

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.marginals)
        self.log_evidence = answer.log_evidence
        self.engine = answer.engine
        self.exact = answer.errors is None
        errors = answer.errors or Errors(dict.fromkeys(answer.marginals, 0.0), 0.0)
        self.errors: Mapping[str, float] = _ByAtom(errors.marginals)
        self.log_evidence_error = errors.log_evidence
        self.error_kind = None if self.exact else INTERVAL

    def _columns(self) -> Sequence[str]:
        return ("atom", "probability", *(() if self.exact else ("error", "error_kind")))

    def _rows(self) -> Rows:
        if self.exact:
            return self.items()
        return [(atom, p, self.errors[atom], self.error_kind) for atom, p in self.items()]


class Worlds(Tabular, Sequence[dict[str, bool]]):
    """Sampled worlds, each with the value of every atom in `atoms`.

    Unless they are `exact`, they are picked from weighted draws that are worth `effective` exact
    ones, and `errors` says how far each atom's chance of being true may be from its probability.
    """

    def __init__(self, sample: "Sample") -> None:
        self._values, self._count = sample.values, sample.size
        self.atoms = sample.atoms
        self.seed = sample.seed
        self.engine = sample.engine
        self.exact = sample.errors is None
        self.effective = sample.effective
        self.errors: Mapping[str, float] = _ByAtom(sample.errors or dict.fromkeys(self.atoms, 0.0))
        self.error_kind = None if self.exact else INTERVAL

    def row(self, index: int) -> bytes:
        """A world as a 0 or a 1 for each atom."""
        start = range(self._count)[index] * len(self.atoms)
        return self._values[start : start + len(self.atoms)]

    def frequencies(self) -> Mapping[str, float]:
        """The share of the worlds in which each atom holds."""
        columns = (self._values[k :: len(self.atoms)] for k in range(len(self.atoms)))
        return _ByAtom({a: c.count(1) / self._count for a, c in zip(self.atoms, columns)})

    @overload
    def __getitem__(self, index: int) -> dict[str, bool]: ...

    @overload
    def __getitem__(self, index: slice) -> list[dict[str, bool]]: ...

    def __getitem__(self, index: int | slice) -> dict[str, bool] | list[dict[str, bool]]:
        if isinstance(index, slice):
            return [self[k] for k in range(self._count)[index]]
        return dict(zip(self.atoms, map(bool, self.row(index))))

    def __len__(self) -> int:
        return self._count

    def _columns(self) -> Sequence[str]:
        return self.atoms

    def _rows(self) -> Rows:
        return (tuple(map(bool, self.row(k))) for k in range(self._count))

    def _caption(self) -> str:
        return "" if self.exact else f"Approximate: from draws worth {self.effective:,.0f}."

    def __repr__(self) -> str:
        return f"<{self._count:,} worlds of {len(self.atoms):,} atoms>"
