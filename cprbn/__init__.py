"""Exact inference for CP-logic theories and relational Bayesian networks, on ProbLog."""

from cprbn.api.loading import load, parse
from cprbn.api.model import Model
from cprbn.api.results import Marginals
from cprbn.errors import Error, InputError, LimitError
from cprbn.program.formulas import OfSum

__all__ = ["Error", "InputError", "LimitError", "Marginals", "Model", "OfSum", "load", "parse"]
