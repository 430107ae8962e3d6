"""A backend that forks each trial from a parent that has already imported the compiler."""

import contextlib
import copy
import json
import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reprokit import compilers, janitor
from reprokit.execute.launch import PROBE_FOLDER, Launch
from reprokit.execute.local import LocalBackend, Process, host_variables
from reprokit.execute.variables import COMPILER_SETTINGS, with_own_home, without_tvm_settings
from reprokit.runtime.model import Runtime
from reprokit.system import kill_tree

if TYPE_CHECKING:
    from reprokit.bundle.reproducer import Reproducer

MOST_SECONDS_TO_IMPORT = 300
FORKED_SEEDS = 2
"""A parent has one hash seed, so there is a parent for each of the first few."""
LIBRARIES = ("numpy", "onnx", "scipy", "torch", "transformers")
"""Importing these starts no device, and no thread that a child would miss."""
_IMPORTED_BY_THE_FFI = ("numpy", "ml_dtypes", "torch")
_MOST_PRELOADS = 300

_READ_AT_IMPORT = re.compile(rf"{COMPILER_SETTINGS}|(OMP|CUDA|HF|TRANSFORMERS)_\w+|PYTHONHASHSEED")
_PARENT_VARIABLES = {
    # Otherwise `import tvm` starts CUDA through torch, and CUDA fails in every child.
    "PYTORCH_NVML_BASED_CUDA_CHECK": "1",
    "PYTHONUNBUFFERED": "1",
}


def can_fork(command: Sequence[str]) -> bool:
    """Only on Linux: macOS's system libraries are not safe across a fork, and Windows has none."""
    plain = len(command) > 1 and (command[1].endswith(".py") or (command[1] == "-m" and len(command) > 2))
    return sys.platform == "linux" and command[0] == "python" and plain


class _Child:
    """As much of `Popen` as supervising a trial needs."""

    def __init__(self, control: socket.socket, preload: bytes, request: Mapping[str, object]) -> None:
        ours, theirs = socket.socketpair()
        reading, writing = os.pipe()
        with contextlib.ExitStack() as on_error, ours:
            self.stdout = on_error.enter_context(open(reading, "rb", buffering=0))
            with theirs, open(writing, "wb"):
                socket.send_fds(control, [preload], [theirs.fileno(), writing])
            ours.settimeout(MOST_SECONDS_TO_IMPORT)
            ours.sendall(json.dumps(request).encode())
            ours.shutdown(socket.SHUT_WR)
            self._replies = on_error.enter_context(ours.makefile("rb"))
            word, _, number = self._replies.readline().partition(b" ")
            if word != b"started":
                raise ConnectionError("the forked trial did not start")
            self.pid = int(number)
            ours.settimeout(None)
            on_error.pop_all()
        self._status: int | None = None

    def wait(self) -> int | None:
        """None when the parent died, and so could not say."""
        if not self._replies.closed:
            with self._replies, contextlib.suppress(OSError, ValueError):
                self._status = int(self._replies.readline())
        return self._status


class ForkedBackend(LocalBackend):
    """Use it as a context manager. What cannot be forked, or once a parent has died, runs as a fresh process.

    A child inherits its parent's imports and addresses, so confirm what matters in a fresh one.
    """

    def __init__(self, preload: Sequence[str] = ()) -> None:
        """`preload` names further modules that are as safe to import before a fork as `tvm` is."""
        super().__init__()
        self._preload = list(preload)
        self._debugger: Sequence[str] | None = None
        self._parents: dict[object, socket.socket | None] = {}
        self._library_parents: dict[object, socket.socket] = {}
        self._lock, self._is_open = threading.Lock(), threading.Event()
        self._is_open.set()
        self._resources = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._is_open.clear()
            self._resources.close()

    def preload_for(self, reproducer: "Reproducer") -> None:
        """From now on, parents also import what this script does, as far as that is safe."""
        from reprokit.execute.preloading import preloads

        self._preload[:] = list(dict.fromkeys([*self._preload, *preloads(reproducer)]))[:_MOST_PRELOADS]

    def expect(self, source: str) -> None:
        """From now on, parents import this script's compiler. It takes less time than `preload_for`."""
        if compiler := compilers.of_source(source):
            self._preload.append(compiler.package)

    def warm(self, runtime: Runtime, variables: Mapping[str, str], *, wait: bool = False) -> None:
        """Start the parent for scripts that run with these variables. With `wait`, let it finish importing."""
        if control := self._parent_for(runtime, variables):
            ours, theirs = socket.socketpair()
            with contextlib.suppress(OSError), ours:
                with theirs:
                    socket.send_fds(control, [json.dumps(self._preload).encode()], [theirs.fileno()])
                if wait:
                    ours.settimeout(MOST_SECONDS_TO_IMPORT)
                    ours.recv(1)

    def debugged_by(self, debugger: Sequence[str]) -> Self:
        """The same parents, whose children print the stack of a crash: with this debugger, or else by themselves."""
        twin = copy.copy(self)
        twin._debugger = debugger
        return twin

    def _start(self, launch: Launch, runtime: Runtime, variables: Mapping[str, str]) -> Process:
        has_parent = can_fork(launch.command) and launch.hash_seed <= FORKED_SEEDS
        if control := self._parent_for(runtime, launch.variables) if has_parent else None:
            request = {
                "arguments": launch.command[1:],
                "folder": str(launch.folder),
                "variables": variables,
                "import_paths": [str(launch.folder / path) for path in launch.import_paths],
                "debugger": self._debugger,
                "backtrace": self._debugger is not None and not self._debugger,
            }
            try:
                return _Child(control, json.dumps(self._preload).encode(), request)
            except TimeoutError:
                control.close()  # The parent is stuck in an import, and no later trial should wait for it.
            except OSError:
                pass
        return super()._start(launch, runtime, variables)

    def _parent_for(self, runtime: Runtime, variables: Mapping[str, str]) -> socket.socket | None:
        settings = {"PYTHONHASHSEED": "1"} | {
            n: value for n, value in variables.items() if _READ_AT_IMPORT.fullmatch(n)
        }
        # A script that is ported to another compiler's wheel imports that one.
        compiler = compilers.named(runtime.compiler) if runtime.packages else None
        package = (compiler or compilers.of_imports(self._preload) or compilers.TVM).package
        key = (package, runtime.python, tuple(runtime.import_paths), frozenset(settings.items()))
        with self._lock:
            if key not in self._parents and self._is_open.is_set():
                self._parents[key] = self._start_parent(package, runtime, settings)
            return self._parents.get(key)

    def _start_parent(
        self, package: str, runtime: Runtime, settings: Mapping[str, str]
    ) -> socket.socket | None:
        """It does not wait for the imports, so several parents can start side by side."""
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._resources.enter_context(ours)
        try:
            with theirs:
                if not (runtime.packages and runtime.python) or runtime.import_paths:
                    self._spawn(runtime, settings, theirs, package)
                    return ours
                folder, variables = self._place_for(runtime, settings)
                libraries = [name for name in self._preload if name.partition(".")[0] in LIBRARIES]
                wanted = {
                    "python": str(runtime.python),
                    "package": package,
                    "folder": str(folder),
                    "variables": variables,
                    "libraries": [*_IMPORTED_BY_THE_FFI, *libraries],
                }
                message = json.dumps(wanted).encode()
                socket.send_fds(self._library_parent(runtime, settings), [message], [theirs.fileno()])
        except OSError:
            return None
        return ours

    def _library_parent(self, runtime: Runtime, settings: Mapping[str, str]) -> socket.socket:
        """Libraries are about half of TVM's import, and nearly all of it with torch.

        Only environments that we installed share them, because a user's copy may have been edited.
        """
        versions = tuple(runtime.packages.get(name) for name in (*LIBRARIES, "ml-dtypes"))
        key = (os.path.realpath(runtime.python or ""), versions, frozenset(settings.items()))
        if key not in self._library_parents:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            self._library_parents[key] = self._resources.enter_context(ours)
            with theirs:
                self._spawn(runtime, settings, theirs)
        return self._library_parents[key]

    def _place_for(self, runtime: Runtime, settings: Mapping[str, str]) -> tuple[Path, dict[str, str]]:
        """A parent's working directory and variables."""
        folder = self._resources.enter_context(janitor.scratch_folder())
        launch = Launch([], folder, folder, settings)
        inherited = with_own_home(without_tvm_settings(os.environ), launch.home)
        return folder, {**host_variables(launch, runtime, inherited), **_PARENT_VARIABLES}

    def _spawn(
        self, runtime: Runtime, settings: Mapping[str, str], control: socket.socket, *package: str
    ) -> None:
        folder, variables = self._place_for(runtime, settings)
        parent = subprocess.Popen(
            [str(runtime.python), PROBE_FOLDER / "forkserver.py", str(control.fileno()), *package],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[control.fileno()],
            start_new_session=True,
        )
        self._resources.enter_context(janitor.guarding("process", str(parent.pid)))
        self._resources.callback(parent.wait)
        self._resources.callback(kill_tree, parent.pid)
