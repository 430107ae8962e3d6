"""Every record that the probe writes. reprokit reads them back as these same types."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass
class Event:
    process: str = ""
    time: float = 0.0


@dataclass
class Started(Event):
    executable: str = ""
    python: str = ""
    prefixes: list[str] = field(default_factory=list)


@dataclass
class ImportingTvm(Event):
    """Of any compiler. One that is built on another makes an event for each."""

    package: str = "tvm"
    origin: str = ""
    search_path: list[str] = field(default_factory=list)


@dataclass
class ImportedTvm(Event):
    package: str = "tvm"
    version: str = ""
    path: str = ""
    executable: str = ""


@dataclass
class BuildFacts(Event):
    package: str = "tvm"
    commit: str = ""
    library_info: dict[str, str] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    llvm: str = ""


@dataclass
class TorchFacts(Event):
    view: dict[str, Any] = field(default_factory=dict)
    """The fields of the bundle's `Torch`."""


@dataclass
class DeviceFacts(Event):
    kind: str = ""
    present: bool = False
    capability: str = ""
    name: str = ""


@dataclass
class GpuMemory(Event):
    share: float = 1.0
    """The part that is in use."""


@dataclass
class ToolkitFacts(Event):
    version: str = ""


@dataclass
class FileUsed(Event):
    use: Literal["code", "read", "write", "append", "search", "check", "network"] = "read"
    """`check` asks whether the file exists. `network` has no path."""
    path: str = ""


@dataclass
class WriteRefused(Event):
    path: str = ""


@dataclass
class StepReached(Event):
    step: str = ""


@dataclass
class ErrorRaised(Event):
    fate: Literal["fatal", "caught", "exit"] = "fatal"
    """`exit` is a SystemExit."""
    type: str = ""
    message: str = ""
    traceback: str = ""
    frames: str = ""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each of the script's running functions, its variables that hold a short text or a function."""
    stage: str = ""
    pass_name: str = ""
    test: str = ""


@dataclass
class CudaChecked(Event):
    valid: bool | None = None
    output: str = ""


@dataclass
class Timed(Event):
    seconds: float = 0.0


@dataclass
class TuningStep(Event):
    what: Literal["began", "measured", "failed", "rejected"] = "began"
    error: str = ""
    schedule: str = ""
    by: str = ""
    count: int = 1


@dataclass
class PassInput(Event):
    name: str = ""
    script: str = ""


@dataclass
class RunningPasses(Event):
    stack: list[tuple[str, int]] = field(default_factory=list)
    """Each pass's name, and how many passes had begun by then."""


@dataclass
class Launching(Event):
    active: bool = False
    device_line: int | None = None


@dataclass
class KernelBuild(Event):
    number: int = 0
    began: float = 0.0
    name: str = "main"
    level: Literal["tir", "relax"] = "tir"
    built: bool = True
    target: str | None = None
    target_is_resolved: bool = False
    pass_config: dict[str, str] = field(default_factory=dict)
    script: str | None = None
    failing_pass_input: str | None = None
    sources: dict[str, str] = field(default_factory=dict)


@dataclass
class KernelCall(Event):
    number: int = 0
    launched: str = ""
    arguments: list[dict[str, Any]] = field(default_factory=list)
    """Each has the fields of the bundle's `Argument`."""
