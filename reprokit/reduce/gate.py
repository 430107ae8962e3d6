"""The gate that every smaller form must pass.

It fails as the captured script did, in the same place and as grossly, and it passes under the control, if there is one.
"""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reprokit.bundle.base import Verdict
from reprokit.bundle.causes import Shown
from reprokit.bundle.failure import Failure
from reprokit.bundle.reproducer import Reproducer
from reprokit.cache import digest
from reprokit.emit.cut import Tolerance
from reprokit.execute.launch import Backend
from reprokit.execute.outcome import Outcome
from reprokit.execute.run import DEFAULT_TIME_LIMIT, default_memory_limit
from reprokit.failure.kinds import fails_in_compiler, is_scripts_verdict, policy
from reprokit.oracle.cause import Claim, establish
from reprokit.oracle.experiment import SEARCHING, Controls, Evidence, Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.probe.models.programs import HOOK
from reprokit.probe.settings import ProbeSettings
from reprokit.reduce.hangs import Patience, was_cut_too_soon
from reprokit.reduce.setting import Witness
from reprokit.runtime.model import Runtime

TIMES_THE_SLOWEST_RUN = 10
LEAST_TIME_LIMIT = 20.0
LEAST_MEMORY_LIMIT = 4 << 30
GROSS = 100
"""An error of this many times the tolerance cannot be read as rounding."""

ANY_MISMATCH = Failure(kind="mismatch", type="AssertionError", partial=True)
PLAIN = ProbeSettings(hooks={HOOK: {"plain": True}})
"""Each module is built as it was before the script's schedule steps and passes."""

_USUAL_TOLERANCE = (1e-5, 1e-6)
_NUMBER = r"(\d+\.?\d*(?:e[-+]?\d+)?)"
_TOLERANCES = (
    re.compile(rf"rtol=(?P<rtol>{_NUMBER}), atol=(?P<atol>{_NUMBER})"),
    re.compile(
        rf"absolute difference.*up to (?P<atol>{_NUMBER}) allowed.*\n.*up to (?P<rtol>{_NUMBER}) allowed"
    ),
)


class OutOfTime(Exception):
    """Ends one step of shrinking. The best so far stands."""


def in_any_script(failure: Failure) -> Failure:
    """The same failure, whichever line of whichever script leads to it."""
    nowhere = {"file": "", "function": "<module>", "line": 0, "code": None, "case": None}
    frames = [each.model_copy(update=nowhere) if each.origin == "script" else each for each in failure.frames]
    return failure.model_copy(update={"frames": frames})


def on_any_line(failure: Failure) -> Failure:
    """The same failure, however the script's lines that lead to it are worded."""
    frames = [
        each.model_copy(update={"code": None}) if each.origin == "script" else each for each in failure.frames
    ]
    return failure.model_copy(update={"frames": frames})


def is_compilers_error(failure: Failure) -> bool:
    """In the compiler, or in a schedule primitive."""
    in_schedule = any(each.origin == "tvm" and "/schedule/" in each.file for each in failure.frames)
    return fails_in_compiler(failure) or in_schedule


def tolerance_of(failure: Failure) -> Tolerance | None:
    """That of the script's own check, as NumPy or PyTorch reported it."""
    text = f"{failure.message}\n{failure.traceback or ''}"
    found = [match for pattern in _TOLERANCES for match in pattern.finditer(text)]
    return (float(found[0]["rtol"]), float(found[0]["atol"])) if found else None


def _excess(failure: Failure) -> float:
    """About how many times its tolerance the error is. Infinite when it was not measured."""
    if (found := failure.mismatch) is None or found.nan or found.inf:
        return math.inf
    errors = zip(
        (found.max_relative_error, found.max_absolute_error),
        tolerance_of(failure) or _USUAL_TOLERANCE,
        strict=True,
    )
    return min(error / limit if error is not None and limit else math.inf for error, limit in errors)


def is_faithful(first: Failure, seen: Failure) -> bool:
    """What a signature leaves open, so that it holds across versions, must stay the same on one version."""
    if first.kind == "mismatch":
        return _excess(seen) >= min(_excess(first) / 2, GROSS) or math.isinf(_excess(first))
    if first.partial or not (fails_in_compiler(first) or policy(first).stops_process):
        return True
    return (first.stage, first.pass_name) == (seen.stage, seen.pass_name) or policy(first).costs_time_limit


@dataclass
class SearchState:
    """What the trials of one shrink have in common, whichever step makes them."""

    slowest: float
    """The seconds of the slowest run that showed the failure."""
    patience: Patience
    oracles: list[Oracle] = field(default_factory=list)
    """The bundle's own comes first."""
    first: Failure | None = None
    """How the script failed here, before anything was cut."""
    cut_short: bool = False
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    rejected: set[str] = field(default_factory=set)
    """Forms that failed during the search, but not when they were run again."""
    passed_on_witness: dict[str, bool] = field(default_factory=dict)
    """For each form that was run on the witness, whether it passed when it was last asked."""

    @property
    def runs(self) -> int:
        return sum(oracle.runs for oracle in self.oracles)


@dataclass(frozen=True)
class Trials:
    """Runs candidates. A step that needs another deadline or backend makes a copy with `replace`."""

    oracle: Oracle
    runtime: Runtime
    state: SearchState
    forked: Backend | None = None
    """None to run each trial in a fresh process."""
    witness: Witness | None = None
    twin: ProbeSettings | None = None
    """With these settings the script passes on the failing TVM. A candidate that does not is broken."""
    deadline: float = math.inf
    waits_in_full: bool = False
    """Give a hang its whole time limit."""

    @property
    def width(self) -> int:
        return self.oracle.width

    def needs_control(self, failure: Failure) -> bool:
        """Wrong numbers look the same whether TVM or a cut has made them wrong."""
        if failure.kind == "mismatch" or failure.printed:
            return True
        # A plain `assert` after a kernel has run is a check of its numbers too.
        is_own = failure.kind in ("exception", "exit") and is_scripts_verdict(failure)
        in_tvm = failure.stage == "launch" or any(each.origin in ("tvm", "native") for each in failure.frames)
        return is_own and not in_tvm and any(kernel.launched for kernel in self.oracle.bundle.kernels)

    def oracle_for(self, failure: Failure, failing: Reproducer | None = None) -> Oracle:
        """One that looks for `failure`, which is that of `failing` or else of the present oracle's script."""
        bundle = self.oracle.bundle
        changes = {"failure": failure, "reproducer": failing or bundle.reproducer, "shrink": None}
        self.state.oracles.append(Oracle(bundle.model_copy(update=changes), self.oracle.backend))
        return self.state.oracles[-1]

    def verdicts(self, candidates: Sequence[Reproducer]) -> list[Verdict]:
        """`reproduced` only for a candidate that may take the script's place."""
        found = self._ask(candidates, self.runtime, SEARCHING)
        verdicts = [self._verdict(candidate, seen) for candidate, seen in zip(candidates, found, strict=True)]
        failing = [index for index, verdict in enumerate(verdicts) if verdict == "reproduced"]
        if failing and (self.witness or self.twin):
            runtime = self.witness.runtime if self.witness else self.runtime
            controls = replace(SEARCHING, probe=self.twin or {})
            there = self._ask([candidates[index] for index in failing], runtime, controls)
            for index, seen in zip(failing, there, strict=True):
                verdicts[index] = "reproduced" if seen.answer is False else "incompatible"
        return verdicts

    def _verdict(self, candidate: Reproducer, seen: Evidence) -> Verdict:
        if not seen.answer:
            return "passed" if seen.answer is False else seen.verdict
        if _key(candidate) in self.state.rejected:
            return "unavailable"
        failure, first = seen.outcome and seen.outcome.failure, self.state.first
        return "different" if failure and first and not is_faithful(first, failure) else "reproduced"

    def first_accepted(self, candidates: Sequence[Reproducer]) -> Reproducer | None:
        self.check_time()
        verdicts = self.verdicts(candidates) if candidates else []
        return candidates[verdicts.index("reproduced")] if "reproduced" in verdicts else None

    def answer_with(self, probe: ProbeSettings, candidate: Reproducer) -> bool | None:
        """Whether the failure shows under these settings."""
        return self.ask(candidate, replace(SEARCHING, probe=probe)).answer

    def record(self, candidate: Reproducer, *, last_pass_only: bool = False) -> Outcome:
        """A run that records each module, and what is done to it. Empty unless it showed the failure."""
        probe = ProbeSettings(hooks={HOOK: {"last_pass_only": last_pass_only}}, values=True)
        seen = self.ask(candidate, replace(SEARCHING, probe=probe))
        return seen.outcome if seen.answer and seen.outcome else Outcome(None)

    def establish(self, claim: Claim, failing: Reproducer, twin: Reproducer) -> Shown | None:
        """Like any confirmation, this may run past the budget."""
        controls = Controls(probe=ProbeSettings(kernels=True), backend=self.forked)
        found = establish(
            self.oracle, claim, *(Experiment(each, self.runtime, controls) for each in (failing, twin))
        )
        return found if isinstance(found, Shown) else None

    def ask(
        self, candidate: Reproducer, controls: Controls | None = None, on: Witness | None = None
    ) -> Evidence:
        """What a candidate does, by default at the confidence that a reported pass needs."""
        return self._ask([candidate], on.runtime if on else self.runtime, controls or Controls())[0]

    def ask_each(self, candidates: Sequence[Reproducer]) -> list[Evidence]:
        """As `ask`, side by side."""
        return self._ask(candidates, self.runtime, Controls()) if candidates else []

    def outcome(self, candidate: Reproducer) -> Outcome | None:
        """A run of the candidate that showed the failure."""
        return self.state.outcomes.get(_key(candidate))

    def passed_on_witness(self, candidate: Reproducer) -> bool:
        return self.state.passed_on_witness.get(_key(candidate), False)

    def reject(self, candidate: Reproducer) -> None:
        self.state.rejected.add(_key(candidate))

    def check_time(self) -> None:
        """Raise `OutOfTime` after the deadline. Slow work that runs no trial calls this."""
        if time.monotonic() >= self.deadline:
            self.state.cut_short = True
            raise OutOfTime

    def _ask(self, candidates: Sequence[Reproducer], runtime: Runtime, controls: Controls) -> list[Evidence]:
        patience, is_failing_tvm = self.state.patience, runtime is self.runtime
        while patience.cuts_short and not self.waits_in_full:
            found = self._run(
                [patience.shortened(each) for each in candidates], runtime, controls, kernels=False
            )
            if not any(map(was_cut_too_soon, found)):
                break
            patience.grow()
        else:
            found = self._run(candidates, runtime, controls, kernels=is_failing_tvm)
        for candidate, seen in zip(candidates, found, strict=True):
            if seen.failures and seen.outcome and is_failing_tvm and not controls.probe:
                self.state.first = self.state.first or seen.outcome.failure
                self.state.outcomes[_key(candidate)] = seen.outcome
                self.state.slowest = max(self.state.slowest, seen.outcome.seconds)
            if seen.finished and not is_failing_tvm:
                self.state.passed_on_witness[_key(candidate)] = seen.answer is False
        if not all(seen.finished for seen in found):
            self.state.cut_short = True
            if not any(seen.answer for seen in found):
                raise OutOfTime
        return found

    def _run(
        self, candidates: Sequence[Reproducer], runtime: Runtime, controls: Controls, *, kernels: bool
    ) -> list[Evidence]:
        memory = default_memory_limit()
        probe = ProbeSettings(kernels=kernels)
        controls = replace(
            controls,
            probe=probe | controls.probe,
            backend=self.forked,
            memory_limit=memory and min(memory, max(memory // self.width, LEAST_MEMORY_LIMIT)),
            deadline=self.deadline,
        )
        timed = [replace(controls, time_limit=self._time_limit(candidate)) for candidate in candidates]
        return self.oracle.ask_all(
            [Experiment(c, runtime, t) for c, t in zip(candidates, timed, strict=True)]
        )

    def _time_limit(self, candidate: Reproducer) -> float:
        recorded = candidate.time_limit or DEFAULT_TIME_LIMIT
        if policy(self.oracle.bundle.failure).costs_time_limit:
            return recorded
        return min(recorded, max(LEAST_TIME_LIMIT, TIMES_THE_SLOWEST_RUN * self.state.slowest))


def _key(candidate: Reproducer) -> str:
    return digest(candidate.as_json())
