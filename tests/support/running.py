"""Ask a model in this process, which is far quicker than a child for each."""

from unittest.mock import patch

import pytest

import cprbn
from cprbn.api.asking import asking_of
from cprbn.api.languages.theory_question import read_question
from cprbn.cplogic.reader import read_program
from cprbn.errors import Source
from cprbn.limits import deep_terms
from cprbn.tasks.question import pose


def in_this_process(module="cprbn.api.model"):
    return patch(f"{module}.isolated", deep_terms()(lambda work, limits: work()))


def posed(text, *queries, **options):
    """A theory and a question, as the program that a task takes."""
    program = read_program([(Source("test", text), None)])
    asking = asking_of(queries, options)
    return pose(program, read_question(asking)._replace(counterfactual=asking.counterfactual))


def ask(model, *queries, **options):
    """`model` is a loaded one, or a network's text."""
    with in_this_process():
        model = cprbn.parse(model, "rbn") if isinstance(model, str) else model
        return dict(model.query(*queries, **options))


def load(folder, text, files):
    for name, content in {"model.rbn": text, **files}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return cprbn.load(folder / "model.rbn", *(folder / name for name in files))


def close_to(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)
