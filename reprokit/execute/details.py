"""What only a further run can add to a bundle."""

import shutil
from collections.abc import Iterator
from functools import partial

from reprokit.bundle.kernel import Kernel
from reprokit.bundle.model import Bundle
from reprokit.bundle.redaction import redact
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute import native
from reprokit.execute.events import Events
from reprokit.execute.forked import can_fork
from reprokit.execute.kernels import tidy
from reprokit.execute.local import LocalBackend
from reprokit.execute.outcome import Outcome, running_pass
from reprokit.execute.run import run_trial
from reprokit.execute.session import current_session
from reprokit.failure.kinds import policy
from reprokit.failure.messages import template
from reprokit.failure.signature import DEVICE_FAULT, TUNING_FAILURE, headline
from reprokit.probe.events import (
    PassInput,
)
from reprokit.probe.settings import ProbeSettings
from reprokit.runtime.model import Runtime

TUNING_SCRIPT = "tuning_repro.py"
_SECONDS_FOR_GDB = 60

_TUNING_HEADER = (
    '"""One tuning trial, with its schedule applied. It needs no tuning."""\nimport json\n\nimport tvm\n'
)


def add_crash_details(bundle: Bundle, events: Events, runtime: Runtime) -> None:
    """The native stack, and the IR that went into the pass: printing it before every pass would be too slow."""
    failure = bundle.failure
    if not policy(failure).stops_process or failure.type == DEVICE_FAULT:
        return
    _, ordinal = running_pass(events)
    use_gdb = not policy(failure).costs_time_limit and native.has_gdb()
    if not (use_gdb or ordinal):
        return
    settings = ProbeSettings(dump_pass=ordinal, stop_at_pass=not use_gdb)
    for outcome in _further_runs(bundle, runtime, settings, use_gdb):
        if f"received signal {failure.type}" in outcome.output and (
            stack := native.frames_in(outcome.output)
        ):
            failure.native_stack = redact(stack)
            break
        if not use_gdb and outcome.events.first(PassInput):
            break
    dumped = outcome.events.first(PassInput)
    if dumped and dumped.name == failure.pass_name:
        if not bundle.kernels or bundle.kernels[0].built:
            bundle.kernels.insert(0, Kernel(built=False, script=tidy(dumped.script)))
        bundle.kernels[0].failing_pass_input = tidy(dumped.script)


def _further_runs(
    bundle: Bundle, runtime: Runtime, settings: ProbeSettings, use_gdb: bool
) -> Iterator[Outcome]:
    """Cheapest first: a fork of the session's warm parent, and then a fresh process."""
    reproducer, session = bundle.reproducer, current_session()
    run = partial(run_trial, time_limit=_SECONDS_FOR_GDB + 3 * (bundle.seconds or 0), probe=settings)
    if session and can_fork(reproducer.command):
        yield run(reproducer, runtime, session.forked.debugged_by(native.attaching_gdb() if use_gdb else []))
    if use_gdb:
        program, *arguments = reproducer.command
        program = str(runtime.python) if program == "python" else shutil.which(program) or program
        reproducer = reproducer.model_copy(update={"command": native.under_gdb([program, *arguments])})
    yield run(reproducer, runtime, LocalBackend())


def add_tuning_script(bundle: Bundle, runtime: Runtime) -> None:
    """Attached only when it has been seen to fail as the trials did."""
    kernel = next(iter(bundle.kernels), None)
    if bundle.failure.type != TUNING_FAILURE or not (kernel and kernel.script and kernel.target):
        return
    module = kernel.script.replace("# from tvm", "from tvm").replace("# import tvm", "import tvm")
    target = f"json.loads({kernel.target!r})" if kernel.target.startswith("{") else repr(kernel.target)
    script = f"{_TUNING_HEADER}{module}\n\ntvm.compile(Module, target=tvm.target.Target({target}))\n"
    alone = Reproducer(command=["python", TUNING_SCRIPT], files={TUNING_SCRIPT: script})
    seen = run_trial(alone, runtime, LocalBackend()).failure
    if seen and template(headline(seen, 1000)) == template(bundle.failure.message):
        bundle.attachments[TUNING_SCRIPT] = script
