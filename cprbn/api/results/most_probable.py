"""The result of `mpe`."""

from collections.abc import Sequence

from cprbn.api.results.tabular import Rows, Tabular
from cprbn.tasks import results


class MostProbable(Tabular, results.MostProbable):
    """The values that `mpe` finds."""

    def _columns(self) -> Sequence[str]:
        return ("atom", "value")

    def _rows(self) -> Rows:
        return self.assignment.items()

    def _caption(self) -> str:
        return f"Probability {self.probability:.6g}, log {self.log_probability:.6g}."
