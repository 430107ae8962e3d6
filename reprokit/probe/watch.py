"""Start watching this process, as far as the settings ask."""

from __future__ import annotations

import atexit
import faulthandler
import functools
import importlib
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

from . import compiler, exceptions, facts, imports, records, script
from .events import ImportingTvm, Started, ToolkitFacts, TorchFacts
from .records import emit, quietly, settings

STACK_SIGNAL = getattr(signal, "SIGUSR2", None)
"""Sent at the time limit, to learn where the process is stuck."""

_installed: set[str] = set()
_stack_file: list[int] = []


def start() -> None:
    imports.watch("tvm_ffi", before=faulthandler.disable, after=_trap_signals)
    for name in compiler.HOOKS:
        imports.watch(name, before=functools.partial(_before, name), after=functools.partial(_after, name))
    imports.watch("_pytest.config", after=_join_pytest)
    for dialect in ("tvm", "tvm.s_tir"):
        imports.watch(f"{dialect}.meta_schedule.logging", after=_watch_tuning)
    for heavy in ("torch", "onnx"):  # Watching an import turns tracing off while it runs.
        imports.watch(heavy)
    exceptions.install()
    atexit.register(_at_exit)
    activate()


@quietly
def activate() -> None:
    """Begin a trial's records. A forked trial calls this again, once its own variables are set."""
    records.load_settings()
    if not settings:
        return
    version = ".".join(map(str, sys.version_info[:3]))
    emit(Started(executable=sys.executable, python=version, prefixes=[sys.prefix, sys.base_prefix]))
    if (spare := settings.get("spare_packages")) and spare not in sys.path:
        sys.path.append(spare)
    script.reset()
    _once("script", script.install)
    _stack_file[:] = [os.open(records.path("stack"), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)]
    _trap_signals()
    if STACK_SIGNAL:
        faulthandler.register(STACK_SIGNAL, _stack_file[0], all_threads=True)
    elif deadline := settings.get("deadline"):
        import time

        faulthandler.dump_traceback_later(max(deadline - time.time() - 1, 1), file=_stack_file[0])
    if settings.get("files"):
        from . import files

        _once("files", files.install)
    if settings.get("comparisons"):
        from . import comparisons

        _once("comparisons", comparisons.install)
    if settings.get("operands"):
        from . import comparisons

        _once("operands", comparisons.describe_operands)
    if settings.get("guard"):
        from . import guard

        _once("guard", guard.install)
        if settings["guard"]["stale"]:
            _once("stale", guard.hide_stale_files)
    for name in compiler.loaded():
        _before(name)
        _after(name)


def _once(name: str, install: Callable[[], Any]) -> None:
    if name not in _installed:
        _installed.add(name)
        quietly(install)()


def _trap_signals() -> None:
    # TVM installs a handler as it loads. Ours goes on after it, and passes the signal along to it.
    if _stack_file:
        faulthandler.enable(_stack_file[0], all_threads=True)


def _before(name: str) -> None:
    spec = sys.modules[name].__spec__
    emit(ImportingTvm(package=name, origin=(spec and spec.origin) or "", search_path=sys.path))


def _after(name: str) -> None:
    """An inner compiler finishes importing first, so the core is there by the first call."""
    from . import builds, launches, passes

    for hooks in (passes, launches):
        _once(hooks.__name__, hooks.install)
    _once(f"builds of {name}", functools.partial(builds.install, compiler.HOOKS[name]))
    _once(f"launches of {name}", functools.partial(launches.watch_kernel_class, compiler.HOOKS[name]))
    if settings.get("model") and name == "tvm":
        from .models import hooks as models

        _once("models", models.install)
    for job in () if any(map(_is_importing, set(compiler.loaded()) - {name})) else settings.get("hooks", ()):
        _once(job, importlib.import_module(f".{job}", __package__).install)
    if settings:
        emit(facts.identity(name))
        if settings.get("facts"):
            emit(facts.build(name))


def _is_importing(name: str) -> bool:
    return getattr(sys.modules[name].__spec__, "_initializing", False)


def _join_pytest() -> None:
    plugins = [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name]
    ours = f"{__package__}.pytest_hooks"
    if ours not in plugins:
        os.environ["PYTEST_PLUGINS"] = ",".join([*plugins, ours])


def _watch_tuning() -> None:
    from . import tuning

    _once("tuning", tuning.install)


@quietly
def _at_exit() -> None:
    if not settings:
        return
    script.finish()
    exceptions.report_unreported()
    if settings.get("toolkit"):
        from . import nvcc

        emit(ToolkitFacts(version=nvcc.toolkit_version() or ""))
    if compiler.loaded():
        from . import builds, launches

        launches.report_time()
        builds.check_uncompiled_cuda()
        for kind in settings.get("devices", ()):
            emit(facts.device(kind))
    if settings.get("facts") and "torch" in sys.modules:
        emit(TorchFacts(view=facts.torch_view(sys.modules["torch"])))
