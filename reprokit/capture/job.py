"""Run a command unmodified and, if it fails, write a bundle."""

import glob
import importlib
import os
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from reprokit.capture.first_run import Run, run_in_place
from reprokit.capture.request import (
    DIFF,
    CaptureOptions,
    Command,
    FailIf,
    last_failed_test,
    understand,
)
from reprokit.emit.model_script import COMPARED, model_script
from reprokit.errors import InputError
from reprokit.execute import variables
from reprokit.execute.launch import TIMED_BY_PROBE
from reprokit.execute.output import compile_pattern
from reprokit.execute.session import Session, session
from reprokit.janitor import scratch_folder
from reprokit.progress import Note, Progress, Update, silent
from reprokit.runtime.interpreters import interpreter_runtime
from reprokit.runtime.model import Runtime

if TYPE_CHECKING:
    from reprokit.bundle.environment import Environment
    from reprokit.bundle.model import Bundle
    from reprokit.capture.recording import Captured
_SECONDS_HEAD_START = 0.05
_MODEL_SCRIPT = "run_model.py"


def _check(options: CaptureOptions) -> None:
    """Refuse bad options before the run, which may take an hour."""
    references = (options.threshold is not None) + bool(options.baseline)
    if bool(options.metric) != bool(references) or references > 1:
        raise InputError("--metric goes with one of --threshold and --baseline")
    if options.metric and options.metric not in TIMED_BY_PROBE:
        compile_pattern(options.metric, "--metric")
    if options.fail_on:
        compile_pattern(options.fail_on, "--fail-on")
    if options.right_output and not options.wrong_output:
        raise InputError("--right-output goes with --wrong-output")
    if options.fail_if not in (None, *get_args(FailIf)):
        raise InputError("--fail-if takes unequal, caught or child")
    if options.repeat < 1:
        raise InputError("--repeat must be at least 1")
    for pattern in options.include:
        if pattern != DIFF and not glob.glob(pattern, recursive=True):
            raise InputError(f"--include {pattern} matches no file")
    variables.check(options.variables)


def _load_and_describe_machine() -> "Environment":
    """Do the slow imports, and look at the machine, while the user's command runs."""
    time.sleep(_SECONDS_HEAD_START)
    importlib.import_module("reprokit.capture.recording")
    importlib.import_module("reprokit.bundle.secrets").remove_secrets("")
    importlib.import_module("reprokit.bundle.model").Bundle.model_rebuild()
    machine: Environment = importlib.import_module("reprokit.execute.machine").describe_machine()
    return machine


def _model_command(model: Path, target: str | None) -> Command:
    if not model.is_file():
        raise InputError(f"there is no model {model}")
    # The script names the model by a relative path, which is also its name in the bundle.
    here, whole = Path.cwd(), Path(os.path.abspath(model))
    folder = here if whole.is_relative_to(here) and here not in Path.home().parents else whole.parent
    script = model_script(whole.relative_to(folder).as_posix(), target)
    return Command(["python", _MODEL_SCRIPT], scripts={_MODEL_SCRIPT: script}, folder=folder)


def _command_for(words: Sequence[str], options: CaptureOptions) -> Command:
    given = Path(words[0])
    kind = {".onnx": "model", ".ipynb": "notebook"}.get(given.suffix.lower())
    if kind and words[1:]:
        raise InputError(f"a {kind} takes no arguments, and reprokit has no option {words[1]}")
    if kind == "model":
        return _model_command(given, options.target)
    if options.target:
        raise InputError("--target is for a model file; a script or a notebook names its own target")
    if kind == "notebook":
        from reprokit.capture.notebook import notebook_command

        return notebook_command(given)
    return understand(words)


@contextmanager
def _on_disk(command: Command) -> Iterator[Command]:
    """Our own scripts go in a scratch folder, so that nothing is left among the user's files."""
    if not command.scripts:
        yield command
        return
    with scratch_folder() as folder:
        for name, text in command.scripts.items():
            (folder / name).write_text(text, encoding="utf-8")
        words = [str(folder / word) if word in command.scripts else word for word in command.words]
        yield replace(command, words=words, scripts_folder=folder)


def _with_its_compiler(runtime: Runtime, run: Run) -> Runtime:
    """An interpreter may have several compilers, and only the run shows which is under test."""
    from reprokit.execute.events import Events
    from reprokit.execute.outcome import compiler_in

    compiler = compiler_in(Events(run.ended.records))
    if compiler and runtime.compiler not in (None, compiler.distribution):
        return interpreter_runtime(runtime.label, compiler=compiler)
    return runtime


def _note_its_size(shared: Session, run: Run) -> None:
    """That decides how many runs may be made at once."""
    from reprokit.execute.events import Events
    from reprokit.probe.events import GpuMemory

    shared.peak_memory = run.ended.peak_memory
    records = {name: text for name, text in run.ended.records.items() if name.endswith(".gpu")}
    shared.share_of_gpu = max((each.share for each in Events(records).all(GpuMemory)), default=1.0)


def capture(
    words: Sequence[str],
    options: CaptureOptions,
    keep: Callable[["Bundle"], None],
    progress: Progress = silent,
) -> "Captured":
    """`words` are a script and its arguments, a notebook, a model, a pytest node, `-m MODULE` or any command.

    With no words, the last test that failed under pytest is run. `keep` gets the bundle each time it grows.
    """
    _check(options)
    command = _command_for(words or last_failed_test(Path.cwd()), options)
    runtime = interpreter_runtime(options.python or command.python)
    shown = [str(runtime.python) if command.words[0] == "python" else command.words[0], *command.words[1:]]
    progress(Note("capture.running", words=shlex.join(words if command.scripts else shown)))
    with session() as shared, _on_disk(command) as command, ThreadPoolExecutor(1) as background:
        # Starting a second interpreter now would disturb a measurement.
        if options.confirm and not options.metric:
            background.submit(shared.warm_up, command.words, runtime, options.variables)
        preparing = background.submit(_load_and_describe_machine)
        first = run_in_place(command, runtime, options)
        if options.metric:
            background.submit(shared.warm_up, command.words, runtime, options.variables)
        machine = preparing.result()
        from reprokit.capture.recording import Recorder

        _note_its_size(shared, first)

        runtime = _with_its_compiler(runtime, first)
        captured = Recorder(runtime, options, machine, progress, list(command.notes)).record(first, keep)
    if captured.bundle is None and _MODEL_SCRIPT in command.scripts:
        # Its last line says whether the model was run, or only compiled.
        captured.notes += first.ended.output.text.splitlines()[-1:]
        captured.in_doubt |= COMPARED not in first.ended.output.text
    if captured.bundle:
        from reprokit.failure.signature import headline

        progress(Update(headline(captured.bundle.failure), "Capture", done=True))
    return captured
