"""What one run showed: the backend's and the probe's reports, put together."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from reprokit import compilers
from reprokit.bundle.failure import CaughtError, Failure, Frame
from reprokit.bundle.kernel import Kernel
from reprokit.bundle.redaction import redact
from reprokit.bundle.text import clip, plain
from reprokit.execute.events import Events
from reprokit.execute.kernels import kernels_of
from reprokit.execute.launch import Exit
from reprokit.execute.tuning import tuning_failure
from reprokit.execute.unraised import comparisons, unraised_faults
from reprokit.failure import recognise
from reprokit.failure.signature import script_frame
from reprokit.failure.tracebacks import (
    COMPILER_PACKAGE,
    TRACEBACK_BEGINS,
    Raised,
    dumped_stack,
    parse_frames,
    without_probe_frames,
)
from reprokit.probe.events import (
    CudaChecked,
    ErrorRaised,
    ImportedTvm,
    ImportingTvm,
    Launching,
    RunningPasses,
    Started,
    Timed,
    WriteRefused,
)
from reprokit.source.statements import outline
from reprokit.system import signal_name

_LIMITS = {"message": 2000, "traceback": 40_000, "native_stack": 20_000, "output": 20_000}
_PACKAGES_FOLDER = re.compile(r'(?<=File ")[^"\n]*[/\\](?:site|dist)-packages[/\\]')
_TVM_MODULE = re.compile(rf"(.{{1,1000}}[/\\]){COMPILER_PACKAGE}[/\\]__init__\.py")
_WAITS_FOR_DEVICE = re.compile(r"\.(sync|synchronize|numpy|cpu|item|copyto)\(")
_MOST_CAUGHT = 32


@dataclass
class Outcome:
    failure: Failure | None
    seconds: float = 0.0
    peak_memory: int = 0
    kernels: list[Kernel] = field(default_factory=list)
    kernels_left_out: int = 0
    obstacle: str | None = None
    """Why this run says nothing about the bug: it could not start, or ran out of memory."""
    metric: float | None = None
    output: str = ""
    events: Events = field(default_factory=lambda: Events({}))
    tvm_version: str | None = None
    caught: list[Failure] = field(default_factory=list)
    """The errors that the script caught, and then went on from."""
    agreed: list[Failure] = field(default_factory=list)
    """The script's comparisons that found two arrays equal, each as the failure that it would have been."""
    made: set[str] = field(default_factory=set)
    """Of the reproducer's private files and outputs, those that the trial wrote or was lent."""
    finish: Callable[[Failure], Failure] = lambda failure: failure
    find_unraised: Callable[[], list[Failure]] = list

    @cached_property
    def unraised(self) -> list[Failure]:
        """Faults that did not end the run. One is the run's failure only if the user or a report says so."""
        return self.find_unraised()

    def adopt(self, fault: Failure) -> Failure:
        """Make `fault` this run's failure."""
        self.failure = self.finish(fault.model_copy(deep=True))
        return self.failure


class Reader:
    def __init__(self, ended: Exit, files: Mapping[str, str], rename: Callable[[str], str]) -> None:
        self.ended, self.files, self.rename = ended, files, rename
        self.events = Events(ended.records)
        self.output = self.local(ended.output.text)

    def local(self, text: str) -> str:
        """With the user's files under the names that they have in the bundle."""
        text = self.rename(without_probe_frames(plain(text)))
        for separator in "/\\" if len(self.ended.folder) > 1 else "":
            text = text.replace(self.ended.folder + separator, "")
        return text

    def tvm_folders(self) -> set[str]:
        """Where TVM was imported from, which need not look like a place for packages."""
        origins = (_TVM_MODULE.fullmatch(entry.origin) for entry in self.events.all(ImportingTvm))
        return {origin[1] for origin in origins if origin}

    def frames(self, text: str, labels: Mapping[str, Mapping[str, str]] | None = None) -> list[Frame]:
        for folder in self.tvm_folders():
            text = re.sub(
                rf'(?<=File "){re.escape(folder)}(?={COMPILER_PACKAGE}[/\\])', "/site-packages/", text
            )
        frames = parse_frames(self.local(text), ".", self.files or {"": ""})
        for frame in frames[-50:]:
            if frame.origin == "script" and frame.line:
                script = outline(self.files[frame.file])
                frame.code = script.text_at(frame.line)[:300] or frame.code
                values = (labels or {}).get(frame.function, {})
                cases = [f"{name}={values[name]}" for name in script.loop_names(frame.line) if name in values]
                frame.case = ", ".join(cases) or None
        return frames

    def failure(self) -> Failure | None:
        if self.ended.timed_out:
            return self.stopped(
                Failure(kind="hang", type="Timeout", message="still running at the time limit")
            )
        if self.ended.status:
            failure = self.unsuccessful(self.ended.status)
            return (self.logged() if failure.kind == "exit" else None) or failure
        return self.logged() or tuning_failure(self.events) or rejected_cuda(self.events)

    def unsuccessful(self, status: int) -> Failure:
        raised = self.raised()
        name = signal_name(status, self.events.stacks.values())
        # A fault on the device often ends in an abort from a destructor, after or instead of an exception.
        if raised and (not name or name == "SIGABRT"):
            return raised
        if fault := recognise.device_fault(self.output):
            return self.stopped(fault)
        if name:
            message = recognise.abort_message(self.output) if name == "SIGABRT" else ""
            return self.stopped(Failure(kind="crash", type=name, message=message))
        if printed := recognise.printed_error(self.output, self.frames):
            return printed
        exits = [event for event in self.errors("exit") if event.message not in ("", "0", "None", "False")]
        frames = self.frames(exits[-1].frames, exits[-1].labels) if exits else []
        last_line = self.output.strip().rpartition("\n")[2]
        return Failure(kind="exit", message=last_line, stage="script", frames=frames)

    def errors(self, fate: str) -> list[ErrorRaised]:
        return [event for event in self.events.all(ErrorRaised) if event.fate == fate]

    def raised(self) -> Failure | None:
        """The first failed test, or else the last fatal error. For a CalledProcessError, the child's error."""
        fatal = self.errors("fatal")
        if tests := [event for event in fatal if event.test]:
            return self.from_event(tests[0])
        if len(fatal) > 1 and fatal[-1].type == "CalledProcessError":
            return self.from_event(fatal[-2])
        return self.from_event(fatal[-1]) if fatal else None

    def caught(self) -> list[Failure]:
        """An error that passes through a `finally` or a `with` looks caught, until it ends the script."""
        fatal = {(event.type, event.message) for event in self.errors("fatal")}
        events = [event for event in self.errors("caught") if (event.type, event.message) not in fatal]
        # When the script itself ended well, what was fatal ended one of its children.
        events += self.errors("fatal") if self.ended.status == 0 else []
        return [self.from_event(event) for event in events[:_MOST_CAUGHT]]

    def from_event(self, event: ErrorRaised) -> Failure:
        whole = event.traceback or f"{TRACEBACK_BEGINS}\n{event.frames}{event.type}: {event.message}\n"
        texts = map(self.local, (event.type, event.message, event.frames, whole))
        frames = self.frames(event.frames, event.labels)
        failure = recognise.from_exception(Raised(*texts), frames, self.output)
        if failure.kind == "exception" and failure.stage != "cuda-compiler":
            if event.stage == "launch":
                failure.stage = "launch"
            elif event.stage == "pass":
                failure.pass_name = event.pass_name[:200]
                failure.stage = "pass" if failure.stage == "script" else failure.stage
            elif re.fullmatch(rf"No module named '{COMPILER_PACKAGE}'", failure.message):
                failure.stage = "import"
        return failure

    def stopped(self, failure: Failure, child: str | None = None) -> Failure:
        """Add where the process was when a signal, ours or its own, stopped it."""
        process, dump = (child, self.events.stacks[child]) if child else self.telling_stack()
        stack = dumped_stack(dump or self.ended.output.text)
        failure.frames = self.frames(stack)[::-1]
        if stack:
            failure.traceback = f"Python stack (most recent call first):\n{self.local(stack)}\n"
        printed = re.search(r"Segfault encountered !+\n((?:  File .*\n)+)", self.output)
        failure.native_stack = self.ended.native_stack or (printed[1] if printed else None)
        if failure.stage is None:
            launches = [each for each in self.events.all(Launching) if process in (None, each.process)]
            launching = any(_is_in_launch(entry, failure) for entry in launches)
            failure.stage = "launch" if launching else recognise.stage_of(failure.frames)
            failure.pass_name = running_pass(self.events, process)[0]
        return failure

    def telling_stack(self) -> tuple[str | None, str]:
        """Of several processes, a parent that only waits says less than the one inside TVM."""
        order = [entry.process for entry in self.events.all(Started) if entry.process in self.events.stacks]
        inside = re.compile(rf"[/\\]{COMPILER_PACKAGE}[/\\]")
        in_tvm = [process for process in order if inside.search(self.events.stacks[process])]
        process = next(iter(in_tvm or order[::-1]), None)
        return process, self.events.stacks.get(process or "", "")

    def logged(self) -> Failure | None:
        lines = self.ended.output.failing_lines
        errors = recognise.group_errors((self.local(line), count, None) for line, count in lines.items())
        return (
            Failure(kind="log", message=errors[0].message, errors=errors, stage="script") if errors else None
        )


def _is_in_launch(launch: Launching, failure: Failure) -> bool:
    """A device runs a kernel after the call returns. The wait is in a later sync, copy or free."""
    frame, device_line = script_frame(failure), launch.device_line
    waits = (
        frame and device_line and (frame.line == device_line or _WAITS_FOR_DEVICE.search(frame.code or ""))
    )
    return launch.active or bool(waits)


def rejected_cuda(events: Events) -> Failure | None:
    """The verdict of the nvcc that the probe ran, where TVM itself ran no CUDA compiler."""
    for entry in events.all(CudaChecked):
        report = plain(entry.output)
        if entry.valid is False and (message := recognise.compiler_error(report)):
            return Failure(
                kind="exception", type="InvalidCUDA", message=message, stage="cuda-compiler", traceback=report
            )
    return None


def compiler_in(events: Events) -> compilers.Compiler | None:
    """The compiler under test: the outermost one that the run began to import."""
    return compilers.of_imports(entry.package for entry in events.all(ImportingTvm))


def running_pass(events: Events, process: str | None = None) -> tuple[str | None, int]:
    """The innermost pass that never finished, and how many had begun by then."""
    for entry in events.all(RunningPasses):
        if entry.stack and process in (None, entry.process):
            name, ordinal = entry.stack[-1]
            return plain(name)[:200], ordinal
    return None, 0


def _finished(failure: Failure, reader: Reader) -> Failure:
    rest = reader.output.replace(failure.traceback, "", 1) if failure.traceback else reader.output
    failure.exit_status, failure.output = reader.ended.status, rest if rest.strip() else None
    # The environment says where the packages are, once.
    failure.traceback = failure.traceback and _PACKAGES_FOLDER.sub("", failure.traceback)
    for name, limit in _LIMITS.items():
        if text := getattr(failure, name):
            setattr(failure, name, clip(redact(text), limit))
    for error in failure.errors:
        error.message = redact(error.message)[: _LIMITS["message"]]
        error.example = error.example and clip(redact(reader.local(error.example)), _LIMITS["output"] // 4)
    for frame in failure.frames:
        frame.file, frame.code = redact(frame.file), frame.code and redact(frame.code)
        frame.case = frame.case and redact(frame.case)
    return failure


def _metric(ended: Exit, events: Events) -> float | None:
    if timed := events.all(Timed):
        return sum(entry.seconds for entry in timed)
    try:
        value = float((ended.output.metric or "").replace(",", ""))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _obstacle(ended: Exit, failure: Failure | None, events: Events) -> str | None:
    if ended.not_started:
        return ended.not_started
    if refused := events.first(WriteRefused):
        path = plain(refused.path)[:300]
        return f"it would overwrite or remove {path}; make that path relative, or pass --backend docker"
    if ended.out_of_memory:
        return "the run went over the memory limit"
    if ended.output.pattern_too_slow:
        return "the bundle's regular expression takes too long on this output"
    if failure and failure.type in ("SIGKILL", "SIGTERM", "SIGINT", "KeyboardInterrupt"):
        return f"the run was ended from outside ({failure.type}); the system does that when memory runs out"
    return None


def read_outcome(ended: Exit, files: Mapping[str, str], rename: Callable[[str], str] = str) -> Outcome:
    """`files` are the user's own; `rename` turns their paths in a text into those names."""
    for text in ended.logs.values():
        ended.output.scan(text)
    reader = Reader(ended, files, rename)
    failure = None if ended.not_started or ended.out_of_memory else reader.failure()
    kernels, left_out = kernels_of(reader.events)
    caught, imported = reader.caught(), reader.events.all(ImportedTvm)
    compiler = compiler_in(reader.events)
    version = next((each.version for each in imported if compiler and each.package == compiler.package), "")
    for error in caught:
        error.message = redact(error.message)[: _LIMITS["message"]]

    def finish(found: Failure) -> Failure:
        found.caught = [CaughtError(type=error.type, message=error.message) for error in caught]
        return _finished(found, reader)

    return Outcome(
        find_unraised=partial(unraised_faults, reader, caught, failure),
        agreed=list(comparisons(reader, equal=True)),
        finish=finish,
        failure=failure and finish(failure),
        seconds=ended.seconds,
        peak_memory=ended.peak_memory,
        kernels=kernels,
        kernels_left_out=left_out,
        obstacle=_obstacle(ended, failure, reader.events),
        metric=_metric(ended, reader.events),
        output=reader.output,
        events=reader.events,
        tvm_version=plain(version)[:100] or None,
        caught=caught,
    )
