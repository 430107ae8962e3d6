"""Replays on a real local Dask cluster of worker processes."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from plain_scripts import capture, wait_until

from reprokit import api
from reprokit.bundle import store
from reprokit.bundle.environment import Gpu
from reprokit.bundle.failure import Failure
from reprokit.errors import MachineError
from reprokit.oracle import cluster as clusters
from reprokit.oracle.needs import Needs

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")

# The first replay tells which worker it is on, and waits to be killed with it.
SCRIPT = """
    import os, time
    if os.path.exists("{0}/armed"):
        os.remove("{0}/armed")
        os.mkdir(f"{0}/worker-{{os.getppid()}}")
        time.sleep(600)
    raise ValueError("always")
"""


@pytest.fixture(scope="module")
def scheduler():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        yield cluster.scheduler_address


@pytest.mark.slow
def test_a_worker_killed_midway_loses_no_result(scheduler, tmp_path, monkeypatch):
    capture(tmp_path, monkeypatch, SCRIPT.format(tmp_path))
    (tmp_path / "armed").touch()
    pythons = [tmp_path / f"python{n}" for n in range(3)]
    for python in pythons:
        python.symlink_to(sys.executable)
    with ThreadPoolExecutor(1) as background:
        running = background.submit(
            api.replay, tmp_path / "repro.yaml", list(map(str, pythons)), backend="venv", scheduler=scheduler
        )
        wait_until(lambda: any(tmp_path.glob("worker-*")) or running.done(), 120)
        assert not running.done(), running.result()
        psutil.Process(int(next(tmp_path.glob("worker-*")).name.removeprefix("worker-"))).kill()
        assert [result.verdict for result in running.result(300)] == ["reproduced"] * 3
    assert len(store.load(tmp_path / "repro.yaml").replays) == 3


def test_a_gpu_bundle_is_not_sent_to_workers_without_that_gpu(scheduler, tmp_path, monkeypatch):
    capture(tmp_path, monkeypatch, "raise ValueError")
    monkeypatch.setenv(clusters.WAIT_VARIABLE, "0")

    def seen_on_a_rare_gpu(bundle):
        bundle.failure = Failure(kind="crash", type="DeviceFault", stage="launch")
        bundle.environment.gpus = [Gpu(name="rare", capability="99.0")]

    store.update(tmp_path / "repro.yaml", seen_on_a_rare_gpu)
    with pytest.raises(MachineError, match=r"no worker has a CUDA GPU of capability 99\.0"):
        api.replay(tmp_path / "repro.yaml", sys.executable, scheduler=scheduler)


@pytest.fixture
def empty_cluster(monkeypatch):
    """Its workers are threads of this process, so that each can be said to have a GPU."""
    monkeypatch.setattr(clusters, "nvidia_gpus", lambda: ([Gpu(name="any", capability="9.0")], None))
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster:
        yield cluster


NEEDS = pytest.mark.parametrize("needs", [Needs(), Needs(("cuda",), "9.0")], ids=["cpu", "gpu"])


def remove_workers(cluster):
    cluster.scale(0)
    wait_until(lambda: not cluster.scheduler.workers, 60)


@NEEDS
def test_it_waits_for_queued_workers_and_for_replacements(needs, empty_cluster):
    said = []

    def start_a_worker(message):
        said.append(message)
        empty_cluster.scale(1)

    with clusters.open_cluster(empty_cluster.scheduler_address, needs, start_a_worker) as cluster:
        results = cluster.each(time.sleep, [0.5, 0.51, 0.52])
        first = next(results)
        remove_workers(empty_cluster)
        assert sorted(item for item, _ in [first, *results]) == [0.5, 0.51, 0.52]
    assert len(said) == 2 and all(message.startswith("Waiting up to 30 s") for message in said)


@NEEDS
def test_it_gives_up_when_every_worker_has_left(needs, empty_cluster, monkeypatch):
    monkeypatch.setenv(clusters.WAIT_VARIABLE, "1")
    empty_cluster.scale(1)
    empty_cluster.wait_for_workers(1)
    with clusters.open_cluster(empty_cluster.scheduler_address, needs, print) as cluster:
        threading.Timer(0.3, empty_cluster.scale, [0]).start()
        with pytest.raises(MachineError, match=r"no worker.*REPROKIT_WORKER_WAIT"):
            list(cluster.each(time.sleep, [0.5] * 100))


@pytest.mark.slow
def test_it_gives_up_when_the_scheduler_has_gone(empty_cluster):
    empty_cluster.scale(1)
    with clusters.open_cluster(empty_cluster.scheduler_address, Needs(), print) as cluster:
        results = cluster.each(time.sleep, [0.5] * 100)
        next(results)
        empty_cluster.close()
        with pytest.raises(MachineError, match="lost"):
            list(results)
