"""The questions that isolating puts to the oracle, about the captured script and about cuts of its model."""

import base64
import contextlib
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from reprokit.bundle.causes import Shown
from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.emit.cut import Cut
from reprokit.emit.script import reproducer_of
from reprokit.execute.forked import ForkedBackend, can_fork
from reprokit.execute.launch import Backend
from reprokit.oracle.cause import Claim, establish
from reprokit.oracle.experiment import SEARCHING, Controls, Evidence, Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.probe.models.description import FileSaved
from reprokit.probe.settings import ProbeSettings
from reprokit.reduce.gate import OutOfTime, is_faithful
from reprokit.reduce.hangs import Patience, was_cut_too_soon
from reprokit.runtime.model import Runtime

_SECONDS_TO_CONFIRM = 120.0
_FILE_NAME = re.compile(r"[0-9a-f]{32}\.(npy|pt)")


@dataclass
class Runs:
    bundle: Bundle
    runtime: Runtime
    backend: Backend
    forked: Backend
    """In a container there are no forks, and this is `backend` too."""
    folder: Path
    """For values on their way from one run to another."""
    deadline: float
    seed: int = 0
    on_run: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self._patience, self._oracles = Patience(self.bundle), list[Oracle]()
        self._of_script = self.oracle(self.bundle.failure, self.bundle.reproducer)

    def oracle(self, failure: Failure, failing: Reproducer | None = None) -> Oracle:
        """One that looks for `failure`, which is that of `failing` or of no script in particular."""
        changes = {"failure": failure, "reproducer": failing or Reproducer(command=[]), "shrink": None}
        self._oracles.append(oracle := Oracle(self.bundle.model_copy(update=changes), self.backend))
        return oracle

    @property
    def count(self) -> int:
        return sum(oracle.runs for oracle in self._oracles)

    def _controls(self, probe: ProbeSettings | None, backend: Backend) -> Controls:
        """One run settles a step of the search, unless the failure is known to be flaky."""
        confidence = SEARCHING.confidence if self._of_script.observations.is_flaky else 0.0
        return Controls(confidence, probe=probe or {}, backend=backend, deadline=self.deadline)

    def _ask(self, oracle: Oracle, experiment: Experiment) -> Evidence:
        seen = oracle.ask(self._with_folder(experiment))
        self._receive_files(seen)
        self.on_run()
        if not seen.finished and self._is_late(seen):
            raise OutOfTime
        return seen

    @property
    def in_container(self) -> bool:
        return self.backend.container_python() is not None

    def _with_folder(self, experiment: Experiment) -> Experiment:
        runtime = experiment.runtime
        mounts = (*runtime.mounts, self.folder)
        return (
            replace(experiment, runtime=replace(runtime, mounts=mounts)) if self.in_container else experiment
        )

    def _receive_files(self, seen: Evidence) -> None:
        for sent in seen.outcome.events.all(FileSaved) if seen.outcome else ():
            if _FILE_NAME.fullmatch(sent.name):
                with contextlib.suppress(ValueError):
                    (self.folder / sent.name).write_bytes(base64.b64decode(sent.base64))
                    (self.folder / sent.name).chmod(0o644)

    def file(self, told: str | None) -> str | None:
        """The file that a run says it has saved. The run chose the name, so it counts only in our folder."""
        path = self.folder / PurePath(told or "").name
        return str(path) if _FILE_NAME.fullmatch(path.name) and path.is_file() else None

    def _is_late(self, seen: Evidence) -> bool:
        """A run with less than its whole time limit is also unfinished when it merely could not be made."""
        return not seen.runs or time.monotonic() >= self.deadline - 1

    @contextlib.contextmanager
    def for_at_most(self, share: float) -> Iterator[None]:
        """End a step once it has used this share of the time that is left, so that the next gets some."""
        end, now = self.deadline, time.monotonic()
        self.deadline = now + (end - now) * share
        with contextlib.suppress(OutOfTime):
            yield
        self.deadline = end

    def _script_with(self, probe: ProbeSettings) -> Experiment:
        probe = probe | {"model": {"seed": self.seed, **probe.get("model", {})}}
        controls = self._controls(probe, self.forked)
        return Experiment(self.bundle.reproducer, self.runtime, controls)

    def start_parents(self) -> None:
        """Confirming needs a second hash seed. Its parent can import while the search goes on."""
        if isinstance(self.forked, ForkedBackend) and can_fork(self.bundle.reproducer.command):
            self.forked.warm(self.runtime, {"PYTHONHASHSEED": "2", **self.bundle.reproducer.variables})

    def of_script(self, probe: ProbeSettings, runtime: Runtime | None = None) -> Evidence:
        """A run of the captured script."""
        experiment = replace(self._script_with(probe), runtime=runtime or self.runtime)
        if self._patience.cuts_short:
            short = replace(experiment, reproducer=self._patience.shortened(self.bundle.reproducer))
            seen = self._ask(self._of_script, short)
            if not was_cut_too_soon(seen):
                return seen
        return self._ask(self._of_script, experiment)

    def establish(
        self, claim: Claim, failing: Experiment, twin: Experiment, oracle: Oracle | None = None
    ) -> Shown | None:
        # Like any confirmation, this may run past the budget.
        self.deadline = max(self.deadline, time.monotonic() + _SECONDS_TO_CONFIRM)
        oracle = oracle or self._of_script
        sides = (
            replace(e, controls=replace(e.controls, deadline=math.inf))
            for e in map(self._with_folder, (failing, twin))
        )
        found = establish(oracle, claim, *sides)
        return found if isinstance(found, Shown) else None

    def cures_script(
        self, claim: Claim, twin: ProbeSettings, failing: ProbeSettings | None = None
    ) -> Shown | None:
        """Whether the captured script passes with the settings `twin`, and fails with the others."""
        if self.of_script(twin).answer is not False:
            return None
        return self.establish(claim, self._script_with(failing or {}), self._script_with(twin))

    def cut_with(self, cut: Cut, probe: ProbeSettings | None = None) -> Experiment:
        form = reproducer_of(cut, self.bundle.reproducer)
        if self._patience.cuts_short:
            form = self._patience.shortened(form)
        return Experiment(form, self.runtime, self._controls(probe, self.forked))

    def of_cut(
        self, oracle: Oracle, cut: Cut, probe: ProbeSettings | None = None, runtime: Runtime | None = None
    ) -> Evidence:
        return self._ask(oracle, replace(self.cut_with(cut, probe), runtime=runtime or self.runtime))

    def fails(self, oracle: Oracle, cut: Cut | None) -> bool:
        if cut is None:
            return False
        seen, recorded = self.of_cut(oracle, cut), oracle.bundle.failure
        failure = seen.outcome and seen.outcome.failure
        return bool(
            seen.answer and (not failure or is_faithful(recorded, failure)) and not was_cut_too_soon(seen)
        )
