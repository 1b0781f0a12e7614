"""Run ../shared/check.py on the cases that each engine must answer, a few at a time."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[1]
SHARED = PROJECT.parent / "shared"
COMMAND = Path(sys.executable).with_name("cprbn")
WORKERS = min(4, os.cpu_count() or 1)  # the largest cases take gigabytes each
TIMEOUT = 180  # for one case; this is no test of speed


class Check(NamedTuple):
    suite: str
    engine: str = "auto"
    only: str = ".*"  # matches the whole name of a case
    may_refuse: Sequence[str] = ()  # cases that the engine need not answer,
    cause: str = ""  # if its refusal says this

    def names(self) -> list[str]:
        cases = json.loads((SHARED / self.suite / "cases.json").read_text("utf-8"))
        supported = [
            case["name"] for case in cases if "needs" not in case or self.engine != "problog"
        ]
        return [name for name in supported if re.fullmatch(self.only, name)]


def documented_refusals() -> list[str]:
    """The cases that `--engine problog` may refuse: the table in its page of the docs."""
    page = (PROJECT / "docs" / "problog.md").read_text("utf-8")
    section = page.split("# Refused cases\n")[1].split("\n#")[0]
    return re.findall(r"^\| `([^`]+)` \|", section, re.MULTILINE)


LANGUAGE = ["cplogic/edge", "cplogic/problog-tests", "cplogic/cplint-examples"]
TOO_WIDE_FOR_NATIVE = ["dense_transitive_closure"]
FOR_SDD = "hmm_50|hmm_1000|grid_8|pedigree_20|smokers_12|bn2o_3|heads_60|records_10000"
CHECKS = [
    Check("workloads"),
    Check("rbn"),
    Check("workloads", "sdd", FOR_SDD),
    Check("networks"),
    Check("networks", "sdd", "alarm|hepar2"),
    *(Check("cplogic/counting", engine) for engine in ("auto", "sdd", "native")),
    *(Check(suite) for suite in LANGUAGE),
    *(
        Check(suite, "native", may_refuse=TOO_WIDE_FOR_NATIVE, cause="too hard")
        for suite in LANGUAGE
    ),
    *(
        Check(suite, "problog", may_refuse=documented_refusals(), cause="ProbLog")
        for suite in LANGUAGE
    ),
]


def run(check: Check) -> tuple[bool, str]:
    """Whether the check passes, and its report."""
    names = check.names()
    command = [
        *(sys.executable, SHARED / "check.py", SHARED / check.suite),
        *("--times", "--timeout", str(TIMEOUT), "--command", shlex.quote(str(COMMAND))),
        *("--only", f"^({'|'.join(map(re.escape, names))})$"),
        *("--", "--engine", check.engine),
    ]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    lines = re.findall(r"^[^/\n]+/(.+?)  ([\d.]+) s  (.*)$", output, re.MULTILINE)
    verdicts = {name: verdict for name, _, verdict in lines}
    failed, notes = 0, []
    for name in names:
        verdict = verdicts.get(name, "was not run")
        if verdict != "ok":
            refused = verdict.startswith("refused:") and check.cause in verdict
            allowed = refused and name in check.may_refuse
            failed += not allowed
            notes.append(f"  {'as expected' if allowed else 'FAILED'}: {name}: {verdict}")
    seconds = sum(float(time) for _, time, _ in lines)
    title = f"{check.suite}, --engine {check.engine}"
    summary = f"{title}: {len(names)} cases in {seconds:.0f} s, {failed} failed"
    return bool(names) and not failed, "\n".join([summary, *notes])


def main() -> int:
    if not (SHARED / "check.py").is_file():
        print(f"The conformance suites are skipped: there is no {SHARED / 'check.py'}")
        return 0
    all_passed = True
    with ThreadPoolExecutor(WORKERS) as pool:
        for passed, report in pool.map(run, CHECKS):
            print(report, flush=True)
            all_passed &= passed
    return int(not all_passed)


if __name__ == "__main__":
    sys.exit(main())
