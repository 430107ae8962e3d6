"""One judged trial: run a form of the script, port it if this TVM needs that, and measure it if it is timed."""

import math
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from reprokit.bundle.base import Verdict
from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.cache import digest
from reprokit.compilers import compiler_of
from reprokit.execute.launch import Backend
from reprokit.execute.machine import gpu_models, gpus_keep_processes_apart
from reprokit.execute.outcome import Outcome
from reprokit.execute.run import DEFAULT_TIME_LIMIT, default_memory_limit, run_trial
from reprokit.execute.session import current_session
from reprokit.failure.kinds import is_scripts_verdict, policy
from reprokit.oracle.experiment import Controls
from reprokit.oracle.judge import Judge
from reprokit.oracle.measure import Measurement, measure_on
from reprokit.oracle.memory import Memory
from reprokit.oracle.needs import needs_of
from reprokit.porting import Ported
from reprokit.probe.events import ImportingTvm
from reprokit.resources import cores
from reprokit.runtime.model import Runtime, RuntimeUnavailable

_BY_SPEED: dict[str, Verdict] = {"slower": "reproduced", "same": "passed", "cannot tell": "unavailable"}


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    detail: str
    outcome: Outcome
    form: Reproducer
    """What was really run, after porting."""
    adaptations: list[str] = field(default_factory=list)
    runs: int = 1


class Runner:
    """Threads may share it. No more runs are made at once than the machine has lanes and memory for."""

    def __init__(self, bundle: Bundle, backend: Backend, memory: Memory) -> None:
        self._backend, self._memory = backend, memory
        lanes = lanes_for(bundle, on_host=backend.container_python() is None)
        self.width = len(lanes)
        self._free, self._freed = lanes, threading.Condition()
        session = current_session()
        self._peak_memory = session.peak_memory if session else 0

    def trial(
        self, bundle: Bundle, written: Reproducer, runtime: Runtime, controls: Controls, *, is_own: bool
    ) -> Trial:
        judge, place = Judge(bundle, written), digest(runtime.identity)

        def run(ported: Ported) -> Trial:
            outcome = self._run(ported.reproducer, written, runtime, judge, controls)
            verdict, detail = _judged(outcome, judge, written, controls)
            return Trial(verdict, detail, outcome, ported.reproducer, list(ported.rules))

        unported = Ported(written, [], [])
        # On another compiler the script would not even get as far as importing it.
        is_other = runtime.compiler not in (None, compiler_of(bundle).distribution)
        ported = (
            self._port(written, runtime, controls)
            if is_other or place in self._memory.needs_porting
            else None
        )
        trial = run(ported or unported)
        if (
            ported is None
            and _may_need_porting(trial, is_own)
            and (ported := self._port(written, runtime, controls))
        ):
            trial = replace(run(ported), runs=2) if ported.rules else trial
            if ported.rules and is_own and trial.verdict in ("passed", "reproduced"):
                self._memory.needs_porting.add(place)
        if ported:
            trial = _naming_what_is_missing(trial, ported)
        failure = trial.outcome.failure
        if (
            trial.verdict == "different"
            and written.stand_ins
            and is_own
            and failure
            and is_scripts_verdict(failure)
        ):
            # A run that gets further than the recorded one may compare with values that we made up.
            real = self.trial(bundle, written.with_real_files(), runtime, controls, is_own=is_own)
            return replace(real, runs=trial.runs + real.runs)
        if trial.verdict != "passed" or not policy(bundle.failure).is_measured:
            return trial

        def again(form: Reproducer, where: Runtime, backend: Backend) -> Outcome:
            return self._run(form, written, where, judge, replace(controls, backend=backend))

        backend = controls.backend or self._backend
        found = measure_on(
            bundle, trial.form, runtime, backend, again, trial.outcome, spot_check=controls.spot_check
        )
        return _with_measurement(trial, found, judge)

    def _port(self, written: Reproducer, runtime: Runtime, controls: Controls) -> Ported | None:
        try:
            return self._memory.translator.port(written, runtime, controls.backend or self._backend)
        except RuntimeUnavailable:
            return None

    def _run(
        self, form: Reproducer, written: Reproducer, runtime: Runtime, judge: Judge, controls: Controls
    ) -> Outcome:
        probe = judge.probe_settings | controls.probe
        probe["hooks"] = {**judge.probe_settings.get("hooks", {}), **probe.get("hooks", {})}
        with self._lane() as lane:
            outcome = run_trial(
                form,
                in_lane(runtime, lane),
                controls.backend or self._backend,
                time_limit=controls.time_limit,
                memory_limit=controls.memory_limit,
                probe=probe,
                as_written=written,
                hash_seed=controls.hash_seed,
            )
            self._peak_memory = max(self._peak_memory, outcome.peak_memory)
        return outcome

    @contextmanager
    def _lane(self) -> Iterator["Lane"]:
        def has_room() -> bool:
            running = self.width - len(self._free)
            fits = (running + 1) * self._peak_memory <= (default_memory_limit() or math.inf)
            return not running or (bool(self._free) and fits)

        with self._freed:
            self._freed.wait_for(has_room)
            lane = self._free.pop(0)
        try:
            yield lane
        finally:
            with self._freed:
                self._free.append(lane)
                self._freed.notify_all()


def _judged(outcome: Outcome, judge: Judge, form: Reproducer, controls: Controls) -> tuple[Verdict, str]:
    timed_out = outcome.failure is not None and policy(outcome.failure).costs_time_limit
    was_hurried = (controls.time_limit or DEFAULT_TIME_LIMIT) < (form.time_limit or DEFAULT_TIME_LIMIT)
    # Running out of a shortened time limit cannot tell a hang from a slow run.
    if timed_out and controls.time_limit and was_hurried:
        usual = form.time_limit or DEFAULT_TIME_LIMIT
        return "unavailable", f"no result after {outcome.seconds:.0f} s, and the bundle allows {usual:g} s"
    judgement = judge(outcome)
    return judgement.verdict, judgement.detail


def _with_measurement(trial: Trial, found: Measurement, judge: Judge) -> Trial:
    trial = replace(trial, outcome=found.last, runs=trial.runs + found.runs)
    if found.comparison:
        answer = found.comparison.answer
        return replace(trial, verdict=_BY_SPEED[answer], detail=f"{answer}: {found.summary}")
    last = judge(found.last)
    if last.verdict == "passed":
        return replace(trial, verdict="different", detail="the run gave no number for the metric")
    return replace(trial, verdict=last.verdict, detail=last.detail)


def _may_need_porting(trial: Trial, is_own: bool) -> bool:
    """A search makes many variations that fail in another way, and porting would not mend those."""
    # TVM ignores the stale name of a pass to disable, and such a run could pass for the wrong reason.
    stale = trial.verdict == "passed" and any("disabled_pass" in text for text in trial.form.files.values())
    unfit = trial.verdict == "incompatible" or (is_own and (stale or trial.verdict == "different"))
    return unfit and bool(trial.outcome.events.all(ImportingTvm))


def _naming_what_is_missing(trial: Trial, ported: Ported) -> Trial:
    if ported.refused and trial.verdict not in ("passed", "reproduced"):
        # It ran as written, so its own error says only that it was not ported.
        return replace(
            trial, verdict="incompatible", detail=f"this version has no {', '.join(ported.missing[:5])}"
        )
    words = set(re.findall(r"\w+", trial.detail))
    missing = [name for name in ported.missing if name.rpartition(".")[2] in words]
    if trial.verdict == "incompatible":
        missing = missing or list(ported.missing)
    if not missing or trial.verdict not in ("incompatible", "different"):
        return trial
    detail = f"this version has no {', '.join(missing[:5])} ({trial.detail})"
    return replace(trial, verdict="incompatible", detail=detail)


Lane = dict[str, str]
"""The variables that keep a trial to its share of the machine."""

_CHOOSES_GPUS = re.compile(r"cuda[(:]\s*(?!0\b)\w|CUDA_VISIBLE_DEVICES|disco|nccl|nvshmem|distributed")
_LACKS_MEMORY = re.compile(r"out.of.memory|MemoryAllocation", re.IGNORECASE)
_SHARE_OF_A_GPU = 0.25
"""Runs side by side may fill this much at their first launch. They allocate more later."""
_MOST_RUNS_ON_A_GPU = 12


def lanes_for(bundle: Bundle, *, on_host: bool) -> list[Lane]:
    devices = needs_of(bundle).devices
    if devices:
        chooses = any(_CHOOSES_GPUS.search(text) for text in bundle.reproducer.files.values())
        if not on_host or devices != ("cuda",) or chooses:
            return [{}]
        gpus = _alike_gpus()[: cores()]
        if len(gpus) > 1:
            return [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in gpus]
        return [{}] * _runs_on_one_gpu(bundle.failure)
    # A hang is judged by the clock, so our own trials must not slow each other down.
    return [{}] * max(1, cores() // 2 if policy(bundle.failure).costs_time_limit else cores())


def _runs_on_one_gpu(failure: Failure) -> int:
    """Most of a run is compiling. Sharing could change a timing, a race or a lack of memory, so those get one."""
    session = current_session()
    is_sensitive = policy(failure).goes_by_clock or is_scripts_verdict(failure)
    if not session or is_sensitive or _LACKS_MEMORY.search(failure.message):
        return 1
    room = int(_SHARE_OF_A_GPU / max(session.share_of_gpu, 1e-3))
    return min(room, cores(), _MOST_RUNS_ON_A_GPU) if room > 1 and gpus_keep_processes_apart() else 1


def in_lane(runtime: Runtime, lane: Lane) -> Runtime:
    return replace(runtime, variables={**runtime.variables, **lane})


def _alike_gpus() -> list[str]:
    """The GPUs that we may use, or none unless all are one model: a bug may follow the architecture."""
    models = gpu_models()
    if len(set(models.values())) != 1:
        return []
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return list(models) if visible is None else [gpu for gpu in visible.split(",") if gpu.strip()]
