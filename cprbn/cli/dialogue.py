"""What each line at the shell's prompt means."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import cprbn
from cprbn.api.asking import parameter_name
from cprbn.api.model import lexicon_of
from cprbn.cli.marginals import written_marginals
from cprbn.errors import InputError

HELP = """\
ATOM                 its probability; variables are allowed
ask [ATOM]           the same, even for an atom named like a command. Alone: the model's queries
observe LITERAL      add evidence: a, \\+a or colour(x)=red
do LITERAL           force an atom
retract [ATOM]       take back what was observed or forced of an atom. Alone: of all atoms
set NAME=VALUE       a parameter of a relational Bayesian network
show                 what is observed, forced and set
reload               read the model's files again
quit                 or Ctrl-D. Ctrl-C stops a question, and Tab completes a name
"""
_ALONE = ("ask", "retract", "show", "reload", "help", "quit", "halt", "exit")
_WITH_TEXT = ("ask", "observe", "do", "retract", "set")
_CHECK_SECONDS = 2.0

Stated = dict[str, str]  # by atom, a literal as it was typed


class Dialogue:
    """A line that fails changes nothing."""

    def __init__(
        self,
        load: Callable[[], cprbn.Model],
        queries: Iterable[str],
        evidence: Iterable[str],
        do: Iterable[str],
        parameters: Mapping[str, float],
        **options: Any,
    ) -> None:
        self._load = load
        self._names: list[str] = []
        self._reload()
        self._queries, self._options = tuple(queries), options
        self._parameters = {parameter_name(name): value for name, value in parameters.items()}
        self._evidence = {self._lexicon.atom_of(text): text for text in evidence}
        self._forced = {self._lexicon.atom_of(text): text for text in do}
        self.is_over = False

    def reply(self, line: str) -> str:
        line = line.strip().removeprefix("?-").removesuffix(".").strip()
        if not line or line.startswith("%"):
            return ""
        word, *rest = line.split(maxsplit=1)
        text = "".join(rest)
        if word in _WITH_TEXT and not text and word not in _ALONE:
            raise InputError(f"{word} needs something after it", advice="Type help for the forms.")
        match word if word in (_WITH_TEXT if text else _ALONE) else None:
            case None:
                return self._ask(line)
            case "ask":
                return self._ask(*rest)
            case "observe":
                self._change(
                    self._evidence | {self._lexicon.atom_of(text): text}, self._forced, text
                )
            case "do":
                self._change(
                    self._evidence, self._forced | {self._lexicon.atom_of(text): text}, text
                )
            case "retract":
                self._retract(text)
            case "set":
                self._set(text)
            case "show":
                lines = [f"observe {text}" for text in self._evidence.values()]
                lines += [f"do {text}" for text in self._forced.values()]
                lines += [f"set {name}={value}" for name, value in self._parameters.items()]
                return "".join(f"{line}\n" for line in lines or ["% nothing"])
            case "reload":
                self._reload()
            case "help":
                return HELP
            case _:
                self.is_over = True
        return ""

    def completions(self, start: str) -> list[str]:
        self._names = self._names or sorted({*_ALONE, *_WITH_TEXT, *self._lexicon.names()})
        return [name for name in self._names if name.startswith(start)]

    def _reload(self) -> None:
        self._model = self._load()
        self._lexicon = lexicon_of(self._model)
        self._names = []

    def _ask(self, *queries: str) -> str:
        found = self._model.query(
            *(queries or self._queries), **self._question(self._evidence, self._forced)
        )
        return written_marginals(found, "text")

    def _question(self, evidence: Stated, forced: Stated) -> dict[str, Any]:
        stated = {"evidence": list(evidence.values()), "do": list(forced.values())}
        imagined = self._options["counterfactual"] and bool(forced)
        return self._options | stated | {"parameters": self._parameters, "counterfactual": imagined}

    def _change(self, evidence: Stated, forced: Stated, text: str) -> None:
        """Asking about the atom shows a fault now, at the line that brings it."""
        question = self._question(evidence, forced)
        question["time_limit"] = min(question["time_limit"] or _CHECK_SECONDS, _CHECK_SECONDS)
        with suppress(cprbn.LimitError):  # more evidence may yet make it easier
            self._model.query(self._lexicon.atom_of(text), **question)
        self._evidence, self._forced = evidence, forced

    def _retract(self, text: str) -> None:
        atom = text and self._lexicon.atom_of(text)
        # A categorical atom takes its excluded values with it.
        gone = {
            own
            for own in self._evidence | self._forced
            if not atom or own == atom or own.startswith(f"{atom}=")
        }
        if atom and not gone:
            advice = "Evidence in the model's files stays: edit them, and reload."
            raise InputError(f"{atom} is neither observed nor forced", advice=advice)
        self._evidence, self._forced = (
            {own: literal for own, literal in stated.items() if own not in gone}
            for stated in (self._evidence, self._forced)
        )

    def _set(self, text: str) -> None:
        name, _, value = text.partition("=")
        name = parameter_name(name)
        if name not in self._lexicon.parameters():
            raise InputError(f"the model has no parameter {name}")
        try:
            number = float(value)
        except ValueError:
            raise InputError(f"{text} is not a name, = and a number") from None
        self._lexicon.check_parameter(name, number)
        self._parameters[name] = number
