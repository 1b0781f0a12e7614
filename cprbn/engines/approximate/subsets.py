"""Proposals where only the findings tie their causes together: tables over sets of findings.

This is the divorced contraction of two layers, laid out so that a draw costs one look-up for each
cause that is absent.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cprbn.engines.approximate.budget import Budget
from cprbn.engines.approximate.findings import Draws, Findings, without
from cprbn.engines.native.leaves import leaves
from cprbn.engines.native.tensors import Array, Dense, Underflow
from cprbn.plan.forms import BOOLEAN, NONE, Test
from cprbn.plan.tables.decomposition import Decomposition, block_tables, gates_of
from cprbn.plan.tables.elimination import Elimination
from cprbn.plan.tables.parts import Shape, is_fixed

_ENTRY_SECONDS = 1.5e-9  # for one entry in one operation on a table
_CALL_SECONDS = 1e-5
_CAUSE_SECONDS = 5e-9  # in one draw
_SMALLEST_TOTAL = 1e-250


class Causes(NamedTuple):
    """Boolean variables that are independent, given all evidence but the findings."""

    variables: list[int]
    log_odds: Array
    log_none: float  # the weight of all being absent
    domains: list[int]  # of the part's variables


def independent_causes(shape: Shape, chances: Sequence[float], findings: Findings) -> Causes | None:
    rest = without(shape, set(findings.variables))
    domains = [slot.domain for slot in shape.slots]
    variables = [v for v, domain in enumerate(domains) if not is_fixed(domain)]
    plan = Decomposition(domains, list(block_tables(rest)), Elimination([], 0.0, 0))
    if (
        gates_of(rest)
        or any(domains[variable] != BOOLEAN for variable in variables)
        or any(len(trigger) > 1 or trigger[0][1] == NONE for trigger in findings.triggers)
        or any(len(scope) > 1 for scope in plan.scopes())
    ):
        return None
    logs, constant = np.zeros((len(domains), 2)), 0.0
    with np.errstate(divide="ignore"):
        for tensor in leaves(plan, np.array([chances])).values():
            assert isinstance(tensor, Dense)
            if tensor.axes:
                logs[tensor.axes[0]] += np.log(tensor.array[0])
            else:
                constant += float(np.log(tensor.array[0]))
    absent, present = logs[variables].T
    if not np.isfinite(absent).all():
        return None
    return Causes(variables, present - absent, constant + float(absent.sum()), domains)


class Subsets:
    """Keeps as many of the first findings as the budget allows."""

    def __init__(
        self,
        causes: Causes,
        findings: Findings,
        asked: Sequence[Test],
        ranked: list[int],
        budget: Budget,
    ) -> None:
        self.causes, self.asked = causes, asked
        self.position = {variable: k for k, variable in enumerate(causes.variables)}
        self.triggered = [self.position[trigger[0][0]] for trigger in findings.triggers]
        count = len(causes.variables)
        hits = np.zeros((count, len(findings.variables)))
        hits[self.triggered] = -np.expm1(findings.log_misses)

        def cost(size: int) -> tuple[float, float]:
            operations = 3 * count + 2 * int(np.count_nonzero(hits[:, ranked[:size]]))
            seconds = operations * (_ENTRY_SECONDS * 2**size + _CALL_SECONDS / 2)
            return seconds, 8.0 * (count + size + 3) * 2**size

        size = 0
        while size < len(ranked) and budget.affords(*cost(size + 1)):
            size += 1
        self.kept = ranked[:size]
        self.pass_seconds = cost(size)[0]
        self.draw_seconds = _CAUSE_SECONDS * count
        self.leaks = -np.expm1(findings.log_leak_misses[self.kept])
        self.links = [
            [(bit, hit) for bit, hit in enumerate(row) if hit]
            for row in hits[:, self.kept].tolist()
        ]

    def tilted(self, tilts: Array) -> _Tables:
        return _Tables(self, tilts)


class _Tables:
    """Row k has, for each set of findings, the chance that the first k causes explain it."""

    def __init__(self, family: Subsets, tilts: Array) -> None:
        self._family = family
        log_odds = family.causes.log_odds.copy()
        log_odds[family.triggered] += tilts
        log_sums = np.logaddexp(0, log_odds)
        self._absent, present = np.exp(-log_sums), np.exp(log_odds - log_sums)
        self._rows = rows = np.ones((len(log_odds) + 1, 1 << len(family.kept)))
        for bit, leak in enumerate(family.leaks):
            rows[0].reshape(-1, 2, 1 << bit)[:, 1] *= leak
        for k, links in enumerate(family.links):
            helped = rows[k + 1]
            helped[:] = rows[k]
            for bit, hit in links:
                _explain(helped, bit, hit)
            helped *= present[k]
            helped += self._absent[k] * rows[k]
        if rows[-1, -1] < _SMALLEST_TOTAL:
            raise Underflow
        self.log_total = family.causes.log_none + float(log_sums.sum()) + math.log(rows[-1, -1])

    def draw(self, count: int, random: np.random.Generator) -> Draws:
        family = self._family
        present = list(self._from_last_cause(count, random))[::-1]

        def passing(variable: int, mask: int) -> Array:
            domain, everyone = family.causes.domains[variable], np.arange(count, dtype=np.int32)
            if mask & domain in (0, domain):
                return everyone if mask & domain else everyone[:0]
            return np.delete(everyone, present[family.position[variable]])

        return Draws(
            [present[k] for k in family.triggered],
            [
                present[family.position[v]]
                if v in family.position and mask & BOOLEAN == BOOLEAN - NONE
                else passing(v, mask)
                for v, mask in family.asked
            ],
        )

    def _from_last_cause(self, count: int, random: np.random.Generator) -> Iterator[Array]:
        """The draws in which each cause is present."""
        rows = self._rows
        unexplained = np.full(count, rows.shape[1] - 1)
        # A draw passes over absent causes until their chances have used up its uniform number.
        reserve = random.standard_exponential(count)
        for k, links in reversed(list(enumerate(self._family.links))):
            with np.errstate(divide="ignore", invalid="ignore"):
                reserve += np.log(self._absent[k] * rows[k] / rows[k + 1]).take(unexplained)
            chosen = np.flatnonzero(reserve < 0)
            yield chosen.astype(np.int32)
            if not len(chosen):
                continue
            reserve[chosen] = random.standard_exponential(len(chosen))
            stages = [rows[k]]
            for bit, hit in links[:-1]:
                stages.append(_explain(stages[-1].copy(), bit, hit))
            sets = unexplained[chosen]
            for (bit, hit), stage in zip(reversed(links), reversed(stages)):
                fewer = sets & ~(1 << bit)
                fires, misses = hit * stage[fewer], (1 - hit) * stage[sets]
                sets = np.where(random.random(len(sets)) * (fires + misses) < fires, fewer, sets)
            unexplained[chosen] = sets


def _explain(row: Array, bit: int, hit: float) -> Array:
    """Give one finding one more chance of being explained, in place."""
    halves = row.reshape(-1, 2, 1 << bit)
    # numpy is slow on a short last axis.
    for column in range(1 << bit) if bit < 3 else [slice(None)]:
        needing = halves[:, 1, column]
        needing *= 1 - hit
        needing += hit * halves[:, 0, column]
    return row
