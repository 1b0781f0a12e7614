"""Ask a relational Bayesian network in this process, which is far quicker than a child for each."""

from unittest.mock import patch

import pytest

import cprbn
from cprbn.limits import deep_terms


def in_this_process():
    return patch("cprbn.api.model.isolated", deep_terms()(lambda work, limits: work()))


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
