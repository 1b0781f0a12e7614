"""The result of `learn`, as a table."""

from collections.abc import Sequence

from cprbn.api import learning
from cprbn.api.showing import Rows, Tabular


class Learned(Tabular, learning.Learned):
    __doc__ = learning.Learned.__doc__

    def __init__(self, found: learning.Learned) -> None:
        vars(self).update(vars(found))

    def _columns(self) -> Sequence[str]:
        return ("parameter", "value")

    def _rows(self) -> Rows:
        return [*self.items(), *((name, None) for name in self.uninformed)]

    def _caption(self) -> str:
        ending = "converged" if self.converged else "not converged"
        return f"Log-likelihood {self.log_likelihood:.6g}, {ending}."
