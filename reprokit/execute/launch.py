"""What a backend is asked to run, and what it reports. Kept light: capture starts here before its imports."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from reprokit.execute.output import Output
from reprokit.probe import records
from reprokit.probe.settings import ProbeSettings
from reprokit.runtime.model import Runtime

PROBE_FOLDER = Path(records.__file__).resolve().parent
TIMED_BY_PROBE = ("kernel", "compile")
"""Metrics that are not patterns."""


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    """A first word of `python` is the runtime's interpreter."""
    folder: Path
    """The working directory, with the files in it."""
    scratch: Path
    """An empty folder for the backend's own use, removed afterwards."""
    variables: Mapping[str, str] = field(default_factory=dict)
    import_paths: Sequence[str] = ()
    """Relative to `folder`."""
    time_limit: float | None = None
    memory_limit: int | None = None
    probe: ProbeSettings = field(default_factory=ProbeSettings)
    fail_on: str | None = None
    metric: str | None = None
    hash_seed: int = 1
    """It is in `variables` too, unless the reproducer sets its own."""

    @property
    def home(self) -> Path:
        """The trial's own home folder, on the host."""
        (self.scratch / "home").mkdir(exist_ok=True)
        return self.scratch / "home"

    def probe_variables(self, records_folder: str, deadline: float | None = None) -> dict[str, str]:
        settings = {**self.probe, "folder": records_folder, "deadline": deadline}
        # Unbuffered, so that a crash loses nothing that was printed.
        return {records.SETTINGS_VARIABLE: json.dumps(settings), "PYTHONUNBUFFERED": "1"}

    def new_output(self) -> Output:
        return Output(fail_on=self.fail_on, metric=self.metric)


@dataclass
class Exit:
    status: int | None = None
    """Negative for a signal; None when the run was stopped or never started."""
    seconds: float = 0.0
    output: Output = field(default_factory=Output)
    records: Mapping[str, str] = field(default_factory=dict)
    """The probe's files by name, from `probe.collect.records`."""
    logs: Mapping[str, str] = field(default_factory=dict)
    """Log files that the run wrote; read only for `fail_on`."""
    folder: str = ""
    """The working directory, as the run saw it."""
    timed_out: bool = False
    out_of_memory: bool = False
    peak_memory: int = 0
    """Bytes. 0 when the run was too short to measure, or was in a container."""
    not_started: str | None = None
    """Why the run could not be made, or was cut off by something other than itself."""
    native_stack: str | None = None


class Backend(Protocol):
    @property
    def name(self) -> str:
        """`venv` or `docker`."""

    def container_python(self) -> str | None:
        """The version, such as 3.11, that runtimes must be installed for. None on the host."""

    def execute(self, launch: Launch, runtime: Runtime) -> Exit: ...
