"""Tuning runs that found nothing."""

import re
from collections.abc import Iterator

from reprokit.bundle.model import Finding
from reprokit.diagnose.evidence import Case, line_of, quote

_NOTHING_VALID = r"Could not find any valid schedule|Trial #\d{1,9}: Error in (?:building|running)"
_INVALID_KERNEL = r"invalid gpu kernel|GPU constraint\(s\) violated"
_TUNER = r"(?i)\bautotvm\b|meta_schedule|auto_scheduler|MeasureResult|LocalRunner|RPCRunner"


def no_valid_schedule(case: Case) -> Iterator[Finding]:
    failure = case.bundle.failure
    match = case.find(_NOTHING_VALID)
    # One failed trial is normal; it tells of a failed run only when someone reported it as the failure.
    if match and match[0].startswith("Trial") and not failure.partial:
        match = None
    if failure.type != "TuningFailure" and not match:
        return
    if failure.errors:
        commonest = max(failure.errors, key=lambda error: error.count)
        evidence = quote(f"{commonest.count} x {commonest.message}")
    else:
        evidence = line_of(match) if match else quote(failure.message)
    over_limits = case.find(_INVALID_KERNEL)
    yield Finding(
        rule="no-valid-schedule",
        summary="Tuning found no valid schedule",
        evidence=evidence,
        cause=(
            "The candidates exceed the GPU's limits. " if over_limits else "No candidate could be measured. "
        )
        + "The tuner ends normally all the same, and the result can be slower than an untuned build.",
        advice="Check the target's thread and shared memory limits, and allow more trials: a handful may "
        "all be invalid."
        if over_limits
        else "Fix the most common error first, by building one failing candidate outside the tuner.",
    )


def random_indices(case: Case) -> Iterator[Finding]:
    tuning = case.bundle.failure.type == "TuningFailure" or case.find(f"{_TUNER}|{_NOTHING_VALID}")
    if not tuning or not case.device_fault:
        return
    code = case.source_text + "".join((kernel.script or "")[:20_000] for kernel in case.bundle.kernels[:8])
    indexing = re.search(r"(?i)scatter|gather|embedding|\btake\b|\bindices\b", code + case.error_text)
    if indexing or not code:
        subject = f" code that mentions {indexing[0]}" if indexing else ""
        yield Finding(
            rule="tuner-random-indices",
            summary="If the operator takes indices, the tuner filled them with random values",
            evidence=quote(f"while tuning{subject}: {case.device_fault}"),
            cause="Tuners measure on random inputs. An int32 tensor gets values near 1e9, which a correct "
            "kernel then uses as indices.",
            advice="Run the same kernel outside the tuner with valid indices; if it passes, give the runner "
            "its own input allocator.",
        )
