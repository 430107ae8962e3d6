"""The `venv` backend: a trial as a fresh process on the host."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Protocol

from reprokit import compilers, janitor, system
from reprokit.cache import COMPLETE, cache_folder
from reprokit.execute import native
from reprokit.execute.launch import PROBE_FOLDER, Exit, Launch
from reprokit.execute.output import Output
from reprokit.execute.variables import with_own_home, without_tvm_settings
from reprokit.probe import collect
from reprokit.probe.bytecode import FOLDER_VARIABLE
from reprokit.probe.records import SETTINGS_VARIABLE
from reprokit.runtime.model import Runtime


def bytecode_variables() -> dict[str, str]:
    """Return the variables for a trial on the host. There are none if the cache cannot be written."""
    try:
        folder = cache_folder("bytecode", "python")
        (folder / COMPLETE).touch()
    except OSError:
        return {}
    return {FOLDER_VARIABLE: str(folder)}


_SECONDS_BETWEEN_CHECKS = 0.25
_SECONDS_FOR_STACKS = 0.5
_SECONDS_FOR_LAST_OUTPUT = 1.0
# File times are coarser than the clock.
_FILE_TIME_SLACK = 0.02


class Process(Protocol):
    """A started trial, which leads its own session."""

    @property
    def pid(self) -> int: ...

    @property
    def stdout(self) -> IO[bytes] | None: ...

    def wait(self) -> int | None:
        """None when the status was lost."""


def host_variables(launch: Launch, runtime: Runtime, inherited: Mapping[str, str]) -> dict[str, str]:
    """Everything but the probe's settings."""
    variables = {**inherited, **system.UTF8_OUTPUT, **launch.variables, **runtime.variables}
    variables |= bytecode_variables() | compilers.PROBE_VARIABLES
    folders = [
        PROBE_FOLDER / "site",
        *runtime.import_paths,
        *(launch.folder / p for p in launch.import_paths),
    ]
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [*map(str, folders), inherited.get("PYTHONPATH")]))
    if runtime.python:
        variables["PATH"] = os.pathsep.join([str(runtime.python.parent), variables.get("PATH", os.defpath)])
    return variables


@dataclass(frozen=True)
class LocalBackend:
    as_the_user: bool = False
    """Keep every variable, the input and the temporary folder."""
    echo: bool = False
    name: str = "venv"

    def container_python(self) -> str | None:
        return None

    def execute(self, launch: Launch, runtime: Runtime) -> Exit:
        if runtime.python is None:
            return Exit(not_started=f"{runtime.label} was installed for a container, not for the host")
        records = launch.scratch / "records"
        records.mkdir()
        variables = self._variables(launch, runtime, str(records))
        began = time.time()
        # The mark is known before there is a process id, so no kill comes too early for the janitor.
        mark = f"{SETTINGS_VARIABLE}={variables[SETTINGS_VARIABLE]}"
        with janitor.guarding("marked", mark):
            try:
                process = self._start(launch, runtime, variables)
            except (OSError, ValueError) as error:
                why = getattr(error, "strerror", error)
                return Exit(not_started=f"cannot run {launch.command[0]}: {why}")
            with janitor.guarding("process", str(process.pid)):
                result = self._supervise(process, launch, mark)
        result.records = collect.records(str(records))
        if launch.fail_on:
            result.logs = collect.logs(str(launch.folder), began - _FILE_TIME_SLACK)
        return result

    def _start(self, launch: Launch, runtime: Runtime, variables: Mapping[str, str]) -> Process:
        program = launch.command[0]
        if program == "python":
            program = str(runtime.python)
        elif not os.path.dirname(program):
            program = shutil.which(program, path=variables["PATH"]) or program
        return subprocess.Popen(
            [program, *launch.command[1:]],
            cwd=launch.folder,
            env=variables,
            stdin=None if self.as_the_user else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            **system.OWN_GROUP,
        )

    def _variables(self, launch: Launch, runtime: Runtime, records: str) -> dict[str, str]:
        inherited = dict(os.environ) if self.as_the_user else without_tvm_settings(os.environ)
        if not self.as_the_user:
            inherited = with_own_home(inherited, launch.home)
            inherited.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(launch.scratch)))
        deadline = time.time() + launch.time_limit if launch.time_limit else None
        return {**host_variables(launch, runtime, inherited), **launch.probe_variables(records, deadline)}

    def _supervise(self, process: Process, launch: Launch, mark: str) -> Exit:
        result = Exit(output=launch.new_output(), folder=str(launch.folder))
        reader = threading.Thread(target=_drain, args=(process.stdout, result.output, self.echo), daemon=True)
        waiter = threading.Thread(target=process.wait, daemon=True)
        started = time.monotonic()
        try:
            reader.start()
            waiter.start()
            while waiter.is_alive() and not (result.timed_out or result.out_of_memory):
                waiter.join(_SECONDS_BETWEEN_CHECKS)
                result.seconds = time.monotonic() - started
                if waiter.is_alive():
                    result.timed_out = result.seconds > (launch.time_limit or float("inf"))
                    result.peak_memory = max(result.peak_memory, _memory_in_use(process.pid))
                    result.out_of_memory = result.peak_memory > (launch.memory_limit or float("inf"))
            if result.timed_out:
                _ask_for_stacks(process.pid, launch, result)
            elif not result.out_of_memory:
                result.status = process.wait()
                result.not_started = "the run's exit status was lost" if result.status is None else None
        finally:
            if result.status is None:
                system.kill_tree(process.pid)
            system.kill_group(process.pid)
            reader.join(_SECONDS_FOR_LAST_OUTPUT)
            if result.status is None or reader.is_alive():
                janitor.kill_marked(mark)
        reader.join(5 * _SECONDS_FOR_LAST_OUTPUT)
        return result


def _drain(pipe: IO[bytes], output: Output, echo: bool) -> None:
    with pipe:
        while chunk := os.read(pipe.fileno(), 1 << 20):
            output.feed(chunk)
            if echo:
                # Not os.write, for which a Windows console would read UTF-8 as its code page.
                with contextlib.suppress(OSError), open(2, "wb", closefd=False) as terminal:
                    terminal.write(chunk)
    output.close()


def _memory_in_use(pid: int) -> int:
    import psutil

    try:
        leader = psutil.Process(pid)
        return sum(process.memory_info().rss for process in (leader, *leader.children(recursive=True)))
    except psutil.Error:
        return 0


def _ask_for_stacks(pid: int, launch: Launch, result: Exit) -> None:
    import psutil

    stack_files = (launch.scratch / "records").glob("*.stack")
    watched = {int(path.stem) for path in stack_files if path.stem.isdecimal()}
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        stuck = [process for process in (leader, *leader.children(recursive=True)) if process.pid in watched]
        for process in stuck if hasattr(signal, "SIGUSR2") else ():
            process.send_signal(signal.SIGUSR2)
        time.sleep(_SECONDS_FOR_STACKS)
        if launch.probe.get("kernels"):
            result.native_stack = native.stack_of_running(stuck[0].pid if stuck else pid)
