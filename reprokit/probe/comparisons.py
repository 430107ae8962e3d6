"""Notice when the user's script compares two arrays, since it may only print what it finds."""

from __future__ import annotations

import functools
import sys
from dataclasses import dataclass, field
from typing import Any

from . import exceptions, imports
from .events import Event
from .records import emit, quietly, settings

_FUNCTIONS = {"numpy": ("allclose", "array_equal", "array_equiv"), "torch": ("allclose", "equal")}
_MOST_RECORDS = 200
_LONGEST_ARRAY = 2000

_recorded: set[tuple[object, ...]] = set()


@dataclass
class Compared(Event):
    function: str = ""
    equal: bool = True
    frames: str = ""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    arrays: list[str] = field(default_factory=list)


def install() -> None:
    for library in _FUNCTIONS:
        if library in sys.modules:
            _wrap_functions(library)
        else:
            imports.watch(library, after=functools.partial(_wrap_functions, library))


def _wrap_functions(library: str) -> None:
    module = sys.modules[library]
    for owner in [module, *([module.Tensor] if library == "torch" else [])]:
        for name in _FUNCTIONS[library]:
            setattr(owner, name, _watched(getattr(owner, name), f"{library}.{name}"))


def _watched(function: Any, name: str) -> Any:
    @functools.wraps(function)
    def compare(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        # While a model is traced, the result is a symbol and must not be looked at.
        if type(result) is bool and settings.get("comparisons"):
            _record(name, result, args[:2])
        return result

    return compare


@quietly
def _record(name: str, equal: bool, arrays: tuple[Any, ...]) -> None:
    import traceback

    caller = sys._getframe(3)  # Past this function, `quietly` and `compare`.
    if not exceptions.is_users(caller.f_code.co_filename) or len(_recorded) >= _MOST_RECORDS:
        return
    stack = list(traceback.walk_stack(caller))[::-1]
    labels = exceptions.labels_in(frame for frame, _ in stack) or {}
    key = (equal, repr(labels), *((frame.f_code.co_filename, line) for frame, line in stack))
    if key not in _recorded:
        _recorded.add(key)
        frames = "".join(traceback.StackSummary.extract(iter(stack)).format())
        shown = [] if equal else [repr(array)[:_LONGEST_ARRAY] for array in arrays]
        emit(Compared(function=name, equal=equal, frames=frames, labels=labels, arrays=shown))
