"""Faults on the device and signals on the host."""

import re
from collections.abc import Iterator

from reprokit.bundle.model import Finding
from reprokit.bundle.versions import FFI
from reprokit.diagnose.evidence import Case, line_of

_INNERMOST_LINES = 8
_SYSTEM_FRAME = re.compile(
    r"\b(?:lib(?:c|m|pthread|stdc\+\+|gcc_s)\.so|ld-linux|sysdeps/|nptl/|malloc/|stdlib/)"
)
"""A crash in `memcpy`, `free` or `abort` belongs to whoever called it."""


def _innermost_frames(case: Case) -> list[str]:
    return (case.bundle.failure.native_stack or "")[:20_000].splitlines()[:_INNERMOST_LINES]


def poisoned_context(case: Case) -> Iterator[Finding]:
    if not case.device_fault:
        return
    if re.search(r"(?i)launch.fail", case.device_fault):
        usual = "an mbarrier that was never initialised, or a resource asked for beyond its limit"
    else:
        usual = "an index or offset outside its buffer"
    advice = "Restart the process before trusting any later result."
    if "compute-sanitizer" not in case.bundle.attachments:
        advice += " Capture with --tool compute-sanitizer to name the kernel and the thread."
    yield Finding(
        rule="poisoned-context",
        summary="A kernel faulted, and left the CUDA context unusable",
        evidence=case.device_fault,
        cause=f"The usual cause is {usual}. Launches are asynchronous, so the call that reports the error "
        "need not be the guilty one, and every later CUDA call in the process fails too.",
        advice=advice,
    )


def crash_inside_ffi(case: Case) -> Iterator[Finding]:
    """TVM's wheels accept later releases of the ffi than they were built with, and not all of those fit."""
    failure, ffi = case.bundle.failure, case.bundle.environment.packages.get(FFI)
    # Every call into TVM or a kernel goes through the ffi, so only the innermost frame counts.
    innermost = next((line for line in _innermost_frames(case) if not _SYSTEM_FRAME.search(line)), "")
    match = re.search(r"libtvm_ffi\.\w{1,5}", innermost)
    if ffi and match and failure.kind == "crash" and not case.device_fault:
        yield Finding(
            rule="ffi-mismatch",
            summary=f"The process crashed inside {FFI} {ffi}",
            evidence=line_of(match),
            cause=f"TVM accepts newer releases of {FFI} than it was built with, and they do not always fit.",
            advice=f"Run `reprokit bisect` over the releases. It shows whether the crash follows {FFI} or TVM.",
        )


def host_crash(case: Case) -> Iterator[Finding]:
    failure = case.bundle.failure
    if failure.kind != "crash" or case.device_fault:
        return
    if failure.type == "SIGKILL":
        yield Finding(
            rule="out-of-memory",
            summary="The process was killed, perhaps for lack of memory",
            evidence="ended by SIGKILL",
            cause="The system sends this signal when memory runs out, as do some job schedulers.",
            advice="Look for the process in the system log, and watch memory while the kernel compiles.",
        )
        return
    top = "\n".join(_innermost_frames(case))
    if match := re.search(
        r"lib(?:cuda|cudart|nvrtc|nvJitLink|nvidia-\w{1,30}|MLIR\w{0,40})\.so|\bmlir::", top
    ):
        yield Finding(
            rule="crash-in-toolkit",
            summary="The host crashed inside a CUDA or MLIR library",
            evidence=line_of(match),
            cause="That suggests a toolkit that does not fit the driver, a compiler out of memory, or a "
            "pointer to freed memory, and not a fault in the kernel.",
            advice="Compare the toolkit, the driver and CUDA_HOME in `reprokit env`.",
        )


def freed_tensor(case: Case) -> Iterator[Finding]:
    """In Rust: a raw device pointer is taken, its tensor is dropped, and the pointer is used after that."""
    pattern = (
        r"let (?:mut )?(?P<pointer>\w{1,60})[^=\n]{0,80}= (?P<tensor>\w{1,60})\.device_pointer\(\);"
        r"[^}]{0,1000}?\bdrop\((?P=tensor)\);[^}]{0,1000}?\b(?P=pointer)\b"
    )
    if case.crashed and (match := re.search(pattern, case.source_text[:50_000])):
        yield Finding(
            rule="use-after-free",
            summary="A device pointer is used after its tensor is dropped",
            evidence=f"{match['pointer']} points into {match['tensor']}, and is used after "
            f"drop({match['tensor']})",
            cause="Dropping the tensor frees its memory, and a raw pointer does not keep it alive.",
            advice="Keep the tensor until the kernel has been awaited or synchronised.",
            points_at="kernel",
        )
