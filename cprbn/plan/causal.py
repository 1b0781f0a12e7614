"""The causal order of a part's choices, and what a circuit over them alone would cost.

Such a circuit has no variable for an atom. It stays small where a part is wide but nearly
deterministic, as then few of the joint values of its atoms can occur.
"""

from typing import NamedTuple

from cprbn.graphs import postorder
from cprbn.plan.forms import NONE, Cause
from cprbn.plan.parts import Shape, is_fixed

MOST_CHOICES = 15_000  # PySDD takes 48 kB of stack for each
_SWEEP_STATES = 2_000
_SWEEP_WORK = 400_000
_HOPELESS = 2.0**200

Step = tuple[int, Cause]  # a variable and one of its causes


class CausalOrder(NamedTuple):
    steps: list[Step]  # each after the steps of the variables that it reads
    size: float  # of the circuit for all that is asked; only a bound if the states are many
    cost: float  # the circuits of all variables together


def causal_order(shape: Shape) -> CausalOrder:
    steps = _steps(shape)
    choices = sum(len(cause.values) > 1 for _, cause in steps)
    size = _HOPELESS if choices > MOST_CHOICES else _sweep(shape, steps)
    return CausalOrder(steps, size, min(_HOPELESS, size * (1 + len(steps) / 16)))


def _reads(shape: Shape, step: Step) -> list[int]:
    slots = shape.slots
    parents = [slots[step[0]].parents[slot] for slot, _ in step[1].condition]
    return [parent for parent in parents if not is_fixed(slots[parent].domain)]


def _steps(shape: Shape) -> list[Step]:
    """Choices depth first, the deepest causes first. Certain causes come as early as they can."""
    depth = shape.depths()
    own: list[list[Step]] = []
    for variable, slot in enumerate(shape.slots):
        steps = [(variable, cause) for cause in slot.form.causes()] if slot.form else []
        steps.sort(key=lambda step: -max((depth[v] for v in _reads(shape, step)), default=-1))
        own.append(steps)

    def before(step: Step) -> list[Step]:
        parents = sorted(_reads(shape, step), key=lambda parent: -depth[parent])
        return [earlier for parent in parents for earlier in own[parent]]

    deepest_first = sorted(range(len(own)), key=lambda variable: -depth[variable])
    time: dict[Step, int] = {}
    settled = [0] * len(own)
    for now, step in enumerate(postorder((s for v in deepest_first for s in own[v]), before)):
        ready = max((settled[parent] for parent in _reads(shape, step)), default=0)
        time[step] = now if len(step[1].values) > 1 else ready
        settled[step[0]] = max(settled[step[0]], time[step])
    return sorted(time, key=time.__getitem__)


def _sweep(shape: Shape, steps: list[Step]) -> float:
    """Follow the joint values of the variables still needed, while they are few, and bound them."""
    slots = shape.slots
    last_use = {v: k for k, step in enumerate(steps) for v in (*_reads(shape, step), step[0])}
    shifts: dict[int, int] = {}  # a state has a bit for each value but 0 of each variable
    states, count, bound = {0}, 1.0, 1
    size, work, bits = 0.0, 0, 0
    for k, (variable, cause) in enumerate(steps):
        reads = _reads(shape, steps[k])
        if variable not in shifts:
            shifts[variable] = bits
            bits += max(slots[variable].domain.bit_length(), 1 + max(cause.values), 64)
            bound *= max(2, slots[variable].domain.bit_count())
        done = [v for v in {*reads, variable} if last_use[v] == k]
        for finished in done:
            bound //= max(2, slots[finished].domain.bit_count())
        work += len(states) * (1 + bits // 8000)
        if len(states) > _SWEEP_STATES or work > _SWEEP_WORK:
            branches = count * len(cause.values)
            count = min(branches, bound, _HOPELESS)
        else:
            firing = states
            for slot, mask in cause.condition:
                parent = slots[variable].parents[slot]
                if parent in shifts and parent in reads:
                    passes = bool(mask & NONE)
                    field = (slots[parent].domain & (~mask if passes else mask)) << shifts[parent]
                    firing = {state for state in firing if (not state & field) == passes}
            caused = [(1 << value & ~NONE) << shifts[variable] for value in cause.values]
            branches = len(states) + len(firing) * (len(caused) - 1)
            states = (states - firing) | {state | bit for state in firing for bit in caused}
            if done:
                keep = ~sum(
                    (1 << slots[v].domain.bit_length()) - 1 << shifts.get(v, 0) for v in done
                )
                states = {state & keep for state in states}
            count = len(states)
        if len(cause.values) > 1:
            size += branches
    return size
