"""Replay a bundle across releases, and narrow each change to two neighbouring ones."""

from collections.abc import Sequence
from pathlib import Path

from packaging.version import Version

from reprokit.bisect.job import BisectOptions, bisect
from reprokit.bundle import store
from reprokit.bundle.bisection import Bisection
from reprokit.bundle.model import Bundle, Replay
from reprokit.oracle.experiment import Evidence
from reprokit.progress import Progress, Update, within
from reprokit.replay.job import ReplayOptions, replay
from reprokit.runtime.releases import find_release, list_releases
from reprokit.triage.status import Status, changes, status_of


def _default_releases(bundle: Bundle) -> list[str]:
    finals = [release.version for release in list_releases() if not Version(release.version).is_prerelease]
    last_of_series = {Version(version).release[:2]: version for version in finals}
    own = find_release(bundle.environment.tvm.version or "")
    return list(dict.fromkeys([*([own.version] if own else []), *reversed(last_of_series.values())]))


class Releases:
    """`believe` takes the results that the bundle holds for true, which is only for a bundle made here."""

    def __init__(self, path: Path, where: ReplayOptions, progress: Progress, *, believe: bool) -> None:
        self._path, self._where, self._progress, self._bundle = path, where, progress, store.load(path)
        self._earlier_replays = self._bundle.replays if believe else []
        self._earlier_bisections = self._bundle.bisections if believe else []
        self._replays: list[Replay] = []
        self._evidence: list[Evidence] = []

    def replay(self, tvm: Sequence[str]) -> None:
        words = [
            word.strip() for given in tvm for word in ([given] if Path(given).exists() else given.split(","))
        ]
        if "all" in words and not self._where.repository:
            words = [*(release.version for release in list_releases()), *(w for w in words if w != "all")]
        words = words or _default_releases(self._bundle)
        known = {
            each.tvm: each
            for each in self._earlier_replays
            if each.verdict != "unavailable" and not each.commit
        }
        results = [known[word] for word in words if word in known]
        for each in results:
            self._progress(Update(f"{each.verdict} (from the earlier run)", "Replay", each.tvm, done=True))
        if lacking := [word for word in words if word not in known]:
            results += replay(self._path, lacking, self._where, self._progress, evidence=self._evidence)
        versions = {each.tvm: version for each in results if not each.commit and (version := each.order)}
        self._replays = sorted((r for r in results if r.tvm in versions), key=lambda r: versions[r.tvm])

    def status(self) -> Status:
        if not self._replays:
            return Status("unknown", detail="no release was tried")
        found = [self._narrow(f"{old.tvm}..{new.tvm}") for old, new in changes(self._replays)]
        status = status_of(self._replays, found)
        if found:
            self._progress(Update(str(status), "Bisect", done=True))
        return status

    def _narrow(self, ends: str) -> Bisection:
        for earlier in self._earlier_bisections:
            if earlier.range == ends and any(earlier.precision) and not earlier.unanswered_releases:
                return earlier
        where = self._where
        options = BisectOptions(
            releases_only=True,
            backend=where.backend,
            image=where.image,
            trust=where.trust,
            replayed=tuple(self._replays),
            evidence=tuple(self._evidence),
        )
        return bisect(self._path, ends, options, within("Bisect", self._progress))
