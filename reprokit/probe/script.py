"""Follow the user's own code: whether it reaches the step that failed, what it catches, and where it exits.

Tracing slows Python down, so it starts with the script, and stops once there is nothing more to learn.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import threading
from typing import Any

from . import exceptions
from .records import mark, quietly, settings
from .settings import Place

_MAY_HIDE_AN_ERROR = re.compile(rb"\bexcept\b|suppress\(|\bfinally\b|exit\(|SystemExit")
_MOST_CAUGHT = 32
_GIVEN_WITH_C = "<string>"
_CONTROL_FLOW = (StopIteration, StopAsyncIteration, GeneratorExit)


class _State:
    checkpoint: list[Place]
    """Empty once it has been reached."""
    watches_errors: bool
    caught: set[str]
    module: Any
    """The frame of the script, when its last line will tell whether the checkpoint was reached."""


_state = _State()


@functools.cache
def _is_users(filename: str) -> bool:
    """Also true of code given to `python -c`, as scripts do to run a kernel in a child."""
    return exceptions.is_users(filename) or (filename == _GIVEN_WITH_C and sys.argv[:1] == ["-c"])


def _source(filename: str) -> bytes:
    if filename == _GIVEN_WITH_C:
        return os.fsencode(" ".join(getattr(sys, "orig_argv", ["except"])))
    with open(filename, "rb") as stream:
        return stream.read()


def reset() -> None:
    _state.checkpoint, _state.watches_errors, _state.caught = settings.get("checkpoint", []), False, set()
    _state.module = None


def install() -> None:
    sys.addaudithook(_audit)


def is_tracing() -> bool:
    return sys.gettrace() is _on_call


def stop() -> None:
    if is_tracing():
        threading.settrace(None)
        sys.settrace(None)


def finish() -> None:
    stop()
    if _state.module and _state.checkpoint and _state.module.f_lineno >= min(_state.checkpoint[0]["lines"]):
        mark("checkpoint")


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec" and settings:
        begin(getattr(arguments[0], "co_filename", "<"))


@quietly
def begin(filename: str) -> None:
    """Called just before a file's code runs."""
    if not _is_users(filename) or sys.gettrace() not in (None, _on_call):
        return
    _state.watches_errors |= bool(_MAY_HIDE_AN_ERROR.search(_source(filename))) and not settings.get(
        "measured"
    )
    if (_state.checkpoint and not _state.module) or _state.watches_errors:
        threading.settrace(_on_call)
        sys.settrace(_on_call)


def _on_call(frame: Any, event: str, argument: Any) -> Any:
    if not _is_users(frame.f_code.co_filename):
        return None
    if not _state.watches_errors and _runs_straight_to_checkpoint(frame):
        _state.module = frame
        return stop()
    frame.f_trace_lines = bool(_state.checkpoint)
    return _on_event


def _runs_straight_to_checkpoint(frame: Any) -> bool:
    """A module runs its own statements in order, so it needs no tracing to show that it got as far as one."""
    if len(_state.checkpoint) != 1 or frame.f_code.co_name != "<module>":
        return False
    place = _state.checkpoint[0]
    return place["top_level"] and bool(place["lines"]) and _is_in(frame, place)


def _on_event(frame: Any, event: str, argument: Any) -> Any:
    if event == "line" and _state.checkpoint:
        _look_for_checkpoint(frame)
    elif event == "line":
        frame.f_trace_lines = False
    elif event == "exception" and _state.watches_errors:
        error = argument[1].with_traceback(argument[2])
        if isinstance(error, SystemExit):
            exceptions.report(error, "exit")
        elif not isinstance(error, _CONTROL_FLOW):
            frame.f_trace_lines = True
            return functools.partial(_after_error, error)
    return _on_event


def _after_error(error: BaseException, frame: Any, event: str, argument: Any) -> Any:
    """A frame that goes on to another line is in a handler. One that does not catch just returns."""
    if event == "line":
        _report_caught(error)
    return _on_event(frame, event, argument)


@quietly
def _report_caught(error: BaseException) -> None:
    words = type(error).__name__ + re.sub(r"\d", "", str(error)[:300])
    if words not in _state.caught and len(_state.caught) < _MOST_CAUGHT:
        _state.caught.add(words)
        exceptions.report(error, "caught")


def _is_in(frame: Any, place: Place) -> bool:
    return f"/{frame.f_code.co_filename}".replace(os.sep, "/").endswith("/" + place["file"])


def _is_at(frame: Any, place: Place) -> bool:
    return frame.f_lineno in place["lines"] and _is_in(frame, place)


def _look_for_checkpoint(frame: Any) -> None:
    *callers, step = _state.checkpoint
    if not _is_at(frame, step):
        return
    while callers and (frame := frame.f_back):
        if _is_at(frame, callers[-1]):
            callers.pop()
    if not callers:
        mark("checkpoint")
        _state.checkpoint = []
        if not _state.watches_errors:
            stop()
