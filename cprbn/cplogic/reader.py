"""Read a CP-theory's files, following their directives, into a program."""

from collections.abc import Iterable
from pathlib import Path

from cprbn import progress
from cprbn.cplogic.clauses import read_clause
from cprbn.cplogic.imports import CPLINT_LIBRARIES, PROBLOG_LIBRARIES
from cprbn.cplogic.notations import BUNDLED, expanded
from cprbn.cplogic.parser import Parser
from cprbn.cplogic.tokens import TOKEN
from cprbn.errors import Error, InputError, Place, Source
from cprbn.files import composed, read_source
from cprbn.limits import too_deep
from cprbn.program.arithmetic import Dialect
from cprbn.program.operators import operator
from cprbn.program.rewrite import without_inhibition
from cprbn.program.rules import Observation, Program, Query, Rule
from cprbn.program.terms import (
    LIST,
    Predicate,
    Term,
    Text,
    list_items,
    operands,
    predicate,
)
from cprbn.program.writer import show

SUFFIXES = (".cpl", ".pl")
_WITHOUT_EFFECT = {
    *("use_rendering", "table", "action", "discontiguous", "multifile", "style_check"),
    *("initialization", "module", "encoding", "true"),
}
# These change how a ProbLog file reads, so that no call would reveal that they are missing.
_REFUSED_LIBRARIES = {"aproblog", "pitaind", "scope"}
_MEANING_SETTINGS = {"single_var", "prism_memoization"}
_BLOCK_MARKS = {"begin_lpad": True, "begin_plp": True, "end_lpad": False, "end_plp": False}
_CONSULT_DEPTH = 100
_CLAUSES_BETWEEN_REPORTS = 2000


def read_program(
    sources: Iterable[tuple[Source, Path | None]], tables: Iterable[Path] = ()
) -> Program:
    """Each source comes with its file, if any: it may consult others in that file's folder."""
    reader = _Reader()
    for source, path in sources:
        reader.read(source, path, path.resolve().parent if path else None)
    for table in tables:
        reader.read_table(table)
    return without_inhibition(reader.program())


class _Reader:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.queries: list[Query] = []
        self.evidence: list[Observation] = []
        self.declared: set[Predicate] = set()
        self.libraries: set[str] = set()
        self.unknown_fails = False
        self.dialect = Dialect.PROBLOG
        self.sources: list[Source] = []
        self.seen: set[Path] = set()
        self.depth = 0
        self.plain = True  # no directive so far is beyond stock ProbLog
        self.notations: set[Dialect] = set()  # of the probabilities in heads
        self.in_block = False
        self.in_theory: set[Predicate] = set()  # defined inside cplint's block

    def program(self) -> Program:
        background: set[Predicate] = set()
        if self.in_theory:
            background = {predicate(h) for rule in self.rules for h in rule.heads} - self.in_theory
        plain = self.plain and len(self.sources) == 1 and Dialect.CPLINT not in self.notations
        return Program(
            tuple(self.rules),
            tuple(self.queries),
            tuple(self.evidence),
            frozenset(self.declared),
            self.unknown_fails,
            frozenset(background),
            Dialect.CPLINT if self.notations == {Dialect.CPLINT} else self.dialect,
            self.sources[0].text if plain and _has_stock_control(self.sources[0].text) else None,
            libraries=frozenset(self.libraries),
        )

    def read(self, source: Source, path: Path | None, folder: Path | None) -> None:
        if path:
            if path.resolve() in self.seen:
                return
            self.seen.add(path.resolve())
        self.sources.append(source)
        parser = Parser(source)
        taken: list[bool | None] = []  # for each open `:- if`; None once a branch is past
        for number, (term, place) in enumerate(parser.clauses()):
            if not number % _CLAUSES_BETWEEN_REPORTS:
                progress.report("reading", place.end / len(source.text))
            try:
                if isinstance(term, tuple) and len(term) == 2 and term[0] in (":-", "?-"):
                    if not self._conditional(term[1], taken) and all(taken):
                        for goal in operands(term[1], ","):
                            self._directive(goal, parser, path, folder)
                elif all(taken):
                    self._clause(term, place)
            except Error as error:
                raise error.at(place) from None
            except RecursionError:
                raise too_deep().at(place) from None
        if taken:
            raise InputError(f"{source.name}: an `:- if` has no `:- endif`")

    def read_table(self, path: Path) -> None:
        from cprbn.cplogic.facts import facts_in, probability_column
        from cprbn.tables import read_facts

        if path.resolve() in self.seen:
            return
        self.seen.add(path.resolve())
        table, self.plain = read_facts(path), False
        name = composed(path.stem)
        self.declared.add((name, len(table.header) - (probability_column(table) is not None)))
        for number, (term, place) in enumerate(facts_in(table, name)):
            if not number % _CLAUSES_BETWEEN_REPORTS:
                progress.report("reading", number / len(table.rows))
            try:
                self._add(read_clause(term, place, self.dialect))
            except Error as error:
                raise error.at(place) from None

    def _clause(self, term: Term, place: Place) -> None:
        if self.libraries:
            term = expanded(term, self.libraries)
        clause = read_clause(term, place, self.dialect)
        if isinstance(clause, Rule):
            if clause.annotations:
                in_problog = place.source.text.find("::", place.start, place.end) >= 0
                self.notations.add(Dialect.PROBLOG if in_problog else Dialect.CPLINT)
            if self.in_block:
                self.in_theory.update(map(predicate, clause.heads))
        self._add(clause)

    def _add(self, clause: Rule | Query | Observation) -> None:
        if isinstance(clause, Rule):
            self.rules.append(clause)
        elif isinstance(clause, Query):
            self.queries.append(clause)
        else:
            self.evidence.append(clause)

    def _conditional(self, directive: Term, taken: list[bool | None]) -> bool:
        """Follow conditional compilation. Whether this directive was part of it."""
        match directive:
            case ("if", condition):
                taken.append(_condition(condition) if all(taken) else None)
            case ("elif", condition) if taken:
                taken[-1] = _condition(condition) if taken[-1] is False else None
            case "else" if taken:
                taken[-1] = True if taken[-1] is False else None
            case "endif" if taken:
                taken.pop()
            case _:
                return False
        self.plain = False
        return True

    def _directive(
        self, goal: Term, parser: Parser, path: Path | None, folder: Path | None
    ) -> None:
        match goal:
            case ("use_module" | "ensure_loaded", ("library", name), *_):
                self._library(show(name).strip("'"), parser)
                self.plain &= name in PROBLOG_LIBRARIES
                return
            case ("unknown", "fail" | "error" as policy):
                self.unknown_fails = policy == "fail"
                return
            case ("consult" | "include" | "ensure_loaded" | "use_module", names, *_):
                self._consult(names, path, folder)
            case (name, *_) if name == LIST:
                self._consult(goal, path, folder)
            case ("dynamic", listed):
                for item in list_items(listed) or operands(listed, ","):
                    self.declared.add(_indicator(item))
            case ("op", int(priority), "xfx" | "xfy" | "yfx" | "fy" | "fx" as kind, names):
                table = parser.infix if len(kind) == 3 else parser.prefix
                for name in list_items(names) or [names]:
                    table[show(name).strip("'")] = operator(priority, kind)
            case "pita" | "mc" | "viterbi" | "kbest":
                self.dialect = Dialect.CPLINT
            case str(mark) if mark in _BLOCK_MARKS:
                self.in_block = _BLOCK_MARKS[mark]
            case ("set_pita" | "set_mc", name, value):
                if name in _MEANING_SETTINGS and value != "false":
                    kind = "PRISM switches are" if name == "prism_memoization" else "it is"
                    raise InputError(f"{name} changes what the theory means: {kind} not supported")
            case ("set_sw", *_):
                raise InputError(
                    "PRISM switches (set_sw, msw) are not supported",
                    advice="Write the switch as a rule with one head for each value.",
                )
            case str(name) | (str(name), *_) if name in _WITHOUT_EFFECT:
                pass
            case _:
                kind = "constraint" if self.in_block else "directive"
                raise InputError(f"the {kind} {show(goal)} is not supported")
        self.plain = False

    def _library(self, name: str, parser: Parser) -> None:
        if name in _REFUSED_LIBRARIES and (name == "pitaind" or self.dialect is Dialect.PROBLOG):
            raise InputError(f"library({name}) is not supported")
        if name in BUNDLED and self.dialect is Dialect.PROBLOG:
            self.libraries.add(name)
            parser.reads_aggregates |= name == "aggregate"
            if name == "collect":
                parser.infix["=>"] = operator(700, "yfx")
        if name in CPLINT_LIBRARIES:
            self.dialect = Dialect.CPLINT

    def _consult(self, names: Term, path: Path | None, folder: Path | None) -> None:
        for name in list_items(names) or [names]:
            text = name.value if isinstance(name, Text) else name
            if not isinstance(text, str):
                text = show(name)
            if text.lower().endswith(".py"):
                raise InputError(f"{text} is not loaded: a model never runs Python")
            if path is None or folder is None:
                raise InputError("a model given as text has no folder to consult files in")
            if "\0" in text or not (path.parent / text).resolve().is_relative_to(folder):
                raise InputError(f"{show(name)} is outside the model's folder")
            candidates = [path.parent / (text + suffix) for suffix in (*SUFFIXES, "")]
            inside = (c for c in candidates if c.resolve().is_relative_to(folder) and c.is_file())
            if (found := next(inside, None)) is None:
                raise InputError(f"there is no file {text} in the model's folder")
            self.depth += 1
            if self.depth > _CONSULT_DEPTH:
                raise InputError(f"files consult each other more than {_CONSULT_DEPTH} deep")
            self.read(read_source(found), found, folder)
            self.depth -= 1


def _has_stock_control(text: str) -> bool:
    """Stock ProbLog parses our other control constructs, but cannot run them."""
    suspects = {word for word in ("aggregate_all", "->") if word in text}
    return not suspects or suspects.isdisjoint(
        token["word"] or token["symbol"] for token in TOKEN.finditer(text)
    )


def _condition(term: Term) -> bool:
    match term:
        case "true":
            return True
        case "false" | "fail" | ("current_predicate", ("/", "use_rendering", _)):
            return False
        case ("\\+", negated):
            return not _condition(negated)
    raise InputError(f"the condition {show(term)} cannot be decided while reading")


def _indicator(term: Term) -> Predicate:
    match term:
        case ("/", str(name), int(arity)):
            return name, arity
    raise InputError(f"expected Name/Arity, but found {show(term)}")
