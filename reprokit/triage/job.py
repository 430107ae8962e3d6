"""Take a script or a report all the way to an issue, or bring a queue of bundles up to date."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from pathlib import Path

from reprokit.bisect.job import bisect
from reprokit.bundle import store
from reprokit.bundle.model import Bundle
from reprokit.capture.request import CaptureOptions, is_runnable
from reprokit.capture.sharing import ask_about_data
from reprokit.compilers import known_compiler
from reprokit.diagnose.rules import with_current_findings
from reprokit.errors import InputError, MachineError, ReprokitError
from reprokit.execute.session import session
from reprokit.explain.job import explain
from reprokit.failure.kinds import policy
from reprokit.files import BundleFile, first_free, may_replace_issue, write_issue
from reprokit.oracle.pool import must_run_alone
from reprokit.progress import Alert, Note, Progress, silent
from reprokit.replay.job import ReplayOptions
from reprokit.report.issue import Issue, render_issue
from reprokit.runtime import trust
from reprokit.triage import reports, rerun
from reprokit.triage.duplicates import same_bug
from reprokit.triage.reduce import failing_place, reduce, reduce_capture
from reprokit.triage.releases import ReleaseComparison, Status, bisect_options

_REPORT = re.compile(r"(https?://|(www\.)?github\.com/).*|.*\.(md|markdown|txt)", re.IGNORECASE)
_USUAL = re.compile(r"repro(-\d+)?")
_BUNDLE_ENDINGS = (".yaml", ".yml", ".yaml.txt", ".yml.txt")


@dataclass(frozen=True)
class TriageOptions:
    capture: CaptureOptions = field(default_factory=CaptureOptions)
    replay: ReplayOptions = field(default_factory=ReplayOptions)
    tvm: Sequence[str] = ()
    """Default: the bundle's own release, and the last of each series."""
    budget: float | None = None
    """Seconds for shrinking. The default follows the script's own time."""
    arguments: Sequence[str] = ()
    """For the script, if there is only one."""
    bisect: bool = False
    """Go on from the releases to the commit."""
    explain: bool = True


@dataclass
class Triaged:
    input: str
    status: Status
    bundle_path: Path | None = None
    bundle: Bundle | None = None
    issue_path: Path | None = None
    issue: Issue | None = None
    duplicate_of: str | None = None
    notes: list[str] = field(default_factory=list)
    error: ReprokitError | None = None


def _triage_bundle(path: Path, options: TriageOptions, progress: Progress) -> Triaged:
    file = BundleFile(path, trusting=options.replay.trust)
    with session():
        releases = ReleaseComparison(file, options.replay, progress, reuse=False)
        releases.replay(options.tvm)
        status = reports.status_of_report(releases.status(), file.bundle)
    notes = _find_commit(file, status, options, progress)
    return file.done(Triaged(str(path), status, path, file.bundle, notes=notes))


def _triage_script(script: str, path: Path, options: TriageOptions, progress: Progress) -> Triaged:
    earlier = rerun.earlier_bundle(path)
    # The script has just run on this machine, so a container would protect nothing.
    where = options.replay
    if where.backend == "auto" and not (where.image or where.scheduler):
        options = replace(options, replay=replace(where, backend="venv"))
    with session():
        captured = rerun.capture_again([script, *options.arguments], path, earlier, options.capture, progress)
        if captured.bundle is None:
            doubted = Status("unknown", detail="it exited 0, but may not have passed")
            return Triaged(script, doubted if captured.in_doubt else Status("passed"), notes=captured.notes)

        file = BundleFile(path)
        # A model whose script does not run from the bundle can be replayed once it has been cut down.
        if captured.stands_alone is False:
            reduce_capture(captured, file, options.budget, (), progress, options.replay)

        def make_small() -> None:
            if captured.stands_alone is not False and not _is_shrunk(file.bundle):
                reduce_capture(captured, file, options.budget, (), progress, options.replay)

        status = _compare_shrink_and_explain(file, options, make_small, progress, reuse=True)
    ask_about_data(file.bundle, file.save, options.capture)
    return _write_up(Triaged(script, status, notes=captured.notes), file, options, progress)


def _triage_report(source: str, path: Path, options: TriageOptions, progress: Progress) -> Triaged:
    timeout = options.capture.timeout
    file, notes = reports.open_report(source, path, list(options.tvm), options.replay, timeout, progress)

    def make_small() -> None:
        replayed = file.bundle
        if any(replay.verdict == "reproduced" for replay in replayed.replays) and not _is_shrunk(replayed):
            with failing_place(replayed, options.replay, progress) as (runtime, backend):
                reduce(file, budget=options.budget, runtime=runtime, backend=backend, progress=progress)

    with session():
        status = _compare_shrink_and_explain(file, options, make_small, progress, reuse=False)
    status = reports.status_of_report(status, file.bundle)
    return _write_up(Triaged(source, status, notes=notes), file, options, progress)


def _compare_shrink_and_explain(
    file: BundleFile,
    options: TriageOptions,
    make_small: Callable[[], None],
    progress: Progress,
    *,
    reuse: bool,
) -> Status:
    releases = ReleaseComparison(file, options.replay, progress, reuse=reuse)

    def narrow() -> Status:
        try:
            return releases.status()
        except MachineError as error:
            return Status("unknown", detail=str(error))

    def shrink_and_explain() -> None:
        try:
            make_small()
        except ReprokitError as error:
            progress(Alert("triage.unshrunk", error=error))
        _explain(file, options, progress)

    # Replay comes first, so that shrinking can require a pass wherever the original passes.
    try:
        releases.replay(options.tvm)
    except MachineError as error:
        shrink_and_explain()
        return Status("unknown", detail=str(error))
    if must_run_alone(file.bundle):
        status = narrow()
        shrink_and_explain()
        return status
    # Narrowing mostly waits for installs and imports, so it runs meanwhile. Shrinking stays here, to get Ctrl-C.
    background = ThreadPoolExecutor(1)
    narrowing = background.submit(copy_context().run, narrow)
    background.shutdown(wait=False)
    shrink_and_explain()
    return narrowing.result()


def _explain(file: BundleFile, options: TriageOptions, progress: Progress) -> None:
    """An error here is only an alert, because the rest of the issue still holds."""
    bundle = file.bundle
    was_seen = not bundle.failure.partial or any(replay.verdict == "reproduced" for replay in bundle.replays)
    is_wanted = options.explain and not bundle.explanation and not policy(bundle.failure).is_measured
    if is_wanted and was_seen and known_compiler(bundle) and not bundle.environment.tvm.import_error:
        try:
            explain(bundle, file.save, options.replay, progress)
        except ReprokitError as error:
            progress(Alert("explain.skipped", error=error))


def _is_shrunk(bundle: Bundle) -> bool:
    """A script that was shrunk before any version passed is shrunk again, to check it on that version."""
    done, passes = bundle.shrink, any(replay.verdict == "passed" for replay in bundle.replays)
    return bool(done and done.finished and (done.passes_on or not passes))


def _find_commit(file: BundleFile, status: Status, options: TriageOptions, progress: Progress) -> list[str]:
    """Returns notes for the user. An error here is only a note, because the releases' results still hold."""
    if not options.bisect or status.state == "follows a dependency":
        return []
    bundle = file.bundle
    if trust.is_trusted(bundle) and any(found.culprit for found in bundle.bisections):
        return []
    try:
        bisect(
            bundle,
            None,
            replace(bisect_options(options.replay), just_narrowed=True),
            progress,
            save=file.save,
        )
    except ReprokitError as error:
        return [f"No commit was found: {error}"]
    return []


def _write_up(result: Triaged, file: BundleFile, options: TriageOptions, progress: Progress) -> Triaged:
    notes = _find_commit(file, result.status, options, progress)
    bundle, path = with_current_findings(file.bundle), file.path
    issue = render_issue(bundle)
    stem = path.stem.replace("repro", "issue") if _USUAL.fullmatch(path.stem) else path.stem
    is_report = path.with_name(f"{stem}.md").resolve() == Path(result.input).resolve()
    usual = path.with_name(f"{stem}-triaged.md" if is_report else f"{stem}.md")

    def is_free(name: Path) -> bool:
        """The issue must not take the place of the report that it was made from."""
        return may_replace_issue(name, issue.body) and name.resolve() != Path(result.input).resolve()

    issue_path = first_free(usual, is_free)
    write_issue(issue_path, issue.body)
    notes += [Note("triage.issue_left_alone", name=usual.name)] if issue_path != usual else []
    done = replace(result, bundle_path=path, bundle=bundle, issue_path=issue_path, issue=issue)
    return file.done(replace(done, notes=[*result.notes, *notes]))


def _expand(inputs: Sequence[str | Path]) -> list[str]:
    words = []
    for given in inputs:
        if not (folder := Path(given)).is_dir():
            words.append(str(given))
        elif found := sorted(path for path in folder.rglob("*") if _is_bundle_in(path, folder)):
            words += map(str, found)
        else:
            raise InputError(f"there is no .yaml bundle in {given}")
    return list(dict.fromkeys(words))


def _is_bundle_in(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.name.lower().endswith(_BUNDLE_ENDINGS) and not hidden and path.is_file()


def _mark_duplicates(results: Sequence[Triaged]) -> None:
    firsts: list[tuple[str, Bundle]] = []
    for result in results:
        if bundle := result.bundle:
            result.duplicate_of = next((path for path, other in firsts if same_bug(other, bundle)), None)
            if not result.duplicate_of:
                firsts.append((result.input, bundle))


def _bundle_path(word: str | None, taken: set[Path]) -> Path:
    """Each of several inputs gets its own name, and none gets that of a file of the user's."""
    stem = re.sub(r"[^\w-]+", "_", Path(word.partition("::")[0]).stem) if word else "repro"
    taken.add(
        path := first_free(Path(f"{stem}.yaml"), lambda name: name not in taken and store.may_replace(name))
    )
    return path


def triage(
    inputs: Sequence[str | Path],
    options: TriageOptions | None = None,
    progress: Progress = silent,
    after_each: Callable[[], None] = lambda: None,
) -> list[Triaged]:
    """A single script or report leaves `repro.yaml` and `issue.md` here; each of several, NAME.yaml and NAME.md."""
    options, words, results = options or TriageOptions(), _expand(inputs), []
    if options.arguments and not (len(words) == 1 and is_runnable(words[0])):
        raise InputError("the arguments after -- are for a script, so name just one script before it")
    taken = set(map(Path, words))
    for number, word in enumerate(words, 1):
        if len(words) > 1:
            progress(f"[{number}/{len(words)}] {word}")
        is_report = _REPORT.fullmatch(word) and not word.lower().endswith(_BUNDLE_ENDINGS)
        try:
            if is_runnable(word) or is_report:
                path = _bundle_path(word if len(words) > 1 else None, taken)
                job = _triage_script if is_runnable(word) else _triage_report
                results.append(job(word, path, options, progress))
            else:
                results.append(_triage_bundle(Path(word), options, progress))
        except ReprokitError as error:
            results.append(Triaged(word, Status("error", detail=str(error)), error=error))
        after_each()
    _mark_duplicates(results)
    return results
