"""One question to one commit, and what asking it gave and cost."""

from dataclasses import dataclass

from reprokit.bisect.calls import Call
from reprokit.builder.native.job import Step
from reprokit.oracle.experiment import Controls, Evidence


@dataclass(frozen=True)
class Target:
    """A commit, perhaps with one thing about it changed."""

    commit: str
    submodule: tuple[str, str] | None = None
    """A path, and the commit to put there instead."""
    date: int | None = None
    """Install packages as of this time, not the commit's."""
    pins: tuple[tuple[str, str], ...] = ()
    """Packages to hold at these versions."""

    @property
    def label(self) -> str:
        return f"{self.submodule[0]}@{self.submodule[1][:10]}" if self.submodule else self.commit[:10]


@dataclass(frozen=True)
class Question:
    target: Target
    controls: Controls
    own_build: bool = False
    """Configure the build from this very commit, even if another with the same C++ has been built."""
    least_step: Step = "fast"
    earlier: Evidence | None = None
    """The target's last answer, which a cluster's worker would not know."""
    record_calls: bool = False
    record_code: bool = False


@dataclass
class Probed:
    evidence: Evidence
    code: str = ""
    """What the kernels compiled to, if that was asked."""
    ran: list[Call] | None = None
    """The functions that were called, if that was asked."""
    builds: int = 0
    compiled: int = 0
    """How many files the build had to compile."""
    build_seconds: float = 0.0
    trial_seconds: float = 0.0

    @property
    def answer(self) -> bool | None:
        return self.evidence.answer

    @property
    def is_unavailable(self) -> bool:
        """It could not be built or run. A clean run that is only in doubt does not count."""
        return self.answer is None and self.evidence.verdict == "unavailable"
