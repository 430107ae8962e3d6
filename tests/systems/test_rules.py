"""The rules for other systems, as far as they can be checked on this one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from reprokit import system
from reprokit.builder.native.job import Job
from reprokit.builder.sandbox import perform
from reprokit.capture.request import understand
from reprokit.execute import devices, machine
from reprokit.execute.engine import cuda_base

ABORTED = "Fatal Python error: Aborted\r\n\r\nCurrent thread 0x1 (most recent call first):"


@pytest.mark.parametrize(
    ("status", "dumps", "name"),
    [
        (3, [ABORTED], "SIGABRT"),
        (3, ["Timeout (0:00:05)!"], None),
        (1, [ABORTED], None),
        (0xC0000374, [], "SIGABRT"),
        (0xC000001D, [], "SIGILL"),
        (0xC0000135, [], "0xC0000135"),
        (0xFFFFFFFF, [], None),  # exit(-1)
        (-6, [], "SIGABRT"),
        (-7, [], "SIGBUS"),
        (137, [], "SIGKILL"),
        (130, [], None),
    ],
)
def test_exit_statuses(status, dumps, name):
    assert system.signal_name(status, dumps) == name


@pytest.mark.parametrize(
    ("path", "inside"),
    [
        (r"C:\Users\Zoë K\cache", "/host/c/Users/Zoë K/cache"),
        ("d:/work", "/host/d/work"),
        (r"\\server\share\x", "/host/server/share/x"),
        (r"\\?\C:\long", "/host/c/long"),
        ("/home/me/cache", "/home/me/cache"),
        ("-DX=1", "-DX=1"),
    ],
)
def test_paths_in_containers(path, inside):
    assert system.container_path(path) == inside


def test_a_build_in_a_container_is_told_no_windows_path(tmp_path):
    class Silent:
        on_host = False

        def start(self, arguments, writable, readable):
            yield from ()

    job = Job("build", str(tmp_path / "result.json"), source=r"C:\tree", import_paths=[r"C:\site"])
    perform(Silent(), job, tmp_path / "log", print)
    order = (tmp_path / "job.json").read_text()
    assert '"/host/c/tree"' in order and '["/host/c/site"]' in order and "C:" not in order


def test_library_paths():
    folders = [PureWindowsPath(r"C:\a"), PureWindowsPath(r"C:\b")]
    assert system.library_variables(folders, on_host=False) == {"LD_LIBRARY_PATH": "/host/c/a:/host/c/b"}
    (name,) = system.library_variables([Path("lib")], on_host=True)
    assert name == {"win32": "PATH", "darwin": "DYLD_LIBRARY_PATH"}.get(sys.platform, "LD_LIBRARY_PATH")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no user ids")
def test_a_rootless_engine_builds_as_its_own_root(monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 1000)
    assert system.container_user(["name=seccomp,profile=default", "name=rootless"]) == (0, 0)
    assert system.container_user(["name=seccomp,profile=default"])[0] == 1000


@pytest.mark.parametrize(
    ("chosen", "visible"),
    [
        (None, ["GPU-aa", "GPU-ab", "GPU-cc"]),
        ("2, 0", ["GPU-cc", "GPU-aa"]),
        ("GPU-c", ["GPU-cc"]),
        ("GPU-a", []),
        ("1,-1,0", ["GPU-ab"]),
        ("", []),
        ("MIG-1f", ["MIG-1f"]),
    ],
)
def test_cuda_visible_devices_is_read_as_cuda_reads_it(chosen, visible, monkeypatch):
    monkeypatch.setattr(machine, "gpu_models", lambda: dict.fromkeys(("GPU-aa", "GPU-ab", "GPU-cc"), "H100"))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if chosen is not None:
        monkeypatch.setitem(os.environ, "CUDA_VISIBLE_DEVICES", chosen)
    assert machine.visible_gpus() == visible
    if visible:
        assert devices.lend(["cuda"], has_hook=lambda: True).hooked_gpus == visible


def test_amd_and_vulkan_get_their_device_files(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "DEVICE_FOLDER", tmp_path)
    monkeypatch.setattr(machine, "gpu_models", dict)
    assert devices.lend(["vulkan"], has_hook=bool).files == []
    with pytest.raises(devices.NoDevice, match="no GPU for rocm"):
        devices.lend(["rocm"], has_hook=bool)
    (tmp_path / "dri").mkdir()
    for name in ("kfd", "dri/renderD128", "dri/card0"):
        (tmp_path / name).touch()
    assert [path.name for path in devices.lend(["vulkan"], has_hook=bool).files] == ["renderD128"]
    assert [path.name for path in devices.lend(["rocm"], has_hook=bool).files] == ["renderD128", "kfd"]
    assert devices.missing(["vulkan", "metal"]) == "metal"


@pytest.mark.parametrize(
    ("toolkit", "driver", "cuda"),
    [
        (None, None, "13.0.0"),
        (None, "13.2", "13.0.0"),
        (None, "12.7", "12.6.3"),
        ("12.4.131", "13.0", "12.4.1"),
        ("13.0", "12.2", "12.2.2"),
        ("12", None, "12.9.1"),
        ("10.2", None, "11.8.0"),
        ("unknown", "12.8", "12.8.1"),
    ],
)
def test_the_cuda_image_is_one_that_the_driver_runs(toolkit, driver, cuda):
    assert cuda_base(toolkit, driver).startswith(f"nvidia/cuda:{cuda}-devel")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_our_own_workflow_lints():
    workflow = Path(__file__).parents[2] / ".github/workflows/test.yml"
    done = subprocess.run(["actionlint", workflow], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="stands in for the launcher with a shell script")
def test_the_py_launcher_is_python(tmp_path, monkeypatch):
    (tmp_path / "py").write_text(f'#!/bin/sh\n[ "$1" = -3.12 ] && shift && exec "{sys.executable}" "$@"\n')
    (tmp_path / "py").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    command = understand(["py", "-3.12", "-u", "k.py", "-3"])
    assert (command.words, command.python) == (["python", "-u", "k.py", "-3"], sys.executable)
