"""The keyword options of the functions in `reprokit.api`, for type checkers. `--help` explains each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:
    from reprokit.bundle.model import Replay
    from reprokit.capture.request import FailIf
    from reprokit.execute.launch import Backend
    from reprokit.runtime.model import Runtime
    from reprokit.runtime.settings import Settings


class CaptureKeywords(TypedDict, total=False):
    python: str | Path | None
    timeout: float | None
    fail_on: str | None
    fail_if: FailIf | None
    wrong_output: str | None
    right_output: str | None
    ask: Callable[[str], bool] | None
    repeat: int
    confirm: bool
    metric: str | None
    threshold: float | None
    baseline: Sequence[str] | None
    higher_is_better: bool
    least_effect: float
    include: Sequence[str]
    attach: Sequence[str]
    variables: Mapping[str, str]
    tools: Sequence[str]
    data_limit: int
    target: str | None
    overwrite: bool


class _BuildKeywords(TypedDict, total=False):
    repository: str | None
    settings: Settings
    store: str | None


class ExtractKeywords(_BuildKeywords, total=False):
    tvm: str | None
    original: bool
    overwrite: bool


class ShrinkKeywords(TypedDict, total=False):
    budget: float | None
    params: Sequence[str]
    runtime: Runtime | None
    backend: Backend | None


class _PlaceKeywords(_BuildKeywords, total=False):
    backend: Literal["auto", "venv", "docker"]
    image: str | None
    trust: bool
    scheduler: str | None


class ReplayKeywords(_PlaceKeywords, total=False):
    pins: Mapping[str, str]
    confidence: float
    time_limit: float | None


class BisectKeywords(_PlaceKeywords, total=False):
    releases_only: bool
    check_ends: bool
    verify: bool
    workers: int
    replayed: tuple[Replay, ...]
