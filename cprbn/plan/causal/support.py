"""What a sweep remembers of a loop: which atoms still lack a cause, and what would give them one.

An atom on a loop is guessed before all its causes are in. A true guess stands only if the atom
ends up founded: caused by something other than itself. Sets of atoms are bit masks.
"""

from typing import NamedTuple

Rules = frozenset[tuple[int, int]]  # an unfounded atom, and others that would found it together


class Support(NamedTuple):
    unfounded: int = 0
    rules: Rules = frozenset()


def caused(support: Support, atom: int, by: int) -> Support:
    """After an event has caused an atom, some atoms of its loop being in its body."""
    unfounded, rules = support
    by &= unfounded
    if not atom & unfounded or atom & by:
        return support
    if by:
        # Chains of single atoms are closed, so that equal situations have equal rules.
        sources = {by} | {body for head, body in rules if head == by}
        targets = {atom} | {head for head, body in rules if body == atom}
        added = {(head, body) for head in targets for body in sources if not head & body}
        return Support(unfounded, _minimal(rules | added))
    while atom:
        unfounded &= ~atom
        rules = frozenset((head, body & unfounded) for head, body in rules if head & unfounded)
        atom = sum({head for head, body in rules if not body})
    return Support(unfounded, _minimal(rules))


def closed(support: Support, atom: int) -> Support | None:
    """After the last event that mentions an atom. None if it can no longer be founded."""
    unfounded, rules = support
    if not atom & unfounded:
        return support
    ways = [body for head, body in rules if head == atom]
    if not ways:
        return None
    rewritten = (
        (head, body & ~atom | way)
        for head, body in rules
        if head != atom
        for way in (ways if body & atom else [0])
    )
    return Support(unfounded & ~atom, _minimal(frozenset(r for r in rewritten if not r[0] & r[1])))


def _minimal(rules: Rules) -> Rules:
    return frozenset(
        (head, body)
        for head, body in rules
        if not body & (body - 1)
        or not any(h == head and b != body and not b & ~body for h, b in rules)
    )
