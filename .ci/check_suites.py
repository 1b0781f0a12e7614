"""Run ../shared/check.py on the cases that each engine must answer."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
SHARED = PROJECT.parent / "shared"
LANGUAGE_SUITES = ["cplogic/edge", "cplogic/problog-tests", "cplogic/cplint-examples"]
LARGE_CASES = {
    "workloads": [
        *("hmm_50", "hmm_1000", "grid_8", "pedigree_20"),
        *("smokers_12", "bn2o_3", "heads_60", "records_10000"),
    ],
    "networks": ["alarm", "hepar2"],
}


def supported_cases(suite: str) -> list[str]:
    cases = json.loads((SHARED / suite / "cases.json").read_text("utf-8"))
    return [case["name"] for case in cases if "needs" not in case]


def documented_refusals() -> list[str]:
    """The cases that `--engine problog` may refuse: the table in its page of the docs."""
    page = (PROJECT / "docs" / "problog.md").read_text("utf-8")
    section = page.split("# Refused cases\n")[1].split("\n#")[0]
    return re.findall(r"^\| `([^`]+)` \|", section, re.MULTILINE)


def passes(suite: str, names: list[str], engine: str, may_refuse: list[str]) -> bool:
    command = [
        *(sys.executable, SHARED / "check.py", SHARED / suite, "--times"),
        *("--command", shlex.join([str(PROJECT / ".venv" / "bin" / "cprbn")])),
        *("--only", f"^({'|'.join(map(re.escape, names))})$"),
        *("--", "--engine", engine),
    ]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    verdicts = dict(re.findall(r"^[^/\n]+/(.+?)  [\d.]+ s  (.*)$", output, re.MULTILINE))
    failed = 0
    for name in names:
        verdict = verdicts.get(name, "was not run")
        if verdict != "ok":
            allowed = name in may_refuse and verdict.startswith("refused:") and "ProbLog" in verdict
            failed += not allowed
            print(f"  {'as documented' if allowed else 'FAILED'}: {name}: {verdict}")
    print(f"{suite}, --engine {engine}: {len(names)} cases, {failed} failed", flush=True)
    return not failed


def main() -> int:
    language = {suite: supported_cases(suite) for suite in LANGUAGE_SUITES}
    runs = [
        *((suite, names, "auto", []) for suite, names in language.items()),
        *((suite, names, "sdd", []) for suite, names in LARGE_CASES.items()),
        *((suite, names, "problog", documented_refusals()) for suite, names in language.items()),
    ]
    return int(sum(not passes(*run) for run in runs) > 0)


if __name__ == "__main__":
    sys.exit(main())
