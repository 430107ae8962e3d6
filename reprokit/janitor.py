"""Clean up after a reprokit that was killed outright.

A small second process hears of each process tree, container and scratch folder in use. When its input
closes, which happens however we die, it removes those that are still in use.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Literal

from reprokit.system import OWN_GROUP, kill_tree

Resource = Literal["process", "marked", "container", "folder"]

_START = "import sys; sys.path.append(sys.argv[1]); from reprokit.janitor import serve; serve(sys.stdin)"

_lock = threading.Lock()
_janitor: list[subprocess.Popen[bytes]] = []
_duties: set[tuple[Resource, str]] = set()
stops = 0
"""How often the running trials were ended. A trial during which this grew says nothing."""


def _tell(message: tuple[bool, Resource, str]) -> None:
    with _lock, contextlib.suppress(OSError):
        (_duties.add if message[0] else _duties.discard)(message[1:])
        if not _janitor:
            _janitor.append(
                subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, str(Path(__file__).resolve().parents[1])],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    **OWN_GROUP,
                )
            )
        if pipe := _janitor[0].stdin:
            pipe.write(json.dumps(message).encode() + b"\n")


@contextlib.contextmanager
def guarding(kind: Resource, name: str) -> Iterator[None]:
    """A process is named by its id, and must lead its own group; marked ones by a NAME=VALUE they inherit."""
    _tell((True, kind, name))
    try:
        yield
    finally:
        _tell((False, kind, name))


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    # Named before it is made, so that no kill can come while only we know of it.
    folder = Path(parent or tempfile.gettempdir()).resolve() / f"reprokit-{os.urandom(6).hex()}"
    with guarding("folder", str(folder)):
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def kill_marked(mark: str) -> None:
    """Kill each process that has the variable NAME=VALUE. A daemon leaves our process tree, but keeps that."""
    import psutil

    name, _, value = mark.partition("=")
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(name) == value:
                process.kill()


def stop_running_trials() -> None:
    """End the trials of every thread, because Ctrl-C reaches only the main one."""
    global stops
    stops += 1
    for kind, name in list(_duties):
        if kind != "folder":
            _remove(kind, name)


def _remove(kind: Resource, name: str) -> None:
    if kind == "process":
        kill_tree(int(name))
    elif kind == "marked":
        kill_marked(name)
    elif kind == "folder":
        shutil.rmtree(name, ignore_errors=True)
    else:
        import docker

        with contextlib.suppress(OSError, docker.errors.DockerException):
            docker.from_env(timeout=20).api.remove_container(name, force=True)


def serve(messages: IO[str]) -> None:
    duties: set[tuple[Resource, str]] = set()
    for line in messages:
        with contextlib.suppress(ValueError):
            begun, kind, name = json.loads(line)
            (duties.add if begun else duties.discard)((kind, name))
    for kind, name in sorted(duties, key=lambda duty: duty[0] == "folder"):
        _remove(kind, name)
    # The engine may still have been creating a container when we were asked to remove it.
    for kind, name in duties:
        if kind == "container":
            time.sleep(2)
            _remove(kind, name)
