"""Narrows a range by released wheels, which cost seconds where a commit costs minutes."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import distributions
from itertools import pairwise
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from reprokit.bisect.dependencies import BlamedPackage, find_dependency, releases_between, with_other_versions
from reprokit.bisect.ledger import Ledger
from reprokit.bundle.causes import Shown
from reprokit.bundle.model import Replay
from reprokit.bundle.versions import FFI, TVM
from reprokit.compilers import compiler_of
from reprokit.oracle.cause import Claim, Confounded, NotShown, confirming, differing, establish
from reprokit.oracle.experiment import SEARCHING, Evidence, Experiment
from reprokit.progress import Note, duration
from reprokit.runtime.companions import companions
from reprokit.runtime.model import Runtime, RuntimeUnavailable
from reprokit.runtime.packages import site_packages
from reprokit.runtime.releases import Release, list_releases
from reprokit.runtime.wheels import is_own_version, wheel_runtime
from reprokit.search.bisection import Search, finish

_MOST_VERSIONS_BETWEEN = 4


def versions_of(package: str) -> list[str]:
    try:
        return [release.version for release in list_releases(package)]
    except RuntimeUnavailable:
        return []


@dataclass(frozen=True)
class Side:
    """A release, and what it did."""

    release: Release
    seen: Evidence
    commit: str | None
    """What the wheel says that it was built from."""


class ReleaseSearch:
    def __init__(self, ledger: Ledger, replayed: Sequence[Replay] = ()) -> None:
        self._oracle, self._ledger, self._bundle = ledger.oracle, ledger, ledger.oracle.bundle
        self._replayed = {replay.tvm: replay for replay in replayed if not replay.commit}
        self._distribution = compiler_of(self._bundle).distribution
        self._commits: dict[str, str | None] = {}
        self._requirements: dict[str, list[Requirement]] = {}

    def _ask(
        self,
        release: Release,
        pins: Mapping[str, str] | None = None,
        *,
        own_ffi: bool = True,
        confirm: bool = False,
    ) -> Evidence:
        started, python = time.monotonic(), self._oracle.backend.container_python()
        if not (pins or confirm) and own_ffi and (replay := self._replayed.get(release.version)):
            seen = Evidence(
                verdict=replay.verdict, detail=replay.detail, packages=replay.packages, runs=replay.runs
            )
            return self._record(release, seen, "just replayed")
        if pins and not self._accepts(release, pins):
            return Evidence(verdict="unavailable")
        try:
            runtime = wheel_runtime(
                release,
                self._bundle,
                container_python=python,
                pins=pins,
                own_ffi=own_ffi,
                progress=self._ledger.progress,
            )
            self._commits[release.version] = _commit_of(runtime)
            self._requirements[release.version] = _requirements_of(runtime, release.distribution)
            controls = confirming(self._bundle.failure) if confirm else SEARCHING
            seen = self._oracle.ask(Experiment(None, runtime, controls))
        except RuntimeUnavailable as error:
            seen = Evidence(verdict="unavailable", detail=str(error))
        # That our own mix of packages does not install or import is no news to the user.
        if pins and seen.verdict == "unavailable" and not seen.doubt:
            return seen
        return self._record(release, seen, f"wheel, {duration(time.monotonic() - started)}")

    def _accepts(self, release: Release, pins: Mapping[str, str]) -> bool:
        """From the wheel's own metadata, if it has been installed. The index takes seconds to say the same."""
        return all(
            each.specifier.contains(version, prereleases=True)
            for each in self._requirements.get(release.version, ())
            if not each.marker and (version := pins.get(canonicalize_name(each.name)))
        )

    def _record(self, release: Release, seen: Evidence, how: str) -> Evidence:
        label = release.version + (f" with {FFI} {seen.packages[FFI]}" if FFI in seen.packages else "")
        self._ledger.record((label, *sorted(seen.packages.items())), label, seen, how, release.version)
        return seen

    def _other_packages(self, seen: Evidence) -> dict[str, str]:
        return {name: version for name, version in seen.packages.items() if name != self._distribution}

    def side(self, release: Release) -> Side:
        return Side(release, self._ask(release), self._commits.get(release.version))

    def narrow(self, releases: Sequence[Release]) -> tuple[Side, Side] | None:
        """The two releases nearest a change, else the outermost two that agree. None if none answers."""
        answers: dict[int, Evidence] = {}

        def ask(position: int, confirm: bool = False) -> bool | None:
            answers[position] = self._ask(releases[position], confirm=confirm)
            return answers[position].answer

        if len(releases) == 1:
            known = [0] if ask(0, confirm=True) is not None else []
        else:
            search = Search(_days_of_work(releases))
            for end in (len(releases) - 1, 0):
                search.tell(end, ask(end))
            change = finish(search, ask, lambda position: ask(position, confirm=True))
            self._ledger.note_repeated_changes(search, [release.version for release in releases])
            known = [change.before, change.after] if change else search.known
        if not known:
            return None
        first, last = (
            Side(releases[at], answers[at], self._commits.get(releases[at].version))
            for at in (known[0], known[-1])
        )
        return first, last

    def explain_change(self, before: Side, after: Side) -> BlamedPackage | Shown | Confounded | NotShown:
        """Each release comes with its own packages, so both are run with one set before TVM is taken for the cause."""
        bad, good = (after, before) if after.seen.answer else (before, after)
        claim = Claim("release", after.release.version, varied=[after.release.distribution])
        found = establish(self._oracle, claim, bad.seen, good.seen)
        for pins in self._common_packages(bad, good) if isinstance(found, Confounded) else ():
            held = []
            for side in (bad, good):
                is_as_run = self._other_packages(side.seen) == pins
                held.append(side.seen if is_as_run else self._ask(side.release, pins, confirm=True))
                if held[-1].answer is None:
                    break
                passing, failing = (side.seen, held[-1]) if held[-1].answer else (held[-1], side.seen)
                if blamed := self._blame_package(side.release, passing, failing):
                    return blamed
            if len(held) == 2 and isinstance(alike := establish(self._oracle, claim, *held), Shown):
                return alike
        # The bundle's own release has not yet had the ffi of its date.
        if isinstance(found, Confounded) and is_own_version(self._bundle, bad.release.version):
            dated = self._ask(bad.release, own_ffi=False, confirm=True)
            if blamed := self._blame_package(bad.release, dated, bad.seen):
                return blamed
        return self._with_own_ffi(claim, bad, good, found) if isinstance(found, Confounded) else found

    def _with_own_ffi(self, claim: Claim, bad: Side, good: Side, found: Confounded) -> Shown | Confounded:
        """Two releases may share no ffi. It is a part of TVM, so each is then taken together with its own."""
        if FFI not in with_other_versions(bad.seen.packages, good.seen.packages):
            return found
        others, held = {**self._other_packages(bad.seen), **self._other_packages(good.seen)}, []
        for side in (bad, good):
            pins = {**others, FFI: side.seen.packages[FFI]}
            is_as_run = self._other_packages(side.seen) == pins
            held.append(side.seen if is_as_run else self._ask(side.release, pins, confirm=True))
        alike = establish(self._oracle, replace(claim, varied=[*claim.varied, FFI]), *held)
        return alike if isinstance(alike, Shown) else found

    def _common_packages(self, bad: Side, good: Side) -> Iterator[dict[str, str]]:
        """The passing release's versions, then the failing one's, then an ffi between the two that may suit both."""
        ours, theirs = self._other_packages(bad.seen), self._other_packages(good.seen)
        yield {**ours, **theirs}
        yield {**theirs, **ours}
        if FFI in with_other_versions(ours, theirs):
            between = releases_between(ours[FFI], theirs[FFI], versions_of(FFI))[1:-1]
            yield from ({**ours, **theirs, FFI: version} for version in between[:_MOST_VERSIONS_BETWEEN])

    def package_behind_pass(self, side: Side) -> BlamedPackage | None:
        """Whether a release that passes with the packages of its date fails with the bundle's."""
        recorded = {name: version for name, version in companions(self._bundle).items() if version}
        recorded.pop(self._distribution, None)
        exact = {name: recorded[name] for name in with_other_versions(recorded, side.seen.packages)}
        if not exact or not self._ask(side.release, exact).answer:
            return None
        # That answer may be the shrunk script's, which only steers a search.
        return self._blame_package(side.release, side.seen, self._ask(side.release, exact, confirm=True))

    def _blame_package(self, release: Release, good: Evidence, bad: Evidence) -> BlamedPackage | None:
        """None unless the release behaves both ways. Raises `Unattributed` if no one package explains that."""
        if good.answer is not False or not bad.answer:
            return None
        names = ", ".join(differing(good.packages, bad.packages))
        self._ledger.progress(Note("bisect.behaves_both_ways", release=release.version, names=names))
        found = find_dependency(
            self._oracle,
            self._other_packages(good),
            self._other_packages(bad),
            lambda pins: self._ask(release, pins).answer,
            versions_of,
            lambda pins: self._ask(release, pins, confirm=True),
        )
        self._ledger.note(Note("bisect.release_follows_packages", release=release.version, names=names))
        if not found:
            raise Unattributed
        return found


class Unattributed(Exception):
    """The change follows the packages, but no one of them could be singled out."""


def _days_of_work(releases: Sequence[Release]) -> list[float]:
    """Most changes come with a series' first wheel, and few between its release candidates."""
    dates = [datetime.fromisoformat(release.uploaded) for release in releases if release.uploaded]
    if len(dates) < len(releases):
        return [1.0] * len(releases)
    return [1.0, *(max((new - old).days, 1) for old, new in pairwise(dates))]


def _sites(runtime: Runtime) -> list[Path]:
    return [*([site_packages(runtime.python.parent.parent)] if runtime.python else []), *runtime.import_paths]


def _requirements_of(runtime: Runtime, name: str) -> list[Requirement]:
    installed = distributions(name=name, path=list(map(str, _sites(runtime))))
    return [Requirement(line) for each in installed for line in each.requires or ()]


def _commit_of(runtime: Runtime) -> str | None:
    """Read from the wheel's files. Nothing in it is run."""
    for module in (site / "tvm/_version.py" for site in _sites(runtime)):
        text = module.read_text(errors="replace") if module.is_file() else ""
        if found := re.search(r"""commit_id__ = .*?["']g?([0-9a-f]{7,40})["']""", text):
            return found[1]
    return None


def releases_within(oldest: Version | None, newest: Version | None, name: str = TVM) -> list[Release]:
    return [
        release
        for release in list_releases(name)
        if (oldest is None or oldest <= Version(release.version))
        and (newest is None or Version(release.version) <= newest)
    ]
