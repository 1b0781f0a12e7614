"""Exact inference for CP-logic theories and relational Bayesian networks, on ProbLog."""

from importlib import import_module
from typing import TYPE_CHECKING

from cprbn.api.answers import CaseAnswers
from cprbn.api.findings import Explanations, MostProbable, Network, Tree
from cprbn.api.loading import load, parse
from cprbn.api.model import Model
from cprbn.api.plan import Plan
from cprbn.api.results import Marginals, Worlds
from cprbn.errors import Error, ImpossibleEvidence, InputError, LimitError
from cprbn.program.formulas import OfSum
from cprbn.tasks.results import Explanation, Failure, Outcome

if TYPE_CHECKING:
    from cprbn.api.comparison import Comparison
    from cprbn.api.learned import Learned

__all__ = [
    "CaseAnswers",
    "Comparison",
    "Error",
    "Explanation",
    "Explanations",
    "Failure",
    "ImpossibleEvidence",
    "InputError",
    "Learned",
    "LimitError",
    "Marginals",
    "Model",
    "MostProbable",
    "Network",
    "OfSum",
    "Outcome",
    "Plan",
    "Tree",
    "Worlds",
    "load",
    "parse",
]

# These would slow every command's start.
_ON_DEMAND = {"Comparison": "cprbn.api.comparison", "Learned": "cprbn.api.learned"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'cprbn' has no attribute {name!r}")
        return getattr(import_module(_ON_DEMAND[name]), name)
