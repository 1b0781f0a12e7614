"""Write the effect of many copies as a few ordinary events."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cprbn.graphs import reachable
from cprbn.ground.formulas.instances import Formula
from cprbn.ground.formulas.lower import Lowering
from cprbn.ground.formulas.writer import Writer, rows_of
from cprbn.ground.question import Observed
from cprbn.ground.theory import Aggregate, Event, Literals, definition
from cprbn.lift.ground.chooser import Chooser
from cprbn.lift.ground.effect import Effect
from cprbn.lift.ground.items import NOBODY, Ground, Item, Share
from cprbn.lift.ground.powers import LINEAR_DEPTH
from cprbn.lift.ground.readers import Distribution, Outcome, Readers
from cprbn.lift.members import Members, Obstacle
from cprbn.program.formulas import PRODUCT, SUM, Function


class Written(NamedTuple):
    scale: float  # is to be added to log P(evidence)
    lost: float  # a bound on the log probability of what was left out, before the scale is added


def write_block(
    effect: Effect,
    reading: Sequence[Item],
    evidence: Sequence[Observed],
    beside: Members,
    ground: Ground,
    depth: float,
) -> Written:
    """`reading` has the items that read the crowds, and `evidence` what is observed of a copy."""
    first = len(ground.names)
    lowering = Lowering(ground.graph, ground.names, ground.label)
    writer = lowering.writer
    formulas = [item.what for item in reading if isinstance(item.what, Formula)]
    shares = [item.what for item in reading if isinstance(item.what, Share)]
    readers = Readers(effect, formulas, shares, ground, lowering.folded)
    shape, table = lowering.folded.shape(readers.scope), dict[Distribution, int]()
    numbers = [
        table.setdefault(readers.distribution(dict(zip(readers.scope, case))), len(table))
        for case in np.ndindex(shape)
    ]
    distributions = list(table)
    outcomes = list(dict.fromkeys(outcome for found in distributions for outcome, _ in found))
    atoms = dict(zip(outcomes, writer.exclusive_atoms(len(outcomes))))
    effects = [gate.head for gate in effect.coding.bits] + [h for i in reading for h in i.heads]
    guesses = _guesses(readers.scope, effects, beside, ground, lowering)
    chooser, weigher = (Chooser(writer, LINEAR_DEPTH if beside else depth) for _ in range(2))
    for body, (k,) in list(writer.cases(rows_of(readers.scope, np.reshape(numbers, (*shape, 1))))):
        body = tuple(guesses.get(abs(b), abs(b)) * (1 if b > 0 else -1) for b in body)
        chooser.choose(body, {atoms[outcome]: log for outcome, log in distributions[k]})
    _write_effects(atoms, effect, formulas, readers, ground, lowering)
    replaced = [_with_value(s, k, atoms, readers, ground, writer) for k, s in enumerate(shares)]
    scale = 0.0 if beside else max(weight for weight, _ in effect.rows.values())
    scale = 0.0 if scale == -math.inf else scale
    if evidence:
        _write_evidence(effect, evidence[0], scale, guesses, weigher, ground)
    for atom in range(first, len(ground.names)):
        ground.about.setdefault(atom, beside)
    made: list[Event | Aggregate | Share] = [*writer.events, *writer.aggregates(), *replaced]
    for what in made:
        ground.add(what, beside)
    lost = max(effect.lost - scale, weigher.cut, chooser.cut + math.log(len(outcomes)))
    return Written(scale + len(guesses) * math.log(2), lost)


def _guesses(
    scope: Sequence[int], effects: list[int], beside: Members, ground: Ground, lowering: Lowering
) -> dict[int, int]:
    """An input that depends on the block's own effects is guessed, and then has to agree."""
    users: dict[int, list[int]] = {}
    for head, inputs in ground.inputs().items():
        for atom in inputs:
            users.setdefault(atom, []).append(head)
    later, writer = set(reachable(effects, lambda atom: users.get(atom, ()))), lowering.writer
    totals = lowering.folded.totals

    def terms(variable: int) -> list[int]:
        return [v for term in totals[variable].terms for v in term.scope] if variable < 0 else []

    in_totals = reachable([v for variable in scope for v in terms(variable)], terms)
    guesses = {atom: writer.atom() for atom in scope if atom in later}
    if later.intersection(in_totals) or (guesses and beside):
        raise Obstacle(f"{ground.describe(effects)} feeds back into the objects that it depends on")
    for atom, guess in guesses.items():
        differs = writer.atom()
        writer.events.append(Event((guess,), (0.5,), 0.5, ()))
        writer.events += [definition(differs, (atom, -guess)), definition(differs, (-atom, guess))]
        ground.evidence.append(Observed("", differs, False, None))
    return guesses


def _write_effects(
    atoms: Mapping[Outcome, int],
    effect: Effect,
    formulas: Sequence[Formula],
    readers: Readers,
    ground: Ground,
    lowering: Lowering,
) -> None:
    def write(head: int, body: Literals, outcomes: list[Outcome]) -> None:
        some = lowering.writer.atom()
        lowering.writer.events += [definition(some, (atoms[outcome],)) for outcome in outcomes]
        lowering.writer.events.append(definition(head, (*body, some)))

    for gate, bit in effect.coding.bits.items():
        write(gate.head, gate.body, [outcome for outcome in atoms if outcome.gates & bit])
    for k, (event, _) in enumerate(formulas):
        for position, head in enumerate(event.heads):
            write(head, event.body, [outcome for outcome in atoms if outcome.heads[k] == position])
        if wrong := [outcome for outcome in atoms if outcome.faults[k]]:
            ground.faults[fault := ground.atom(NOBODY)] = lowering.out_of_range(
                event, readers.wrong[k]
            )
            write(fault, event.body, wrong)


def _with_value(
    share: Share,
    k: int,
    atoms: Mapping[Outcome, int],
    readers: Readers,
    ground: Ground,
    writer: Writer,
) -> Share:
    """The share, looking its value up by a position whose binary digits are atoms."""
    graph, values, digits = ground.graph, readers.values[k], []
    for place in range((len(values) - 1).bit_length() or 1):
        bit = writer.atom()
        writer.events += [definition(bit, (atoms[o],)) for o in atoms if o.values[k] >> place & 1]
        digits.append(graph.apply(PRODUCT, [graph.constant(1 << place), graph.indicator(bit)]))
    lookup = Function("counts", tuple(value for value, _ in values))
    return Share(share.crowd, graph.apply(lookup, [graph.apply(SUM, digits)]))


def _write_evidence(
    effect: Effect,
    example: Observed,
    scale: float,
    guesses: Mapping[int, int],
    chooser: Chooser,
    ground: Ground,
) -> None:
    """One observation, as likely as those of all the copies. It takes after one of them."""
    agrees, differs = chooser.writer.exclusive_atoms(2)
    for row, (weight, _) in effect.rows.items():
        body = tuple(guesses.get(a, a) * (1 if on else -1) for a, on in zip(effect.inputs, row))
        rest = -math.expm1(min(0.0, weight - scale))
        chooser.choose(
            body, {agrees: weight - scale, differs: math.log(rest) if rest else -math.inf}
        )
    ground.evidence.append(example._replace(atom=agrees if example.value else differs))
