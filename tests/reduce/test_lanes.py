import sys
import threading
import time
from pathlib import Path

import pytest

from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.launch import Exit
from reprokit.execute.session import session
from reprokit.failure.signature import DEVICE_FAULT
from reprokit.oracle import trial
from reprokit.oracle.experiment import Controls, Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.runtime.model import Runtime

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="stands in for nvidia-smi with a shell script"
)

TWO_ALIKE = "GPU-a, NVIDIA H100\nGPU-b, NVIDIA H100"


@pytest.fixture
def lanes_with(tmp_path, monkeypatch):
    def get(listing, script="tvm.cuda(0)", visible=None, failure=None, mode="Default"):
        program = tmp_path / "nvidia-smi"
        program.write_text(f"#!/bin/sh\ncase $1 in *mode) echo {mode};; *) echo '{listing}';; esac\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("CUDA_MPS_PIPE_DIRECTORY", str(tmp_path / "mps"))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        if visible:
            monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        monkeypatch.setattr(trial, "cores", lambda: 16)
        bundle = Bundle(
            failure=failure or Failure(kind="crash", type=DEVICE_FAULT),
            reproducer=Reproducer(command=["python", "a.py"], files={"a.py": script}),
        )
        return [lane.get("CUDA_VISIBLE_DEVICES") for lane in trial.lanes_for(bundle, on_host=True)]

    return get


def test_each_gpu_runs_one_trial(lanes_with):
    assert lanes_with("GPU-a, NVIDIA H100") == [None]
    assert lanes_with(TWO_ALIKE) == lanes_with(TWO_ALIKE, "tvm.cuda()") == ["GPU-a", "GPU-b"]


def test_only_visible_gpus_are_used(lanes_with):
    assert lanes_with(TWO_ALIKE + "\nGPU-c, NVIDIA H100", visible="2,0") == ["2", "0"]
    assert lanes_with(TWO_ALIKE, visible="1") == [None]


def test_unlike_gpus_or_a_script_that_chooses_get_one_trial_at_a_time(lanes_with):
    assert lanes_with("GPU-a, NVIDIA H100\nGPU-b, NVIDIA T4") == [None]
    assert lanes_with(TWO_ALIKE, "tvm.cuda(1)") == [None]


def test_a_failure_in_the_compiler_uses_every_core(lanes_with):
    assert lanes_with(TWO_ALIKE, failure=Failure(kind="exception", stage="pass")) == [None] * 16


@pytest.mark.parametrize(("share", "lanes"), [(0.005, 12), (0.06, 4), (0.2, 1), (1.0, 1)])
def test_a_device_fault_shares_a_gpu_as_far_as_it_has_room(lanes_with, share, lanes):
    with session() as shared:
        shared.share_of_gpu = share
        assert len(lanes_with("GPU-a, NVIDIA H100")) == lanes


def test_a_gpu_is_not_shared_where_that_could_change_the_verdict(lanes_with, tmp_path):
    one, source = "GPU-a, NVIDIA H100", "tvm.cuda(0)"
    with session() as shared:
        shared.share_of_gpu = 0.005
        for kind in ("mismatch", "hang", "slow"):
            assert len(lanes_with(one, source, failure=Failure(kind=kind, type=DEVICE_FAULT))) == 1
        too_large = Failure(kind="crash", type=DEVICE_FAULT, message="CUDA_ERROR_OUT_OF_MEMORY")
        assert len(lanes_with(one, failure=too_large)) == 1
        assert len(lanes_with(one, mode="Exclusive_Process")) == 1
        (tmp_path / "mps").mkdir()
        assert len(lanes_with(one)) == 1


class Crowded:
    """A backend whose runs each wait for `company` others, and that counts how many ran at once."""

    name = "venv"

    def __init__(self, company):
        self.running, self.most, self.company, self.changed = 0, 0, company, threading.Condition()

    def container_python(self):
        return None

    def execute(self, launch, runtime):
        with self.changed:
            self.running += 1
            self.most = max(self.most, self.running)
            self.changed.notify_all()
            self.changed.wait_for(lambda: self.most > self.company, 30)
        time.sleep(0.02)
        with self.changed:
            self.running -= 1
        return Exit(status=1)


@pytest.mark.parametrize(("gigabytes", "at_once"), [(1, 5), (4, 3), (7, 1), (20, 1)])
def test_repeats_run_side_by_side_as_far_as_memory_allows(monkeypatch, gigabytes, at_once):
    monkeypatch.setattr(trial, "cores", lambda: 16)
    monkeypatch.setattr(trial, "default_memory_limit", lambda: 12 << 30)
    reproducer = Reproducer(command=["python", "a.py"], files={"a.py": ""})
    bundle, backend = (
        Bundle(failure=Failure(kind="exit", exit_status=1), reproducer=reproducer),
        Crowded(at_once - 1),
    )
    with session() as shared:
        shared.peak_memory = gigabytes << 30
        seen = Oracle(bundle, backend).ask(Experiment(None, Runtime("any", Path("python")), Controls(runs=5)))
    assert (seen.failures, backend.most) == (5, at_once)
