"""What runs have shown about the failure itself: whether it is flaky, and on which systems it shows."""

from reprokit.bundle.environment import System
from reprokit.bundle.failure import Flakiness
from reprokit.bundle.model import Bundle, Confirmation
from reprokit.failure.kinds import chance_of_being_flaky, policy
from reprokit.oracle.experiment import Evidence
from reprokit.oracle.systems import difference, recorded_system
from reprokit.search import repeats

# Before bundles had `confirmation`, this is how they recorded that their own copy never failed.
_NEVER_CONFIRMED = Flakiness(runs=22, failures=1)


class Observations:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.flakiness = bundle.flakiness
        self.confirmation = bundle.confirmation
        if self.confirmation is None and self.flakiness == _NEVER_CONFIRMED:
            self.confirmation = Confirmation()

    @property
    def is_flaky(self) -> bool:
        return self.flakiness is not None and self.flakiness.failures < self.flakiness.runs

    def add(self, evidence: Evidence) -> None:
        """Take in the runs of one of the bundle's own forms on one runtime."""
        if evidence.failures:
            systems = [evidence.system] if evidence.system else []
            self.confirmation = _merged(
                self.confirmation, Confirmation(failures=evidence.failures, systems=systems)
            )
        if evidence.failures and evidence.passes and not self.is_flaky:
            self.flakiness = Flakiness(runs=evidence.passes + evidence.failures, failures=evidence.failures)

    def lower_rate(self, rate: Flakiness) -> None:
        self.flakiness = _rarer(self.flakiness, rate)

    def _counts(self) -> tuple[int, int]:
        if self.flakiness and self.is_flaky:
            return self.flakiness.runs, self.flakiness.failures
        seen = (self.flakiness.runs if self.flakiness else 1) + (self.confirmation or Confirmation()).failures
        return seen, seen

    def _prior(self) -> float:
        """A measurement is made of many runs, and weighs its own noise."""
        failure = self._bundle.failure
        return 0.0 if policy(failure).is_measured else chance_of_being_flaky(failure)

    def passes_needed(self, confidence: float) -> int:
        if self.confirmation and not self.confirmation.failures:
            return 1  # The failure has never shown, so more passes would prove nothing.
        return repeats.passes_needed(*self._counts(), confidence, self._prior())

    def confidence(self, passes: int) -> float | None:
        chance = repeats.chance_of_missing(*self._counts(), passes, self._prior())
        return int((1 - chance) * 1e5) / 1e5 if chance else None

    def doubt_about_pass(self, system: System | None) -> str | None:
        known = self.confirmation
        if known and not known.failures:
            return (
                "nothing failed, but the bundle's own copy has never shown the failure; "
                "capture it again with --include or --env for what it lacks"
            )
        places = [recorded_system(self._bundle), *(known.systems if known else ())]
        differences = [difference(system or System(), place) for place in places]
        if all(differences):
            return f"nothing failed on {differences[0]}; a TVM that fails here too would settle it"
        return None

    def save_in(self, bundle: Bundle) -> None:
        """Stored passes that rest on too few runs for a rate that is now known are withdrawn."""
        before = bundle.flakiness
        bundle.flakiness = _rarer(before, self.flakiness) if self.is_flaky else before
        bundle.confirmation = _merged(bundle.confirmation, self.confirmation)
        if bundle.flakiness == before:
            return
        forms = 2 if bundle.shrink and bundle.shrink.original else 1
        needed = Observations(bundle).passes_needed(repeats.CONFIDENCE)
        for replay in bundle.replays:
            if replay.verdict == "passed" and replay.runs - forms + 1 < needed:
                replay.verdict, replay.confidence = "unavailable", None
                replay.detail = "it passed before the failure was known to be flaky; replay it again"


def _rarer(one: Flakiness | None, other: Flakiness | None) -> Flakiness | None:
    return min(filter(None, (one, other)), key=lambda rate: rate.failures / rate.runs, default=None)


def _merged(one: Confirmation | None, other: Confirmation | None) -> Confirmation | None:
    if one is None or other is None:
        return one or other
    systems = [*one.systems, *(system for system in other.systems if system not in one.systems)]
    return Confirmation(failures=max(one.failures, other.failures), systems=systems)
