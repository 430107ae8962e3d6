"""What differs between Linux, macOS and Windows: processes, exit statuses, library paths, paths in containers.

A build's container imports this too, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

WINDOWS = sys.platform == "win32"

OWN_GROUP: dict[str, Any]
"""Options for `subprocess.Popen`. Ctrl-C does not reach such a child, and `kill_group` reaches all that it starts."""
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP = {"start_new_session": True}

# A Windows console takes any character, but a pipe takes only those of the code page.
UTF8_OUTPUT = {"PYTHONIOENCODING": "utf-8:surrogateescape"} if WINDOWS else {}
"""Variables that let a Python child print to our pipe whatever it could print to a terminal."""


def kill_group(leader: int) -> None:
    """Kill what is left of a process group. Windows has no such call, so `kill_tree` must come first there."""
    if sys.platform != "win32":
        # macOS refuses with PermissionError when only zombies are left.
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def kill_tree(leader: int) -> None:
    """Kill a process that was started with `OWN_GROUP`, and its descendants."""
    import psutil

    doomed = []
    with contextlib.suppress(psutil.Error):
        first = psutil.Process(leader)
        doomed = [first, *first.children(recursive=True)]
    kill_group(leader)
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()


def end_tree(leader: int) -> None:
    """Like `kill_tree`, but where there are signals, compilers get to remove their unfinished files."""
    if sys.platform == "win32":
        kill_tree(leader)
    else:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGTERM)


def end_own_tree() -> None:
    """End this process and all that it started, without psutil."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(os.getpid())], stdin=subprocess.DEVNULL)
    else:
        os.killpg(0, signal.SIGTERM)
    os._exit(1)  # The first process of a container ignores that signal.


# Linux's numbers, since a container reports those whatever the host is. macOS agrees, or does not use them.
_SIGNALS = {2: "SIGINT", 4: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 9: "SIGKILL"}
_SIGNALS |= {11: "SIGSEGV", 15: "SIGTERM"}
_SHELL_SIGNAL_BASE = 128
_FATAL_SIGNALS = {4, 6, 7, 8, 9, 11}
# Each has the name of the signal that the same fault raises on Linux, so that bundles compare across systems.
_WINDOWS_FAULTS = {
    0x80000003: "SIGTRAP",  # breakpoint
    0xC0000005: "SIGSEGV",  # access violation
    0xC0000006: "SIGBUS",  # a mapped file could not be read
    0xC000001D: "SIGILL",  # illegal instruction
    0xC0000094: "SIGFPE",  # integer division by zero
    0xC0000095: "SIGFPE",  # integer overflow
    0xC0000096: "SIGILL",  # privileged instruction
    0xC00000FD: "SIGSEGV",  # stack overflow
    0xC000013A: "SIGINT",  # Ctrl-C
    0xC0000374: "SIGABRT",  # heap corruption
    0xC0000409: "SIGABRT",  # fail-fast, which is how abort() ends when it has no handler
    0xE06D7363: "SIGABRT",  # uncaught C++ exception
}
_OTHER_WINDOWS_FAULTS = range(0xC0000000, 0xC0010000)
_WINDOWS_SIGNAL_STATUS = 3
_DUMPED_SIGNALS = {"Aborted": "SIGABRT", "Segmentation fault": "SIGSEGV", "Illegal instruction": "SIGILL"}
_DUMPED_SIGNALS |= {"Floating point exception": "SIGFPE", "Floating-point exception": "SIGFPE"}


def signal_name(status: int, stack_dumps: Iterable[str] = ()) -> str | None:
    """The signal that ended a process, or None if it exited by itself. `stack_dumps` are faulthandler's."""
    if status == _WINDOWS_SIGNAL_STATUS:
        # Windows ends a process with 3 for any signal that it raises. Only the dump tells that from exit(3).
        causes = re.findall(r"^Fatal Python error: ([\w -]+)", "\n".join(stack_dumps), re.MULTILINE)
        return _DUMPED_SIGNALS.get(causes[-1]) if causes else None
    if status in _WINDOWS_FAULTS or status in _OTHER_WINDOWS_FAULTS:
        return _WINDOWS_FAULTS.get(status, f"0x{status:X}")
    number = status - _SHELL_SIGNAL_BASE if status - _SHELL_SIGNAL_BASE in _FATAL_SIGNALS else -status
    return ({member.value: member.name for member in signal.Signals} | _SIGNALS).get(number)


def python_in(environment: Path) -> Path:
    """The interpreter of a virtual environment."""
    return environment / ("Scripts/python.exe" if WINDOWS else "bin/python")


def library_variables(folders: Sequence[PurePath], *, on_host: bool) -> dict[str, str]:
    """The variables that make a process look for shared libraries in these folders."""
    if not folders:
        return {}
    if not on_host:
        return {"LD_LIBRARY_PATH": ":".join(map(container_path, folders))}
    if WINDOWS:
        return {"PATH": os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])}
    name = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"
    return {name: os.pathsep.join(map(str, folders))}


def container_path(path: PurePath | str) -> str:
    """Where a container sees a mounted path: in the same place, but C:\\work is /host/c/work.

    Text that is not an absolute Windows path is returned as it is.
    """
    text = str(path)
    if not re.match(r"[A-Za-z]:[\\/]|\\\\[^\\]+\\[^\\]", text):
        return text
    windows = PureWindowsPath(text)
    drive = re.findall(r"[^\\:?]+", windows.drive.lower())
    return "/".join(["/host", *drive, *windows.parts[1:]])


def container_user(security_options: Iterable[str]) -> tuple[int, int]:
    """The user and group that own our files, as a container sees them. The options are from `docker info`."""
    # A rootless engine shows our files as root's, and so does Docker Desktop on Windows.
    if sys.platform == "win32" or "name=rootless" in security_options:
        return 0, 0
    return os.getuid(), os.getgid()


def output_of(*command: str) -> str:
    """What one of the system's tools prints. It is empty when the tool is missing, hangs or fails."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace") if done.returncode == 0 else ""


def driver_cuda() -> str | None:
    """The newest version of CUDA that the NVIDIA driver supports."""
    found = re.search(r"CUDA (?:UMD )?Version *: *([\d.]+)", output_of("nvidia-smi"))
    return found[1] if found else None
