"""The result of `sample`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import overload

from cprbn.api.languages.reading import Spelling
from cprbn.api.languages.theory_question import spelt_goal
from cprbn.api.results.by_atom import ByAtom
from cprbn.api.results.marginals import INTERVAL
from cprbn.api.results.tabular import Rows, Tabular
from cprbn.tasks.results import Sample


class Worlds(Tabular, Sequence[dict[str, bool]]):
    """Sampled worlds, each with the value of every atom in `atoms`.

    Unless they are `exact`, they are picked from weighted draws that are worth `effective` exact
    ones, and `errors` says how far each atom's chance of being true may be from its probability.
    """

    def __init__(self, sample: Sample, spelling: Spelling = spelt_goal) -> None:
        self._values, self._count, self._spelling = sample.values, sample.size, spelling
        self.atoms = sample.atoms
        self.seed = sample.seed
        self.engine = sample.engine
        self.exact = sample.errors is None
        self.effective = sample.effective
        errors = sample.errors or dict.fromkeys(self.atoms, 0.0)
        self.errors: Mapping[str, float] = ByAtom(errors, spelling)
        self.error_kind = None if self.exact else INTERVAL

    def _row(self, index: int) -> bytes:
        start = range(self._count)[index] * len(self.atoms)
        return self._values[start : start + len(self.atoms)]

    def frequencies(self) -> Mapping[str, float]:
        """The share of the worlds in which each atom holds."""
        columns = (self._values[k :: len(self.atoms)] for k in range(len(self.atoms)))
        shares = {a: c.count(1) / self._count for a, c in zip(self.atoms, columns)}
        return ByAtom(shares, self._spelling)

    @overload
    def __getitem__(self, index: int) -> dict[str, bool]: ...

    @overload
    def __getitem__(self, index: slice) -> list[dict[str, bool]]: ...

    def __getitem__(self, index: int | slice) -> dict[str, bool] | list[dict[str, bool]]:
        if isinstance(index, slice):
            return [self[k] for k in range(self._count)[index]]
        return dict(zip(self.atoms, map(bool, self._row(index))))

    def __len__(self) -> int:
        return self._count

    def _columns(self) -> Sequence[str]:
        return self.atoms

    def _rows(self) -> Rows:
        return (tuple(map(bool, row)) for row in bits_of(self))

    def _caption(self) -> str:
        return "" if self.exact else f"Approximate: from draws worth {self.effective:,.0f}."

    def __repr__(self) -> str:
        return f"<{self._count:,} worlds of {len(self.atoms):,} atoms>"


def bits_of(worlds: Worlds) -> Iterator[bytes]:
    """Each world as a 0 or a 1 for each atom."""
    return map(worlds._row, range(len(worlds)))
