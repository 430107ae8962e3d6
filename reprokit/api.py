"""The Python API: what the commands do, as functions. Each imports its job only when it is called.

Errors are `reprokit.errors.ReprokitError`. `progress` takes a function of one string, such as `print`.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from reprokit.capture.request import CaptureOptions
from reprokit.options import BisectKeywords, CaptureKeywords, ExtractKeywords, PlaceKeywords, ReplayKeywords
from reprokit.progress import Progress, silent

if TYPE_CHECKING:
    from reprokit.bundle.bisection import Bisection
    from reprokit.bundle.environment import Environment
    from reprokit.bundle.explanation import RegressionTest
    from reprokit.bundle.model import Bundle, Replay
    from reprokit.capture.recording import Captured
    from reprokit.explain.check_fix import Checked
    from reprokit.replay.extraction import Extracted
    from reprokit.report.issue import Issue

__all__ = [
    "bisect",
    "capture",
    "check_fix",
    "environment",
    "explain",
    "extract",
    "extract_test",
    "issue",
    "load",
    "replay",
    "shrink",
]

_DEFAULT = "repro.yaml"


def environment(python: str | Path | None = None) -> Environment:
    """What `reprokit env` prints."""
    from reprokit.capture.environment import describe_environment

    return describe_environment(python)


def capture(
    command: str | Path | Sequence[str],
    path: str | Path = _DEFAULT,
    *,
    shrink: bool = True,
    budget: float | None = None,
    params: Sequence[str] = (),
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[CaptureKeywords],
) -> Captured:
    """Run a script, or a list of words, in the current folder. `.bundle` is None if nothing failed.

    `options` are the fields of `CaptureOptions`, such as `python`, `timeout` and `fail_on`.
    """
    from reprokit.capture import job
    from reprokit.execute.session import session
    from reprokit.files import BundleFile, NewBundle

    words = [str(command)] if isinstance(command, str | Path) else [str(word) for word in command]
    target, chosen = NewBundle(Path(path), overwrite=overwrite), CaptureOptions(**options)
    with session():
        captured = job.capture(words, chosen, target.keep, progress)
        captured.notes[:0] = target.notes
        if captured.bundle is None:
            return captured
        file = BundleFile(Path(path), captured.bundle)
        if shrink:
            from reprokit.triage.reduce import reduce_capture

            reduce_capture(captured, file, budget, params, progress)
    from reprokit.capture.sharing import ask_about_data

    ask_about_data(file.bundle, file.save, chosen)
    captured.bundle = file.bundle
    return file.done(captured)


def load(path: str | Path = _DEFAULT) -> Bundle:
    """Read a bundle, and add what today's rules find in it. Nothing in it is run."""
    from reprokit.bundle import store
    from reprokit.diagnose.rules import with_current_findings

    return with_current_findings(store.load(Path(path)))


def extract(
    path: str | Path, folder: str | Path, *, progress: Progress = silent, **options: Unpack[ExtractKeywords]
) -> Extracted:
    """Write the bundle's files and kernels into `folder`."""
    from reprokit.replay import extraction

    return extraction.extract(load(path), Path(folder), progress=progress, **options)


def shrink(
    path: str | Path = _DEFAULT,
    *,
    budget: float | None = None,
    params: Sequence[str] = (),
    tvm: str | None = None,
    python: str | None = None,
    progress: Progress = silent,
    **options: Unpack[PlaceKeywords],
) -> Bundle:
    """Find the smallest form that still fails, and save it in the bundle."""
    from reprokit.files import BundleFile
    from reprokit.oracle.runtimes import RuntimeOptions
    from reprokit.triage.reduce import failing_place, reduce

    file, where = BundleFile(Path(path), trusting=options.get("trust", False)), RuntimeOptions(**options)
    with failing_place(file.bundle, where, progress, tvm, python) as (runtime, backend):
        reduce(
            file,
            budget=budget,
            params=params,
            runtime=runtime,
            backend=backend,
            progress=progress,
            strict=True,
            where=where,
        )
    return file.done(file.bundle)


def explain(
    path: str | Path = _DEFAULT,
    *,
    tvm: str | None = None,
    budget: float | None = None,
    progress: Progress = silent,
    **options: Unpack[PlaceKeywords],
) -> Bundle:
    """Find when it fails and where, write a test, and save them as the bundle's `.explanation`."""
    from reprokit.explain import job
    from reprokit.files import BundleFile
    from reprokit.oracle.runtimes import RuntimeOptions

    file, where = BundleFile(Path(path), trusting=options.get("trust", False)), RuntimeOptions(**options)
    return file.done(job.explain(file.bundle, file.save, where, progress, tvm=tvm, budget=budget))


def extract_test(
    path: str | Path,
    file: str | Path,
    *,
    overwrite: bool = False,
    progress: Progress = silent,
    **options: Unpack[PlaceKeywords],
) -> RegressionTest:
    """Write the bundle's pytest test to `file`. A bundle that has none yet is explained first."""
    from reprokit.replay.extraction import write_test

    explanation = load(path).explanation or explain(path, progress=progress, **options).explanation
    return write_test(explanation, Path(file), overwrite=overwrite)


def check_fix(
    fix: str | Path,
    path: str | Path = _DEFAULT,
    *,
    budget: float | None = None,
    progress: Progress = silent,
    **options: Unpack[PlaceKeywords],
) -> Checked:
    """`fix` is a patch file, a source folder, an interpreter, a branch or pull/N. The bundle is not changed."""
    from reprokit.explain import check_fix as job
    from reprokit.files import BundleFile
    from reprokit.oracle.runtimes import RuntimeOptions

    bundle = BundleFile(Path(path), trusting=options.get("trust", False)).bundle
    return job.check_fix(bundle, str(fix), RuntimeOptions(**options), progress, budget=budget)


def replay(
    path: str | Path = _DEFAULT,
    tvm: str | Sequence[str] = (),
    *,
    save: bool = True,
    progress: Progress = silent,
    **options: Unpack[ReplayKeywords],
) -> list[Replay]:
    """`options` are the fields of `ReplayOptions`, such as `backend`, `trust` and `pins`."""
    from reprokit.files import BundleFile
    from reprokit.replay import job

    file, words = (
        BundleFile(Path(path), trusting=options.get("trust", False)),
        [tvm] if isinstance(tvm, str) else tvm,
    )
    keep = file.save if save else None
    return file.done(job.replay(file.bundle, words, job.ReplayOptions(**options), progress, save=keep))


def bisect(
    ends: str | None = None,
    path: str | Path = _DEFAULT,
    *,
    progress: Progress = silent,
    **options: Unpack[BisectKeywords],
) -> Bisection:
    """Find what broke or fixed the bundle. With no `ends`, it looks for a range first."""
    from reprokit.bisect import job
    from reprokit.files import BundleFile
    from reprokit.runtime.settings import load_settings

    given: dict[str, Any] = {**options, "settings": options.get("settings") or load_settings(None)}
    file = BundleFile(Path(path), trusting=options.get("trust", False))
    return file.done(job.bisect(file.bundle, ends, job.BisectOptions(**given), progress, save=file.save))


def issue(
    path: str | Path = _DEFAULT,
    *,
    format: Literal["github", "forum"] = "github",
    template: str | Path | None = None,
) -> Issue:
    """Has `.title`, `.body`, `.advice` and `.links`."""
    from reprokit.report.issue import render_issue

    return render_issue(load(path), format=format, template=Path(template) if template else None)
