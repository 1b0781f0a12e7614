"""ProbLog's SDD compilation, on a better order of its variables."""

from typing import Any

from problog.dd_formula import build_dd
from problog.formula import LogicDAG, LogicFormula
from problog.sdd_formula import SDD


def compiled(acyclic: LogicDAG) -> SDD:
    return build_dd(acyclic, _OrderedSDD(_variables(acyclic)))


def _variables(acyclic: LogicDAG) -> dict[Any, int]:
    """ProbLog's own order, but with the outcomes of an event side by side.

    ProbLog can meet all first outcomes before any second one. In that order, the constraint that an
    event has one outcome is exponential in the events, and a three-person pedigree is too hard.
    """
    events: dict[Any, list[Any]] = {}
    for key, node, kind in acyclic:
        if kind == "atom":
            events.setdefault(node.group or key, []).append(node.identifier)
    in_order = (identifier for outcomes in events.values() for identifier in outcomes)
    return {identifier: variable for variable, identifier in enumerate(in_order, 1)}


class _OrderedSDD(SDD):  # type: ignore[misc]
    def __init__(self, variables: dict[Any, int]) -> None:
        super().__init__(init_varcount=len(variables))
        self._variables = variables
        for _ in variables:
            self.get_manager().add_variable()

    def _create_atom(self, identifier: Any, *details: Any, **named: Any) -> Any:
        key, variable = len(self) + 1, self._variables[identifier]
        self.atom2var[key], self.var2atom[variable] = variable, key
        return LogicFormula._create_atom(self, identifier, *details, **named)
