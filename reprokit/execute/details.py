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
from reprokit.probe.events import PassInput
from reprokit.probe.settings import ProbeSettings
from reprokit.runtime.model import Runtime

TUNING_SCRIPT = "tuning_repro.py"
_SECONDS_FOR_GDB = 60
_LEAST_SECONDS = 10

_TUNING_HEADER = (
    '"""One tuning trial, with its schedule applied. It needs no tuning."""\nimport json\n\nimport tvm\n'
)


def add_crash_details(bundle: Bundle, events: Events, runtime: Runtime) -> None:
    """The native stack, and the IR that went into the pass: printing it before every pass would be too slow."""
    failure = bundle.failure
    if not policy(failure).stops_process or failure.type == DEVICE_FAULT:
        return
    _, ordinal = running_pass(events)
    is_hang = policy(failure).costs_time_limit
    if is_hang and not ordinal:
        return
    settings, dumped = ProbeSettings(dump_pass=ordinal, stop_at_pass=is_hang), None
    for outcome in _further_runs(bundle, runtime, settings):
        dumped = dumped or outcome.events.first(PassInput)
        is_same_crash = f"received signal {failure.type}" in outcome.output
        if stack := is_same_crash and native.frames_in(outcome.output):
            failure.native_stack = redact(stack)
        # gdb knows more of a build from source, and of a kernel that was compiled in memory.
        is_enough = stack and not bundle.environment.tvm.checkout and " from " in stack.partition("\n")[0]
        if is_enough or (dumped and (is_hang or not native.has_gdb())):
            break
    if dumped and dumped.name == failure.pass_name:
        if not bundle.kernels or bundle.kernels[0].built:
            bundle.kernels.insert(0, Kernel(built=False, script=tidy(dumped.script)))
        bundle.kernels[0].failing_pass_input = tidy(dumped.script)


def _further_runs(bundle: Bundle, runtime: Runtime, settings: ProbeSettings) -> Iterator[Outcome]:
    """Cheapest first: forks of the session's warm parent, and then a fresh process."""
    reproducer, session, seconds = bundle.reproducer, current_session(), bundle.seconds or 0
    run = partial(run_trial, runtime=runtime, time_limit=_SECONDS_FOR_GDB + 3 * seconds, probe=settings)
    use_gdb = native.has_gdb() and not settings["stop_at_pass"]
    if session and can_fork(reproducer.command) and bundle.environment.tvm.path:
        yield run(reproducer, backend=session.forked.debugged_by([]), time_limit=_LEAST_SECONDS + 2 * seconds)
        if use_gdb:
            yield (attached := run(reproducer, backend=session.forked.debugged_by(native.attaching_gdb())))
            if "received signal" in attached.output:
                return
    if use_gdb:
        program, *arguments = reproducer.command
        program = str(runtime.python) if program == "python" else shutil.which(program) or program
        reproducer = reproducer.model_copy(update={"command": native.under_gdb([program, *arguments])})
    if use_gdb or settings["dump_pass"]:
        yield run(reproducer, backend=LocalBackend())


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
