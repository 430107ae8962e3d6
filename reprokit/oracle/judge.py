"""The one judge: is this outcome the recorded failure?"""

import re
import shutil
from dataclasses import dataclass

from reprokit.bundle.base import Verdict
from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import PYTHON, Reproducer
from reprokit.bundle.text import plain
from reprokit.execute.outcome import Outcome, rejected_cuda
from reprokit.failure.kinds import is_scripts_verdict
from reprokit.failure.messages import template
from reprokit.failure.signature import TUNING_FAILURE, headline, same_failure, script_frame
from reprokit.oracle.needs import needs_of
from reprokit.oracle.route import checkpoint_of, follows, route_of
from reprokit.probe.events import CudaChecked, DeviceFacts, ImportedTvm, TuningStep
from reprokit.probe.settings import ProbeSettings
from reprokit.source.statements import outline

_LACKS_DEVICE = re.compile(
    r"Device API \w+ is not enabled|no CUDA-capable device|CUDA_ERROR_NO_DEVICE|driver version is insufficient"
    r"|Found no NVIDIA driver|Torch not compiled with CUDA|No CUDA GPUs are available|libcuda\.so"
    r"|no kernel image is available|CUDA_ERROR_NO_BINARY_FOR_GPU|VK_ERROR_INCOMPATIBLE_DRIVER"
    r"|No CUDA architecture was specified|Cannot detect (?:local|a target)|Cannot detect device"
)
_LACKS_OTHER = re.compile(
    r"target\.build\.\w+|Cannot find (?:cuda|CUDA) path|`cuda-bindings` package|Unsupported gpu architecture"
    r"|No such file or directory: '(?:[^']*/)?(?:nvcc|gcc|g\+\+|cc|clang\+*|ptxas)'"
    r"|[Cc]annot find a (?:valid )?compiler"
    r"|requires an available cpp compiler|No space left on device|out of memory|OUT_OF_MEMORY|bad_alloc"
    r"|command not found|^\S+: \d+: \S+: not found|Read-only file system|can't start new thread|No module named pytest"
)
_MISSING_NAME = re.compile(
    r"has no attribute|[Nn]o script namespace|cannot import name|No module named 'tvm\.|unexpected keyword argument"
    r"|missing \d+ required \S+ argument|positional arguments? but \d+ (?:were|was) given"
)
_REJECTED_SPELLING = re.compile(
    r"Invalid config option|[Tt]arget string .{0,200}no longer supported|s_tir=True"
)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    detail: str = ""


_ENDED_EARLY = Judgement("unavailable", "the run ended before the step that failed")


class Judge:
    """Judges runs of `form`, which is the bundle's reproducer or a variation of it."""

    def __init__(self, bundle: Bundle, form: Reproducer | None = None) -> None:
        self._bundle, self._recorded, self._form = bundle, bundle.failure, form or bundle.reproducer
        self._needs = needs_of(bundle)
        self._route, self._checkpoint = route_of(bundle, self._form), checkpoint_of(bundle, self._form)

    @property
    def probe_settings(self) -> ProbeSettings:
        """What the probe has to watch for, so that a run can be judged."""
        return ProbeSettings(
            checkpoint=[statement.place for statement in self._checkpoint],
            devices=list(self._needs.devices),
            toolkit=self._needs.toolkit,
            check_cuda="always" if self._needs.cuda_compiler else None,
        )

    def __call__(self, outcome: Outcome) -> Judgement:
        if outcome.obstacle:
            return Judgement("unavailable", outcome.obstacle)
        seen = outcome.failure
        only_cuda_is_open = seen is None or seen.type == "InvalidCUDA" or _LACKS_DEVICE.search(seen.message)
        if self._needs.cuda_compiler and only_cuda_is_open and outcome.events.all(CudaChecked):
            return self._by_nvcc(outcome)
        if seen is None:
            return self._by_caught_errors(outcome) or self._doubt_about_pass(outcome) or Judgement("passed")
        is_same = same_failure(self._recorded, seen)
        if is_scripts_verdict(seen) and (hidden := self._by_caught_errors(outcome)):
            return hidden
        if is_same and follows(self._route, self._recorded, seen):
            return Judgement("reproduced", headline(seen))
        elsewhere = "reached in another way than the recorded one: " if is_same else ""
        return Judgement(self._verdict_on_other(seen), elsewhere + headline(seen))

    def _verdict_on_other(self, error: Failure) -> Verdict:
        if _is_unavailable(error, self._bundle):
            return "unavailable"
        return "incompatible" if _is_incompatible(error) else "different"

    def _by_caught_errors(self, outcome: Outcome) -> Judgement | None:
        """A script that swallows an error has neither passed nor shown the failure that it reports."""
        for error in outcome.caught:
            if self._recorded.partial and same_failure(self._recorded, error):
                return Judgement("reproduced", headline(error))
        hiding = [error for error in outcome.caught if self._may_hide_the_answer(error, outcome)]
        if not hiding:
            return None
        return Judgement(self._verdict_on_other(hiding[0]), f"the script caught {headline(hiding[0])}")

    def _may_hide_the_answer(self, error: Failure, outcome: Outcome) -> bool:
        recorded, frame = self._recorded.caught, script_frame(error)
        if (error.type, template(error.message)) in {(e.type, template(e.message)) for e in recorded or ()}:
            return False
        is_optional_import = (
            error.type in ("ImportError", "ModuleNotFoundError") and "tvm" not in error.message
        )
        if frame and outline(self._form.files.get(frame.file, "")).has_fallback(frame.line):
            return False
        if self._checkpoint and any(self._checkpoint[-1].holds(each) for each in error.frames):
            if outcome.failure is None:
                return True
        elif is_optional_import:
            return False
        if recorded is not None and is_scripts_verdict(self._recorded):
            return True
        from_tvm = any(each.origin == "tvm" for each in error.frames)
        return _is_incompatible(error) or (from_tvm and outcome.failure is None and not self._route)

    def _by_nvcc(self, outcome: Outcome) -> Judgement:
        if rejection := rejected_cuda(outcome.events):
            is_same = same_failure(self._recorded, rejection)
            return Judgement("reproduced" if is_same else "different", headline(rejection))
        for check in outcome.events.all(CudaChecked):
            if not check.valid:
                reason = plain(check.output).strip().partition("\n")[0][:200]
                return Judgement(
                    "unavailable", f"no CUDA compiler could check the generated source: {reason}"
                )
        if "NVRTC" in (self._recorded.traceback or ""):
            why = "nvcc accepts the source, but NVRTC rejected it, and runs only with a driver"
            return Judgement("unavailable", why)
        doubt = self._by_caught_errors(outcome) or (_ENDED_EARLY if self._ended_early(outcome) else None)
        return doubt or Judgement("passed", "nvcc accepts the generated source")

    def _doubt_about_pass(self, outcome: Outcome) -> Judgement | None:
        recorded, steps = self._recorded, outcome.events.steps
        if lack := self._missing_device(outcome):
            return Judgement("unavailable", lack)
        if recorded.partial and recorded.kind == "exit" and not (recorded.type or recorded.message):
            return Judgement("unavailable", "nothing failed, but the report gives no error to look for")
        if "test-skipped" in steps and "test-ran" not in steps:
            return Judgement("unavailable", "pytest skipped the test")
        return _ENDED_EARLY if self._ended_early(outcome) else None

    def _ended_early(self, outcome: Outcome) -> bool:
        bundle, events = self._bundle, outcome.events
        used_tvm = bundle.environment.tvm.path and (bundle.environment.packages or bundle.kernels)
        # With no traceback to say where it failed, whatever was compiled then must be compiled now.
        must_compile = self._needs.cuda_compiler or not self._route
        return bool(
            (used_tvm and not events.all(ImportedTvm) and self._form.command[:1] == [PYTHON])
            or (self._checkpoint and "checkpoint" not in events.steps)
            or (self._recorded.type == TUNING_FAILURE and not events.all(TuningStep))
            or (must_compile and any(k.built for k in bundle.kernels) and "codegen" not in events.steps)
        )

    def _missing_device(self, outcome: Outcome) -> str | None:
        needs = self._needs
        found = {device.kind: device for device in outcome.events.all(DeviceFacts) if device.present}
        if self._form.command[:1] != [PYTHON] and not outcome.events.all(ImportedTvm):
            # With no TVM to ask, the driver's own tool is the sign of a GPU.
            lacking = "cuda" in needs.devices and not shutil.which("nvidia-smi")
            return "the failure needs a cuda device, and this machine has none" if lacking else None
        for kind in needs.devices:
            if kind not in found:
                return f"the failure needs a {kind} device, and the run had none"
        here = plain(found["cuda"].capability)[:10] if "cuda" in found else None
        if needs.capability and here != needs.capability:
            return f"nothing failed on capability {here}, but the failure was seen on {needs.capability}"
        return None


def _is_unavailable(seen: Failure, bundle: Bundle) -> bool:
    lacks_package = seen.type == "ModuleNotFoundError" and not seen.message.startswith(
        "No module named 'tvm."
    )
    names = (item.path.rpartition("/")[2] for item in bundle.reproducer.left_out)
    lacks_file = seen.type == "FileNotFoundError" and any(name in seen.message for name in names)
    lacks_other = _LACKS_DEVICE.search(seen.message) or _LACKS_OTHER.search(seen.message)
    return (
        seen.stage == "import"
        or seen.type == "MemoryError"
        or lacks_package
        or lacks_file
        or bool(lacks_other)
    )


def _is_incompatible(seen: Failure) -> bool:
    """The same words from deep inside TVM are a bug in TVM, so it matters who asked for the name."""
    if seen.kind != "exception":
        return False
    if _REJECTED_SPELLING.search(seen.message):
        return True
    callers = [f for f in seen.frames if f.origin != "native" and f.function not in ("__getattr__", "wrap")]
    asked_by_script = bool(callers) and callers[-1].origin == "script"
    return bool(_MISSING_NAME.search(seen.message)) and (asked_by_script or seen.type == "DiagnosticError")
