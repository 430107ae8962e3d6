"""Containers on other people's machines: a user who is not root, a GPU with no hook, an engine that sees little."""

import importlib.util
import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
from pathlib import Path

import pytest
from plain_scripts import capture, write

from reprokit.builder.container import Container
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute import devices
from reprokit.execute.run import run_trial
from reprokit.oracle.backends import choose_backend
from reprokit.runtime.model import Runtime

PROJECT = Path(__file__).parents[2]
STRANGER = 4242
"""A user id that no image knows."""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's users and device files")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root to set up")


def script(text):
    return Reproducer(command=["python", "main.py"], files={"main.py": textwrap.dedent(text)})


@pytest.fixture(scope="module")
def backend(docker_host):
    return choose_backend(Bundle(failure={"kind": "exit"}, reproducer=script("")), "docker")


def test_any_user_has_a_name_and_reads_their_private_packages(backend, tmp_path):
    write(tmp_path, {"site-packages/mine.py": "VALUE = 7"})
    if os.getuid():  # Root's trials run as nobody, who needs the usual permissions.
        (tmp_path / "site-packages/mine.py").chmod(0o600)
    asks = script("import getpass, os, mine; print(getpass.getuser(), os.getuid(), mine.VALUE)")
    outcome = run_trial(asks, Runtime("bare", None, (tmp_path / "site-packages",)), backend)
    assert outcome.output.split() == ["reprokit", str(os.getuid() or 65534), "7"], outcome


def test_any_user_owns_what_a_build_writes(docker_host, backend, tmp_path):
    code = f"import getpass; open('{tmp_path}/made', 'w').write(getpass.getuser())"
    assert list(Container(docker_host, backend.image.id).start(["-c", code], [tmp_path], [])) == []
    assert ((tmp_path / "made").read_text(), (tmp_path / "made").stat().st_uid) == ("reprokit", os.getuid())


def packages_with_torch(python):
    found = importlib.util.find_spec("torch")
    folder = os.environ.get("REPROKIT_TEST_TORCH") or (found and Path(found.origin).parents[1])
    if not (folder and list(Path(folder).glob(f"torch/_C.cpython-{python.replace('.', '')}-*"))):
        pytest.skip(f"no torch for Python {python}: set REPROKIT_TEST_TORCH to a site-packages that has it")
    return Path(folder)


@pytest.mark.slow
def test_any_user_runs_torch(backend):
    runtime = Runtime("torch", None, (packages_with_torch(backend.image.python),))
    # torch names its compiler's cache after the user.
    uses_torch = script("""
        import torch
        from torch._inductor.runtime.runtime_utils import cache_dir
        print(torch.ones(3).sum().item(), cache_dir())
    """)
    outcome = run_trial(uses_torch, runtime, backend)
    assert outcome.output.split()[-2:] == ["3.0", "/tmp/torchinductor_reprokit"], outcome


@needs_root
@pytest.mark.slow
def test_the_container_tests_pass_for_a_user_who_is_not_root(backend):
    socket = Path(os.environ["DOCKER_HOST"].removeprefix("unix://"))
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, STRANGER, STRANGER)
        kept = ("DOCKER_HOST", "REPROKIT_BASE_IMAGE", "REPROKIT_TEST_TORCH")
        variables = {name: os.environ[name] for name in kept if name in os.environ}
        variables |= {
            "HOME": home,
            "TMPDIR": home,
            "PYTHONPATH": f"{PROJECT}:{sysconfig.get_path('purelib')}",
        }

        def as_stranger(*command):
            ids = {"user": STRANGER, "group": STRANGER, "extra_groups": [socket.stat().st_gid]}
            # The umask of a shared server, where nobody else may read one's files.
            return subprocess.run(
                command, cwd=home, env=variables, umask=0o077, capture_output=True, text=True, **ids
            )

        # Root's own interpreter is often under /root.
        if as_stranger("/usr/bin/python3", "-c", "import reprokit.bundle.model, pytest").returncode:
            pytest.skip("another user cannot run this checkout with /usr/bin/python3")
        chosen = "any_user or no_network_privilege or links_pipes"
        files = [__file__, PROJECT / "tests/replay/test_safety.py"]
        options = ["-q", "-p", "no:cacheprovider", "-m", "", "-k", chosen]
        done = as_stranger("/usr/bin/python3", "-m", "pytest", *options, *files)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
    assert "skipped" not in done.stdout or "REPROKIT_TEST_TORCH" not in variables, done.stdout


@pytest.mark.slow
@needs_root
def test_an_engine_that_cannot_see_our_folders(docker_host, tmp_path, monkeypatch):
    if not shutil.which("unshare") or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("cannot make a mount namespace")
    capture(tmp_path, monkeypatch, "raise SystemExit(7)")
    (tmp_path / "hidden").mkdir()

    def with_hidden(variable, backend):
        """A file system that only our own processes have, as when the engine is in a virtual machine."""
        code = f"""if True:
            from reprokit import api
            from reprokit.execute.run import Runtime, run_trial
            from reprokit.oracle.backends import choose_backend
            backend = choose_backend(api.load(), "{backend}", trust=True, progress=print)
            print(run_trial(api.load().reproducer, Runtime("bare", None), backend).failure)
        """
        mounted = f'mount -t tmpfs none hidden && {variable}="$PWD/hidden" exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", mounted, "sh", sys.executable, "-c", code]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert "exit_status=7" in with_hidden("TMPDIR", "docker")
    assert "Backend: venv (the Docker engine cannot see" in with_hidden("REPROKIT_CACHE", "auto")


@needs_root
def test_without_the_hook_only_the_visible_gpu_and_its_driver_are_lent(backend, tmp_path, monkeypatch):
    """The devices are copies of /dev/zero, and nvidia-smi is a script. The engine is real."""
    if backend._has_hook:
        pytest.skip("this engine has NVIDIA's hook")
    smi = """
        #!/bin/sh
        case "$*" in
          *--id=GPU-bb) echo "    Minor Number      : 5" ;;
          *uuid,name*) printf 'GPU-aa, H100\\nGPU-bb, H100\\n' ;;
        esac
    """
    libraries = dict.fromkeys(
        ("lib/libcuda.so.580.1", "lib/libnvidia-ml.so.1", "lib/libother.so.6"), "driver"
    )
    write(tmp_path, {"bin/nvidia-smi": smi, **libraries})
    (tmp_path / "bin/nvidia-smi").chmod(0o755)
    (tmp_path / "lib/libcuda.so.1").symlink_to("libcuda.so.580.1")
    (tmp_path / "dev").mkdir()
    for name in ("nvidia4", "nvidia5", "nvidiactl", "nvidia-uvm"):
        os.mknod(tmp_path / "dev" / name, stat.S_IFCHR, os.stat("/dev/zero").st_rdev)
        os.chown(tmp_path / "dev" / name, 0, 44)
        os.chmod(tmp_path / "dev" / name, 0o660)
    monkeypatch.setattr(devices, "DEVICE_FOLDER", tmp_path / "dev")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "lib"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    looks = script("""
        import glob, json, os
        folder = os.environ["LD_LIBRARY_PATH"]
        print(json.dumps({
            "devices": sorted(name for name in glob.glob("/dev/nvidia*") if open(name, "rb").read(1)),
            "libraries": {name: open(f"{folder}/{name}").read() for name in os.listdir(folder)},
            "visible": os.environ["CUDA_VISIBLE_DEVICES"],
        }))
    """)
    outcome = run_trial(looks, Runtime("bare", None), backend, probe={"devices": ["cuda"]})
    assert not (outcome.obstacle or outcome.failure), outcome
    assert json.loads(outcome.output) == {
        "devices": ["/dev/nvidia-uvm", "/dev/nvidia5", "/dev/nvidiactl"],
        "libraries": dict.fromkeys(("libcuda.so.1", "libcuda.so.580.1", "libnvidia-ml.so.1"), "driver"),
        "visible": "GPU-bb",
    }
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "no GPU" in run_trial(looks, Runtime("bare", None), backend, probe={"devices": ["cuda"]}).obstacle
