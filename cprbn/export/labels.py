"""Readable text for a ground theory's events, and for the atoms that the modeller did not name."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from cprbn.graphs import reachable
from cprbn.ground.theory import Event, Theory
from cprbn.program.rules import BLANK
from cprbn.program.terms import Term, predicate
from cprbn.program.writer import show

_REMARK_WIDTH = 200


def atom_label(theory: Theory, atom: int, label: Callable[[Term], str]) -> str | None:
    """None for an atom that only the grounder or the planner knows of."""
    name = theory.names[atom]
    return None if name is None or predicate(name)[0].startswith("$") else label(name)


def owners(labels: Mapping[int, str], inputs: Sequence[list[int]]) -> dict[int, str]:
    """For the labelled atoms and all that they depend on, the nearest label downstream."""
    found = dict(labels)
    for atom in reachable(labels, inputs.__getitem__):
        for cause in inputs[atom]:
            found.setdefault(cause, found[atom])
    return found


def choice_labels(theory: Theory, numbers: Iterable[int]) -> dict[int, str]:
    """C1, C2 and so on for some events, in the order of their rules in the model."""

    def position(number: int) -> tuple[str, int, str]:
        event = theory.events[number]
        place = event.rule and event.rule.place
        return (place.source.name, place.start, _binding(event)) if place else ("", 0, "")

    return {number: f"C{k}" for k, number in enumerate(sorted(numbers, key=position), 1)}


def remark(event: Event) -> str:
    """The rule as it was written, on one line, and the values of its variables."""
    place = event.rule and event.rule.place
    if not place:
        return ""
    words = " ".join(place.source.text[place.start : place.end].split())
    text = "".join(c if c.isprintable() else "?" for c in words)
    parts = (shortened(part, _REMARK_WIDTH) for part in (text, _binding(event)) if part)
    return " with ".join(parts)


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def _binding(event: Event) -> str:
    if not (event.rule and event.binding):
        return ""
    pairs = zip(event.rule.event_variables(), event.binding)
    return ", ".join(f"{show(name)}={show(value)}" for name, value in pairs if value != BLANK)
