"""Take a script all the way to an issue, or bring a queue of bundles up to date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from reprokit.bisect.job import BisectOptions, bisect
from reprokit.bundle import atomic, store
from reprokit.bundle.model import Bundle
from reprokit.bundle.versions import parse_version
from reprokit.capture.job import capture
from reprokit.capture.request import CaptureOptions
from reprokit.diagnose.rules import with_current_findings
from reprokit.errors import InputError, MachineError, ReprokitError
from reprokit.failure.kinds import policy
from reprokit.failure.signature import same_failure
from reprokit.oracle.experiment import Evidence
from reprokit.progress import Progress, silent
from reprokit.replay.job import ReplayOptions, replay
from reprokit.report.issue import Issue, render_issue
from reprokit.runtime.releases import find_release, list_releases
from reprokit.shrink.job import shrink
from reprokit.triage.status import Status, changes, status_of

_BUNDLE_ENDINGS = (".yaml", ".yml", ".yaml.txt", ".yml.txt")


@dataclass(frozen=True)
class TriageOptions:
    capture: CaptureOptions = field(default_factory=CaptureOptions)
    replay: ReplayOptions = field(default_factory=ReplayOptions)
    tvm: Sequence[str] = ()
    """Default: the bundle's own release, and the last of each series."""
    budget: float = 20.0
    """Seconds for shrinking a script."""


@dataclass
class Triaged:
    input: Path
    status: Status
    bundle_path: Path | None = None
    bundle: Bundle | None = None
    issue_path: Path | None = None
    issue: Issue | None = None
    duplicate_of: Path | None = None
    notes: list[str] = field(default_factory=list)
    error: ReprokitError | None = None


def _default_releases(bundle: Bundle) -> list[str]:
    finals = [release.version for release in list_releases() if not Version(release.version).is_prerelease]
    last_of_series = {Version(version).release[:2]: version for version in finals}
    own = find_release(bundle.environment.tvm.version or "")
    return [*last_of_series.values(), *([own.version] if own else [])]


def _status_across_releases(path: Path, options: TriageOptions, progress: Progress) -> Status:
    evidence: list[Evidence] = []
    words = options.tvm or _default_releases(store.load(path))
    results = replay(path, words, options.replay, progress, evidence=evidence)
    versions = {result.tvm: version for result in results if (version := parse_version(result.tvm))}
    replays = sorted((result for result in results if result.tvm in versions), key=lambda r: versions[r.tvm])
    if not replays:
        return Status("unknown", detail="no release was tried")
    where = options.replay
    narrowing = BisectOptions(
        releases_only=True,
        backend=where.backend,
        image=where.image,
        trust=where.trust,
        replayed=tuple(replays),
        evidence=tuple(evidence),
    )
    found = [bisect(path, f"{old.tvm}..{new.tvm}", narrowing, progress) for old, new in changes(replays)]
    return status_of(replays, found)


def _triage_bundle(path: Path, options: TriageOptions, progress: Progress) -> Triaged:
    status = _status_across_releases(path, options, progress)
    return Triaged(path, status, path, store.load(path))


def _triage_script(
    script: Path, path: Path, issue_path: Path, options: TriageOptions, progress: Progress
) -> Triaged:
    captured = capture([str(script)], path, options.capture, progress)
    if captured.bundle is None:
        return Triaged(script, Status("passed"), notes=captured.notes)
    # Before shrinking, so that the smallest form can be held to pass where the original does.
    try:
        status = _status_across_releases(path, options, progress)
    except MachineError as error:
        status = Status("unknown", detail=str(error))
    if captured.stands_alone is not False:
        shrink(path, budget=options.budget, runtime=captured.runtime, progress=progress)
    bundle = with_current_findings(store.load(path))
    issue = render_issue(bundle)
    if kept := atomic.write_keeping_earlier(issue_path, issue.body):
        captured.notes.append(f"The earlier {issue_path.name} is now {kept.name}.")
    return Triaged(script, status, path, bundle, issue_path, issue, notes=captured.notes)


def _expand(inputs: Sequence[Path]) -> list[Path]:
    paths = []
    for given in inputs:
        if not given.is_dir():
            paths.append(given)
        elif found := sorted(path for path in given.rglob("*") if _is_bundle_in(path, given)):
            paths += found
        else:
            raise InputError(f"there is no .yaml bundle in {given}")
    return list(dict.fromkeys(paths))


def _is_bundle_in(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.name.lower().endswith(_BUNDLE_ENDINGS) and not hidden and path.is_file()


def _mark_duplicates(results: Sequence[Triaged]) -> None:
    firsts: list[tuple[Path, Bundle]] = []
    for result in results:
        if bundle := result.bundle:
            result.duplicate_of = next((path for path, other in firsts if _same_bug(other, bundle)), None)
            firsts += [] if result.duplicate_of else [(result.input, bundle)]


def _same_bug(a: Bundle, b: Bundle) -> bool:
    """Two strangers' scripts share no line, so a failure that only a line identifies must share more."""
    if policy(a.failure).known_by_message and a.failure.message:
        return same_failure(a.failure, b.failure) or same_failure(b.failure, a.failure)

    def shapeless(bundle: Bundle) -> list[list[str]]:
        form = (bundle.shrink and bundle.shrink.original) or bundle.reproducer
        return sorted(re.findall(r"[A-Za-z_]+", text) for text in form.files.values())

    in_tvm = a.failure.kind == "crash" and any(frame.origin == "tvm" for frame in a.failure.frames)
    return same_failure(a.failure, b.failure) and (in_tvm or shapeless(a) == shapeless(b))


def triage(
    inputs: Sequence[Path], options: TriageOptions | None = None, progress: Progress = silent
) -> list[Triaged]:
    """A single script leaves `repro.yaml` and `issue.md` here; each of several, NAME.yaml and NAME.md."""
    options, paths, results = options or TriageOptions(), _expand(inputs), []
    for number, path in enumerate(paths, 1):
        if len(paths) > 1:
            progress(f"[{number}/{len(paths)}] {path}")
        try:
            if path.suffix != ".py":
                results.append(_triage_bundle(path, options, progress))
            else:
                names = (
                    (f"{path.stem}.yaml", f"{path.stem}.md") if len(paths) > 1 else ("repro.yaml", "issue.md")
                )
                results.append(_triage_script(path, Path(names[0]), Path(names[1]), options, progress))
        except ReprokitError as error:
            results.append(Triaged(path, Status("error", detail=str(error)), error=error))
    _mark_duplicates(results)
    return results
