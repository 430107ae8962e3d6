"""What it takes to say that one thing causes the failure: a commit, a package, a pass or an operator."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from reprokit.bundle.failure import Failure
from reprokit.failure.kinds import is_repeatable, policy
from reprokit.oracle.experiment import Controls, Evidence, Experiment
from reprokit.oracle.oracle import RUNS_TO_MEASURE_RATE, Oracle
from reprokit.oracle.systems import difference
from reprokit.search.repeats import CONFIDENCE, passes_needed

_CONFIDENCE_OF_A_SIDE = 0.9999
"""Stricter than what is reported, because a search meets many passes and any of them may be luck."""


def confirming(failure: Failure, controls: Controls | None = None) -> Controls:
    """The controls for each of the two sides of a cause."""
    runs = 2 if policy(failure).goes_by_clock else 3 if is_repeatable(failure) else 5
    return replace(controls or Controls(), runs=runs, confidence=_CONFIDENCE_OF_A_SIDE, shrunk_only=False)


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """The packages whose versions differ, and those that only one side has."""
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))


@dataclass(frozen=True)
class Comparison:
    failing: Evidence
    passing: Evidence

    def unlike(self, varied_packages: Collection[str] = ()) -> list[str]:
        """Whatever else differed between the two sides, any of which could be the real cause."""
        one, other = self.failing, self.passing
        found = [name for name in differing(one.packages, other.packages) if name not in varied_packages]
        kinds = {side.build and side.build.kind for side in (one, other)}
        found += ["the kind of build"] if len(kinds) > 1 else []
        return found + (
            ["the system"] if one.system and other.system and difference(one.system, other.system) else []
        )

    @property
    def differs(self) -> bool:
        return self.failing.answer is True and self.passing.answer is False

    @property
    def shows_cause(self) -> bool:
        return self.differs and not self.unlike()

    @property
    def confidence(self) -> float | None:
        return self.passing.confidence and min(self.passing.confidence, CONFIDENCE)


def compare(oracle: Oracle, failing: Experiment, passing: Experiment) -> Comparison:
    """Run both sides several times. The failing one goes first, since it shows how flaky the failure is."""
    failure = oracle.bundle.failure

    def ask(side: Experiment, least_runs: int = 1) -> Evidence:
        controls = confirming(failure, side.controls)
        return oracle.ask(replace(side, controls=replace(controls, runs=max(controls.runs, least_runs))))

    first = Comparison(ask(failing), ask(passing))
    if not (first.differs and first.failing.passes) or oracle.observations.is_flaky:
        return first
    # The failing side is flaky. The oracle allows for that only in the bundle's own script, not in a variation.
    bad = ask(failing, RUNS_TO_MEASURE_RATE)
    return Comparison(bad, ask(passing, passes_needed(bad.passes + bad.failures, bad.failures)))
