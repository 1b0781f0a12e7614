"""The result of `learn`."""

from collections.abc import Iterator, Mapping, Sequence

from cprbn.api.results.tabular import Rows, Tabular
from cprbn.files import composed
from cprbn.tasks.learning.problem import Fit, Problem


class Learned(Tabular, Mapping[str, float]):
    """The value of each unknown, but for those in `uninformed`, of which the data says nothing.

    `text` is the user's file with these numbers filled in. Where a network's parameters and its
    inputs are both learnt, that is the model, and `data_text` is its .rdef.
    """

    def __init__(self, problem: Problem, fit: Fit, texts: Sequence[str]) -> None:
        values = {unknown.name: x for unknown, x in zip(problem.unknowns, fit.values)}
        self.parameters = {name: x for name, x in values.items() if x is not None}
        self.uninformed = [name for name, x in values.items() if x is None]
        self.log_likelihood, self.converged, self.iterations = fit[1:]
        self.cases = sum(len(dataset.cases) for dataset in problem.datasets)
        self.text, self.data_text = texts[0], texts[1] if texts[1:] else None

    def __getitem__(self, name: str) -> float:
        return self.parameters[name if name in self.parameters else composed(str(name))]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parameters)

    def __len__(self) -> int:
        return len(self.parameters)

    def __repr__(self) -> str:
        return repr(self.parameters)

    def _columns(self) -> Sequence[str]:
        return ("parameter", "value")

    def _rows(self) -> Rows:
        return [*self.items(), *((name, None) for name in self.uninformed)]

    def _caption(self) -> str:
        ending = "converged" if self.converged else "not converged"
        return f"Log-likelihood {self.log_likelihood:.6g}, {ending}."
