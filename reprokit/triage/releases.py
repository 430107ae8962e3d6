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
from reprokit.report.versions import changes
from reprokit.runtime.releases import find_release, list_releases
from reprokit.runtime.selection import words_of
from reprokit.runtime.settings import Settings
from reprokit.triage.status import Status, status_of, with_untried


def _final_releases() -> list[str]:
    return [release.version for release in list_releases() if not Version(release.version).is_prerelease]


def _default_releases(bundle: Bundle) -> list[str]:
    last_of_series = {Version(version).release[:2]: version for version in _final_releases()}
    own = find_release(bundle.environment.tvm.version or "")
    return [*([own.version] if own else []), *reversed(last_of_series.values())]


def bisect_options(where: ReplayOptions) -> BisectOptions:
    """For a bisection that runs and builds where the replays do."""
    return BisectOptions(
        repository=where.repository,
        backend=where.backend,
        image=where.image,
        trust=where.trust,
        scheduler=where.scheduler,
        settings=where.settings or Settings(),
        store=where.store,
    )


class ReleaseComparison:
    """With `reuse`, results that the bundle holds are not run again. That is only for a bundle made here."""

    def __init__(self, path: Path, where: ReplayOptions, progress: Progress, *, reuse: bool) -> None:
        self._path, self._where, self._progress, self._bundle = path, where, progress, store.load(path)
        self._earlier_replays = self._bundle.replays if reuse else []
        self._earlier_bisections = self._bundle.bisections if reuse else []
        self._replays: list[Replay] = []
        self._evidence: list[Evidence] = []

    def replay(self, tvm: Sequence[str]) -> None:
        words = words_of(tvm)
        if "all" in words and not self._where.repository:
            words = [*(release.version for release in list_releases()), *(w for w in words if w != "all")]
        words = list(dict.fromkeys(words or _default_releases(self._bundle)))
        # A branch may have moved since, and an interpreter may have another TVM by now.
        known = {
            each.tvm: each
            for each in self._earlier_replays
            if each.order and not each.commit and each.verdict != "unavailable"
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
        status = with_untried(
            status_of(self._replays, found),
            [each.tvm for each in self._replays],
            newest=next(reversed(_final_releases()), None),
            own=self._bundle.environment.tvm.version,
        )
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
