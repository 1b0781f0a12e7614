"""Which of the libraries that a theory loads are there."""

import re

from cprbn.program.rules import Program

CPLINT_LIBRARIES = {"pita", "mcintyre", "viterbi", "kbest"}
PROBLOG_LIBRARIES = {"lists", "apply"}
_LOADING = re.compile(r"%.*|\b(?:use_module|ensure_loaded)\(\s*library\(\s*'?([\w/]+)")


def missing_libraries(program: Program) -> list[str]:
    """Loading one does no harm until it is called, so they are only looked for after a fault."""
    sources = {rule.place.source for rule in program.rules if rule.place}
    loaded = {name for source in sources for name in _LOADING.findall(source.text) if name}
    return sorted(loaded - CPLINT_LIBRARIES - PROBLOG_LIBRARIES - program.libraries)
