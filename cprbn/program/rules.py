"""The core program: annotated disjunctions, and the question that is asked of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cprbn.errors import InputError, Place
from cprbn.program.arithmetic import Dialect
from cprbn.program.formulas import references
from cprbn.program.goals import Body, visible_variables
from cprbn.program.probabilities import Distribution
from cprbn.program.terms import Atom, Predicate, Term, Var, is_ground, predicate, variables
from cprbn.program.writer import show

# The value of an event's variable that the branch taken does not mention.
BLANK = "$blank"
# The roles of a rule whose annotations are formulas: they give its heads' chances, or each ground
# instance adds one element to the multiset that its head names. That is, if its body can hold.
CHANCE, ELEMENT = "chance", "element"


class Rule(NamedTuple):
    """Each ground instance is one event: if its body holds, it causes at most one head."""

    heads: tuple[Atom, ...]  # `("\\+", atom)` inhibits the atom, until `rewrite` has run
    body: Body = ()
    place: Place | None = None
    annotations: tuple[Term, ...] | None = None  # None in a certain rule, which has one head
    distribution: Distribution | None = None  # of the annotations, if they are ground
    role: str | None = None  # None if the annotations are plain arithmetic

    def is_fact(self) -> bool:
        """Whether it is ground and has no body, certain or not."""
        if self.body or self.role:
            return False
        if len(self.heads) == 1 and (self.distribution or not self.annotations):
            return is_ground(self.heads[0])
        return is_ground(self.heads + (self.annotations or ()))

    def references(self) -> list[tuple[str, Atom]]:
        """The atoms and multisets that its formulas read."""
        return list(dict.fromkeys(references(self.annotations or ()))) if self.role else []

    def event_variables(self) -> tuple[Var, ...]:
        """The variables whose values tell this rule's events apart."""
        in_head = variables(self.heads + (self.annotations or ()))
        return tuple(in_head | visible_variables(self.body))


class Query(NamedTuple):
    """Asks for each instance of a goal, under each solution of the body."""

    goal: Term
    body: Body = ()
    place: Place | None = None
    implied: bool = False  # stands in for a missing query, and so leaves out the plain facts


class Observation(NamedTuple):
    goal: Term
    value: Term  # `true` or `false`, once the body has bound it
    body: Body = ()
    place: Place | None = None


class Intervention(NamedTuple):
    atom: Atom
    value: bool
    place: Place | None = None


class Dependence(NamedTuple):
    """What the atoms of one relation read of another, on any domain, in the model's own words."""

    relation: str
    parent: str | None
    formula: str


class Program(NamedTuple):
    rules: tuple[Rule, ...]
    queries: tuple[Query, ...] = ()
    evidence: tuple[Observation, ...] = ()
    declared: frozenset[Predicate] = frozenset()  # may be called without having clauses
    unknown_fails: bool = False  # so may every predicate
    unlisted: frozenset[Predicate] = frozenset()  # left out where "every atom" is asked for
    dialect: Dialect = Dialect.PROBLOG
    problog_text: str | None = None  # the user's own text, if that is one plain ProbLog file
    label: Callable[[Term], str] = show  # writes a goal as the model's language does
    causal: bool = True  # its events are the modeller's mechanisms, not a translation's coins
    hidden: frozenset[Predicate] = frozenset()  # a translation's helpers, whose atoms have no name
    libraries: frozenset[str] = frozenset()  # those of ProbLog's that it loads, beyond the lists
    supplied: frozenset[Predicate] = frozenset()  # those that our own library defines for it
    dependences: tuple[Dependence, ...] = ()


# For each predicate, the rules that can cause it and the position of the head in each.
Definitions = dict[Predicate, list[tuple[Rule, int]]]


def check_truth(value: Term, place: Place | None) -> None:
    if value not in ("true", "false"):
        written = show(value)
        raise InputError(
            f"evidence is true or false, not {written}", place and place.narrow(written)
        )


def is_internal(atom: Atom) -> bool:
    """Whether grounding made up an atom's predicate, which no message should then show."""
    return predicate(atom)[0].startswith(("$some", "$goal", "$solution"))


def definitions(rules: Iterable[Rule]) -> Definitions:
    found: Definitions = defaultdict(list)
    for rule in rules:
        if len(rule.heads) == 1:
            found[predicate(rule.heads[0])].append((rule, 0))
        else:
            for position, head in enumerate(rule.heads):
                found[predicate(head)].append((rule, position))
    return dict(found)


def fresh_name(wanted: str, taken: set[str]) -> str:
    """A name like the wanted one that is not taken, and now is."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name
