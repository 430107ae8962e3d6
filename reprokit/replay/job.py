"""Replay a bundle on releases and interpreters, and add the verdicts to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from reprokit.bundle import store
from reprokit.bundle.model import Bundle, Replay
from reprokit.bundle.redaction import redact
from reprokit.bundle.versions import FFI, parse_version
from reprokit.errors import ReprokitError
from reprokit.execute import variables
from reprokit.execute.local import LocalBackend
from reprokit.oracle.backends import BackendName, choose_backend
from reprokit.oracle.experiment import Controls, Evidence, Experiment
from reprokit.oracle.observations import Observations
from reprokit.oracle.oracle import Oracle
from reprokit.oracle.pool import open_workers
from reprokit.progress import Progress, silent
from reprokit.runtime import trust as trusted
from reprokit.runtime.model import Runtime, RuntimeUnavailable
from reprokit.runtime.selection import RuntimeChoice, choices_of, label_of, own_interpreter, runtime_for
from reprokit.runtime.wheels import companions, is_own_version
from reprokit.search.repeats import CONFIDENCE

_AFTER_RELEASES = Version("999!0")


@dataclass(frozen=True)
class ReplayOptions:
    backend: BackendName = "auto"
    image: str | None = None
    trust: bool = False
    pins: Mapping[str, str] = field(default_factory=dict)
    """Packages to install at these versions beside every release; an empty version means any."""
    confidence: float = CONFIDENCE
    time_limit: float | None = None
    scheduler: str | None = None


def _examine(oracle: Oracle, options: ReplayOptions, progress: Progress, choice: RuntimeChoice) -> Evidence:
    bundle = oracle.bundle
    progress(f"{label_of(choice)}: preparing")
    try:
        runtime = runtime_for(choice, bundle, oracle.backend.container_python(), options.pins)
    except RuntimeUnavailable as error:
        return Evidence(verdict="unavailable", detail=str(error))
    progress(f"{label_of(choice)}: running")
    controls = Controls(
        options.confidence,
        expected_to_fail=_has_failed_on(bundle, choice, runtime),
        time_limit=options.time_limit,
    )
    return oracle.ask(Experiment(None, runtime, controls))


def _examine_elsewhere(bundle: Bundle, options: ReplayOptions, choice: RuntimeChoice) -> tuple[Evidence, str]:
    """Runs on a cluster's worker, which finds its own backend."""
    backend = choose_backend(bundle, options.backend, image=options.image, trust=options.trust)
    return _examine(Oracle(bundle, backend), options, silent, choice).but(outcome=None), backend.name


def _has_failed_on(bundle: Bundle, choice: RuntimeChoice, runtime: Runtime) -> bool:
    if bundle.confirmation and not bundle.confirmation.failures:
        return False
    ffi, own_ffi = runtime.packages.get(FFI), bundle.environment.packages.get(FFI)
    is_own_wheel = ffi is not None and ffi == own_ffi and is_own_version(bundle, label_of(choice))
    failed = {(each.tvm, each.packages.get(FFI)) for each in bundle.replays if each.verdict == "reproduced"}
    is_own = not bundle.failure.partial and (is_own_wheel or choice == own_interpreter(bundle))
    return is_own or (label_of(choice), ffi) in failed


def _result(choice: RuntimeChoice, evidence: Evidence, backend: str) -> Replay:
    return Replay(
        tvm=label_of(choice),
        verdict=evidence.verdict,
        detail=redact(evidence.detail),
        version=evidence.tvm_version,
        backend=backend,
        packages=evidence.packages,
        adaptations=evidence.adaptations,
        notes=[redact(note) for note in evidence.notes],
        runs=evidence.runs,
        confidence=evidence.confidence,
        system=evidence.system,
    )


def _same_runtime(a: Replay, b: Replay) -> bool:
    """One that could not be installed, or did not import, says less about itself."""
    marks = zip((a.version, a.packages.get(FFI)), (b.version, b.packages.get(FFI)), strict=True)
    return a.tvm == b.tvm and all(None in pair or pair[0] == pair[1] for pair in marks)


def _record(result: Replay, observations: Observations, bundle: Bundle) -> None:
    """The latest result for a runtime stands, but a failure to run it erases nothing that was seen."""
    observations.save_in(bundle)
    earlier = [other for other in bundle.replays if _same_runtime(other, result)]
    if result.verdict == "unavailable" and any(other.verdict != "unavailable" for other in earlier):
        return
    kept = [other for other in bundle.replays if other not in earlier]
    bundle.replays = sorted([*kept, result], key=lambda other: parse_version(other.tvm) or _AFTER_RELEASES)


def replay(
    path: Path,
    tvm: Sequence[str] = (),
    options: ReplayOptions | None = None,
    progress: Progress = silent,
    *,
    save: bool = True,
    evidence: list[Evidence] | None = None,
) -> list[Replay]:
    """One result for each of `tvm`, in that order. Each is saved in the bundle as soon as it is known.

    `evidence` gains what the results rest on, so that a later step need not make those runs again.
    """
    options, bundle = options or ReplayOptions(), store.load(path)
    variables.check(bundle.reproducer.variables)
    companions(bundle)
    choices = choices_of(tvm, bundle)
    found: dict[RuntimeChoice, tuple[Evidence, str]] = {}
    with open_workers(bundle, options.scheduler) as workers:
        in_place = any(isinstance(choice, Path) for choice in choices)
        # Nothing runs on this machine when a cluster does the work, so any backend will do.
        backend = (
            LocalBackend()
            if workers.remote
            else choose_backend(
                bundle,
                options.backend,
                image=options.image,
                trust=options.trust,
                prefer_host=in_place,
                progress=progress,
            )
        )
        oracle = Oracle(bundle, backend)
        # Trust is this user's to give, and the workers do not have the record of it.
        vouched = replace(options, trust=options.trust or trusted.is_trusted(bundle))

        def here(choice: RuntimeChoice) -> tuple[Evidence, str]:
            return _examine(oracle, options, progress, choice), backend.name

        def keep(choice: RuntimeChoice, seen: Evidence, where: str) -> None:
            oracle.absorb(seen)
            found[choice] = seen, where
            progress(f"{label_of(choice)}: {seen.verdict} ({len(found)} of {len(choices)})")
            try:
                if save:
                    change = partial(_record, _result(choice, seen, where), oracle.observations)
                    store.update(path, change, based_on=bundle)
            except ReprokitError as error:
                progress(f"Warning: this result is not saved: {error}")

        pending = choices
        while pending:
            job = partial(_examine_elsewhere, oracle.bundle, vouched) if workers.remote else here
            for choice, (seen, where) in workers.each(job, pending):
                keep(choice, seen, where)
            # A later runtime may have shown that the failure is flaky, or that it shows on this system.
            needed = oracle.observations.passes_needed(options.confidence)
            pending = [c for c, (seen, _) in found.items() if seen.answer is False and seen.passes < needed]
        for choice, (seen, where) in list(found.items()):
            if (reviewed := oracle.review(seen)).verdict != seen.verdict:
                keep(choice, reviewed, where)
    if evidence is not None:
        evidence += [seen for seen, _ in found.values()]
    return [_result(choice, *found[choice]) for choice in choices]
