"""The result of `explain`."""

from collections.abc import Sequence

from cprbn.api.results.by_atom import ByAtom
from cprbn.api.results.tabular import Rows, Tabular
from cprbn.tasks import results

WITHHELD = "a chance of exactly 0 or 1 is left out, and its derivative withheld"


class Explanations(Tabular, ByAtom[results.Explanation]):
    """An explanation for each query. The table has a row for each outcome and each failure."""

    def _columns(self) -> Sequence[str]:
        return ("query", "probability", *results.Outcome._fields, "note")

    def _rows(self) -> Rows:
        for query, (chance, outcomes, withheld, failures) in self.items():
            notes = [(None, source, WITHHELD) for source in withheld]
            rows: list[tuple[object, ...]] = [(*outcome, None) for outcome in outcomes]
            rows += [
                (atom, None, None, None, source, None, note)
                for atom, source, note in [
                    *notes,
                    *((f.atom, f.source, f.reason) for f in failures),
                ]
            ]
            yield from ((query, chance, *row) for row in rows or [(None,) * 7])
