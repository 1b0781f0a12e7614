"""What the package exports."""

# ruff: noqa: F401
from cprbn.api.loading import load, parse
from cprbn.api.model import Model
from cprbn.api.results.case_answers import CaseAnswers
from cprbn.api.results.comparison import Comparison
from cprbn.api.results.explanations import Explanations
from cprbn.api.results.learned import Learned
from cprbn.api.results.marginals import Marginals
from cprbn.api.results.most_probable import MostProbable
from cprbn.api.results.network import Network
from cprbn.api.results.plan import Plan
from cprbn.api.results.tree import Tree
from cprbn.api.results.worlds import Worlds
from cprbn.errors import Error, ImpossibleEvidence, InputError, LimitError
from cprbn.program.formulas import OfSum
from cprbn.tasks.results import Explanation, Failure, Outcome
