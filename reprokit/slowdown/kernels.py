"""The two controls that put a slowdown down to one kernel.

Timed by itself, the kernel must be slower than the baseline's. That does not yet show that the user's number
follows it, so the captured script is also measured with the kernel replaced.
"""

from dataclasses import dataclass
from math import sqrt
from statistics import median

from reprokit.bundle.causes import Shown
from reprokit.bundle.reproducer import Metric, Reproducer
from reprokit.bundle.timings import DeviceFunction, KernelVersion
from reprokit.execute.outcome import Outcome
from reprokit.execute.tools import resources_used
from reprokit.oracle.cause import Claim
from reprokit.oracle.measure import Measurement, compare
from reprokit.probe.kernel_code import KernelReplaced, LaunchShape
from reprokit.probe.settings import ProbeSettings
from reprokit.progress import Note
from reprokit.search.speed import ROUNDS
from reprokit.slowdown.benchmark import FAST, SLOW, benchmark, can_be_written, portable
from reprokit.slowdown.matching import Kernel, Pair
from reprokit.slowdown.sides import Side, Sides, trouble

_LEAST_SHARE_REGAINED = 0.6
"""Lower than the share that makes a suspect, because it is a ratio of two noisy measurements."""
_DESCRIBING = ProbeSettings(kernels=True, hooks={"kernel_code": {}})


@dataclass
class SlowKernel:
    shown: Shown
    reproducer: Reproducer
    alone: Measurement
    outcome: Outcome
    """A run of the reproducer that recorded its kernel."""
    versions: tuple[KernelVersion, KernelVersion]
    swapped: float | None
    passes_on_baseline: bool
    """The slow kernel's own script is fast on the baseline's TVM."""


def has_same_code(pair: Pair) -> bool:
    def described(side: dict[Kernel, float]) -> list[object]:
        return [
            (kernel.body, kernel.operands, calls, code and (code.target, code.context, code.pipeline))
            for kernel, calls in side.items()
            for code in [kernel.code]
        ]

    return all(kernel.code for kernel in pair.slow) and described(pair.slow) == described(pair.fast)


def blame_kernel(sides: Sides, pair: Pair, metric: Metric, ratio: float, *, fits: bool) -> SlowKernel | None:
    """`ratio` is how much worse the user's number is. `fits` says that this kernel's loss predicts it."""
    (kernel,) = pair.slow
    if not all(map(can_be_written, (*pair.slow, *pair.fast))):
        sides.notes.append(Note("slowdown.no_source", name=kernel.name))
        return None
    sides.say(Note("slowdown.timing_alone", name=kernel.name))
    slow, fast = benchmark(sides.slow.script, SLOW, pair.slow), benchmark(sides.slow.script, FAST, pair.fast)
    outcomes = sides.slow.run(slow, _DESCRIBING), sides.fast.run(fast, _DESCRIBING)
    if why := trouble(outcomes[0]) or trouble(outcomes[1]):
        sides.notes.append(Note("slowdown.cannot_run_alone", name=kernel.name, why=why))
        return None
    twin, alone = _time_alone(sides, slow, fast, pair, outcomes)
    claim = Claim("kernel", kernel.name, change="the baseline's kernel, timed by itself")
    if not (shown := sides.establish(claim, alone)):
        why = alone.summary or trouble(alone.last)
        sides.notes.append(Note("slowdown.not_slower_alone", name=kernel.name, why=why))
        return None
    sides.say(Note("slowdown.replacing", name=kernel.name))
    is_swap, replaced = _replace(sides, pair, metric)
    if replaced.comparison:
        regained = 1 - 1 / (replaced.comparison.ratio or float("inf"))
        # A kernel that does nothing also saves the time that the baseline's kernel takes.
        regained *= 1 if is_swap else 1 - median(alone.baseline) / median(alone.values)
        is_clear = replaced.comparison.answer == "slower" or (fits and replaced.comparison.answer != "same")
        fits = is_clear and regained >= _LEAST_SHARE_REGAINED * (1 - 1 / ratio)
    if not fits:
        sides.notes.append(Note("slowdown.not_the_difference", name=kernel.name))
        return None
    swapped = replaced.comparison.ratio if is_swap and replaced.failure and replaced.comparison else None
    versions = _version(sides.slow, pair.slow, outcomes[0]), _version(sides.fast, pair.fast, outcomes[1])
    reproducer = _reproducer(slow, twin, metric, alone)
    return SlowKernel(shown, reproducer, alone, outcomes[0], versions, swapped, twin is slow)


def _time_alone(
    sides: Sides, slow: Reproducer, fast: Reproducer, pair: Pair, first: tuple[Outcome, Outcome]
) -> tuple[Reproducer, Measurement]:
    """Also returns the script that the baseline ran. One script that follows the TVM is the better reproducer.

    `first` is a run of each script that has been made already.
    """

    def against(twin: Reproducer, ours: list[Outcome], theirs: list[Outcome]) -> Measurement:
        assert slow.metric
        return compare(
            slow.metric,
            lambda: ours.pop() if ours else sides.slow.run(slow),
            lambda: theirs.pop() if theirs else sides.fast.run(twin),
        )

    if not sides.share_a_runtime:
        there = sides.fast.run(slow).metric
        halfway = sum(kernel.seconds * calls for kernel, calls in pair.slow.items()) - pair.loss / 2
        if (
            there is not None
            and (there / 1e3 < halfway or has_same_code(pair))
            and (found := against(slow, [], [])).failure
        ):
            return slow, found
    return fast, against(fast, [first[0]], [first[1]])


def _replace(sides: Sides, pair: Pair, metric: Metric) -> tuple[bool, Measurement]:
    """The captured script against itself with the baseline's kernel, or else with one that does nothing."""
    ((kernel, calls),) = pair.slow.items()
    other = next(iter(pair.fast), kernel)
    assert kernel.code and other.code
    is_swap = (
        sides.share_a_runtime
        and list(pair.fast.values()) == [calls]
        and other.operands == kernel.operands
        and other.body != kernel.body
    )
    wanted = {"script": kernel.code.script, "instead": other.code.script if is_swap else None}

    def replaced() -> Outcome:
        outcome = sides.slow.run(probe={"hooks": {"kernel_code": {"replace": wanted}}})
        return outcome if outcome.events.all(KernelReplaced) else Outcome(None)

    return is_swap, compare(metric, sides.slow.run, replaced, ROUNDS[:-2])


def _reproducer(slow: Reproducer, twin: Reproducer, captured: Metric, alone: Measurement) -> Reproducer:
    assert slow.metric
    if not captured.baseline:
        ours, theirs = median(alone.values), median(alone.baseline)
        threshold = float(f"{sqrt(ours * theirs) or ours / 2:.3g}")
        return slow.model_copy(update={"metric": slow.metric.model_copy(update={"threshold": threshold})})
    where = captured.model_dump(include={"baseline_tvm", "baseline_python"})
    metric = slow.metric.model_copy(update={"baseline": twin.command, **where})
    return slow.model_copy(update={"metric": metric, "files": {**slow.files, **twin.files}})


def _version(side: Side, kernels: dict[Kernel, float], outcome: Outcome) -> KernelVersion:
    codes = [kernel.code for kernel in kernels if kernel.code]
    if not codes:
        return KernelVersion()
    cuda = [(built.sources["cuda"], built) for built in outcome.kernels if built.sources.get("cuda")]
    on_host = side.backend.container_python() is None
    used = {
        name: found
        for _, built in cuda
        if on_host
        for name, found in resources_used(built, side.runtime).items()
    }
    functions = []
    for shape in outcome.events.all(LaunchShape):
        grid, block = (
            [shape.extents.get(f"{kind}Idx.{axis}", "1") for axis in "xyz"] for kind in ("block", "thread")
        )
        functions.append(DeviceFunction(name=shape.name, grid=grid, block=block, **used.get(shape.name, {})))
    context = {**codes[0].context, **codes[0].context.get("config", {})}
    tuned = {code.tuning for code in codes}
    return KernelVersion(
        script="\n".join(code.script for code in codes) + "\n",
        target=str(portable(codes[0].target)),
        pass_config={name: str(value) for name, value in context.items() if name != "config"},
        sources={"cuda": "\n".join(source for source, _ in cuda)} if cuda else {},
        functions=functions,
        tuning="applied" if "applied" in tuned else "missing" if "missing" in tuned else None,
    )
