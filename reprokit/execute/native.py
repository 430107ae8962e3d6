"""Native stacks, from gdb where it is installed."""

import re
import shutil
import subprocess
from collections.abc import Sequence

_GDB = ["gdb", "-nx", "-batch", "-iex", "set auto-load off", "-iex", "set debuginfod enabled off"]
_BACKTRACE = ["-ex", "set print frame-arguments none", "-ex", "backtrace 40"]
_SECONDS_TO_ATTACH = 30
_LONGEST_FRAME = 300


def has_gdb() -> bool:
    return shutil.which("gdb") is not None


def under_gdb(command: Sequence[str]) -> list[str]:
    return [*_GDB, "-ex", "run", *_BACKTRACE, "--args", *command]


def attaching_gdb() -> list[str]:
    """A command that lacks only the id of a process, which it lets run until a signal stops it."""
    return [*_GDB, "-ex", "continue", *_BACKTRACE, "-ex", "kill", "-p"]


def frames_in(output: str) -> str | None:
    frames = re.findall(r"^#\d+ .*", output, re.MULTILINE)
    frames = [re.sub(r" from \S*/", " from ", frame) for frame in frames]
    return "".join(f"{re.sub(r'0x[0-9a-f]+ in ', '', frame)[:_LONGEST_FRAME]}\n" for frame in frames) or None


def stack_of_running(pid: int) -> str | None:
    try:
        done = subprocess.run(
            [*_GDB, "-p", str(pid), *_BACKTRACE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_TO_ATTACH,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return frames_in(done.stdout.decode(errors="replace"))
