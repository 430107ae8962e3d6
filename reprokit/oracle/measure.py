"""Decide whether a reproducer is slow, from as many runs as the noise demands."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from filelock import FileLock

from reprokit.bundle.failure import Failure, Slowdown
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Metric, Reproducer
from reprokit.cache import cache_folder
from reprokit.compilers import compiler_of
from reprokit.errors import InputError, MachineError
from reprokit.execute.forked import ForkedBackend, can_fork
from reprokit.execute.launch import Backend
from reprokit.execute.local import LocalBackend
from reprokit.execute.outcome import Outcome
from reprokit.execute.session import current_session
from reprokit.oracle.memory import suits_forking
from reprokit.runtime.model import Runtime, RuntimeUnavailable
from reprokit.runtime.releases import find_release
from reprokit.runtime.selection import RuntimeChoice, runtime_for
from reprokit.search.speed import (
    EARLY_ROUNDS,
    RANKED_ROUNDS,
    ROUNDS,
    SpeedComparison,
    against_baseline,
    against_threshold,
)

Run = Callable[[], Outcome]
_RUNS_IN_A_SPOT_CHECK = 2
_INTERPRETER = re.compile(r"python[0-9.]*(\.exe)?")


@dataclass(frozen=True)
class Measurement:
    last: Outcome
    runs: int
    comparison: SpeedComparison | None = None
    """None when `last` failed, or gave no number."""
    summary: str = ""
    values: list[float] = field(default_factory=list)
    baseline: list[float] = field(default_factory=list)

    @property
    def failure(self) -> Failure | None:
        if not (self.comparison and self.comparison.answer == "slower"):
            return None
        seen = Slowdown(values=self.values, baseline_values=self.baseline, p_value=self.comparison.p_value)
        return Failure(kind="slow", type="Slowdown", message=self.summary, stage="check", slowdown=seen)


def _weigh(metric: Metric, values: list[float], baseline: list[float]) -> tuple[SpeedComparison, str]:
    lower = metric.better == "lower"
    if baseline:
        comparison = against_baseline(values, baseline, metric.least_effect, lower_is_better=lower)
        reference = f"the baseline's {median(baseline):.4g}"
    elif metric.threshold is not None:
        comparison = against_threshold(values, metric.threshold, lower_is_better=lower)
        reference = f"a threshold of {metric.threshold:.4g}"
    else:
        raise InputError("a metric needs a threshold or a baseline command")
    return comparison, f"median {median(values):.4g} against {reference}, over {len(values)} runs"


def compare(
    metric: Metric, run: Run, run_baseline: Run | None, rounds: Sequence[int] = ROUNDS
) -> Measurement:
    """Run the two sides in turn until the answer is clear, or the last of `rounds` is over."""
    values, baseline, runs = list[float](), list[float](), 0
    sides = [(run, values), *([(run_baseline, baseline)] if run_baseline else [])]
    # Two measurements at once would be each other's noise.
    with FileLock(cache_folder() / "measuring.lock"):
        for size in rounds:
            while len(values) < size:
                # Interleaved, and in alternating order, so that drift falls on both sides alike.
                for side, numbers in sides if len(values) % 2 else sides[::-1]:
                    outcome, runs = side(), runs + 1
                    if outcome.failure or outcome.obstacle or outcome.metric is None:
                        return Measurement(outcome, runs)
                    numbers.append(outcome.metric)
            comparison, summary = _weigh(metric, values, baseline)
            if comparison.answer != "cannot tell":
                break
    return Measurement(outcome, runs, comparison, summary, values, baseline)


def baseline_runtime(bundle: Bundle, metric: Metric, backend: Backend) -> Runtime | None:
    """None when the baseline runs on the TVM under test. Raises `RuntimeUnavailable`."""
    if not (metric.baseline_tvm or metric.baseline_python):
        return None
    path, container = Path(os.path.expanduser(metric.baseline_python or "")), backend.container_python()
    # The name comes from the bundle, so it may choose an interpreter but no other program.
    is_here = not container and path.is_absolute() and _INTERPRETER.fullmatch(path.name) and path.is_file()
    name = compiler_of(bundle).distribution
    choice: RuntimeChoice | None = path if is_here else find_release(metric.baseline_tvm or "", name)
    if choice is None:
        where = metric.baseline_python or metric.baseline_tvm
        raise RuntimeUnavailable(f"the baseline runs on {where}, which is not here and has no wheel")
    return runtime_for(choice, bundle, container)


@contextmanager
def forks_for(
    bundle: Bundle, form: Reproducer, backend: Backend, *runtimes: Runtime
) -> Iterator[Backend | None]:
    """A backend that spares each run of `form` the import of TVM. None where that is not possible."""
    # What keeps a verdict on a hang or a device away from forks does not apply to both sides of a comparison.
    neutral = bundle.model_copy(update={"failure": Failure(kind="exception"), "kernels": []})
    if not (isinstance(backend, LocalBackend) and suits_forking(neutral, form)):
        yield None
        return
    # A commit's folder may hold another commit later, so its parent must not outlive this measurement.
    shared = None if any(runtime.build for runtime in runtimes) else current_session()
    with ForkedBackend() as own:
        forked = shared.forked if shared else own
        forked.preload_for(form)
        yield forked


def measure_on(
    bundle: Bundle,
    form: Reproducer,
    runtime: Runtime,
    backend: Backend,
    run: Callable[[Reproducer, Runtime, Backend], Outcome],
    first: Outcome,
    *,
    spot_check: bool = False,
) -> Measurement:
    """Compare `form` with its threshold or its baseline. `first` is a run of it in a fresh process.

    Forked runs may show a large slowdown. Any other answer comes from fresh processes, except that of a
    `spot_check`, which says only whether a few runs look like the recorded slowdown or like none.
    """
    if (metric := form.metric) is None:
        raise InputError("the failure is a slowdown, but the reproducer has no metric")
    try:
        elsewhere = baseline_runtime(bundle, metric, backend) or runtime
    except MachineError as error:
        return Measurement(Outcome(None, obstacle=str(error)), 0)
    other = form.model_copy(update={"command": metric.baseline or form.command})

    def through(way: Backend, rounds: Sequence[int]) -> Measurement:
        run_baseline = partial(run, other, elsewhere, way) if metric.baseline else None
        return compare(metric, partial(run, form, runtime, way), run_baseline, rounds)

    with forks_for(bundle, form, backend, runtime) as forked:
        if spot_check:
            # A threshold may include the import of TVM, which forks skip.
            way = forked if forked and metric.baseline and can_fork(other.command) else backend
            return _spot_checked(bundle.failure, metric, through(way, [_RUNS_IN_A_SPOT_CHECK]), first.metric)
        is_worth_trying = can_fork(other.command) and not _is_within_threshold(metric, first.metric)
        rounds = EARLY_ROUNDS if metric.baseline else RANKED_ROUNDS[:1]
        quick = through(forked, rounds) if forked and is_worth_trying else None
    if quick and quick.failure and _holds_in_a_fresh_process(metric, quick, first.metric):
        return quick
    found = through(backend, ROUNDS)
    return replace(found, runs=found.runs + (quick.runs if quick else 0))


def _spot_checked(recorded: Failure, metric: Metric, found: Measurement, fresh: float | None) -> Measurement:
    if not (found.comparison and recorded.slowdown and recorded.slowdown.values):
        return found

    def ratios(values: Sequence[float], baseline: Sequence[float]) -> list[float]:
        pairs = product(values, baseline or [metric.threshold or 0.0])
        worse_first = (pair if metric.better == "lower" else pair[::-1] for pair in pairs)
        return [worse / better if better > 0 else math.inf for worse, better in worse_first]

    seen, least = ratios(found.values, found.baseline), 1 + metric.least_effect if found.baseline else 1
    halfway = math.sqrt(median(ratios(recorded.slowdown.values, recorded.slowdown.baseline_values)))
    comparison = replace(found.comparison, answer="same" if median(seen) < least else "cannot tell")
    if min(seen) >= max(halfway, least) and _holds_in_a_fresh_process(metric, found, fresh):
        comparison = replace(comparison, answer="slower")
    return replace(found, comparison=comparison)


def _is_within_threshold(metric: Metric, value: float | None) -> bool:
    if metric.threshold is None or value is None:
        return False
    return value <= metric.threshold if metric.better == "lower" else value >= metric.threshold


def _holds_in_a_fresh_process(metric: Metric, forked: Measurement, fresh: float | None) -> bool:
    """A number that includes the import of TVM is larger there, and the loss may be too small a part of it."""
    if not forked.baseline:
        return True
    costs = [median(forked.values), median(forked.baseline), fresh or median(forked.values)]
    slow, fast, whole = costs if metric.better == "lower" else [1 / cost for cost in costs]
    return slow - fast >= metric.least_effect * (whole - (slow - fast))
