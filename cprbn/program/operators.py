"""The operators of Prolog, ProbLog and cplint, with their priorities."""

from typing import NamedTuple


class Operator(NamedTuple):
    priority: int
    left: int  # the highest priority that each operand may have
    right: int


def operator(priority: int, kind: str) -> Operator:
    """An operator from its Prolog type, such as `xfy`."""
    return Operator(priority, priority - (kind[0] != "y"), priority - (kind[-1] != "y"))


def _table(*rows: tuple[int, str, str]) -> dict[str, Operator]:
    return {name: operator(level, kind) for level, kind, names in rows for name in names.split()}


INFIX = _table(
    (1200, "xfx", ":- <- --> =>"),
    (1100, "xfy", "; |"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (990, "xfx", "::"),
    (700, "xfx", r"= \= == \== @< @> @=< @>= =.. is =:= =\= < > =< >= =@= \=@= as ~ ~= ~< ~> :="),
    (600, "xfy", ":"),
    (500, "yfx", r"+ - /\ \/ xor # ><"),
    (400, "yfx", "* / // mod rem div << >>"),
    (200, "xfy", "** ^"),
)
PREFIX = _table(
    (1200, "fx", ":- ?-"),
    (1200, "fy", "map_query abducible"),
    (1150, "fx", "dynamic discontiguous multifile table action initialization"),
    (900, "fy", r"\+ not"),
    (200, "fy", "- + \\ ~"),
)
