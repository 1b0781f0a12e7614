"""Slices and samples give the same answers wherever they run, and leave no process behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from pytest import approx

import cprbn
from cprbn.api.isolation.dask import dask_cluster
from cprbn.api.isolation.pool import local_processes
from tests.generators.theories import SHOPPING, grid
from tests.support.command import CPRBN

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="patches reach a child by fork")
SAMPLE = {"count": 3000, "seed": 1, "evidence": ["bought(spaghetti)"]}


@pytest.fixture
def wide(monkeypatch):
    """A model that is solved in slices and drawn in chunks, and its answer in one piece."""
    whole = dict(cprbn.parse(grid(9)).query(engine="native"))
    monkeypatch.setattr("cprbn.plan.planner._CHEAP", -1e9)
    monkeypatch.setattr("cprbn.plan.costs._SMALL_FOR_NATIVE", -1e9)
    monkeypatch.setattr("cprbn.plan.slices._WORKER_BYTES", 0)
    monkeypatch.setattr("cprbn.plan.jobs._SMALL_MEMORY", 0)
    monkeypatch.setattr("cprbn.plan.jobs.free_memory", lambda _: 11_000)
    monkeypatch.setattr("cprbn.tasks.sample.batch_size", lambda _: 256)
    return cprbn.parse(grid(9)), approx(whole, rel=1e-12)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started


class Watched:
    """An executor that tells of each piece that it is given."""

    def __init__(self, executor, tell):
        self._inner, self._tell, self.pieces = executor, tell, 0

    def submit(self, *piece):
        self.pieces += 1
        future = self._inner.submit(*piece)
        self._tell(self.pieces)
        return future


def agree(wide, executor):
    model, whole = wide
    assert dict(model.query(engine="native", executor=executor)) == whole
    shopping = cprbn.parse(SHOPPING)
    assert list(shopping.sample(**SAMPLE, executor=executor)) == list(shopping.sample(**SAMPLE))


def test_threads(wide):
    with ThreadPoolExecutor(1) as threads:
        agree(wide, watched := Watched(threads, lambda _: None))
    assert watched.pieces > 12  # which are the sample's


def test_local_processes(wide):
    with local_processes(2) as pool:
        agree(wide, pool)
        workers = list(pool._processes.values())
    assert len(workers) == 2
    assert not any(worker.is_alive() for worker in workers)


def test_a_dask_cluster(wide, cluster):
    with dask_cluster(cluster.scheduler_address) as client:
        agree(wide, client)


def test_the_command_line_reaches_a_cluster(cluster, tmp_path):
    (tmp_path / "m.cpl").write_text(SHOPPING)
    line = [*CPRBN, "sample", tmp_path / "m.cpl", "--seed", "1"]
    remote = subprocess.check_output([*line, "--scheduler", cluster.scheduler_address])
    assert remote == subprocess.check_output(line)


def test_a_dask_worker_is_killed_midway(wide, cluster):
    model, whole = wide
    with dask_cluster(cluster.scheduler_address) as client:
        victim = psutil.Process(next(iter(client.run(os.getpid).values())))

        def tell(pieces):
            if pieces == 1:
                victim.suspend()  # so that it dies holding some of the pieces
            if pieces == 4:
                threading.Timer(0.3, victim.kill).start()

        watched = Watched(client.get_executor(pure=False), tell)
        assert dict(model.query(engine="native", executor=watched)) == whole
    assert watched.pieces > 4
    with suppress(psutil.NoSuchProcess):
        assert victim.status() == psutil.STATUS_ZOMBIE


def test_a_broken_pool_is_a_limit(wide):
    with local_processes(2) as pool:
        watched = Watched(pool, lambda _: [process.kill() for process in pool._processes.values()])
        with pytest.raises(cprbn.LimitError, match="the executor failed"):
            wide[0].query(engine="native", executor=watched)


def test_what_is_no_executor_is_refused():
    with pytest.raises(cprbn.InputError, match="executor"):
        cprbn.parse(SHOPPING).sample(executor=4)


def finished(process):
    """What it said. Its pipe closes only when all its children have ended too."""
    try:
        return process.communicate(timeout=60)[1]
    finally:
        process.kill()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_jobs_end_with_the_command(tmp_path, ending):
    (tmp_path / "m.cpl").write_text(grid(24))
    with subprocess.Popen(
        [*CPRBN, "sample", tmp_path / "m.cpl", "-n", "20000000", "--jobs", "2"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(family := psutil.Process(process.pid).children()) < 3:
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.2)
        process.send_signal(ending)
        said = finished(process)
    if ending == signal.SIGINT:
        assert (process.returncode, said) == (130, b"error: interrupted\n")
        assert not any(member.is_running() for member in family)


def test_a_worker_dies_halfway_through_a_result():
    def send_half(pool, piece):
        """The pool's thread then waits for the other half."""
        if piece == 1:
            os.write(pool._result_queue._writer.fileno(), (1 << 30).to_bytes(4))
            for process in pool._processes.values():
                process.kill()

    with local_processes(2) as pool:
        pool.submit(int).result()
        watched = Watched(pool, partial(send_half, pool))
        watched._processes = pool._processes
        with pytest.raises(cprbn.LimitError, match="the executor failed"):
            cprbn.parse(SHOPPING).sample(**SAMPLE, executor=watched, time_limit=20)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_child_does_not_hold_a_pools_queue_open():
    """A pool that has lost a worker would wait for ever to write to it."""
    before, held = set(psutil.Process().children()), []

    def look(_):
        for child in set(psutil.Process().children()) - before:
            if child.pid not in pool._processes:
                ends = Path(f"/proc/{child.pid}/fd").iterdir()
                held.append(queue in map(os.readlink, ends))

    with local_processes(1) as pool:
        queue = os.readlink(f"/proc/self/fd/{pool._call_queue._reader.fileno()}")
        cprbn.parse(SHOPPING).sample(**SAMPLE, executor=Watched(pool, look))
    assert held and not any(held)
