"""A probability that is a sum of terms, as a random choice of one term.

This needs no total, so it takes linear time whatever the terms' weights are.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cprbn.ground.formulas.functions import Array, Number, total
from cprbn.ground.formulas.graph import Applied, Graph
from cprbn.ground.formulas.tables import Scope, Tables
from cprbn.ground.formulas.writer import Writer, rows_of
from cprbn.ground.theory import Event, definition
from cprbn.program.formulas import COMPLEMENT, PRODUCT, SUM

_FEWEST_TERMS = 7


class Mixture(NamedTuple):
    terms: dict[Scope, Array]  # each has the least value 0
    low: float  # the probability where every term is at its least,
    high: float  # and at its greatest
    rest: float  # 1 - high


def is_wide_sum(graph: Graph, root: int, tables: Tables) -> bool:
    """A sum that has a table already counts as one term."""
    return sum(bool(graph.atoms[n]) for n, _ in _terms(graph, root, 1.0, tables)) >= _FEWEST_TERMS


def mixture_of(graph: Graph, root: int, tables: Tables) -> Mixture | None:
    """None unless the sum stays in [0, 1] however its terms are chosen."""
    parts: dict[Scope, list[Array]] = {}
    for node, weight in list(_terms(graph, root, 1.0, tables)):
        scope, number, _ = tables[node]
        parts.setdefault(scope, []).append(weight * number.value)
    terms = {scope: total(arrays) for scope, arrays in parts.items()}
    lows = [float(term.min()) for term in terms.values()]
    highs = [float(term.max()) for term in terms.values()]
    if not all(map(math.isfinite, lows + highs)):
        return None
    low, rest = _cancelled(lows), _cancelled([1.0, *(-high for high in highs)])
    varying = {s: term - term.min() for s, term in terms.items() if term.min() < term.max()}
    fits = low >= 0 and rest >= 0 and varying
    return Mixture(varying, low, min(1.0, math.fsum(highs)), rest) if fits else None


def _cancelled(terms: list[float]) -> float:
    gains = math.fsum(term for term in terms if term > 0)
    return float(total([gains, math.fsum(term for term in terms if term < 0)]))


def _terms(graph: Graph, number: int, weight: float, tables: Tables) -> Iterator[tuple[int, float]]:
    node = graph.nodes[number]
    if not isinstance(node, Applied) or (number in tables.known and node.function == SUM):
        yield number, weight
    elif node.function == SUM:
        for operand in node.operands:
            yield from _terms(graph, operand, weight, tables)
    elif node.function.name == "over" and not node.function.code:
        yield from _terms(graph, node.operands[0], weight / node.function.arguments[0], tables)
    elif node.function == COMPLEMENT:
        yield graph.one, weight
        yield from _terms(graph, node.operands[0], -weight, tables)
    elif (
        node.function == PRODUCT and len(open_ := [k for k in node.operands if graph.atoms[k]]) == 1
    ):
        factors = [c.value for k in node.operands if isinstance(c := graph.nodes[k], Number)]
        yield from _terms(graph, open_[0], weight * math.prod(factors), tables)
    else:
        yield number, weight


def write_mixture(mixture: Mixture, event: Event, writer: Writer) -> None:
    """Each term in turn replaces the choice so far, in proportion to its weight."""
    chosen, so_far = 0, 0.0
    for scope, term in mixture.terms.items():
        weight, coin = float(term.max()), writer.atom()
        table = np.stack([term / weight, (weight - term) / weight], axis=-1)
        for body, (chance, rest) in writer.cases(rows_of(scope, table)):
            writer.events.append(Event((coin,), (chance,), rest, body))
        if chosen:
            new, old, both = weight / (so_far + weight), so_far / (so_far + weight), writer.atom()
            writer.events += [
                definition(both, (coin, chosen)),
                Event((both,), (new,), old, (coin, -chosen)),
                Event((both,), (old,), new, (-coin, chosen)),
            ]
            coin = both
        chosen, so_far = coin, so_far + weight
    _, low, high, rest = mixture
    writer.events += [
        event._replace(chances=(high,), rest=rest, body=(*event.body, chosen)),
        event._replace(chances=(low,), rest=rest + so_far, body=(*event.body, -chosen)),
    ]
