"""Exact inference for CP-logic theories, as a front end on ProbLog."""

from cprbn.api.loading import load, parse
from cprbn.api.model import Model
from cprbn.api.results import Marginals
from cprbn.errors import Error, InputError, LimitError

__all__ = ["Error", "InputError", "LimitError", "Marginals", "Model", "load", "parse"]
