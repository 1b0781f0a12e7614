"""A program as text that stock ProbLog runs with the same meaning.

Nothing here imports ProbLog. docs/problog.md shows what each construct becomes.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from cprbn.export.problog.aggregates import GOAL_ARGUMENT, ITEM
from cprbn.export.problog.formulas import without_formulas
from cprbn.export.problog.goals import Vocabulary, dispatch_rules, lower
from cprbn.export.problog.support import (
    FILL_BLANK,
    SMALLEST_PROBABILITY,
    stock_arithmetic,
    support_library,
)
from cprbn.export.problog.survey import Survey, caveats, check_expressible, survey
from cprbn.export.problog.syntax import exact_number, subterms, write_name, write_rule
from cprbn.graphs import reachable
from cprbn.program.arithmetic import Dialect, evaluate
from cprbn.program.goals import (
    FAIL,
    Body,
    Not,
    Or,
    all_variables,
    body_of,
    calls,
    is_plain,
    map_calls,
    visible_variables,
)
from cprbn.program.probabilities import Distribution, is_mark
from cprbn.program.rules import Observation, Program, Query, Rule
from cprbn.program.schedule import open_predicates, schedule
from cprbn.program.terms import (
    Atom,
    Predicate,
    Term,
    Var,
    arguments,
    is_compound,
    make_atom,
    predicate,
    substitute,
    variables,
)

_RARE_DIGITS = 6  # a probability too small for ProbLog is split into factors of 1e-6


class Translation(NamedTuple):
    text: str
    caveats: tuple[str, ...]  # how stock ProbLog may misread it
    stands_for: dict[Predicate, tuple[tuple[Term, ...], Term]]  # new predicates: parameters, goal

    def original(self, goal: Term) -> Term:
        """The user's goal for an instance of one of the translation's queries."""
        match goal:
            case ("\\+", negated):
                return ("\\+", self.original(negated))
            case str() | tuple() if predicate(goal) in self.stands_for:
                parameters, meant = self.stands_for[predicate(goal)]
                values = dict(zip(variables(parameters), arguments(goal)))
                original: Term = substitute(meant, values)
                return original
        return goal


def translate(program: Program) -> str:
    return translation(program).text


def translation(program: Program) -> Translation:
    """The program must be complete: rewritten, with its library rules and its whole question."""
    program = without_formulas(program)
    found = survey(program)
    check_expressible(found)
    return _Translator(program, found).translation()


def splits_small_probability(rule: Rule) -> bool:
    """Whether the translation mends this rule's probability if it is too near 0 or 1."""
    return len(rule.heads) == 1 and rule.distribution is not None


class _Translator:
    def __init__(self, program: Program, found: Survey) -> None:
        self.program, self.found = program, found
        self.words = Vocabulary(found.names)
        self.opened = open_predicates(program.rules)
        self.stands_for: dict[Predicate, tuple[tuple[Term, ...], Term]] = {}

    def translation(self) -> Translation:
        program = self.program
        own = [rule for rule in program.rules if rule.place]
        library = [rule for rule in program.rules if not rule.place]
        asked: list[Query | Observation] = [*program.evidence, *program.queries]
        sections = {
            "": [made._replace(place=rule.place) for rule in own for made in self._rule(rule)],
            "Library predicates.": [made for rule in library for made in self._rule(rule)],
            "The question.": [made for part in asked for made in self._question(part)],
        }
        sections["The goals that a term can stand for."] = list(self._dispatch())
        sections["The answers that each aggregate ranges over."] = self.words.items
        sections["Predicates without clauses."] = self._empty()
        sections["Stand-ins for built-ins."] = self._support()
        sections["The question."] = sections.pop("The question.")
        warnings = tuple(caveats(self.found, [rule for part in sections.values() for rule in part]))
        notes = [f"% Caution: ProbLog {warning}." for warning in warnings]
        for (name, arity), new in self.words.renamed.items():
            notes.append(f"% {write_name(name)}/{arity} is renamed {write_name(new)}/{arity}.")
            parameters = _parameters(arity)
            self.stands_for[new, arity] = (parameters, make_atom(name, parameters))
        blocks = [notes, *([] if program.causal else _by_definition(sections.pop("")))]
        blocks += [
            [f"% {title}"] * bool(title and rules) + [write_rule(rule) for rule in rules]
            for title, rules in sections.items()
        ]
        text = "\n\n".join("\n".join(lines) for lines in blocks if lines)
        return Translation(f"{text}\n", warnings, self.stands_for)

    def _body(self, rule: Rule, bound: set[Var] | None = None) -> Body:
        if not rule.body:
            return ()
        outside = rule.heads + (rule.annotations or ())
        return lower(schedule(rule, self.opened, bound), outside, self.words, self.program.dialect)

    def _rule(self, rule: Rule) -> Iterator[Rule]:
        body = self._body(rule)
        heads = tuple(map(self.words.user_atom, rule.heads))
        if rule.annotations is None:
            yield Rule(heads, body)
            return
        # ProbLog makes an event for each binding of all the clause's variables.
        in_head = variables(rule.heads + rule.annotations)
        visible = in_head | visible_variables(body)
        event = [variable for variable in rule.event_variables() if variable in visible]
        mentioned = in_head.keys() | _always_mentioned(body)
        body += tuple(self.words.support_atom(FILL_BLANK, [v]) for v in event if v not in mentioned)
        helpers = []
        if all_variables(body).keys() - set(event):
            in_body = all_variables(body)
            condition = self._helper("causes", heads[0], [v for v in event if v in in_body])
            helpers.append(Rule((condition,), body))
            body = (condition,)
        translated = Rule(heads, body, None, self._annotations(rule), rule.distribution)
        yield from self._without_small_probability(translated, event)
        yield from helpers

    def _helper(self, role: str, head: Atom, values: list[Var]) -> Atom:
        name = predicate(head)[0]
        wanted = f"{role}_{name}" if name.isidentifier() else role
        return make_atom(self.words.fresh(wanted), values)

    def _annotations(self, rule: Rule) -> tuple[Term, ...]:
        written = rule.annotations or ()
        if rule.distribution is None:
            return tuple(
                ("t", Var(f"_#start{k}"))
                if is_mark(term) and not term[1].is_given
                else stock_arithmetic(term, self.program.dialect, kept=False)
                for k, term in enumerate(written)
            )
        return tuple(map(_probability, written, rule.distribution.chances))

    def _without_small_probability(self, rule: Rule, event: list[Var]) -> Iterator[Rule]:
        """The rule, with a probability that ProbLog would round made from several coins."""
        if not (rule.distribution and splits_small_probability(rule)):
            yield rule
            return
        (chance,), rest = rule.distribution
        if 0 < chance < SMALLEST_PROBABILITY:
            coin = self._helper("rarely", rule.heads[0], event)
            larger = float(Decimal(repr(chance)).scaleb(_RARE_DIGITS))
            shortened = _coin(rule.heads[0], larger, (*rule.body, coin))
            yield from self._without_small_probability(shortened, event)
            yield _coin(coin, float(f"1e-{_RARE_DIGITS}"))
        elif 0 < rest < SMALLEST_PROBABILITY:
            coin = self._helper("fails", rule.heads[0], event)
            yield Rule(rule.heads, (*rule.body, Not((coin,))))
            yield from self._without_small_probability(_coin(coin, rest), event)
        else:
            yield rule

    def _question(self, part: Query | Observation) -> Iterator[Rule]:
        """ProbLog asks only about an atom or its negation, so any other goal gets a predicate."""
        values = (part.value,) if isinstance(part, Observation) else ()
        body = self._body(Rule((("query", part.goal, *values),), part.body), set())
        given, goals = visible_variables(part.body), body_of(part.goal)
        goal: Term
        match part.goal:
            case atom if is_plain(atom):
                goal = self.words.user_atom(atom)
            case ("\\+", atom) if (
                is_plain(atom) and not values and variables([atom]).keys() <= given.keys()
            ):
                goal = ("\\+", self.words.user_atom(atom))
            case _:
                shown = given | visible_variables(goals)
                parameters = tuple(v for v in variables([part.goal]) if v in shown)
                goal = make_atom(self.words.fresh("goal"), parameters)
                self.stands_for[predicate(goal)] = (parameters, part.goal)
                yield Rule((goal,), self._body(Rule((goal,), goals)))
        yield Rule((("evidence" if values else "query", goal, *values),), body)

    def _dispatch(self) -> Iterator[Rule]:
        for rule in dispatch_rules(self.found.call_arities, self.found.callable):
            head = self.words.support_atom("solve", arguments(rule.heads[0]))
            yield Rule((head,), lower(rule.body, rule.heads, self.words, self.program.dialect))
        for arity in sorted(self.found.call_arities):  # so that none is without clauses
            yield Rule((self.words.support_atom("solve", _parameters(arity)),), FAIL)

    def _empty(self) -> list[Rule]:
        """ProbLog has no `dynamic`, and its `unknown(fail)` does not reach every call."""
        atoms = [make_atom(name, _parameters(arity)) for name, arity in self.found.empty]
        return [Rule((self.words.user_atom(atom),), FAIL) for atom in atoms]

    def _support(self) -> list[Rule]:
        if self.words.support.keys() <= {"solve"}:
            return []
        library = support_library()

        def callees(key: Predicate) -> list[Predicate]:
            atoms = [atom for rule, _ in library.get(key, ()) for atom in calls(rule.body)]
            return [predicate(_goal_inside(atom) or atom) for atom in atoms]

        def renamed(atom: Atom) -> Atom:
            key = predicate(atom)
            if inner := _goal_inside(atom):
                return (key[0], *[renamed(inner) if t is inner else t for t in arguments(atom)])
            ours = key in library or key[0] == ITEM
            return self.words.support_atom(key[0], arguments(atom)) if ours else atom

        needed = set(reachable([key for key in library if key[0] in self.words.support], callees))
        rules = [rule for key in library if key in needed for rule, _ in library[key]]
        return [Rule((renamed(rule.heads[0]),), map_calls(rule.body, renamed)) for rule in rules]


def _by_definition(rules: list[Rule]) -> Iterator[list[str]]:
    """Rules that were generated, under the text that they stand for."""
    by_place: dict[tuple[str, int, int], list[Rule]] = {}
    for rule in rules:
        assert rule.place
        by_place.setdefault((rule.place.source.name, *rule.place[1:]), []).append(rule)
    for (_, start, end), group in by_place.items():
        assert group[0].place
        text = group[0].place.source.text[start:end]
        lines = text.splitlines() if "=" in text else []  # else it is only a name
        shown = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
        yield [*(f"% {line.rstrip()}" for line in shown if line.strip()), *map(write_rule, group)]


def _goal_inside(atom: Atom) -> Atom | None:
    place = GOAL_ARGUMENT.get(predicate(atom))
    return atom[place] if place else None


def _parameters(arity: int) -> tuple[Var, ...]:
    return tuple(Var(f"_#{k}") for k in range(arity))


def _coin(head: Atom, chance: float, body: Body = ()) -> Rule:
    return Rule((head,), body, None, (exact_number(chance),), Distribution((chance,), 1 - chance))


def _probability(written: Term, chance: float) -> Term:
    """A fraction such as 1/3 stays as written, unless it has been scaled."""
    plain = all(isinstance(t, int) or t is written for t in subterms([written]))
    fraction = isinstance(written, int) or (plain and is_compound(written, "/", 2))
    same = fraction and evaluate(written, Dialect.PROBLOG) == chance
    return written if same else exact_number(chance)


def _always_mentioned(body: Body) -> set[Var]:
    """The variables that a lowered body mentions whichever branches it takes."""
    found: set[Var] = set()
    for goal in body:
        if isinstance(goal, Or):
            found |= set.intersection(*map(_always_mentioned, goal.branches))
        else:
            found |= visible_variables((goal,)).keys()
    return found
