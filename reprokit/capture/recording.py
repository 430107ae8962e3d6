"""From the first run to a saved bundle."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from reprokit.bundle import store
from reprokit.bundle.environment import Environment
from reprokit.bundle.failure import Failure, Flakiness
from reprokit.bundle.model import Bundle, Confirmation
from reprokit.bundle.redaction import lines_with_secrets, redact
from reprokit.bundle.reproducer import Reproducer
from reprokit.bundle.text import clip, plain
from reprokit.capture.environment import environment_of
from reprokit.capture.first_run import Run, run_in_place
from reprokit.capture.offers import accepted_offer, chosen_failure, offers
from reprokit.capture.reproducer import gather, matching_files
from reprokit.capture.request import CaptureOptions, understand
from reprokit.diagnose.rules import diagnose
from reprokit.errors import InputError, MachineError, ReprokitError
from reprokit.execute import details
from reprokit.execute.local import LocalBackend
from reprokit.execute.outcome import Outcome, read_outcome
from reprokit.execute.run import run_trial
from reprokit.failure.kinds import is_repeatable, policy
from reprokit.failure.signature import headline, same_failure
from reprokit.oracle.experiment import Controls, Experiment
from reprokit.oracle.measure import measure
from reprokit.oracle.observations import Observations
from reprokit.oracle.oracle import Oracle
from reprokit.probe.events import CudaChecked
from reprokit.progress import Progress, Update
from reprokit.runtime import trust
from reprokit.runtime.model import Runtime

_LEAST_TIME_LIMIT = 120
_TIME_LIMIT_FACTOR = 20
_MOST_ATTACHMENTS = 20
_MOST_ATTACHED_BYTES = 200_000
_OWN_COPY = "The bundle's own copy"


@dataclass
class Captured:
    bundle: Bundle | None
    """None when nothing failed."""
    runtime: Runtime
    notes: list[str] = field(default_factory=list)
    stands_alone: bool | None = None
    """Whether the bundle's own files were seen to fail the same way; None when they were not tried."""
    warnings: list[str] = field(default_factory=list)
    """Those of the notes that have to be read before the bundle is shared."""
    in_doubt: bool = False
    """Nothing failed, but the notes say why that is not a pass: the test was skipped, for example."""

    def now_stands_alone(self) -> None:
        """The reproducer was replaced by one that needs nothing outside the bundle."""
        self.stands_alone = True
        self.notes = [note for note in self.notes if not note.startswith(_OWN_COPY)]


@dataclass
class Recorder:
    runtime: Runtime
    options: CaptureOptions
    machine: Environment
    progress: Progress
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list, init=False)

    def record(self, first: Run, path: Path) -> Captured:
        found = self._slowdown(first) if self.options.metric else self._failure(first)
        if found is None:
            return Captured(None, self.runtime, [*self.notes, *self.doubts], in_doubt=bool(self.doubts))
        bundle, outcome = found
        if kept := store.create(path, bundle, overwrite=self.options.overwrite):
            self.notes.append(f"The earlier {path.name} is now {kept.name}.")
        trust.remember(bundle)
        warnings = _secret_warnings(bundle.reproducer)
        self.notes += warnings
        before = bundle.model_copy(deep=True)
        stands_alone = self._confirm(bundle) if self.options.confirm else None
        self._add_details(bundle, outcome)
        if bundle != before:
            bundle.findings = diagnose(bundle)
            added = ("failure", "flakiness", "confirmation", "kernels", "attachments", "findings")
            store.update(
                path,
                lambda saved: vars(saved).update({n: getattr(bundle, n) for n in added}),
                based_on=bundle,
            )
        return Captured(bundle, self.runtime, self.notes, stands_alone, warnings)

    def _read(self, *runs: Run) -> tuple[Reproducer, Outcome]:
        reproducer, layout = gather(runs, self.options)
        outcome = read_outcome(runs[0].ended, reproducer.files, layout.rename)
        if outcome.obstacle:
            raise MachineError(f"nothing was captured: {outcome.obstacle}")
        return reproducer, outcome

    def _failure(self, first: Run) -> tuple[Bundle, Outcome] | None:
        found: tuple[Bundle, Outcome] | None = None
        failures = others = 0
        for number in range(1, self.options.repeat + 1):
            if number > 1:
                self.progress(f"Run {number} of {self.options.repeat}; {failures} failed so far")
            run = (
                first if number == 1 else run_in_place(first.command, self.runtime, self.options, quiet=True)
            )
            reproducer, outcome = self._read(run)
            failure = chosen_failure(outcome, self.options)
            if failure is None and number == 1 and (failure := accepted_offer(outcome, self.options)):
                self.options = replace(self.options, fail_if=failure.unraised)
            if failure is None:
                seen = [*offers(outcome, self.options), *_doubts_about_pass(outcome)]
                self.doubts = max(self.doubts, seen, key=len)
                continue
            found = found or (self._bundle(failure, reproducer, outcome), outcome)
            same = same_failure(found[0].failure, failure)
            failures, others = failures + same, others + (not same)
        if others:
            self.notes.append(f"{others} of the runs failed in another way.")
        if found and self.options.repeat > 1:
            found[0].flakiness = Flakiness(runs=self.options.repeat, failures=failures)
        return found

    def _slowdown(self, first: Run) -> tuple[Bundle, Outcome] | None:
        baseline = self.options.baseline
        runs = (
            [first, run_in_place(understand(baseline), self.runtime, self.options)] if baseline else [first]
        )
        reproducer, outcome = self._read(*runs)
        if outcome.failure:
            reproducer.metric = None
            return self._bundle(outcome.failure, reproducer, outcome), outcome
        self.progress("Measuring; other work on this machine makes this take longer")
        found = measure(
            reproducer,
            lambda form: run_trial(form, self.runtime, LocalBackend(), time_limit=self.options.timeout),
        )
        if found.comparison is None:
            failed = found.last.obstacle or (found.last.failure and headline(found.last.failure))
            raise InputError(
                f"cannot measure: {failed or f'a run gave no number for --metric {self.options.metric}'}"
            )
        if found.failure is None:
            self.notes.append(f"Speed: {found.comparison.answer}; {found.summary}.")
            return None
        return self._bundle(found.failure, reproducer, outcome), outcome

    def _bundle(self, failure: Failure, reproducer: Reproducer, outcome: Outcome) -> Bundle:
        # Generous, for slower machines and unoptimised builds. A hang is defined by its limit.
        ample = max(_LEAST_TIME_LIMIT, math.ceil(_TIME_LIMIT_FACTOR * outcome.seconds))
        reproducer.time_limit = ample
        if policy(failure).costs_time_limit:
            reproducer.time_limit = self.options.timeout
            failure.message = f"still running after {self.options.timeout:g} s"
        bundle = Bundle(
            failure=failure,
            reproducer=reproducer,
            environment=environment_of(outcome, self.machine),
            kernels=outcome.kernels,
            kernels_left_out=outcome.kernels_left_out,
            attachments=self._attachments(),
            seconds=round(outcome.seconds, 2),
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        )
        bundle.findings = diagnose(bundle)
        return bundle

    def _attachments(self) -> dict[str, str]:
        attached: dict[str, str] = {}
        for pattern in self.options.attach:
            paths = matching_files([pattern], Path.cwd())
            if not paths or len(paths) > _MOST_ATTACHMENTS:
                self.notes.append(
                    f"--attach {pattern} matches {len(paths)} files; up to {_MOST_ATTACHMENTS} are kept."
                )
            for path in paths[:_MOST_ATTACHMENTS]:
                with path.open("rb") as stream:
                    text = stream.read(50 * _MOST_ATTACHED_BYTES).decode(errors="replace")
                name = redact(str(path)) if path.name in attached else path.name
                attached[name] = redact(clip(plain(text), _MOST_ATTACHED_BYTES))
        return attached

    def _confirm(self, bundle: Bundle) -> bool | None:
        # Each run of a hang costs the whole limit, and a slowdown was measured from the bundle's files.
        if policy(bundle.failure).goes_by_clock:
            return None
        self.progress(Update("Running the bundle's own copy", "Capture"))
        oracle = Oracle(bundle, LocalBackend())
        controls = Controls(runs=1 if is_repeatable(bundle.failure) else 2, expected_to_fail=True)
        seen = oracle.ask(Experiment(None, self.runtime, controls))
        bundle.confirmation = oracle.observations.confirmation or Confirmation()
        if seen.failures and seen.passes and not Observations(bundle).is_flaky:
            earlier = bundle.flakiness or Flakiness(runs=1, failures=1)
            runs, failures = earlier.runs + seen.passes + seen.failures, earlier.failures + seen.failures
            bundle.flakiness = Flakiness(runs=runs, failures=failures)
        elif seen.answer is False:
            self.notes.append(
                f"{_OWN_COPY} never failed in {seen.passes} runs: the failure is rare, or depends on "
                "something that the bundle lacks. --repeat N measures it in place; --include and --env add files "
                "and variables."
            )
        elif seen.answer is None:
            self.notes.append(
                f"{_OWN_COPY} does not fail the same way ({seen.detail}). "
                "--include and --env add files and variables that it lacks."
            )
        return seen.failures > 0

    def _add_details(self, bundle: Bundle, outcome: Outcome) -> None:
        details.add_crash_details(bundle, outcome.events, self.runtime)
        details.add_tuning_script(bundle, self.runtime)
        for name in self.options.tools:
            from reprokit.execute.tools import run_tool

            self.progress(f"Running {name}")
            try:
                bundle.attachments[name] = run_tool(name, bundle, self.runtime)
            except ReprokitError as error:
                self.notes.append(f"No report from {name}: {error}")


def _secret_warnings(reproducer: Reproducer) -> list[str]:
    texts = {**reproducer.files, "the command": " ".join(reproducer.command)}
    masked = [name for name, value in reproducer.variables.items() if "<secret>" in value]
    masked += ["the command"] if "<secret>" in texts["the command"] else []
    return [
        f"Warning: a secret in {name} was replaced by <secret>, so a replay does not have it."
        for name in masked
    ] + [
        f"Warning: {name} may hold a secret, on line {', '.join(map(str, lines[:10]))}. Remove it before sharing."
        for name, text in texts.items()
        if (lines := list(lines_with_secrets(text)))
    ]


def _doubts_about_pass(outcome: Outcome) -> list[str]:
    notes = [
        f"The generated CUDA was not compiled: {entry.output.strip().partition(chr(10))[0]}."
        for entry in outcome.events.all(CudaChecked)[:1]
        if entry.valid is None
    ]
    steps = outcome.events.steps
    if "test-skipped" in steps and "test-ran" not in steps:
        notes.append("pytest skipped every test.")
    return notes
