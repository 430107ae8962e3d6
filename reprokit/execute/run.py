"""The one way to run a reproducer: in a scratch folder, on a runtime, through a backend."""

import os
from dataclasses import replace
from pathlib import Path

from reprokit.bundle.files import write_files
from reprokit.bundle.redaction import restore_home
from reprokit.bundle.reproducer import PYTHON, Reproducer
from reprokit.errors import InputError
from reprokit.execute import variables
from reprokit.execute.launch import TIMED_BY_PROBE, Backend, Launch
from reprokit.execute.outcome import Outcome, read_outcome
from reprokit.janitor import scratch_folder
from reprokit.probe.events import ImportedTvm
from reprokit.probe.settings import ProbeSettings
from reprokit.runtime.model import Runtime

DEFAULT_TIME_LIMIT = 600.0


def require_command(reproducer: Reproducer) -> None:
    if not reproducer.command:
        raise InputError("the bundle has no command to run: its report held no runnable script")


def default_memory_limit() -> int | None:
    """Three quarters of the machine, so that a runaway trial dies before the user's desktop does."""
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 3 // 4
    except (AttributeError, ValueError, OSError):
        return None


def prepare_launch(reproducer: Reproducer, scratch: Path, backend: Backend) -> Launch:
    """Check the reproducer, and write its files under `scratch`."""
    require_command(reproducer)
    variables.check(reproducer.variables)
    home = str(Path.home()) if backend.name == "venv" else "/tmp"
    folder, private = scratch / "work", scratch / "run"
    write_files(reproducer, folder)
    private.mkdir()
    return Launch(
        command=[restore_home(word, home) for word in reproducer.command],
        folder=folder,
        scratch=private,
        variables={name: restore_home(value, home) for name, value in reproducer.variables.items()},
        import_paths=reproducer.import_paths,
    )


def run_trial(
    reproducer: Reproducer,
    runtime: Runtime,
    backend: Backend,
    *,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    probe: ProbeSettings | None = None,
    as_written: Reproducer | None = None,
) -> Outcome:
    """To judge the outcome against a bundle, ask the oracle instead.

    When `reproducer` has been ported, frames quote the lines of `as_written`, so that they can be compared.
    """
    metric = reproducer.metric.pattern if reproducer.metric else None
    settings = ProbeSettings(timing=metric if metric in TIMED_BY_PROBE else None, measured=bool(metric))
    settings.update(probe or {})
    with scratch_folder() as scratch:
        launch = replace(
            prepare_launch(reproducer, scratch, backend),
            time_limit=time_limit or reproducer.time_limit or DEFAULT_TIME_LIMIT,
            memory_limit=memory_limit or default_memory_limit(),
            probe=settings,
            fail_on=reproducer.fail_on,
            metric=None if metric in TIMED_BY_PROBE else metric,
        )
        outcome = read_outcome(backend.execute(launch, runtime), (as_written or reproducer).files)
    # An interpreter of the user's may find its TVM anywhere; an environment that we installed has only ours.
    if backend.name == "venv" and (runtime.packages or reproducer.command[0] != PYTHON):
        outcome.obstacle = outcome.obstacle or _wrong_tvm(outcome, runtime)
    return outcome


def _wrong_tvm(outcome: Outcome, runtime: Runtime) -> str | None:
    """A script that edits sys.path, or a command that names an interpreter, would be judged on another TVM."""
    if runtime.python is None:
        return None
    homes = [
        path.resolve() for path in (runtime.python.parent.parent, *runtime.import_paths, *runtime.mounts)
    ]
    for entry in outcome.events.all(ImportedTvm):
        path = Path(entry.path.replace("\0", ""))
        same_interpreter = Path(entry.executable).parent == runtime.python.parent
        ours = any(path.resolve().is_relative_to(home) for home in homes)
        if not ours and (runtime.packages or not same_interpreter):
            return f"the command imported the TVM at {path.parent}, not that of {runtime.label}"
    return None
