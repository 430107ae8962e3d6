"""How a watched process reports: unbuffered files in one folder, which outlive a segfault.

PID.events      JSON lines, appended
PID.SLOT        one JSON value, overwritten (the pass stack, a kernel, the last launch)
PID.stack       what faulthandler printed
"""

from __future__ import annotations

import functools
import json
import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

from .events import Event, StepReached
from .settings import ProbeSettings

SETTINGS_VARIABLE = "REPROKIT_PROBE"

_Result = TypeVar("_Result")
_BINARY = getattr(os, "O_BINARY", 0)
# Taken now: a test may patch `os` or `time` while we report.
_open, _write, _close, _now = os.open, os.write, os.close, time.time

settings: ProbeSettings = {}
_marked: set[str] = set()


def load_settings() -> None:
    settings.clear()  # type: ignore[attr-defined]
    settings.update(json.loads(os.environ.get(SETTINGS_VARIABLE, "{}")))
    _marked.clear()


def quietly(function: Callable[..., _Result]) -> Callable[..., _Result | None]:
    """Watching must never change the result, so a fault in it costs only the record."""

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> _Result | None:
        try:
            return function(*args, **kwargs)
        except Exception:
            return None

    return guarded


def path(suffix: str) -> str:
    return os.path.join(settings["folder"], f"{os.getpid()}.{suffix}")


def _put(suffix: str, mode: int, event: Event) -> None:
    fields = {**vars(event), "event": type(event).__name__, "time": _now()}
    text = json.dumps(fields, default=str, ensure_ascii=False) + "\n"
    # Opened each time: the script may fork, or close descriptors that are not its own.
    descriptor = _open(path(suffix), os.O_WRONLY | os.O_CREAT | _BINARY | mode, 0o644)
    try:
        _write(descriptor, text.encode(errors="replace"))
    finally:
        _close(descriptor)


@quietly
def emit(event: Event) -> None:
    _put("events", os.O_APPEND, event)


@quietly
def store(slot: str, event: Event) -> None:
    # Only the first line is read, so the rest need not be truncated, which is slow on some file systems.
    _put(slot, 0, event)


def mark(step: str) -> None:
    """Say, once, that the run got as far as this kind of step."""
    if step not in _marked:
        _marked.add(step)
        emit(StepReached(step=step))
