"""Let a sum stop counting where its readers stop telling totals apart."""

from collections import Counter
from collections.abc import Hashable, Iterable

from cprbn.ground.theory import Aggregate, Event, Theory, definition
from cprbn.plan.forms import values_in
from cprbn.plan.tape import Traced

_FEW_TOTALS = 8  # are not worth merging
_LARGEST_SUM = 1 << 22  # whose totals are listed, as the bits of one integer


def ceiling(whole: Aggregate) -> int:
    """No head holds once a sum has grown by this much from its start."""
    return max(1, max(whole.totals, default=whole.start) - whole.start + 1)


def merge_high_totals(theory: Theory, roots: Iterable[int]) -> Theory:
    """Where the highest totals all have the same effects, they become "none of the others".

    One total holds at a time, so one event does the work of all those that differ only in it.
    """
    sums = [whole for whole in theory.aggregates if _is_worth_merging(whole)]
    if not sums:
        return theory
    effects = _effects(theory, sums, roots)
    names, added = list(theory.names), []
    changed: dict[int, Aggregate] = {}
    dropped: set[int] = set()
    for whole in sums:
        head_of = {t: head for t, head in zip(whole.totals, whole.heads) if head in effects}
        low = _possible(whole)
        highest = effects.get(head_of.get(low[-1], 0))
        high = [low.pop()]
        while low and effects.get(head_of.get(low[-1], 0)) == highest:
            high.append(low.pop())
        if highest and len(high) > 1:
            for total in low:
                if total not in head_of:
                    head_of[total] = len(names)
                    names.append(None)
            top, *others = [head_of.pop(total) for total in high]
            dropped.update(others)
            added.append(definition(top, tuple([-head_of[total] for total in low])))
        changed[whole.atom] = whole._replace(heads=tuple(head_of.values()), totals=tuple(head_of))
    events = [event for event in theory.events if dropped.isdisjoint(event.body)]
    aggregates = [changed.get(whole.atom, whole) for whole in theory.aggregates]
    return Theory(tuple(names), (*events, *added), tuple(aggregates))


def _is_worth_merging(whole: Aggregate) -> bool:
    return (
        whole.fold == "sum" and len(whole.heads) > _FEW_TOTALS and sum(whole.weights) < _LARGEST_SUM
    )


def _possible(whole: Aggregate) -> list[int]:
    reached = 1
    for weight in whole.weights:
        reached |= reached << weight
    return [whole.start + total for total in values_in(reached)]


def _is_traced(event: Event) -> bool:
    """Its chances are then unknowns of their own, whatever their values."""
    return any(isinstance(chance, Traced) for chance in (*event.chances, event.rest))


def _effects(
    theory: Theory, sums: list[Aggregate], roots: Iterable[int]
) -> dict[int, Counter[Hashable]]:
    """For each head that is read, the events that need it, with it left out.

    A head that is read in any other way gets an effect of its own.
    """
    heads = {head for whole in sums for head in whole.heads}
    effects: dict[int, Counter[Hashable]] = {}
    unique = [*roots, *(abs(literal) for whole in theory.aggregates for literal in whole.body)]
    for event in theory.events:
        read = [literal for literal in event.body if abs(literal) in heads]
        if len(read) == 1 and read[0] > 0 and not _is_traced(event):
            others = frozenset(event.body).difference(read)
            effect = (event.heads, event.chances, event.rest, others)
            effects.setdefault(read[0], Counter())[effect] += 1
        else:
            unique += map(abs, read)
    for head in heads.intersection(unique):
        effects[head] = Counter([head])
    return effects
