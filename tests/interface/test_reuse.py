"""A model that is asked again gives the answers of one that is asked once, and tidies up."""

import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import psutil
import pytest

import cprbn
from cprbn.tasks.repeated import memory
from tests.support.running import in_this_process

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
ALARM = "0.1::burglary. 0.2::quake. 0.9::alarm :- burglary. 0.3::alarm :- quake. sure."
TUNED = "a() = #p; b() = (a() : #q, 0.1); c() = n-or{ 0.5 * a(), #q * b() };"


def random_theory(rng):
    """With positive loops, negation and heads of several atoms."""
    lines = ["a0:0.3.", "a1:0.5 ; a2:0.5.", "a3."]
    for k in [*range(4, 9), *rng.choices(range(4, 9), k=5)]:
        body = [rng.choice([f"a{rng.randrange(9)}", f"\\+a{rng.randrange(4)}"]) for _ in "12"]
        head = rng.choice([f"a{k}", f"a{k}:0.4", f"a{k}:0.2 ; a{rng.randrange(4, 9)}:0.8"])
        lines.append(f"{head} :- {', '.join(body[: rng.randint(1, 2)])}.")
    return "\n".join(lines)


def outcome(model, *queries, **options):
    try:
        found = model.query(*queries, **options)
    except cprbn.ImpossibleEvidence:
        return None
    return {**found, "log": found.log_evidence}


def close_to(expected):
    return expected and pytest.approx(expected, rel=1e-9, abs=1e-13)


@pytest.mark.parametrize("engine", ["auto", "native"])
@pytest.mark.parametrize("seed", range(15))
def test_reuse_and_cases_agree_with_asking_afresh(seed, engine):
    rng = random.Random(seed)
    text = random_theory(rng)
    atoms = [f"a{k}" for k in rng.sample(range(9), 4)]
    rows = [{a: rng.random() < 0.5 for a in atoms if rng.random() < 0.7} for _ in range(8)]
    kept, fresh = cprbn.parse(text), cprbn.parse(text, reuse=False)
    with in_this_process():
        for row, case in zip(rows, fresh.query_cases(rows, engine=engine)):
            expected = close_to(outcome(fresh, evidence=row))
            assert outcome(kept, evidence=row, engine=engine) == expected
            assert (case and {**case, "log": case.log_evidence}) == expected


def test_only_a_new_atom_grounds_and_plans_again():
    model = cprbn.parse(ALARM)
    with in_this_process(), patch.object(memory, "ground", wraps=memory.ground) as ground:
        model.query("burglary", evidence=["alarm", "quake"])
        with (
            patch("cprbn.tasks.repeated.switched.make_jobs"),
            patch("cprbn.tasks.solve.draft_plan"),
        ):
            found = model.query("burglary", evidence="~alarm")
        assert found["burglary"] == pytest.approx(0.01 / 0.91)
        assert ground.call_count == 1
        model.query("burglary", evidence="sure")
        assert ground.call_count == 2


def test_new_parameters():
    kept, fresh = cprbn.parse(TUNED, "rbn"), cprbn.parse(TUNED, "rbn", reuse=False)
    settings = [
        (0.2, 0.7),
        (0.4, 0.3),
        (0, 0.3),
        (0.5, 1),
        (1e-200, 1e-200),
        (0.3, 0.6),
        (0.1, 0.2),
    ]
    with in_this_process():
        for p, q in settings:
            question = {"parameters": {"p": p, "q": q}, "evidence": {"c()": q != 0.3}}
            assert outcome(kept, **question) == close_to(outcome(fresh, **question))
        with (
            patch("cprbn.tasks.repeated.switched.make_jobs"),
            patch("cprbn.tasks.solve.draft_plan"),
        ):
            found = kept.query(parameters={"p": 0.6, "q": 0.4}, evidence="~c()")
    assert found["a()"] == pytest.approx(0.252 / (0.252 + 0.384))


def test_a_wide_formula_whose_table_relies_on_the_evidence():
    weights = ", ".join(f"{k}: {0.9**k:.6f}" for k in range(24))
    text = f"""domain d = 0..23; input w = {{{weights}}};
        a([d]x) = 0.5; b() = l-reg{{ w(x) * a(x) | x }};"""
    rng = random.Random(0)
    rows = [{f"a({k})": rng.random() < 0.5 for k in range(22)} for _ in range(3)]
    kept, fresh = cprbn.parse(text, "rbn"), cprbn.parse(text, "rbn", reuse=False)
    with in_this_process():
        expected = [close_to(dict(fresh.query("b()", evidence=row))) for row in rows]
        assert [dict(kept.query("b()", evidence=row)) for row in rows] == expected
        assert list(map(dict, kept.query_cases(rows, "b()"))) == expected


def test_a_lifted_model_is_never_grounded():
    text = "domain d = 1..1000000000; a([d]x) = 0.5; b() = n-or{ 0.000000001 * a(x) | x };"
    model = cprbn.parse(text, "rbn")
    rows = [{"a(1)": True}, {"a(1)": False}]
    found = [model.query("b()", evidence=row, time_limit=20) for row in rows]
    found += model.query_cases(rows, "b()", time_limit=20)
    assert [one.engine for one in found] == ["lifted"] * 4
    assert found[0]["b()"] == found[2]["b()"] > found[1]["b()"] == found[3]["b()"]


def test_counterfactuals_follow_their_evidence():
    model, rows = cprbn.parse(ALARM), [{"alarm": True}, {"alarm": False}]
    question = {"do": "~burglary", "counterfactual": True}
    with in_this_process():
        found = [model.query("alarm", evidence=row, **question)["alarm"] for row in rows]
        assert [case["alarm"] for case in model.query_cases(rows, "alarm", **question)] == found
    assert found == pytest.approx([0.06 / 0.1446, 0])


def worker_after(action):
    before = set(psutil.Process().children())
    action()
    (worker,) = set(psutil.Process().children()) - before
    return worker


def test_the_worker_stays_is_replaced_and_goes():
    model = cprbn.parse(ALARM)
    first = worker_after(model.query)
    with pytest.raises(cprbn.InputError):
        model.query("nothing")
    assert first.is_running()
    first.kill()
    second = worker_after(model.query)
    del model
    assert not first.is_running()
    assert not second.is_running()


def test_a_limit_ends_the_worker():
    model = cprbn.parse("0.5::a. n(0). n(Y) :- n(X), Y is X + 1. b :- n(X), X < 0.")
    worker = worker_after(lambda: model.query("a"))
    with pytest.raises(cprbn.LimitError, match="time limit"):
        model.query("b", time_limit=0.2)
    assert not worker.is_running()
    assert model.query("a")["a"] == pytest.approx(0.5)


def test_few_workers_wait_and_threads_share_a_model():
    models = [cprbn.parse(ALARM) for _ in range(6)]
    workers = [worker_after(model.query) for model in models]
    assert sum(worker.is_running() for worker in workers) == 4
    model = pickle.loads(pickle.dumps(models[-1]))
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda v: model.query("alarm", evidence={"quake": v}), [True, False] * 4)
    assert [one["alarm"] for one in found] == pytest.approx([0.363, 0.09] * 4)


@posix
def test_a_waiting_worker_holds_no_pipe_open():
    reader, writer = os.pipe()
    model = cprbn.parse(ALARM)
    model.query()
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    os.close(reader)


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"])
def test_no_worker_outlives_the_program(ending):
    script = f"import cprbn, os; m = cprbn.parse({ALARM!r}); m.query(); {ending}"
    # The pipes close only when the worker ends too.
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert (run.returncode, run.stderr) == (0, b"")
