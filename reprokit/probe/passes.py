"""Keep the stack of running compiler passes on disk, where it survives a crash or a hang."""

from __future__ import annotations

import functools
import os
import sys
import threading
from typing import Any

from . import builds, exceptions, records
from .events import PassInput, RunningPasses
from .records import quietly, settings


class _Passes(threading.local):
    def __init__(self) -> None:
        self.calls = 0
        self.stack: list[tuple[str, int, Any]] = []


_running = _Passes()
_begun = [0]


def _publish() -> None:
    records.store("passes", RunningPasses(stack=[(name, ordinal) for name, ordinal, _ in _running.stack]))


@quietly
def _before(module: Any, info: Any) -> None:
    # Passes that C++ starts by itself may throw without our hearing of it, and would stay on the stack.
    if not _running.calls:
        return
    _begun[0] += 1
    records.mark("pass")
    _running.stack.append((str(info.name), _begun[0], module if settings.get("kernels") else None))
    _publish()
    if settings.get("dump_pass") == _begun[0]:
        records.emit(PassInput(name=str(info.name), script=builds.script_of(module) or ""))
        if settings.get("stop_at_pass"):
            os._exit(0)


@quietly
def _after(module: Any, info: Any) -> None:
    names = [name for name, _, _ in _running.stack]
    if str(info.name) in names:
        del _running.stack[len(names) - 1 - names[::-1].index(str(info.name)) :]
        _publish()


@quietly
def _failed(error: BaseException) -> None:
    name, _, module = _running.stack[-1]
    if exceptions.note(error, stage="pass", pass_name=name) and module is not None:
        builds.record_failing_pass(module)


def install() -> None:
    tvm = sys.modules["tvm"]
    context_class, pass_class = tvm.ir.transform.PassContext, tvm.ir.transform.Pass

    class Watcher:
        def run_before_pass(self, module: Any, info: Any) -> None:
            _before(module, info)

        def run_after_pass(self, module: Any, info: Any) -> None:
            _after(module, info)

    make_watcher = tvm.ir.instrument.pass_instrument(Watcher)
    create_context, run_pass = context_class.__init__, pass_class.__call__

    @functools.wraps(create_context)
    def init(self: Any, *args: Any, **kwargs: Any) -> None:
        # Joining later would call the exit and enter hooks of the user's own instruments once more.
        if kwargs.get("instruments") and isinstance(kwargs["instruments"], (list, tuple)):
            kwargs["instruments"] = [*kwargs["instruments"], make_watcher()]
        create_context(self, *args, **kwargs)

    @quietly
    def join_bare_context() -> Any:
        context = context_class.current()
        if len(context.instruments):
            return None
        context.override_instruments([make_watcher()])
        return context

    @functools.wraps(run_pass)
    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        joined, depth = join_bare_context(), len(_running.stack)
        _running.calls += 1
        try:
            return run_pass(self, *args, **kwargs)
        except Exception as error:
            _failed(error)
            raise
        finally:
            _running.calls -= 1
            if len(_running.stack) > depth:
                del _running.stack[depth:]
                _publish()
            if joined is not None:
                quietly(joined.override_instruments)([])

    context_class.__init__, pass_class.__call__ = init, call
