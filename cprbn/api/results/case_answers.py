"""The result of `query_cases`."""

from __future__ import annotations  # or `inspect.signature` needs the names that load lazily

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from cprbn.api.languages.reading import Spelling
from cprbn.api.results.marginals import Marginals
from cprbn.api.results.tabular import Rows, Tabular
from cprbn.errors import Error
from cprbn.tasks.marginals import Answer, in_natural_order

if TYPE_CHECKING:
    from pandas import DataFrame

    from cprbn.tables import Table

# With their spaces, neither can be taken for an atom.
LOG_EVIDENCE, FAULT = "log P(evidence)", "why unanswered"


class CaseAnswers(Tabular, Sequence[Marginals | None]):
    """The marginals of each case, or None if it has no answer. `faults` then says why, by index."""

    def __init__(
        self, outcomes: Sequence[Answer | Error], table: Table, index: Any, spelling: Spelling
    ) -> None:
        self._answers = [found if isinstance(found, Answer) else None for found in outcomes]
        self._index, self._spelling = index, spelling
        atoms = {tuple(found.marginals) for found in self._answers if found}
        self.atoms = tuple(in_natural_order({atom: None for some in atoms for atom in some}))
        self.faults: dict[int, Error] = {
            k: type(found)(f"row {k + 1}: {found.message}", table.place(k), found.advice)
            for k, found in enumerate(outcomes)
            if isinstance(found, Error)
        }

    @overload
    def __getitem__(self, index: int) -> Marginals | None: ...

    @overload
    def __getitem__(self, index: slice) -> list[Marginals | None]: ...

    def __getitem__(self, index: int | slice) -> Marginals | list[Marginals | None] | None:
        if isinstance(index, slice):
            return [self[k] for k in range(len(self))[index]]
        found = self._answers[index]
        return found and Marginals(found._replace(marginals=self._all(found)), self._spelling)

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return (
            f"<{len(self):,} cases of {len(self.atoms):,} atoms, {len(self.faults):,} unanswered>"
        )

    def to_dataframe(self) -> DataFrame:
        """With the index of the cases, if they were a DataFrame."""
        frame = super().to_dataframe()
        return frame if self._index is None else frame.set_axis(self._index)

    def _all(self, found: Answer) -> dict[str, float]:
        """An instance of a query that one case rules out is not listed by it."""
        return dict.fromkeys(self.atoms, 0.0) | found.marginals

    def _columns(self) -> Sequence[str]:
        return (*self.atoms, LOG_EVIDENCE, FAULT)

    def _rows(self) -> Rows:
        for k, found in enumerate(self._answers):
            if found:
                yield (*self._all(found).values(), found.log_evidence, None)
            else:
                yield (*[None] * (len(self.atoms) + 1), self.faults[k].message)
