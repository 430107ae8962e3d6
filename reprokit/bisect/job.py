"""Bisect a range: by wheels as far as they go, then by commits."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from packaging.version import Version

from reprokit.bisect.commit_stage import CommitStage
from reprokit.bisect.ledger import Ledger
from reprokit.bisect.line_search import Expectation
from reprokit.bisect.releases import ReleaseSearch, Side, Unattributed, releases_within
from reprokit.bisect.runner import Setup
from reprokit.bisect.source import chance_of_regression
from reprokit.builder import history
from reprokit.builder.repository import Repository
from reprokit.builder.source import NoRepository, default_repository, has_wheels, open_repository
from reprokit.bundle import store
from reprokit.bundle.bisection import Bisection, Releases, direction_of
from reprokit.bundle.model import Bundle, Replay
from reprokit.errors import InputError, ReprokitError
from reprokit.execute import variables
from reprokit.oracle.backends import BackendName, choose_backend
from reprokit.oracle.experiment import Evidence
from reprokit.oracle.observations import Observations
from reprokit.oracle.oracle import Oracle
from reprokit.oracle.pool import Threads, Workers, must_run_alone, open_workers
from reprokit.oracle.recipes import needs_optimised_build, recipes_for
from reprokit.progress import Progress, silent
from reprokit.runtime import trust as trusted
from reprokit.runtime.housekeeping import prune
from reprokit.runtime.model import RuntimeUnavailable
from reprokit.runtime.releases import Release, find_release, require_release
from reprokit.runtime.settings import Settings, parse_size
from reprokit.runtime.wheels import companions


@dataclass(frozen=True)
class BisectOptions:
    repository: str | None = None
    releases_only: bool = False
    backend: BackendName = "auto"
    image: str | None = None
    trust: bool = False
    check_ends: bool = False
    workers: int = 1
    scheduler: str | None = None
    settings: Settings = field(default_factory=Settings)
    replayed: tuple[Replay, ...] = ()
    """Verdicts that the caller has just seen for itself, to steer the search among releases."""
    verify: bool = False
    evidence: tuple[Evidence, ...] = ()
    """Runs that the caller has just made, which count towards confirming a result."""


def bisect(
    path: Path, ends: str, options: BisectOptions | None = None, progress: Progress = silent
) -> Bisection:
    """Find what changed the bundle's behaviour between `ends`, as in `v0.20..v0.21`, and add that to it."""
    old, new = history.split_range(ends)
    bundle, options = store.load(path), options or BisectOptions()
    variables.check(bundle.reproducer.variables)
    companions(bundle)
    result = Bisection(range=f"{old}..{new}")
    # The host has the compilers and libraries that the user builds with.
    backend = choose_backend(
        bundle,
        options.backend,
        image=options.image,
        trust=options.trust,
        prefer_host=not options.releases_only,
        progress=progress,
    )
    ledger = Ledger(Oracle(bundle, backend), progress)
    for seen in options.evidence:
        ledger.oracle.absorb(seen)

    def save() -> None:
        ledger.write_into(result)
        try:
            store.update(path, partial(_record, result, ledger.oracle.observations), based_on=bundle)
        except ReprokitError as error:
            progress(f"Warning: this result is not saved: {error}")

    try:
        with ExitStack() as leases:
            finished = _Run(bundle, options, ledger, leases, result).search(old, new)
    except BaseException:
        if result.releases:  # What the wheels showed holds, whatever became of the builds.
            save()
        raise
    save()
    for journal in ledger.journals if finished else ():
        journal.discard()
    return result


def _record(result: Bisection, observations: Observations, bundle: Bundle) -> None:
    """A range's latest result stands, unless it says less than the one before."""
    observations.save_in(bundle)
    earlier = [found for found in bundle.bisections if found.range == result.range]
    best = max([result, *earlier], key=lambda found: found.precision)
    bundle.bisections = [*(found for found in bundle.bisections if found not in earlier), best]


class _Run:
    def __init__(
        self, bundle: Bundle, options: BisectOptions, ledger: Ledger, leases: ExitStack, result: Bisection
    ) -> None:
        self._bundle, self._options, self._ledger = bundle, options, ledger
        self._leases, self._result = leases, result
        self._trusted = options.trust or trusted.is_trusted(bundle)

    @cached_property
    def _repository(self) -> Repository:
        try:
            location = self._options.repository or default_repository(self._bundle, trusted=self._trusted)
        except NoRepository as error:
            raise NoRepository(f"{error}, or pass --releases-only") from None
        return open_repository(location, self._leases, self._ledger.progress)

    def search(self, old: str, new: str) -> bool:
        """Fill in the result. Returns False if a rerun could get further."""
        old, new = (require_release(end).version if end == "latest" else end for end in (old, new))
        first, last = history.as_version(old), history.as_version(new)
        swapped = bool(first and last and first > last)
        old, new = (new, old) if swapped else (old, new)
        if self._options.releases_only:
            self._search_releases_only(old, new)
            return True
        if not (first and last):
            old, new, swapped = self._in_order(old, new)
        if sides := self._narrow(self._releases_between(old, new)):
            return self._go_on_from_wheels(old, new, *sides)
        commits = [history.resolve(self._repository, end) for end in (old, new)]
        chance = chance_of_regression(self._bundle, self._repository, *commits, swapped=swapped)
        return self._search_commits(commits[0], commits[1], Expectation(chance))

    def _in_order(self, old: str, new: str) -> tuple[str, str, bool]:
        """Oldest first, and whether that is the other way round."""
        one, other = (history.resolve(self._repository, end) for end in (old, new))
        backwards = history.merge_base(self._repository, one, other) == other
        return (new, old, True) if backwards else (old, new, False)

    def _releases_between(self, old: str, new: str) -> list[Release]:
        if not (history.as_version(old) or history.as_version(new)) or not self._wheels_are_of(new):
            return []
        try:
            for end in (old, new):
                self._check_exists(end)
            return releases_within(self._version_near(old), self._version_near(new))
        except RuntimeUnavailable as error:
            self._ledger.progress(f"Going on without wheels: {error}")
            return []

    def _check_exists(self, end: str) -> None:
        """A mistyped version must not pass for the edge of the wheels that there are."""
        if not (version := history.as_version(end)) or find_release(end):
            return
        if self._options.repository:
            history.resolve(self._repository, end)
        elif releases_within(None, version) and not version.is_devrelease:
            require_release(end)

    def _wheels_are_of(self, end: str) -> bool:
        commit = self._options.repository and history.find_commit(self._repository, end)
        return not commit or has_wheels(self._repository, commit)

    def _version_near(self, end: str) -> Version:
        if version := history.as_version(end):
            return version
        tag = self._repository.maybe(
            "describe", "--tags", "--abbrev=0", history.resolve(self._repository, end)
        )
        return history.as_version(tag) or Version("0")

    def _search_releases_only(self, old: str, new: str) -> None:
        oldest, newest = history.as_version(old), history.as_version(new)
        if not (oldest and newest):
            raise InputError(f"--releases-only needs two versions, and {new if oldest else old!r} is not one")
        releases = releases_within(oldest, newest)
        require_release(new)
        if len(releases) < 2:
            require_release(old)
            raise InputError(f"both ends of {self._result.range} are the release {releases[0].version}")
        if not (sides := self._narrow(releases)):
            self._ledger.note("No release gave an answer.")
            return
        settled = self._settled_by_wheels(*sides, whole=self._spans(old, new, *sides))
        if not settled and not self._result.releases:
            first, last = (side.release.version for side in sides)
            self._ledger.note(
                f"Releases {first} to {last} agree; the rest of the range has no wheel that answers."
            )

    @cached_property
    def _wheels(self) -> ReleaseSearch:
        return ReleaseSearch(self._ledger, self._options.replayed)

    def _narrow(self, releases: list[Release]) -> tuple[Side, Side] | None:
        return self._wheels.narrow(releases) if releases else None

    @staticmethod
    def _spans(old: str, new: str, first: Side, last: Side) -> bool:
        return [history.as_version(end) for end in (old, new)] == [
            Version(s.release.version) for s in (first, last)
        ]

    def _settled_by_wheels(self, first: Side, last: Side, *, whole: bool) -> bool:
        """Whether commits have nothing to add: a package is to blame, or the whole range agrees."""
        result, differ = self._result, first.seen.answer != last.seen.answer
        try:
            if differ:
                result.direction = direction_of(bool(last.seen.answer))
                result.releases = Releases(before=first.release.version, after=last.release.version)
                between = releases_within(Version(first.release.version), Version(last.release.version))[1:-1]
                result.unanswered_releases = [release.version for release in between]
                found = self._wheels.behind_change(first, last)
            else:
                found = None if last.seen.answer else self._wheels.behind_passes(last)
        except Unattributed:
            result.direction, result.releases, result.unanswered_releases = None, None, []
            return True
        if found:
            result.dependency, result.direction = found[0], direction_of(found[1])
        elif whole and not differ:
            self._ledger.record_agreement(result, last.seen)
        return bool(found) or (whole and not differ)

    def _go_on_from_wheels(self, old: str, new: str, first: Side, last: Side) -> bool:
        if self._settled_by_wheels(first, last, whole=self._spans(old, new, first, last)):
            return True
        if first.seen.answer != last.seen.answer:
            self._ledger.progress(
                f"The change lies between {first.release.version} and {last.release.version}"
            )
            expectation = Expectation(float(bool(last.seen.answer)), ends_differ=True)
            return self._search_commits(self._commit_of(first), self._commit_of(last), expectation)
        # The wheels agree, so any change is beyond them, on whichever side the range goes on.
        if history.as_version(new) == Version(last.release.version):
            ends, chance = (
                (history.resolve(self._repository, old), self._commit_of(first)),
                float(bool(first.seen.answer)),
            )
        elif history.as_version(old) == Version(first.release.version):
            ends, chance = (
                (self._commit_of(last), history.resolve(self._repository, new)),
                float(not last.seen.answer),
            )
        else:
            ends, chance = (
                (history.resolve(self._repository, old), history.resolve(self._repository, new)),
                0.5,
            )
        return self._search_commits(*ends, Expectation(chance))

    def _commit_of(self, side: Side) -> str:
        if side.commit and (commit := history.find_commit(self._repository, side.commit)):
            return commit
        commit = history.resolve(self._repository, side.release.version)
        if side.commit:
            self._ledger.note(
                f"The {side.release.version} wheel was built from {side.commit}, which the repository lacks; "
                f"its tag, {commit[:10]}, was used instead."
            )
        return commit

    def _workers(self) -> Workers:
        if self._options.scheduler:
            return self._leases.enter_context(open_workers(self._bundle, self._options.scheduler))
        # One build already uses every core, so several at once are for those who ask.
        return Threads(1 if must_run_alone(self._bundle) else self._options.workers)

    def _search_commits(self, old: str, new: str, expectation: Expectation) -> bool:
        options, repository = self._options, self._repository
        if old == new:
            raise InputError(f"both ends of {self._result.range} are the commit {old[:10]}")
        recipes, notes = recipes_for(self._bundle, options.settings.build, trusted=self._trusted)
        self._ledger.note(*notes)
        if needs_optimised_build(self._bundle):
            self._ledger.progress("The failure depends on TVM's own speed, so builds are optimised, and slow")
        in_container, cache_bytes = (
            self._ledger.oracle.backend.name == "docker",
            parse_size(options.settings.cache.max_size),
        )
        setup = Setup(
            self._bundle,
            repository.location,
            recipes[0],
            in_container,
            options.image,
            self._trusted,
            cache_bytes,
        )
        stage = CommitStage(setup, repository, self._workers(), self._ledger, self._leases)
        expectation = replace(expectation, check_ends=options.check_ends)
        stage.run(
            history.line_between(repository, old, new),
            recipes,
            expectation,
            self._result,
            verify=options.verify,
        )
        prune(cache_bytes)
        return stage.finished
