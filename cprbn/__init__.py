"""Exact inference for CP-logic theories and relational Bayesian networks, on ProbLog."""

# ruff: noqa: F405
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

# The names load at first use, so that the command can catch Ctrl-C before its slow imports.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from cprbn.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cprbn' has no attribute {name!r}")
        from cprbn.api import public

        return globals().setdefault(name, getattr(public, name))

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
