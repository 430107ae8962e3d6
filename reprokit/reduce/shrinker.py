"""From a bundle to its smallest confirmed form: check the start, make an attempt, confirm its result."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from reprokit.bundle.failure import Flakiness
from reprokit.bundle.model import Bundle
from reprokit.bundle.shrinking import Shrink
from reprokit.bundle.versions import parse_version
from reprokit.errors import ReprokitError
from reprokit.failure.kinds import fails_in_compiler, policy
from reprokit.oracle.cause import confirming
from reprokit.oracle.experiment import SEARCHING, Controls, Evidence
from reprokit.oracle.needs import needs_of
from reprokit.oracle.pool import must_run_alone, side_by_side
from reprokit.progress import Note, Progress, Update, count, duration
from reprokit.reduce.gate import OutOfTime, Trials
from reprokit.reduce.python import reach
from reprokit.reduce.setting import Witness
from reprokit.reduce.sizes.space import Param
from reprokit.reduce.steps import Attempt, Form
from reprokit.search import repeats

FORKED_ATTEMPTS = 2
LONGEST_COLD_START = 15.0
"""A run that takes longer is slow because of the script, not because of the machine."""
RUNS_TO_SEE_FLAKINESS = 8
TRIALS_TO_SHRINK_A_HANG = 4
_WITHOUT_LOGS = {"output": None, "native_stack": None}


class CannotShrink(ReprokitError):
    """Exit status 1 means that the failure does not show here, 2 an unsuitable bundle, 3 that it cannot run."""

    def __init__(self, reason: str, exit_status: int = 1) -> None:
        super().__init__(reason)
        self.exit_status = exit_status


class Shrinker:
    def __init__(self, bundle: Bundle, trials: Trials, params: Sequence[Param], progress: Progress) -> None:
        self._bundle, self._trials, self._params, self._progress = bundle, trials, params, progress
        self._earlier = bundle.shrink or Shrink(confirmed=True)
        earlier = self._earlier
        self.form = Form(
            bundle.reproducer,
            earlier.parameters,
            None,
            earlier.nearest_passing,
            earlier.rule,
            bundle.isolated,
        )
        self.observations = trials.oracle.observations
        self._is_hang = policy(bundle.failure).costs_time_limit
        self.on_change: Callable[[], None] = lambda: None
        self._start = self.form
        """The form from which the next attempt starts."""
        self._uncut = self.form
        """The form before unreached code was cut. An attempt that confirms nothing goes back to it."""
        self._confirmed = [bundle.reproducer] if earlier.confirmed else []
        self._finished = False
        self._notes: list[str] = []

    def record(self) -> Shrink:
        earlier, form = self._earlier, self.form
        original = earlier.original or self._bundle.reproducer
        is_original = form.reproducer == original
        captured_failure = self._bundle.failure.model_copy(update=_WITHOUT_LOGS)
        original_failure = earlier.original_failure if earlier.original else captured_failure
        return Shrink(
            parameters=form.parameters,
            trials=earlier.trials + self._trials.state.runs,
            finished=self._finished,
            nearest_passing=form.nearest_passing,
            rule=form.rule,
            passes_on=self._passes_on(is_original),
            confirmed=form.reproducer in self._confirmed,
            confidence=repeats.CONFIDENCE if self.observations.is_flaky else None,
            notes=self._notes,
            shrunk_on=None if is_original else self._other_version(),
            original=None if is_original else original,
            original_failure=None if is_original else original_failure,
        )

    def _passes_on(self, is_original: bool) -> str | None:
        """A replay saw the original pass on the witness. Any other form must have been seen to pass itself."""
        witness, reproducer = self._trials.witness, self.form.reproducer
        if witness and (is_original or self._trials.passed_on_witness(reproducer)):
            return witness.name
        return self._earlier.passes_on if reproducer == self._bundle.reproducer else None

    def _other_version(self) -> str | None:
        """The version on which the form was found, unless it is the captured one."""
        outcome = self.form.outcome or self._trials.outcome(self.form.reproducer)
        here, captured = outcome and outcome.tvm_version, self._bundle.environment.tvm.version
        if here and captured and (parse_version(here) or here) == (parse_version(captured) or captured):
            return None
        is_new = self.form.reproducer != self._bundle.reproducer
        return (captured and here) or None if is_new else self._earlier.shrunk_on

    def run(self, budget: float, witness: Witness | None) -> None:
        """The budget pays for the search. It does not pay for the checks before it, or for confirming."""
        state = self._trials.state
        # A long script is charged to the budget from the start. It is run at its full size only if no smaller
        # form fails, because a smaller failure also shows that the bug is here.
        is_long = self._is_hang or (self._bundle.seconds or 0) > max(budget / 3, LONGEST_COLD_START)
        defer_check = is_long and not needs_of(self._bundle).devices
        try:
            self._drop_an_unconfirmed_start()
            if is_long:
                self._start_clock(budget)
            self._cut_to_what_is_reached(witness)
            if not defer_check:
                self._check_start()
            if witness and is_long and not self._earlier.original:
                self._trials = replace(self._trials, witness=witness)
            elif witness:
                self._check_witness(witness)
            if not is_long:
                self._start_clock(budget)
            is_confirmed = self._attempt_until_confirmed()
            if defer_check and self.form.outcome is None and not self._check_start():
                is_confirmed = self._attempt_until_confirmed()
            self._finished = is_confirmed and not state.cut_short
        except OutOfTime:
            self._notes.append(Note("reduce.not_seen_again"))
        if state.cut_short and self._is_hang:
            limit = state.patience.seconds
            larger = math.ceil(max(budget * 2, limit * TRIALS_TO_SHRINK_A_HANG))
            self._notes.append(Note("reduce.slow_hang", limit=limit, larger=larger))

    def _start_clock(self, budget: float) -> None:
        self._trials = replace(self._trials, deadline=time.monotonic() + budget)

    def _cut_to_what_is_reached(self, witness: Witness | None) -> None:
        """This comes first, because a shorter script makes every later trial and analysis quicker."""
        trials, self._uncut = replace(self._trials, witness=witness), self.form
        failure = (self.form.outcome and self.form.outcome.failure) or self._bundle.failure
        for cut in reach.cuts(self.form.reproducer, failure.frames):
            if trials.verdicts([cut]) == ["reproduced"]:
                self.form = self._start = replace(self.form, reproducer=cut, outcome=trials.outcome(cut))
                return

    def _attempt_until_confirmed(self) -> bool:
        for attempts in range(1, FORKED_ATTEMPTS + 2):
            if self._attempt():
                return True
            self._progress(Note("reduce.searching_again"))
            if attempts == FORKED_ATTEMPTS:
                self._trials = replace(self._trials, forked=None)
        self._notes.append(Note("reduce.unconfirmed"))
        return False

    def _confirming_runs(self) -> int:
        if self.observations.is_flaky:
            return self.observations.passes_needed(SEARCHING.confidence)
        # A kernel that reads past a smaller array may fail only by luck.
        return 1 if fails_in_compiler(self._bundle.failure) or self._is_hang else 2

    def _drop_an_unconfirmed_start(self) -> None:
        if not self._earlier.confirmed and self._earlier.original and not self._confirm(self.form):
            self._go_back_to_original(Note("reduce.last_unconfirmed"))

    def _check_start(self) -> bool:
        """Raise unless the failure shows here. Return False if it took a switch from forks to fresh processes."""
        forked, start = self._trials.forked, self.form.reproducer
        seen = self._trials.ask(start, Controls(expected_to_fail=not forked))
        if forked and not self._forking_is_faithful(seen):
            self._trials = replace(self._trials, forked=None)
            seen = self._trials.ask(start, Controls(expected_to_fail=True))
            if seen.answer:
                self._progress(Note("reduce.no_forks"))
        trials = self._trials
        if seen.verdict == "unavailable" and seen.answer is None:
            raise CannotShrink(f"the reproducer cannot run on {trials.runtime.label}: {seen.detail}", 3)
        if seen.verdict != "reproduced":
            what = "passes" if seen.answer is False else f"fails in another way ({seen.detail})"
            raise CannotShrink(f"on {trials.runtime.label} the reproducer {what}")
        return trials.forked is forked

    def _forking_is_faithful(self, seen: Evidence) -> bool:
        if not seen.answer or not self.observations.is_flaky:
            return bool(seen.answer)
        # What varies between fresh processes, such as addresses, may be the same in every child.
        return self._trials.ask(self.form.reproducer, Controls(runs=RUNS_TO_SEE_FLAKINESS)).passes > 0

    def _check_witness(self, witness: Witness) -> None:
        trials, original = self._trials, self._earlier.original
        if trials.ask(self.form.reproducer, on=witness).answer is not False:
            if not original or trials.ask(original, on=witness).answer is not False:
                self._progress(Note("reduce.no_witness", witness=witness.name))
                return
            self._go_back_to_original(Note("reduce.last_slipped", witness=witness.name))
        self._trials = replace(trials, witness=witness)

    def _go_back_to_original(self, why: str) -> None:
        original = self._earlier.original
        assert original is not None
        self._progress(Note("reduce.starting_again", why=why))
        [seen] = self._trials.verdicts([original])
        if seen != "reproduced":
            raise CannotShrink(f"the original does not fail on {self._trials.runtime.label}")
        self._confirmed.append(original)
        isolated = self._bundle.isolated and self._bundle.isolated.of_the_original()
        self.form = self._start = self._uncut = Form(
            original, [], self._trials.outcome(original), isolated=isolated
        )

    def _attempt(self) -> bool:
        """Search once, and say whether the smallest form was confirmed."""
        attempt = Attempt(self._trials, self._start, self._bundle.failure, self._params, self._take)
        attempt.run()
        self._notes = attempt.notes
        # If the smallest form is not confirmed, fall back to the latest one that is.
        for form in reversed(attempt.history):
            began = time.monotonic()
            confirmed = self._confirm(form)
            self._trials = replace(self._trials, deadline=self._trials.deadline + time.monotonic() - began)
            if confirmed:
                self.form = confirmed
                if form is not attempt.form:
                    self._start = confirmed
                return form is attempt.form
            self._trials.reject(form.reproducer)
        self.form = self._start = self._uncut
        return False

    def _take(self, form: Form) -> None:
        has_shrunk = any(p.smallest != p.original for p in form.parameters)
        best = f"Still fails at {form.sizes_text}" if has_shrunk else "Searching"
        self._progress(Update(f"{best} ({count(self._trials.state.runs, 'trial')})", "Shrink"))
        self.form = form
        self.on_change()

    def _confirm(self, form: Form) -> Form | None:
        """Run the very text that will be stored, in fresh processes."""
        if form.reproducer in self._confirmed:
            return form
        trials = replace(self._trials, oracle=form.oracle or self._trials.oracle)
        fresh = replace(trials, forked=None, deadline=math.inf, waits_in_full=True)
        wait = f", for the whole {duration(fresh.state.patience.limit)}" if self._is_hang else ""
        self._progress(Update(f"Confirming the smallest form in a fresh process{wait}", "Shrink"))
        controls = Controls(SEARCHING.confidence, self._confirming_runs())
        ask = partial(fresh.ask, form.reproducer, controls)
        if fresh.witness and not must_run_alone(self._bundle):
            side_by_side([ask, *self._runs_on_witness(form, fresh.witness)])
        seen = ask()
        if self._is_hang and not seen.failures:
            fresh.state.patience.grow()  # It was only slow.
            return None
        if seen.passes and not self.observations.is_flaky:
            # Either shrinking has spoilt this form, or the failure was flaky all along.
            replace(fresh, oracle=self._trials.oracle).ask(
                self._bundle.reproducer, confirming(self._bundle.failure)
            )
            if not self.observations.is_flaky:
                return None
            seen = fresh.ask(form.reproducer, Controls(SEARCHING.confidence, self._confirming_runs()))
        if not seen.failures or (fresh.witness and self._fails_on_witness(form, fresh.witness)):
            return None
        # Replay repeats by this rate, so it must not be higher than that of the form that it runs.
        if seen.passes:
            self.observations.lower_rate(Flakiness(runs=seen.passes + seen.failures, failures=seen.failures))
        self._confirmed.append(form.reproducer)
        return replace(form, outcome=seen.outcome)

    def _fails_on_witness(self, form: Form, witness: Witness) -> bool:
        return any(ask().answer is not False for ask in self._runs_on_witness(form, witness))

    def _runs_on_witness(self, form: Form, witness: Witness) -> list[Callable[[], Evidence]]:
        """Ask again, at the confidence that a reported pass needs."""
        unhurried = replace(
            self._trials, oracle=form.oracle or self._trials.oracle, deadline=math.inf, waits_in_full=True
        )
        runs: list[Callable[[], Evidence]] = [partial(unhurried.ask, form.reproducer, on=witness)]
        if unhurried.forked and not fails_in_compiler(self._bundle.failure):
            # Forks share their addresses, so the pass also needs one run in a fresh process.
            fresh = replace(unhurried, forked=None)
            runs.append(partial(fresh.ask, form.reproducer, Controls(confidence=0.0), on=witness))
        return runs
