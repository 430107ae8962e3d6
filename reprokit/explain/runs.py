"""Run variants of a subject on one TVM, many to a process."""

import json
import time
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, replace

from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.redaction import redact
from reprokit.bundle.reproducer import PYTHON, Reproducer
from reprokit.bundle.text import plain
from reprokit.compilers import compiler_of
from reprokit.emit import regression_test
from reprokit.execute.forked import can_fork
from reprokit.execute.launch import Backend
from reprokit.execute.local import LocalBackend
from reprokit.execute.outcome import Outcome
from reprokit.execute.preloading import preloads
from reprokit.execute.run import run_trial
from reprokit.execute.session import current_session
from reprokit.explain.subject import Settings, Subject
from reprokit.failure.kinds import is_scripts_verdict
from reprokit.failure.recognise import from_exception
from reprokit.failure.signature import headline, same_failure
from reprokit.failure.tracebacks import Raised, parse_frames
from reprokit.oracle.memory import suits_forking
from reprokit.oracle.pool import Threads, must_run_alone
from reprokit.porting import Translator
from reprokit.probe.settings import ProbeSettings
from reprokit.probe.variants import PLAN, VariantRan
from reprokit.progress import Note
from reprokit.resources import cores
from reprokit.runtime.interpreters import references_for
from reprokit.runtime.model import Runtime

DEFAULT_BUDGET = 300.0
_COMMAND = [PYTHON, "driver.py"]
_DRIVER = "from _reprokit_probe.variants import main\n\nmain()\n"
_LEAST_SECONDS_EACH = 60
_SECONDS_TO_IMPORT = 300
_FEWEST_IN_A_BATCH = 3
"""Where a batch cannot be forked, it has to import TVM."""


@dataclass(frozen=True)
class Test:
    source: str
    first_line_of_tvm: int = 0
    is_onnx: bool = False
    traced: bool = False
    alone: bool = False
    """It gets a process of its own."""
    transplant: tuple[str, str] | None = None
    """A file of the compiler, and the source that its functions are to have."""


def variant(subject: Subject, settings: Settings, *, traced: bool = False) -> Test | None:
    if (row := subject.row(settings)) is None:
        return None
    source = regression_test.write(subject.template, [row], "return got" if subject.front_end else "")
    first = regression_test.first_line_of_body(subject.template, source) if subject.template.setup else 0
    return Test(source, first, subject.front_end == "onnx", traced, alone=not subject.front_end)


def failure_of(ran: VariantRan) -> Failure | None:
    if ran.ending in ("passed", "invalid"):
        return None
    frames = [frame for frame in parse_frames(ran.traceback) if frame.origin != "script"]
    if ran.ending == "exception":
        return from_exception(Raised(ran.type, ran.message, "", ""), frames, plain(ran.output))
    return Failure(kind=ran.ending, type=ran.type, message=ran.message, frames=frames)


def is_wrong_result(failure: Failure) -> bool:
    """TVM's own tests also compare the module that they get with the one that they expect."""
    return is_scripts_verdict(failure) or any(f.function == "assert_structural_equal" for f in failure.frames)


def in_brief(failure: Failure) -> str:
    if failure.kind != "mismatch":
        return redact(headline(failure, 120))
    return Note("explain.wrong_values" if failure.message else "explain.wrong_shape")


def fails_like(known: Failure, ran: VariantRan) -> bool:
    """The script's own frames are left out of the comparison, since a variant is another script."""
    if (seen := failure_of(ran)) is None:
        return False
    if seen.kind == "mismatch":
        return is_wrong_result(known)
    if ran.ending in ("crash", "hang"):
        return known.kind == seen.kind and known.type in ("", seen.type)
    frames = [frame for frame in known.frames if frame.origin != "script"]
    return same_failure(known.model_copy(update={"frames": frames}), seen)


@dataclass
class Runner:
    bundle: Bundle
    runtime: Runtime
    backend: Backend
    deadline: float
    ports: bool = False
    """This TVM spells some names in another way than the bundle's script does."""
    _translator: Translator = field(default_factory=Translator)

    def backend_for(self, reproducer: Reproducer) -> Backend:
        session = current_session()
        if not (session and isinstance(self.backend, LocalBackend)):
            return self.backend
        session.forked.preload_for(reproducer)
        return session.forked

    def backend_for_script(self, form: Reproducer) -> Backend:
        return self.backend_for(form) if suits_forking(self.bundle, form) else self.backend

    def record(self, probe: ProbeSettings) -> Outcome:
        """One run of the bundle's own command."""
        reproducer = self._ported(self.bundle.reproducer)
        return run_trial(reproducer, self.runtime, self.backend_for_script(reproducer), probe=probe)

    def _ported(self, reproducer: Reproducer) -> Reproducer:
        if not self.ports:
            return reproducer
        return self._translator.port(reproducer, self.runtime, self.backend).reproducer

    def run(self, tests: Sequence[Test]) -> list[VariantRan | None]:
        """None for a test that there was no time for."""
        on_host = isinstance(self.backend, LocalBackend)
        lanes = 1 if must_run_alone(self.bundle) or not on_host else cores()
        width = max(1, min(lanes, len(tests) // (1 if can_fork(_COMMAND) else _FEWEST_IN_A_BATCH)))
        context, results = copy_context(), list[VariantRan | None]([None] * len(tests))
        batches = Threads(width).each(
            lambda at: context.copy().run(self._run_batch, tests[at::width]), range(width)
        )
        for at, batch in batches:
            results[at::width] = batch
        return results

    def _run_batch(self, tests: Sequence[Test]) -> list[VariantRan | None]:
        seconds, own = self.deadline - time.monotonic(), self.bundle.reproducer
        if not tests or seconds <= 0:
            return [None] * len(tests)
        # A kernel that crashes in one test may only damage memory in another.
        tests = (
            [replace(test, alone=True) for test in tests] if self.bundle.failure.kind == "crash" else tests
        )
        files = {f"variant{at}.py": test.source for at, test in enumerate(tests)}
        form = self._ported(Reproducer(command=_COMMAND, variables=own.variables, files=files))
        package, each = (
            compiler_of(self.bundle).package,
            max(_LEAST_SECONDS_EACH, int(4 * (self.bundle.seconds or 0))),
        )
        plan = {
            "package": package,
            "imports": [package, *preloads(form)],
            "seconds": seconds,
            "seconds_each": each,
            "tests": [
                {**vars(test), "source": "", "file": name} for name, test in zip(files, tests, strict=True)
            ],
        }
        backend = self.backend_for(form)
        form.files.update({"driver.py": _DRIVER, PLAN: json.dumps(plan)})
        wants_reference = isinstance(self.backend, LocalBackend) and any(test.is_onnx for test in tests)
        outcome = run_trial(
            form,
            self.runtime,
            backend,
            time_limit=seconds + each + _SECONDS_TO_IMPORT,
            probe=references_for(self.runtime) if wants_reference else None,
        )
        found = {} if outcome.obstacle else {ran.file: ran for ran in outcome.events.all(VariantRan)}
        return [found.get(name) for name in files]
