"""Every stated limit on input, and the limits that a caller sets on one piece of work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cprbn.errors import LimitError

FILE_BYTES = 100_000_000
TERM_DEPTH = 2_000
LIST_LENGTH = 100_000
KEPT_ITEMS = 60_000_000  # in the lists of all uncertain atoms, each of which has its own copy
NAME_LENGTH = 10_000  # of an atom that built-ins put together
INTEGER_BITS = 14_000
COMPUTED_VALUES = 1_200_000  # distinct results of arithmetic and between/3 in one grounding
DERIVED_ATOMS = 3_000_000  # by clingo, while a recursion still computes new values
RECURSION_DEPTH = 120_000  # calls inside each other, or values each computed from the last
RESOLUTION_STEPS = 1_000_000  # clauses entered on ProbLog's engine in one grounding
NESTED_SUBGOALS = 500  # findall, if-then-else and negation inside each other, as they run
FINDALL_LISTS = 70_000  # different lists that one findall can give
AGGREGATE_RESULTS = 200_000  # different values that one sum can have
FORMULA_CASES = 200_000  # in the table of one formula, or of one of its parts
FORMULA_DEPTH = 10_000  # a formula's value below exp(-this) counts as 0, if the evidence allows
GROUND_EVENTS = 10_000_000  # that a model which cannot be lifted is known to have
MEMBER_CASES = 4096  # of the atoms and totals through which a lifted object meets the rest
LIFTED_CASES = 20_000_000  # in a table over the totals of a class of objects
LOOP_RULES = 1_000_000  # written while removing the loops of one theory
NETWORK_ENTRIES = 10_000_000  # in all tables of an exported network
PICTURE_NODES, PICTURE_ARROWS = 400, 800

GIGABYTE = 1e9
TOO_DEEP = f"a recursion takes more than {RECURSION_DEPTH:,} steps"
ENDLESS = "This recursion may have no end: bound it, or ask a more specific query."


class Limits(NamedTuple):
    seconds: float | None = None
    gigabytes: float | None = None

    def check_time(self, elapsed: float, stage: str) -> None:
        if self.seconds is not None and elapsed > self.seconds:
            raise LimitError(f"the time limit of {self.seconds:g} s was reached while {stage}")

    def memory(self) -> float:
        """In bytes: three quarters of the machine's, unless set."""
        if self.gigabytes is not None:
            return self.gigabytes * GIGABYTE
        import psutil

        return 0.75 * psutil.virtual_memory().total


def too_deep() -> LimitError:
    return LimitError(f"a term is nested more than {TERM_DEPTH:,} deep")


@contextmanager
def deep_terms() -> Iterator[None]:
    """Make room for recursion over a term. Nothing recurses over a theory."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, 6 * TERM_DEPTH))
    try:
        yield
    except RecursionError:
        raise too_deep() from None
    finally:
        sys.setrecursionlimit(before)
