"""The Python API: what the commands do, as functions. Each imports its job only when it is called.

Errors are `reprokit.errors.ReprokitError`. `progress` takes a function of one string, such as `print`.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from reprokit.capture.request import CaptureOptions
from reprokit.options import BisectKeywords, CaptureKeywords, ExtractKeywords, ReplayKeywords, ShrinkKeywords
from reprokit.progress import Progress, silent

if TYPE_CHECKING:
    from reprokit.bundle.bisection import Bisection
    from reprokit.bundle.environment import Environment
    from reprokit.bundle.model import Bundle, Replay
    from reprokit.capture.recording import Captured
    from reprokit.replay.extraction import Extracted
    from reprokit.report.issue import Issue

__all__ = ["bisect", "capture", "environment", "extract", "issue", "load", "replay", "shrink"]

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
    progress: Progress = silent,
    **options: Unpack[CaptureKeywords],
) -> Captured:
    """Run a script, or a list of words, in the current folder. `.bundle` is None if nothing failed.

    `options` are the fields of `CaptureOptions`, such as `python`, `timeout` and `fail_on`.
    """
    from reprokit.capture import job
    from reprokit.execute.session import session

    words = [str(command)] if isinstance(command, str | Path) else [str(word) for word in command]
    with session():
        captured = job.capture(words, Path(path), CaptureOptions(**options), progress)
        if shrink and captured.bundle:
            from reprokit.triage.reduce import reduce_capture

            reduce_capture(captured, Path(path), budget, params, progress)
    return captured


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

    return extraction.extract(Path(path), Path(folder), progress=progress, **options)


def shrink(
    path: str | Path = _DEFAULT, *, progress: Progress = silent, **options: Unpack[ShrinkKeywords]
) -> Bundle:
    """Find the smallest form that still fails, and save it in the bundle."""
    from reprokit.triage.reduce import reduce

    return reduce(Path(path), progress=progress, strict=True, **options)


def replay(
    path: str | Path = _DEFAULT,
    tvm: str | Sequence[str] = (),
    *,
    progress: Progress = silent,
    **options: Unpack[ReplayKeywords],
) -> list[Replay]:
    """`options` are the fields of `ReplayOptions`, such as `backend`, `trust` and `pins`."""
    from reprokit.replay import job

    return job.replay(
        Path(path), [tvm] if isinstance(tvm, str) else tvm, job.ReplayOptions(**options), progress
    )


def bisect(
    ends: str | None = None,
    path: str | Path = _DEFAULT,
    *,
    progress: Progress = silent,
    **options: Unpack[BisectKeywords],
) -> Bisection:
    """Find what broke or fixed the bundle. With no `ends`, it looks for a range first."""
    from reprokit.bisect import job
    from reprokit.runtime.settings import load_settings

    options["settings"] = options.get("settings") or load_settings(None)
    return job.bisect(Path(path), ends, job.BisectOptions(**options), progress)


def issue(
    path: str | Path = _DEFAULT,
    *,
    format: Literal["github", "forum"] = "github",
    template: str | Path | None = None,
) -> Issue:
    """Has `.title`, `.body`, `.advice` and `.links`."""
    from reprokit.report.issue import render_issue

    return render_issue(load(path), format=format, template=Path(template) if template else None)
