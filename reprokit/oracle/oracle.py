"""The oracle: it repeats an experiment as often as its answer needs, and never more often."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reprokit import janitor
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.cache import digest
from reprokit.execute.forked import FORKED_SEEDS, ForkedBackend, can_fork
from reprokit.execute.launch import Backend
from reprokit.execute.local import LocalBackend
from reprokit.execute.outcome import Outcome
from reprokit.execute.run import DEFAULT_TIME_LIMIT
from reprokit.execute.session import current_session
from reprokit.failure.kinds import is_repeatable, policy
from reprokit.oracle.experiment import Controls, Evidence, Experiment
from reprokit.oracle.journal import Journal
from reprokit.oracle.judge import Judge
from reprokit.oracle.memory import ask_forks_first, memory_of, suits_forking
from reprokit.oracle.observations import Observations, system_of_run
from reprokit.oracle.pool import Threads, side_by_side
from reprokit.oracle.trial import Runner, Trial
from reprokit.progress import Note
from reprokit.runtime.model import Runtime

RUNS_TO_MEASURE_RATE = 21
FEW_RUNS_TO_MEASURE_RATE = 5
"""Used when runs are costly, and when a TVM that is known to fail passes but flakiness is unlikely."""
_LEAST_SECONDS_FOR_A_RUN = 1.0


class Oracle:
    """Threads may share it. The caller has checked trust, through `choose_backend`.

    Oracles that are made in one `session()` share their runs, and may fork those of the bundle's own script.
    """

    def __init__(self, bundle: Bundle, backend: Backend, journal: Journal | None = None) -> None:
        self.backend, self.observations = backend, Observations(bundle)
        self._bundle, self._journal, self._session = bundle, journal, current_session()
        self._memory = memory_of(bundle, self._session)
        self._runner = Runner(bundle, backend, self._memory)
        self._original = bundle.shrink.original if bundle.shrink else None
        self._known: dict[str, Evidence] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()
        self._stopped = False
        self.width = self._runner.width
        """How many experiments run at once."""
        self.runs = 0

    @property
    def bundle(self) -> Bundle:
        """With all that has been observed since it was loaded."""
        seen = self.observations
        return self._bundle.model_copy(
            update={"flakiness": seen.flakiness, "confirmation": seen.confirmation}
        )

    def ask(self, experiment: Experiment) -> Evidence:
        """Asking again with stricter controls makes only the runs that are lacking."""
        runtime, controls = experiment.runtime, experiment.controls
        if experiment.reproducer:
            return self._ask_form(experiment.reproducer, runtime, controls)
        if not self._original:
            return self._ask_own(self._bundle.reproducer, runtime, controls)
        return self._ask_both_forms(self._original, runtime, controls)

    def shows_failure(self, outcome: Outcome, form: Reproducer) -> bool:
        """For a run of `form` that was made without the oracle."""
        return Judge(self._bundle, form)(outcome).verdict == "reproduced"

    def ask_all(self, experiments: Sequence[Experiment]) -> list[Evidence]:
        """Side by side, as far as the machine allows."""
        try:
            found = dict(
                Threads(self.width).each(lambda at: self.ask(experiments[at]), range(len(experiments)))
            )
        except BaseException:
            self._stopped = True
            raise
        return [found[at] for at in range(len(experiments))]

    def absorb(self, evidence: Evidence) -> None:
        """Take in what another oracle saw: on a cluster's worker, in an earlier step, or before an interruption."""
        known = self._known.get(evidence.key)
        counted = evidence.passes + evidence.failures
        if evidence.answer is not None and (known is None or known.passes + known.failures < counted):
            self._known[evidence.key] = evidence.but(runs=counted, notes=[], outcome=None)
            self._observe(evidence)

    def review(self, evidence: Evidence) -> Evidence:
        """Weigh clean runs by what is known now. A failure seen on this system since then makes them a pass."""
        if evidence.answer is not False:
            return evidence
        if doubt := self.observations.doubt_about_pass(evidence.system):
            return evidence.but(verdict="unavailable", detail=doubt, doubt=doubt, confidence=None)
        confidence = self.observations.confidence(evidence.passes)
        detail = "" if evidence.doubt else evidence.detail
        if self.observations.is_flaky and confidence:
            detail = f"{evidence.passes} clean runs in a row: {min(confidence, 0.999):.1%} confidence"
        return evidence.but(verdict="passed", detail=detail, doubt=None, confidence=confidence)

    def _ask_both_forms(self, original: Reproducer, runtime: Runtime, controls: Controls) -> Evidence:
        """The original decides: shrinking may have broken the script, or found a shape with another bug."""
        smallest, shrink = self._bundle.reproducer, self._bundle.shrink
        seen_valid = bool(shrink and shrink.passes_on)
        if controls.shrunk_only and seen_valid:
            shrunk = self._ask_own(smallest, runtime, controls)
            if shrunk.answer is not None:
                return shrunk
        if timed := self._ask_benchmark(original, runtime, controls):
            return timed
        full = self._ask_own(original, runtime, controls)
        if controls.shrunk_only and full.verdict != "unavailable":
            return full
        # A second opinion needs one run, unless it could miss a flaky failure that the original showed.
        decides = full.answer is None or full.failures > 0
        second = replace(controls, runs=1, confidence=controls.confidence if decides else 0.0)
        shrunk = self._ask_own(smallest, runtime, replace(second, expected_to_fail=False))
        stands_in = original.left_out or (seen_valid and shrunk.answer)
        if full.verdict == "unavailable" and full.answer is None and shrunk.answer is not None and stands_in:
            shrunk = self._ask_own(smallest, runtime, controls)
            note = Note("oracle.shrunk_verdict", detail=full.detail)
            return shrunk.but(runs=full.runs + shrunk.runs, notes=[*shrunk.notes, note])
        note = Note("oracle.original_verdict", verdict=shrunk.verdict)
        notes = [*full.notes, note] if shrunk.verdict != full.verdict else full.notes
        return full.but(runs=full.runs + shrunk.runs, notes=notes)

    def _ask_benchmark(self, original: Reproducer, runtime: Runtime, controls: Controls) -> Evidence | None:
        """The verdict of a slow kernel's benchmark, if a few runs of the original agree with it.

        The benchmark holds one version's TIR, and this TVM may give the script another. The two sides of a cause
        ask for more than one run, so the original is measured in full there.
        """
        is_benchmark = policy(self._bundle.failure).is_measured and self._bundle.isolated
        if not is_benchmark or controls.runs > 1:
            return None
        timed = self._ask_own(self._bundle.reproducer, runtime, controls)
        if timed.answer is None:
            return None
        checked = self._trial(original, runtime, replace(controls, spot_check=True), is_own=True)
        if checked.verdict != ("reproduced" if timed.answer else "passed"):
            return None
        notes = [*timed.notes, Note("oracle.benchmark_verdict")]
        return timed.but(runs=timed.runs + checked.runs, notes=notes)

    def _ask_own(self, form: Reproducer, runtime: Runtime, controls: Controls) -> Evidence:
        ask, session = partial(self._ask_form, form, runtime), self._session
        # Most commits are asked about once, so a parent for each would only hold memory.
        is_on_host = isinstance(self.backend, LocalBackend) and not runtime.build
        is_usual_backend = controls.backend is None or controls.backend is self.backend
        suits = suits_forking(self._bundle, form, expected_to_fail=controls.expected_to_fail)
        if not (session and is_on_host and is_usual_backend and suits):
            return ask(controls)
        session.forked.preload_for(form)
        return ask_forks_first(ask, controls, session.forked, self._memory, self._bundle.failure)

    def _ask_form(self, form: Reproducer, runtime: Runtime, controls: Controls) -> Evidence:
        backend = controls.backend or self.backend
        steering = {name: value for name, value in controls.probe.items() if value}
        key = digest(form.as_json(), runtime.identity, steering, type(backend).__name__, backend.name)
        with self._lock:
            lock = self._locks[key]
        with lock:
            evidence, stops = self._so_far(key, form, runtime, controls), janitor.stops
            while repeats := self._lacking_runs(evidence, controls):
                if not (timed := self._in_time(form, controls)):
                    return _unfinished(evidence, "the time ran out")
                seeds = [self._hash_seed(repeat, backend, controls) for repeat in repeats]
                for trial in self._trials(form, runtime, timed, seeds, is_own=evidence.is_own_form):
                    latest = self._with_trial(evidence, trial, backend)
                    was_cut_off = trial.verdict == "unavailable" and timed.time_limit != controls.time_limit
                    if self._stopped or was_cut_off or janitor.stops != stops:
                        # A run that we cut off must not count as a pass, or a steady failure would look flaky.
                        return _unfinished(latest.but(passes=evidence.passes), trial.detail)
                    evidence = latest
                    self._remember(evidence, form)
                    if evidence.answer is None:
                        break
            self._observe(evidence)
        return self.review(evidence.but(notes=list(runtime.notes)))

    def _trials(
        self, form: Reproducer, runtime: Runtime, controls: Controls, seeds: list[int], *, is_own: bool
    ) -> Iterator[Trial]:
        """The first few of these runs, side by side."""
        backend = controls.backend or self.backend
        if isinstance(backend, ForkedBackend) and can_fork(form.command):
            # The parent for a later seed can import meanwhile.
            for seed in filter(lambda seed: seed <= FORKED_SEEDS, dict.fromkeys(seeds)):
                backend.warm(
                    self._memory.first_like(runtime), {"PYTHONHASHSEED": str(seed), **form.variables}
                )
        width = 1 if policy(self._bundle.failure).goes_by_clock else self.width
        runs = [
            partial(self._trial, form, runtime, replace(controls, hash_seed=seed), is_own=is_own)
            for seed in seeds[:width]
        ]
        stops = janitor.stops
        for run, trial in zip(runs, side_by_side(runs), strict=True):
            # Two runs of one script may have spoilt a file that they share, or used up a device.
            failure = trial.outcome.failure
            is_clear = trial.verdict in ("passed", "reproduced") or (
                failure and policy(failure).costs_time_limit
            )
            yield trial if is_clear or len(runs) == 1 or janitor.stops != stops else run()

    def _hash_seed(self, repeat: int, backend: Backend, controls: Controls) -> int:
        """Each fresh process has another. A seed costs forks a parent, so they share a few until a run looks flaky."""
        takes_turns = (
            isinstance(backend, ForkedBackend)
            and not self.observations.is_flaky
            and controls.runs <= FEW_RUNS_TO_MEASURE_RATE
        )
        return controls.hash_seed + (repeat // 2 % FORKED_SEEDS if takes_turns else repeat)

    def _so_far(self, key: str, form: Reproducer, runtime: Runtime, controls: Controls) -> Evidence:
        """The evidence from the most runs that this experiment has had, or else a blank to count from."""
        is_own = form in (self._bundle.reproducer, self._original) and not _changes_the_run(controls)
        earlier = [self._memory.recall(self._recorded_in(form), key), self._known.get(key)]
        # A failure is run again after an interruption, because its logs are needed and are not kept.
        if self._journal and (journalled := self._journal.get(key)) and not journalled.failures:
            earlier.append(journalled)
        if fullest := max(filter(None, earlier), key=lambda seen: seen.passes + seen.failures, default=None):
            return fullest.but(is_own_form=is_own)
        blank = Evidence(
            verdict="passed", key=key, is_own_form=is_own, runtime=runtime.label, build=runtime.build
        )
        return blank.but(packages=dict(runtime.packages), edited_files=list(runtime.edited_files))

    def _lacking_runs(self, evidence: Evidence, controls: Controls) -> range:
        """The numbers of the runs that are sure to be needed, counted from 0."""
        failure, seen = self._bundle.failure, self.observations
        to_measure = FEW_RUNS_TO_MEASURE_RATE if policy(failure).goes_by_clock else RUNS_TO_MEASURE_RATE
        needed = controls.runs
        if evidence.answer is None:
            return range(0)
        if evidence.passes and not evidence.failures:
            needed = max(needed, seen.passes_needed(controls.confidence))
            if controls.expected_to_fail:
                needed = max(needed, FEW_RUNS_TO_MEASURE_RATE if is_repeatable(failure) else to_measure)
        elif evidence.passes and evidence.is_own_form and not seen.is_flaky:
            needed = max(needed, to_measure)
        return range(evidence.passes + evidence.failures, max(needed, 1))

    def _in_time(self, form: Reproducer, controls: Controls) -> Controls | None:
        """The controls for a run that ends by the deadline. A hang shows only at its full time limit."""
        left, limit = controls.deadline - time.monotonic(), controls.time_limit or form.time_limit
        limit = limit or DEFAULT_TIME_LIMIT
        if self._stopped or left <= (limit if policy(self._bundle.failure).costs_time_limit else 0):
            return None
        return (
            controls if limit <= left else replace(controls, time_limit=max(left, _LEAST_SECONDS_FOR_A_RUN))
        )

    def _trial(self, form: Reproducer, runtime: Runtime, controls: Controls, *, is_own: bool) -> Trial:
        bundle, runtime = self._recorded_in(form), self._memory.first_like(runtime)
        trial = self._runner.trial(bundle, form, runtime, controls, is_own=is_own)
        with self._lock:
            self.runs += trial.runs
        return trial

    def _with_trial(self, so_far: Evidence, trial: Trial, backend: Backend) -> Evidence:
        failed, passed = trial.verdict == "reproduced", trial.verdict == "passed"
        counted = so_far.but(
            runs=so_far.runs + trial.runs, passes=so_far.passes + passed, failures=so_far.failures + failed
        )
        if so_far.failures:
            # The failure has been seen, and stands. A run that gave no answer counts as one that missed it.
            return counted if failed or passed else counted.but(passes=counted.passes + 1)
        return counted.but(
            verdict=trial.verdict,
            detail=trial.detail,
            doubt=None,
            adaptations=trial.adaptations,
            system=system_of_run(self._bundle, trial.outcome, backend),
            tvm_version=trial.outcome.tvm_version,
            outcome=trial.outcome,
            form=trial.form,
        )

    def _recorded_in(self, form: Reproducer) -> Bundle:
        """The bundle as it was when `form` was its reproducer."""
        failure = self._bundle.shrink and self._bundle.shrink.original_failure
        if failure and form == self._original:
            return self._bundle.model_copy(update={"failure": failure, "reproducer": form})
        return self._bundle

    def _remember(self, evidence: Evidence, form: Reproducer) -> None:
        # A search makes thousands of variations, and needs the logs only of those that fail.
        is_wanted = evidence.failures or evidence.is_own_form
        self._known[evidence.key] = evidence if is_wanted else evidence.but(outcome=None, form=None)
        self._memory.keep(self._recorded_in(form), self._known[evidence.key])
        # A failure is written too, so that it replaces the passes that came before it.
        if self._journal:
            self._journal.put(evidence.key, evidence)

    def _observe(self, evidence: Evidence) -> None:
        if evidence.is_own_form:
            with self._lock:
                self.observations.add(evidence)


def _unfinished(evidence: Evidence, detail: str) -> Evidence:
    return evidence.but(verdict="unavailable", detail=detail, doubt=None, finished=False)


def _changes_the_run(controls: Controls) -> bool:
    """Whether the probe is asked to do more than record. Such runs say nothing about the failure's rate."""
    return bool(controls.probe.keys() - {"kernels", "values"})
