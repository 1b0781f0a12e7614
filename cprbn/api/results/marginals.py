"""The result of `query`."""

from collections.abc import Mapping, Sequence

from cprbn.api.languages.reading import Spelling
from cprbn.api.languages.theory_question import spelt_goal
from cprbn.api.results.by_atom import ByAtom
from cprbn.api.results.tabular import Rows, Tabular
from cprbn.tasks.marginals import Answer, Errors

INTERVAL = "95% interval"


class Marginals(Tabular, ByAtom[float]):
    """Each atom's probability, in natural order. An atom may be looked up in any spelling.

    Unless it is `exact`, `errors` has a half-width for each atom, of the `error_kind`.
    """

    def __init__(self, answer: Answer, spelling: Spelling = spelt_goal) -> None:
        super().__init__(answer.marginals, spelling)
        self.log_evidence = answer.log_evidence
        self.engine = answer.engine
        self.exact = answer.errors is None
        errors = answer.errors or Errors(dict.fromkeys(answer.marginals, 0.0), 0.0)
        self.errors: Mapping[str, float] = ByAtom(errors.marginals, spelling)
        self.log_evidence_error = errors.log_evidence
        self.error_kind = None if self.exact else INTERVAL

    def _columns(self) -> Sequence[str]:
        return ("atom", "probability", *(() if self.exact else ("error", "error_kind")))

    def _rows(self) -> Rows:
        if self.exact:
            return self.items()
        return [(atom, p, self.errors[atom], self.error_kind) for atom, p in self.items()]
