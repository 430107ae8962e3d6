"""The only source of claims that one thing causes the failure: a release, a commit, a package, a pass, an operator."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

from reprokit.bundle.causes import CauseKind, Shown, Side
from reprokit.bundle.failure import Failure
from reprokit.bundle.redaction import remove_homes
from reprokit.failure.kinds import is_repeatable, policy
from reprokit.oracle.experiment import Controls, Evidence, Experiment
from reprokit.oracle.observations import difference
from reprokit.oracle.oracle import RUNS_TO_MEASURE_RATE, Oracle
from reprokit.oracle.pool import side_by_side
from reprokit.search.repeats import CONFIDENCE, passes_needed

_CONFIDENCE_OF_A_SIDE = 0.9999
"""Stricter than what is reported, because a search meets many passes and any of them may be luck."""


@dataclass(frozen=True)
class Claim:
    kind: CauseKind
    name: str
    varied: Collection[str] = ()
    """The packages in which the two sides are meant to differ."""
    change: str | None = None
    """What is done to the twin, unless it is another runtime."""
    too_early: Collection[str] = ()
    """Verdicts that stand in for the twin's pass, on a commit from before the feature that fails."""


@dataclass(frozen=True)
class Confounded:
    """The sides come out differently, but they also differ in these, any of which could be the cause."""

    by: list[str]


@dataclass(frozen=True)
class NotShown:
    """The sides did not come out differently, or not often enough."""

    failing: Evidence
    twin: Evidence


def confirming(failure: Failure, controls: Controls | None = None) -> Controls:
    """The one policy for repeats, for each of the two sides of a cause."""
    runs = 2 if policy(failure).goes_by_clock else 3 if is_repeatable(failure) else 5
    return replace(controls or Controls(), runs=runs, confidence=_CONFIDENCE_OF_A_SIDE, shrunk_only=False)


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """The packages whose versions differ, and those that only one side has."""
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))


def _also_differing(one: Evidence, other: Evidence, varied: Collection[str]) -> list[str]:
    found = [name for name in differing(one.packages, other.packages) if name not in varied]
    found += (
        ["the kind of build"] if len({side.build and side.build.kind for side in (one, other)}) > 1 else []
    )
    return found + (
        ["the system"] if one.system and other.system and difference(one.system, other.system) else []
    )


def _side(seen: Evidence, change: str | None = None) -> Side:
    return Side(
        runtime=remove_homes(seen.runtime),
        change=change,
        verdict="passed" if seen.answer is False else seen.verdict,
        runs=seen.passes + seen.failures,
        failures=seen.failures,
        packages=seen.packages,
    )


def establish(
    oracle: Oracle, claim: Claim, failing: Experiment | Evidence, twin: Experiment | Evidence
) -> Shown | Confounded | NotShown:
    """An experiment is run as often as `confirming` says. Evidence from elsewhere must have been run as often."""
    least = confirming(oracle.bundle.failure).runs

    def ask(side: Experiment | Evidence, runs: int = 1) -> Evidence:
        if isinstance(side, Evidence):
            return side
        controls = confirming(oracle.bundle.failure, side.controls)
        return oracle.ask(replace(side, controls=replace(controls, runs=max(controls.runs, runs))))

    are_both_to_run = isinstance(failing, Experiment) and isinstance(twin, Experiment)
    if are_both_to_run and oracle.width > 1 and not policy(oracle.bundle.failure).goes_by_clock:
        side_by_side([partial(ask, failing), partial(ask, twin)])
    # The failing side goes first, since it shows how flaky the failure is.
    bad, good = ask(failing), ask(twin)
    # The oracle allows for flakiness only in the bundle's own script, not in a variation.
    if bad.failures and bad.passes and good.answer is False and not oracle.observations.is_flaky:
        bad = ask(failing, RUNS_TO_MEASURE_RATE)
        good = ask(twin, passes_needed(bad.passes + bad.failures, bad.failures))
    passes = good.verdict in claim.too_early or (good.answer is False and good.passes >= least)
    if not (bad.answer and bad.passes + bad.failures >= least and passes):
        return NotShown(bad, good)
    if others := _also_differing(bad, good, claim.varied):
        return Confounded(others)
    confidence = good.confidence and min(good.confidence, CONFIDENCE)
    return Shown(
        kind=claim.kind,
        name=claim.name,
        failing=_side(bad),
        twin=_side(good, claim.change),
        confidence=confidence,
    )
