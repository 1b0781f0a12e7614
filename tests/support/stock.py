"""Stock ProbLog's answers on a translation."""

from cprbn.cplogic.library import with_library
from cprbn.cplogic.reader import read_program
from cprbn.engines.problog.stock import stock_marginals
from cprbn.errors import Source
from cprbn.export.problog.translate import translation
from cprbn.program.writer import show


def read(text):
    return with_library(read_program([(Source("model", text), None)]))


def answers(program):
    translated = translation(program)
    return {show(translated.original(goal)): p for goal, p in stock_marginals(translated.text)}
