"""Run many small tests in one process, which costs far less than starting TVM for each.

The tests run in a forked worker. A crash or a hang costs only that test, and a new worker takes the rest.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import json
import os
import signal
import sys
import time
import traceback
import types
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from .events import Event
from .records import emit, quietly

PLAN = "plan.json"
_MOST_VALUES = 64
_MOST_CHARACTERS = 40_000


@dataclass
class VariantRan(Event):
    file: str = ""
    ending: Literal["passed", "invalid", "mismatch", "exception", "crash", "hang"] = "passed"
    type: str = ""
    message: str = ""
    traceback: str = ""
    output: str = ""
    """The end of what it printed, if it failed. A parser or nvcc gives its reason only there."""
    got: str = ""
    """The first values of the result, as JSON."""
    lines: dict[str, list[int]] = field(default_factory=dict)
    """The lines of the compiler's Python that it ran, by file, in the order in which they were first reached."""


@dataclass
class LinesRun(Event):
    lines: dict[str, list[int]] = field(default_factory=dict)
    calls: list[tuple[str, int]] = field(default_factory=list)
    """The file and the line of each function of the compiler that the script itself called, the latest first."""


class Coverage:
    """Code that runs only because a module is being imported is left out."""

    def __init__(self, package: str) -> None:
        self._root = os.path.dirname(sys.modules[package].__file__ or "") + os.sep
        self._lines: dict[str, dict[int, None]] = {}
        self._calls: dict[tuple[str, int], None] = {}
        self._importing = 0

    def on_call(self, frame: Any, event: str, _: Any) -> Any:
        if not frame.f_code.co_filename.startswith(self._root):
            return None
        caller = frame.f_back.f_code.co_filename if frame.f_back else ""
        if caller.startswith("<frozen importlib") or frame.f_code.co_name == "find_spec":
            self._importing += 1
            return self._in_module
        if self._importing:
            return None
        if not any(
            up.f_code.co_filename.startswith(self._root) for up, _ in traceback.walk_stack(frame.f_back)
        ):
            return self._on_first_line
        return self._on_line

    def _on_first_line(self, frame: Any, event: str, _: Any) -> Any:
        place = (frame.f_code.co_filename, frame.f_lineno)
        self._calls.pop(place, None)
        self._calls[place] = None
        return self._on_line(frame, event, None)

    def _in_module(self, frame: Any, event: str, _: Any) -> Any:
        self._importing -= event == "return"
        return self._in_module

    def _on_line(self, frame: Any, event: str, _: Any) -> Any:
        if event == "line":
            self._lines.setdefault(frame.f_code.co_filename, {})[frame.f_lineno] = None
        return self._on_line

    def _inside(self, file: str) -> str:
        return file[len(self._root) :].replace(os.sep, "/")

    def lines(self) -> dict[str, list[int]]:
        return {self._inside(file): list(seen) for file, seen in self._lines.items()}

    def calls(self) -> list[tuple[str, int]]:
        return [(self._inside(file), line) for file, line in reversed(self._calls)]


def _untraced(function: Any) -> Any:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            return function(*args, **kwargs)
        finally:
            sys.settrace(tracer)

    return call


@quietly
def _leave_torch_untraced() -> None:
    """Exporting a model is most of a test's time. It runs none of the compiler, and tracing would triple it."""
    export = sys.modules["torch.export"]
    export.export = _untraced(export.export)  # type: ignore[attr-defined]
    export.ExportedProgram.run_decompositions = _untraced(export.ExportedProgram.run_decompositions)


def _codes(code: types.CodeType, path: tuple[str, ...] = ()) -> Iterator[tuple[Any, types.CodeType]]:
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield (*path, inner.co_name), inner
            yield from _codes(inner, (*path, inner.co_name))


def _transplant(package: str, file: str, source: str) -> None:
    """Give the loaded functions of `file` the code that they have in `source`."""
    path = os.path.join(os.path.dirname(sys.modules[package].__file__ or ""), *file.split("/"))
    with open(path, encoding="utf-8") as stream:
        old = list(_codes(compile(stream.read(), path, "exec")))
    fresh: dict[Any, list[types.CodeType]] = {}
    for name, code in _codes(compile(source, path, "exec")):
        fresh.setdefault(name, []).append(code)
    pairs = {(code.co_name, code.co_firstlineno): fresh[name].pop(0) for name, code in old if fresh.get(name)}
    if hasattr(gc, "unfreeze"):
        gc.unfreeze()
    for each in gc.get_objects():
        if type(each) is types.FunctionType and each.__code__.co_filename == path:
            new = pairs.get((each.__code__.co_name, each.__code__.co_firstlineno))
            if new and new.co_freevars == each.__code__.co_freevars:
                each.__code__ = new


def _references_disagree(names: dict[str, Any]) -> bool:
    """onnx.reference is wrong for some operators, so onnxruntime gets a say where it is installed."""
    np, onnxruntime = sys.modules["numpy"], importlib.import_module("onnxruntime")
    model, options = names["model"], onnxruntime.SessionOptions()
    model.ir_version, options.log_severity_level, options.intra_op_num_threads = 10, 4, 1
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        others = session.run(None, names["inputs"])
    except Exception as error:
        return "NOT_IMPLEMENTED" not in str(error) and "opset" not in str(error).lower()
    wanted = names["wants"] if "wants" in names else [names["want"]]
    return not all(
        a.shape == b.shape and np.allclose(a, b, rtol=1e-2, atol=1e-2, equal_nan=True)
        for a, b in zip(others, wanted)
    )


def _judge(error: BaseException, test: dict[str, Any], ran: VariantRan) -> None:
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in frames if frame.f_code.co_name.startswith("test_")]
    ran.type, ran.message = type(error).__name__, str(error).strip()[:_MOST_CHARACTERS]
    ran.traceback = "".join(traceback.format_tb(error.__traceback__))[-_MOST_CHARACTERS:]
    innermost = frames[-1][0].f_code.co_filename
    is_check = innermost.endswith(test["file"]) or "testing" in innermost.split(os.sep)
    if own and own[0][1] < test["first_line_of_tvm"]:
        ran.ending = "invalid"
    elif isinstance(error, AssertionError) and is_check:
        ran.ending = "mismatch"
    else:
        ran.ending = "exception"
    if own and test["is_onnx"] and quietly(_references_disagree)(dict(own[0][0].f_locals)):
        ran.ending = "invalid"


def _run(test: dict[str, Any], package: str) -> VariantRan:
    ran, coverage = VariantRan(file=test["file"]), Coverage(package)
    # TVMScript finds the source of a class through its module.
    names = vars(sys.modules.setdefault(name := test["file"].removesuffix(".py"), types.ModuleType(name)))
    names["__file__"] = os.path.abspath(test["file"])
    log = f"{test['file']}.output"
    with open(log, "wb") as output:
        for descriptor in (1, 2):
            os.dup2(output.fileno(), descriptor)
    try:
        with open(test["file"], encoding="utf-8") as stream:
            lines = stream.read().split("\n")
        names["trace"] = lambda: sys.settrace(coverage.on_call if test["traced"] else None)
        if first := test["first_line_of_tvm"]:
            # Tracing would slow a reference such as PyTorch several times over.
            lines[first - 1] = f"    trace(); {lines[first - 1].lstrip()}"
        exec(compile("\n".join(lines), names["__file__"], "exec"), names)
        if test["transplant"]:
            _transplant(package, *test["transplant"])
        function = next(value for name, value in names.items() if name.startswith("test_"))
        if not first:
            names["trace"]()
        try:
            got = function()
        finally:
            sys.settrace(None)
        ran.got = json.dumps(got.ravel()[:_MOST_VALUES].tolist()) if hasattr(got, "ravel") else ""
    except (Exception, SystemExit) as error:
        _judge(error, test, ran)
        sys.stdout.flush()
        with open(log, encoding="utf-8", errors="replace") as stream:
            ran.output = stream.read()[-_MOST_CHARACTERS:]
    ran.lines = coverage.lines()
    return ran


def _work(tests: list[dict[str, Any]], plan: dict[str, Any], started: int) -> None:
    for at, test in enumerate(tests):
        if time.time() > plan["deadline"] or (at and test["alone"]):
            return
        os.write(started, b".")
        signal.alarm(plan["seconds_each"])
        emit(_run(test, plan["package"]))
        if test["alone"]:
            return


def main() -> None:
    with open(PLAN, encoding="utf-8") as stream:
        plan = json.load(stream)
    plan["deadline"], tests = time.time() + plan["seconds"], plan["tests"]
    warnings.simplefilter("ignore")
    for name in plan["imports"]:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    _leave_torch_untraced()
    if not hasattr(os, "fork"):
        for test in tests:
            if time.time() < plan["deadline"]:
                emit(_run(test, plan["package"]))
        return
    while tests and time.time() < plan["deadline"]:
        reading, writing = os.pipe()
        if not (worker := os.fork()):
            try:
                _work(tests, plan, writing)
            finally:
                os._exit(0)
        os.close(writing)
        status = os.waitpid(worker, 0)[1]
        begun = len(os.read(reading, len(tests)))
        os.close(reading)
        if begun and os.WIFSIGNALED(status):
            name = signal.Signals(os.WTERMSIG(status)).name
            ending: Any = "hang" if name == "SIGALRM" else "crash"
            emit(VariantRan(file=tests[begun - 1]["file"], ending=ending, type=name))
        tests = tests[max(begun, 1) :]


def install() -> None:
    """As a hook, this records the lines that the bundle's own command runs."""
    import atexit

    from .records import settings

    coverage = Coverage(settings["hooks"]["variants"]["package"])
    atexit.register(lambda: emit(LinesRun(lines=coverage.lines(), calls=coverage.calls())))
    sys.settrace(coverage.on_call)
