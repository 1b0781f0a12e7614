"""`--engine problog`: ProbLog's own grounder and SDD compilation, on the translation."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from problog.errors import InconsistentEvidenceError
from problog.eval_nodes import NegativeCycle
from problog.evaluator import SemiringLogProbability
from problog.formula import LogicDAG
from problog.logic import Constant
from problog.program import PrologString
from problog.sdd_formula import SDD

from cprbn import progress
from cprbn.engines.problog.compilation import compiled
from cprbn.engines.problog.guards import (
    GuardedEngine,
    GuardedFormula,
    check_rounding,
    mode_doubt,
    negative_loop,
    refusal,
)
from cprbn.engines.problog.stock import contained, decode, describe
from cprbn.errors import Error, ImpossibleEvidence
from cprbn.export.problog.translate import translation
from cprbn.ground.theory import FOLDS, Aggregate, Theory
from cprbn.ground.written import as_goal, as_rule
from cprbn.program.rules import Program, Rule
from cprbn.program.terms import Atom, Term
from cprbn.program.writer import show

_AGREEMENT = 1e-6  # relative
_ATOM, _PARTIAL = "$atom", "$partial"


class _Run(NamedTuple):
    marginals: dict[Term, float]
    log_evidence: float  # if this is -inf, there are no marginals
    doubt: str | None  # how ProbLog's grounder may have gone wrong unnoticed


def marginals(program: Program, theory: Theory) -> tuple[dict[str, float], float]:
    """The answer to each query, and log P(evidence). `theory` is our grounding of the program."""
    run = _run(program)
    smallest_joint = min(run.marginals.values(), default=1) * math.exp(run.log_evidence)
    check_rounding(theory, program.dialect, smallest_joint)
    if doubt := run.doubt or mode_doubt(program):
        _confirm(run, _run(_grounded(program, theory)), doubt)
    if run.log_evidence == -math.inf:
        raise ImpossibleEvidence(
            "the evidence is impossible: it has probability 0",
            advice="The default engine names the observations that clash.",
        )
    return {show(goal): chance for goal, chance in run.marginals.items()}, run.log_evidence


def _run(program: Program) -> _Run:
    translated = translation(program)
    engine = GuardedEngine(program.dialect)
    found: dict[Term, float] = {}
    log_evidence = -math.inf
    with contained(), _whole_floats(), _refusing(), suppress(InconsistentEvidenceError):
        progress.report("grounding in ProbLog")
        formula = GuardedFormula(propagate_weights=SemiringLogProbability())
        engine.ground_all(PrologString(translated.text), formula)
        progress.report("unrolling loops in ProbLog")
        formula.check_loops()
        acyclic = LogicDAG.create_from(formula)
        progress.report("compiling in ProbLog")
        circuit = compiled(acyclic)
        evaluator = circuit.get_evaluator()
        for goal, node, _ in circuit.labeled():
            found[translated.original(decode(goal))] = min(float(evaluator.evaluate(node)), 1.0)
        log_evidence = _log_evidence(circuit, evaluator) if program.evidence else 0.0
    if any(map(math.isnan, [*found.values(), log_evidence])):
        raise refusal("gives no number for this theory")
    return _Run(found, log_evidence, engine.doubt)


def _confirm(run: _Run, check: _Run, doubt: str) -> None:
    same = math.isclose(run.log_evidence, check.log_evidence, abs_tol=_AGREEMENT) and all(
        math.isclose(run.marginals.get(goal, 0), check.marginals.get(goal, 0), rel_tol=_AGREEMENT)
        for goal in run.marginals | check.marginals
    )
    if not same:
        raise refusal(f"does not ground this theory as cprbn does, perhaps because it {doubt}")


def _grounded(program: Program, theory: Theory) -> Program:
    """The same question about the ground theory, which leaves ProbLog's grounder nothing to do."""
    rules = [Rule((name,), (_atom(k),)) for k, name in enumerate(theory.names) if name is not None]
    rules += [as_rule(event, _atom) for event in theory.events]
    rules += [rule for aggregate in theory.aggregates for rule in _folded(aggregate)]
    return program._replace(rules=tuple(rules), unknown_fails=True)


def _atom(number: int) -> Atom:
    return (_ATOM, number)


def _folded(aggregate: Aggregate) -> Iterator[Rule]:
    """Rules with an atom for each result that the first so many items can have."""

    def partial(count: int, total: int) -> Atom:
        return (_PARTIAL, aggregate.atom, count, total)

    totals = {aggregate.start}
    yield Rule((partial(0, aggregate.start),))
    for k, (literal, weight) in enumerate(zip(aggregate.body, aggregate.weights)):
        joined = {total: FOLDS[aggregate.fold](total, weight) for total in sorted(totals)}
        for before, after in joined.items():
            yield Rule((partial(k + 1, before),), (partial(k, before), as_goal(-literal, _atom)))
            yield Rule((partial(k + 1, after),), (partial(k, before), as_goal(literal, _atom)))
        totals.update(joined.values())
    for head, total in zip(aggregate.heads, aggregate.totals):
        yield Rule((_atom(head),), (partial(len(aggregate.body), total),))


def _log_evidence(circuit: SDD, evaluator: Any) -> float:
    """The evaluator's own figure leaves out the weights of observed facts, and can underflow."""
    semiring = SemiringLogProbability()
    weights = circuit.extract_weights(semiring)
    by_variable = {circuit.atom2var[atom]: weight for atom, weight in weights.items()}
    count = circuit.get_manager().wmc(evaluator.evidence_inode, by_variable, semiring)
    return min(float(count), 0.0)


@contextmanager
def _whole_floats() -> Iterator[None]:
    """Turn off ProbLog's rounding of floats to 15 decimal places."""
    places, Constant.FLOAT_PRECISION = Constant.FLOAT_PRECISION, None
    try:
        yield
    finally:
        Constant.FLOAT_PRECISION = places


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Error, MemoryError:
        raise
    except NegativeCycle:
        raise negative_loop() from None
    except Exception as error:  # ProbLog fails in many ways besides its own errors
        raise refusal(f"cannot run this theory ({describe(error)})") from None
