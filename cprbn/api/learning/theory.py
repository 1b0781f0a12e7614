"""What a CP-theory has to learn, and from which cases."""

from cprbn.api.asking import Asking
from cprbn.api.languages.theory import CPTheory
from cprbn.api.languages.theory_question import read_question
from cprbn.errors import InputError
from cprbn.program.rules import Query
from cprbn.tasks.learning.marks import marked
from cprbn.tasks.learning.problem import Dataset, Problem, Rows, Study, with_cases
from cprbn.tasks.question import pose


def theory_study(theory: CPTheory, asking: Asking, rows: Rows) -> Study:
    found = marked(theory.core)
    if not found.unknowns:
        advice = "Mark each probability to be learnt, as in  t(_)::rain.  or  rain:t(0.3)."
        raise InputError("the theory has nothing to learn", advice=advice)
    columns = read_question(asking._replace(evidence=tuple((x, True) for x in rows.texts))).evidence
    queries = tuple(Query(column.goal, (), column.place) for column in columns)
    program = pose(found.program, read_question(asking)._replace(queries=queries))
    cases = rows.renumbered([k if x.value == "true" else -k for k, x in enumerate(columns, 1)])
    datasets = with_cases([Dataset(program._replace(queries=queries), cases)])
    return Study(Problem(found.unknowns, found.heads, datasets), found.texts)
