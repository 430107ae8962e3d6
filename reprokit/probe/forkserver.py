"""A parent that has only imported the compiler, and forks one child for each trial.

It must never run a kernel or start CUDA: a child would inherit a thread pool without its threads, or a
context that it cannot use.

For each trial, the control socket brings the names of further modules to import, and two descriptors: a
channel and the pipe for the output. On the channel come the request, then back go `started PID` and the exit
status, a line each. With no descriptor for the output, the parent only imports, and then closes the channel.

Started with no compiler's name, it is a library parent. That imports only libraries such as NumPy and torch, and
forks a parent for each environment that has the same ones. The one descriptor is the new parent's control socket.
"""

from __future__ import annotations

import atexit
import builtins
import contextlib
import ctypes
import gc
import importlib
import importlib.machinery
import inspect
import json
import os
import random
import runpy
import select
import signal
import site
import socket
import subprocess
import sys
import time
import types
from typing import Any, NoReturn

_LONGEST_MESSAGE = 1 << 17
_PR_SET_PTRACER = 0x59616D61
_libc = ctypes.CDLL(None)
_tried: set[str] = set()
_modules_looked_up = [0]
_set_on_import: dict[str, str] = {}
"""A compiler may keep the places of its own headers and libraries in environment variables."""


def main() -> None:
    control, given = socket.socket(fileno=int(sys.argv[1])), dict(os.environ)
    del sys.path[0]
    if sys.argv[2:]:
        package = sys.argv[2]
    else:
        control, wanted = _serve_libraries(control)
        package, given = wanted["package"], wanted["variables"]
        _move_to_environment(wanted, control)
    importlib.import_module(package)
    _set_on_import.update((name, value) for name, value in os.environ.items() if name not in given)
    _load_symbols()
    _run_child(*_serve(control))


def _serve_libraries(control: socket.socket) -> tuple[socket.socket, dict[str, Any]]:
    """Returns only in a new parent, with its control socket and its environment."""
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, _LONGEST_MESSAGE, 1)
        if not descriptors:
            os._exit(0)
        wanted = json.loads(message)
        _preload(wanted["libraries"])
        if not os.fork():
            control.close()
            return socket.socket(fileno=descriptors[0]), wanted
        os.close(descriptors[0])


def _move_to_environment(wanted: dict[str, Any], control: socket.socket) -> None:
    """Become a process of that environment. If what is loaded would differ there, start its Python afresh."""
    prefix = os.path.dirname(os.path.dirname(wanted["python"]))
    (ours,), (theirs,) = site.getsitepackages([sys.prefix])[:1], site.getsitepackages([prefix])[:1]
    os.chdir(wanted["folder"])
    if any(name in sys.modules for name in _cannot_be_shared(ours, theirs)):
        control.set_inheritable(True)
        command = [wanted["python"], __file__, str(control.fileno()), wanted["package"]]
        os.execve(wanted["python"], command, wanted["variables"])
    os.environ.update(wanted["variables"])
    sys.executable, sys.prefix, sys.exec_prefix, site.PREFIXES = wanted["python"], prefix, prefix, [prefix]
    sys.path[:] = [entry for entry in sys.path if entry != ours]
    site.addsitedir(theirs)
    if "sysconfig" in sys.modules:
        importlib.reload(sys.modules["sysconfig"])
    _tried.clear()


def _cannot_be_shared(ours: str, theirs: str) -> set[str]:
    """The import names of the compilers, and of each of our packages that is missing there or has another version."""
    names = set(sys.modules["_reprokit_probe.compiler"].names())
    for folder in set(os.listdir(ours)) - set(os.listdir(theirs)):
        if folder.endswith(".dist-info"):
            with open(os.path.join(ours, folder, "RECORD"), encoding="utf-8") as record:
                names.update(line.partition("/")[0].partition(".")[0] for line in record)
    return names


def _load_symbols() -> None:
    """The first C++ error of a process reads the libraries' symbols for its stack. On TileLang that takes 0.7 s."""
    with contextlib.suppress(Exception):
        ffi = sys.modules["tvm_ffi"]
        ffi.get_global_func("ffi.ArrayGetItem")(ffi.Array([]), 0)


def _preload(names: list[str]) -> None:
    gc.disable()
    for name in (name for name in names if name not in _tried):
        _tried.add(name)
        with contextlib.suppress(Exception):
            package, _, last = name.rpartition(".")
            # transformers loads a model's code only when its class is asked for.
            if not (package and hasattr(importlib.import_module(package), last)):
                importlib.import_module(name)
    # TVMScript asks for the stack, and the first such call looks up the file of every module.
    if len(sys.modules) != _modules_looked_up[0]:
        with contextlib.suppress(Exception):
            inspect.getmodule(compile("", __file__ + ".none", "exec"))
        _modules_looked_up[0] = len(sys.modules)
    # A collection in a child would otherwise copy every page of the parent's objects.
    gc.freeze()
    gc.enable()


def _serve(control: socket.socket) -> tuple[int, int]:
    """Returns only in a child, with its descriptors."""
    channels: dict[int, int] = {}
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        ready, _, _ = select.select([control.fileno(), woken], [], [])
        if woken in ready:
            os.read(woken, 4096)
            _report_exits(channels)
            continue
        names, descriptors, _, _ = socket.recv_fds(control, _LONGEST_MESSAGE, 2)
        if not descriptors:
            _stop(channels)
        _preload(json.loads(names))
        if len(descriptors) == 1:
            os.close(descriptors[0])
            continue
        channel, output = descriptors
        child = os.fork()
        if not child:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for descriptor in (control.detach(), woken, wake, *channels.values()):
                os.close(descriptor)
            return channel, output
        os.close(output)
        channels[child] = channel


def _report_exits(channels: dict[int, int]) -> None:
    for child in list(channels):
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            with contextlib.suppress(OSError):
                os.write(channels[child], b"%d\n" % os.waitstatus_to_exitcode(status))
            os.close(channels.pop(child))


def _stop(channels: dict[int, int]) -> NoReturn:
    """reprokit has gone, however it went."""
    for child in channels:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                kill(child, signal.SIGKILL)
    os._exit(0)


def _run_child(channel: int, output: int) -> NoReturn:
    status = 1
    try:
        os.setsid()
        with open(channel, "r+b", buffering=0) as stream:
            request = json.loads(stream.readall())
            stream.write(b"started %d\n" % os.getpid())
        for descriptor in (1, 2):
            os.dup2(output, descriptor)
        os.close(output)
        if request["debugger"]:
            _wait_for_debugger(request["debugger"])
        _become(request)
        if request["backtrace"]:
            with contextlib.suppress(AttributeError):  # Not every C library has an unwinder.
                importlib.import_module("_reprokit_probe.backtrace").install()
        status = _run(request["arguments"])
        _finish()
    finally:
        os._exit(status)


def _wait_for_debugger(command: list[str]) -> None:
    """Start a debugger on this very process. It prints where the script does."""
    debugger = subprocess.Popen([*command, str(os.getpid())])
    # Many systems let only an ancestor attach, unless the process names another.
    _libc.prctl(_PR_SET_PTRACER, ctypes.c_ulong(debugger.pid), 0, 0, 0)
    while debugger.poll() is None:
        with open("/proc/self/status") as status:
            if "TracerPid:\t0\n" not in status.read():
                return
        time.sleep(0.01)
    os._exit(1)


def _become(request: dict[str, Any]) -> None:
    """Undo what this process shares with its siblings and a fresh one would not."""
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update({**_set_on_import, **request["variables"]})
    sys.path[:0] = request["import_paths"]
    importlib.invalidate_caches()
    # TVM orders some tables by address, so each child should get its own, as a fresh process does.
    dice = random.Random()
    for _ in range(dice.randrange(1000)):
        _libc.malloc(dice.randrange(16, 512))
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()
    sys.modules["_reprokit_probe.watch"].activate()


def _run(arguments: list[str]) -> int:
    try:
        _run_as_main(arguments)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        traceback = error.__traceback__
        while traceback and traceback.tb_frame.f_globals is globals():
            traceback = traceback.tb_next
        sys.last_value = error.with_traceback(traceback)
        sys.excepthook(type(error), error, traceback)
        return 1
    return 0


def _run_as_main(arguments: list[str]) -> None:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module)["__builtins__"] = builtins
    if arguments[0] == "-m":
        sys.argv = ["-m", *arguments[2:]]
        sys.path.insert(0, os.getcwd())
        runpy._run_module_as_main(arguments[1])  # type: ignore[attr-defined]
        return
    path = module.__file__ = os.path.abspath(arguments[0])
    module.__loader__ = importlib.machinery.SourceFileLoader("__main__", path)
    sys.argv = arguments
    sys.path.insert(0, os.path.dirname(path))
    with open(path, "rb") as stream:
        code = compile(stream.read(), path, "exec", dont_inherit=True)
    exec(code, vars(module))


def _finish() -> None:
    """The parts of Python's exit that a script can see. The rest takes longer than most trials."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    # Freeing a tensor is where a fault on the device may first be noticed, and a file left open is flushed.
    vars(sys.modules["__main__"]).clear()
    for stream in (sys.stdout, sys.stderr):
        stream.flush()


if __name__ == "__main__":
    main()
