"""The bundle. Fields are written in the order declared, so the failure comes first."""

from typing import Literal

from pydantic import Field

from reprokit.bundle.base import Record, Verdict
from reprokit.bundle.bisection import Bisection
from reprokit.bundle.environment import Environment, System
from reprokit.bundle.failure import Failure, Flakiness
from reprokit.bundle.kernel import Kernel
from reprokit.bundle.reproducer import Reproducer
from reprokit.bundle.shrinking import Shrink

FORMAT = 1


class Finding(Record):
    """A guess at the cause."""

    rule: str
    summary: str
    evidence: str
    cause: str
    advice: str
    points_at: Literal["tvm", "kernel", "setup", "unknown"] = "unknown"


class Replay(Record):
    tvm: str
    """A release, or the path of an interpreter."""
    verdict: Verdict
    detail: str = ""
    version: str | None = None
    """What the TVM that ran said of itself."""
    backend: str | None = None
    packages: dict[str, str] = {}
    adaptations: list[str] = []
    """The API rules that the script needed there."""
    notes: list[str] = []
    runs: int = 1
    confidence: float | None = None
    """For `passed`, the chance that the runs did not just miss a failure that is there."""
    system: System | None = None


class Confirmation(Record):
    """What the bundle's own files have shown when they were run away from the user's folder."""

    failures: int = Field(default=0, ge=0)
    """The most runs that showed the failure on one TVM. While this is 0, a run without it proves nothing."""
    systems: list[System] = []
    """Where those runs were made."""


class Report(Record):
    """Where an imported bundle came from."""

    source: str
    title: str | None = None
    missing: list[str] = []


class Bundle(Record):
    format: Literal[1] = 1
    failure: Failure
    flakiness: Flakiness | None = None
    confirmation: Confirmation | None = None
    """None when the bundle's own files have not been run."""
    findings: list[Finding] = []
    reproducer: Reproducer
    environment: Environment = Environment()
    replays: list[Replay] = []
    bisections: list[Bisection] = []
    shrink: Shrink | None = None
    kernels: list[Kernel] = []
    kernels_left_out: int = 0
    attachments: dict[str, str] = {}
    """Text by name: files matched by `--attach`, and the reports of tools such as compute-sanitizer."""
    report: Report | None = None
    seconds: float | None = None
    """How long the captured run took."""
    created: str | None = None
    """UTC, ISO 8601."""
