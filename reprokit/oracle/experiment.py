"""The question that is put to the oracle, and its answer."""

import math
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field, InstanceOf

from reprokit.bundle.base import Verdict
from reprokit.bundle.environment import System
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.launch import Backend
from reprokit.execute.outcome import Outcome
from reprokit.probe.settings import ProbeSettings
from reprokit.runtime.model import Build, Runtime
from reprokit.search.bisection import Answer
from reprokit.search.repeats import CONFIDENCE


@dataclass(frozen=True)
class Controls:
    confidence: float = CONFIDENCE
    """How sure a pass must be."""
    runs: int = 1
    """The fewest runs that the answer may rest on."""
    expected_to_fail: bool = False
    """The failure has been seen on this runtime, so a pass is more likely luck than a fix."""
    shrunk_only: bool = False
    """A shrunk form that was seen to pass somewhere may answer alone. Such an answer only steers a search."""
    spot_check: bool = False
    """Measure a slowdown with only a few runs. Such an answer only checks that of the kernel's benchmark."""
    probe: ProbeSettings = field(default_factory=ProbeSettings)
    """More for the probe to record or to change."""
    backend: Backend | None = None
    """In place of the oracle's own."""
    time_limit: float | None = None
    """For each run, in place of the reproducer's own."""
    memory_limit: int | None = None
    hash_seed: int = 1
    """That of the first run. Every experiment starts with the same, so that a twin differs in nothing else."""
    deadline: float = math.inf
    """No run starts after this `time.monotonic()`."""


SEARCHING = Controls(confidence=0.95, shrunk_only=True)
"""Enough to steer a search. Whatever the search then reports is asked again, with more care."""


@dataclass(frozen=True)
class Experiment:
    reproducer: Reproducer | None
    """None stands for the bundle's own script, as it was captured and as it was shrunk."""
    runtime: Runtime
    controls: Controls = field(default_factory=Controls)


class Evidence(BaseModel):
    """A verdict, and what it rests on."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    verdict: Verdict
    detail: str = ""
    runs: int = 0
    """Every run that was made, in each form of the script."""
    passes: int = 0
    failures: int = 0
    """The runs of the deciding form that showed the failure."""
    confidence: float | None = None
    """For `passed`, the chance that the runs did not just miss a failure that is there."""
    doubt: str | None = None
    """Why clean runs do not count as a pass yet. The verdict is then `unavailable`."""
    finished: bool = True
    """False when the deadline came first."""
    adaptations: list[str] = []
    notes: list[str] = []
    system: System | None = None
    runtime: str = ""
    """Its label."""
    edited_files: list[str] = []
    packages: dict[str, str] = {}
    build: Build | None = None
    tvm_version: str | None = None
    key: str = ""
    """Names the experiment, so that later runs of it add to these."""
    is_own_form: bool = False
    """The script was the bundle's own, not a variation of it."""
    outcome: InstanceOf[Outcome] | None = Field(default=None, exclude=True)
    """The run that showed the failure, or else the last one. It is not kept in a journal."""
    form: Reproducer | None = Field(default=None, exclude=True)
    """What was really run, after porting."""

    @property
    def answer(self) -> Answer:
        """The verdict for a search. A pass in `doubt` counts, since any change found includes a failure here."""
        if self.verdict == "reproduced":
            return True
        return False if self.verdict == "passed" or self.doubt else None

    def but(self, **changes: object) -> "Evidence":
        return self.model_copy(update=changes)
