"""Turn a ground theory without loops into a Bayesian network (Meert et al., 2008).

In the original form, each rule instance is a choice node between its body's atoms and its head's.
In the modified form, an atom is a plain OR: a choice between several heads has a Boolean node for
each, and certain rules and lone probabilistic facts go into their atom's own table.
"""

from collections.abc import Callable, Mapping, Sequence

from cprbn.export.bayes.gates import Conjunction, Gates, Test, is_true
from cprbn.export.bayes.nodes import Kind, Node
from cprbn.export.bayes.totals import Total, running_total
from cprbn.export.labels import atom_label, choice_labels, owners, remark
from cprbn.graphs import postorder
from cprbn.ground.theory import Event, Literals, Theory, inputs_of
from cprbn.program.terms import Compound, Term


def to_network(
    theory: Theory,
    labels: Mapping[int, str],
    modified: bool,
    written: Theory,
    label: Callable[[Term], str],
) -> list[Node]:
    """A node for each labelled atom, and the nodes that those need.

    `written` is the theory before its loops were removed, where each event still has its own heads.
    """
    inputs = inputs_of(theory)
    atoms = postorder(labels, inputs.__getitem__)
    converter = _Converter(theory, labels, owners(labels, inputs), modified, written, label)
    for atom in atoms:
        converter.add(atom)
    return converter.gates.nodes


class _Converter:
    def __init__(
        self,
        theory: Theory,
        labels: Mapping[int, str],
        owners: Mapping[int, str],
        modified: bool,
        written: Theory,
        label: Callable[[Term], str],
    ) -> None:
        self.gates = Gates()
        self._theory, self._modified = theory, modified
        self._labels, self._owners, self._label = labels, owners, label
        self._written_heads = {_instance(e): e.heads for e in written.events if not e.is_certain}
        self._causes: dict[int, list[int]] = {atom: [] for atom in owners}
        rule_instances = []
        for number, event in enumerate(theory.events):
            heads = [head for head in dict.fromkeys(event.heads) if head in owners]
            for head in heads:
                self._causes[head].append(number)
            if heads and (not event.is_certain or (event.rule and heads[0] in labels)):
                rule_instances.append(number)
        self._choice_labels = choice_labels(theory, rule_instances)
        self._choices: dict[int, int] = {}  # from an event to its node
        self._tests: dict[int, Test] = {}  # for each atom so far
        self._aggregates = {aggregate.atom: aggregate for aggregate in theory.aggregates}
        self._results = {  # each head of an aggregate: that aggregate's atom, and the total
            head: (aggregate.atom, total)
            for aggregate in theory.aggregates
            for head, total in zip(aggregate.heads, aggregate.totals)
        }
        self._totals: dict[int, Total] = {}  # by an aggregate's atom

    def add(self, atom: int) -> None:
        """Add an atom whose causes' bodies are there already."""
        owner, numbers = self._owners[atom], self._causes[atom]
        node = Node(owner, Kind.ATOM, origin=atom) if atom in self._labels else None
        if aggregate := self._aggregates.get(atom):
            items = self._conjunction(aggregate.body)
            self._totals[atom] = running_total(self.gates, aggregate, items, owner)
            return
        if node and self._modified and (fact := self._lone_fact(numbers)):
            self._tests[atom] = is_true(self.gates.add(node, lambda: (fact.rest, *fact.chances)))
            return
        ways = [self._way(number, atom) for number in numbers]
        if atom in self._results:
            source, total = self._results[atom]
            ways = self._totals[source].ways_to(total)
        if not node and len(ways) == 1 and len(ways[0]) == 1:
            self._tests[atom] = ways[0][0]
        else:
            node = node or self.gates.helper(owner, "step")
            self._tests[atom] = is_true(self.gates.switch(node, ways, owner))

    def _lone_fact(self, numbers: Sequence[int]) -> Event | None:
        event = self._theory.events[numbers[0]] if len(numbers) == 1 else None
        return event if event and len(event.heads) == 1 and not event.body else None

    def _way(self, number: int, atom: int) -> Conjunction:
        """When an event causes an atom."""
        event = self._theory.events[number]
        if event.is_certain and (self._modified or number not in self._choice_labels):
            return self._conjunction(event.body)
        if number not in self._choices:
            self._choices[number] = self._choice(number, event)
        states = [k for k, head in enumerate(event.heads, 1) if head == atom]
        chosen = (Test(self._choices[number], frozenset(states)),)
        if not self._modified or len(event.heads) == 1:
            return chosen
        label = f"{self._choice_labels[number]}.{states[0]}"
        return (is_true(self.gates.switch(Node(label, Kind.HELPER), [chosen], label)),)

    def _choice(self, number: int, event: Event) -> int:
        label = self._choice_labels[number]
        heads = event.heads
        if event.rule and not event.is_certain:
            heads = self._written_heads.get(_instance(event), heads)
        names = [self._outcome(head) or f"head {k}" for k, head in enumerate(heads, 1)]
        node = Node(label, Kind.CHOICE, ("none", *names), origin=number, remark=remark(event))
        fired, idle = (event.rest, *event.chances), (1.0, *(0.0 for _ in heads))
        return self.gates.switch(node, [self._conjunction(event.body)], label, fired, idle)

    def _outcome(self, head: int) -> str | None:
        """An atom with an empty label stands in for the one that it feeds."""
        label = atom_label(self._theory, head, self._label)
        return self._owners.get(head) if label == "" else label

    def _conjunction(self, body: Literals) -> Conjunction:
        return tuple(
            self._tests[literal] if literal > 0 else self.gates.negation(self._tests[-literal])
            for literal in body
        )


def _instance(event: Event) -> tuple[int, Compound]:
    return id(event.rule), event.binding
