"""Narrows a range by released wheels, which cost seconds where a commit costs minutes."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from packaging.version import Version

from reprokit.bisect.dependencies import find_dependency, with_other_versions
from reprokit.bisect.ledger import Ledger
from reprokit.bundle.bisection import Dependency
from reprokit.bundle.model import Replay
from reprokit.bundle.versions import FFI, TVM
from reprokit.oracle.cause import confirming, differing
from reprokit.oracle.experiment import SEARCHING, Evidence, Experiment
from reprokit.progress import duration
from reprokit.runtime.companions import companions
from reprokit.runtime.model import Runtime, RuntimeUnavailable
from reprokit.runtime.packages import site_packages
from reprokit.runtime.releases import Release, list_releases
from reprokit.runtime.wheels import is_own_version, wheel_runtime
from reprokit.search.bisection import Search, finish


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
        self._commits: dict[str, str | None] = {}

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
            controls = confirming(self._bundle.failure) if confirm else SEARCHING
            seen = self._oracle.ask(Experiment(None, runtime, controls))
        except RuntimeUnavailable as error:
            seen = Evidence(verdict="unavailable", detail=str(error))
        # That our own mix of packages does not install or import is no news to the user.
        if pins and seen.verdict == "unavailable" and not seen.doubt:
            return seen
        return self._record(release, seen, f"wheel, {duration(time.monotonic() - started)}")

    def _record(self, release: Release, seen: Evidence, how: str) -> Evidence:
        label = release.version + (f" with {FFI} {seen.packages[FFI]}" if FFI in seen.packages else "")
        self._ledger.record((label, *sorted(seen.packages.items())), label, seen, how, release.version)
        return seen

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
            search = Search([1.0] * len(releases))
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

    def package_behind_change(self, before: Side, after: Side) -> tuple[Dependency, bool] | None:
        """Whether the failing release passes once it has other packages, in which case TVM is not the cause."""
        bad, good = (after, before) if after.seen.answer else (before, after)
        others = {
            name: good.seen.packages[name]
            for name in with_other_versions(good.seen.packages, bad.seen.packages)
        }
        others.pop(TVM, None)
        if not others:
            return None
        swapped = self._ask(bad.release, {**_packages_beside_tvm(bad.seen), **others})
        # The other release's packages may not fit. The bundle's own release has not yet had the ffi of its date.
        if swapped.answer is None and is_own_version(self._bundle, bad.release.version):
            swapped = self._ask(bad.release, own_ffi=False)
        if swapped.answer is False:
            swapped = self._ask(bad.release, _packages_beside_tvm(swapped), confirm=True)
        return self._blame_package(bad.release, swapped, bad.seen)

    def package_behind_pass(self, side: Side) -> tuple[Dependency, bool] | None:
        """Whether a release that passes with the packages of its date fails with the bundle's."""
        recorded = {name: version for name, version in companions(self._bundle).items() if version}
        exact = {name: recorded[name] for name in with_other_versions(recorded, side.seen.packages)}
        if not exact or not self._ask(side.release, exact).answer:
            return None
        # That answer may be the shrunk script's, which only steers a search.
        return self._blame_package(side.release, side.seen, self._ask(side.release, exact, confirm=True))

    def _blame_package(
        self, release: Release, good: Evidence, bad: Evidence
    ) -> tuple[Dependency, bool] | None:
        """None unless the release behaves both ways. Raises `Unattributed` if no one package explains that."""
        if good.answer is not False or not bad.answer:
            return None
        names = ", ".join(differing(good.packages, bad.packages))
        self._ledger.progress(f"{release.version} behaves both ways, depending on {names}")
        found = find_dependency(
            _packages_beside_tvm(good),
            _packages_beside_tvm(bad),
            lambda pins: self._ask(release, pins).answer,
            versions_of,
            lambda pins: self._ask(release, pins, confirm=True).answer,
        )
        self._ledger.note(
            f"No TVM commit is to blame: {release.version} behaves both ways, depending on {names}."
        )
        if not found:
            raise Unattributed
        return found


class Unattributed(Exception):
    """The change follows the packages, but no one of them could be singled out."""


def _packages_beside_tvm(seen: Evidence) -> dict[str, str]:
    return {name: version for name, version in seen.packages.items() if name != TVM}


def _commit_of(runtime: Runtime) -> str | None:
    """Read from the wheel's files. Nothing in it is run."""
    sites = [site_packages(runtime.python.parent.parent)] if runtime.python else []
    for module in (site / "tvm/_version.py" for site in (*sites, *runtime.import_paths)):
        text = module.read_text(errors="replace") if module.is_file() else ""
        if found := re.search(r"""commit_id__ = .*?["']g?([0-9a-f]{7,40})["']""", text):
            return found[1]
    return None


def releases_within(oldest: Version | None, newest: Version | None) -> list[Release]:
    return [
        release
        for release in list_releases()
        if (oldest is None or oldest <= Version(release.version))
        and (newest is None or Version(release.version) <= newest)
    ]
