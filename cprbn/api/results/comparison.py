"""The result of `crosscheck`."""

from collections.abc import Sequence

from cprbn.api.results.tabular import Rows, Tabular
from cprbn.tasks import results


class Comparison(Tabular, results.Comparison):
    """Our answers beside stock ProbLog's."""

    def _columns(self) -> Sequence[str]:
        return ("atom", "cprbn", "problog", "agrees")

    def _rows(self) -> Rows:
        return self.rows

    def _caption(self) -> str:
        return f"ProbLog gives no answer: {self.failure.message}" if self.failure else ""
