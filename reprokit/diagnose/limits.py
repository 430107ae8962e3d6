"""Launch limits, with the numbers: from the error when it gives them, and from the kernel otherwise."""

import math
from collections.abc import Iterator, Mapping

from reprokit.bundle.kernel import Kernel
from reprokit.bundle.model import Finding
from reprokit.bundle.targets import architecture, target_kind, target_number
from reprokit.diagnose.evidence import Case, line_of, quote

MOST_CUDA_THREADS = 1024
_CUDA_AXES = {"threadIdx.z": 64, "blockIdx.x": 2**31 - 1, "blockIdx.y": 65535, "blockIdx.z": 65535}
"""The other axes are limited only by the threads of a block."""
_STATIC_SHARED_KIB = 48
_SHARED_KIB = {"7.0": 96, "7.5": 64, "8.0": 163, "8.6": 99, "8.7": 163, "8.9": 99, "9.0": 227}
_SHARED_KIB |= {"10.0": 227, "10.3": 227, "11.0": 227, "12.0": 99, "12.1": 99}
_MOST_SHARED_KIB = max(_SHARED_KIB.values())


def _over(rule: str, summary: str, evidence: str, advice: str) -> Finding:
    cause = "The compiler or the driver refuses a kernel that asks for more than the device has."
    return Finding(rule=rule, summary=summary, evidence=quote(evidence), cause=cause, advice=advice)


def too_many_threads(used: int, limit: int, evidence: str) -> Finding:
    summary = f"A block has {used:,} threads, and the limit is {limit:,}"
    return _over("threads-per-block", summary, evidence, "Bind fewer threads, and let each loop over more.")


def _axis_too_long(axis: str, used: int, limit: int, evidence: str) -> Finding:
    summary = f"{axis} has an extent of {used:,}, and the limit is {limit:,}"
    return _over("thread-axis", summary, evidence, "Split that loop, or bind it to the x axis.")


def _too_much_shared(used: int, limit: int | None, evidence: str) -> Finding:
    bound = f"and the limit is {limit:,}" if limit else "more than the GPU allows"
    advice = "Use smaller tiles or fewer pipeline stages."
    if limit == _STATIC_SHARED_KIB << 10:
        advice += ' On CUDA, scope "shared.dyn" may go beyond 48 KiB.'
    return _over("shared-memory", f"A block uses {used:,} bytes of shared memory, {bound}", evidence, advice)


def _shared_limit(capability: str | None) -> int:
    return _SHARED_KIB.get(capability or "", _MOST_SHARED_KIB) << 10


def static_shared(kernel: Kernel, sizes: Mapping[str, int]) -> Iterator[Finding]:
    arch = architecture(kernel)
    # Only code for one exact architecture may declare more than 48 KiB.
    extended = arch is not None and arch.suffix != ""
    limit = _shared_limit(f"{arch.major}.{arch.minor}") if arch and extended else _STATIC_SHARED_KIB << 10
    if sum(sizes.values()) > limit:
        largest = sorted(sizes.items(), key=lambda item: -item[1])[:4]
        evidence = ", ".join(f"{name} takes {size:,} bytes" for name, size in largest)
        yield _too_much_shared(sum(sizes.values()), limit, f"__shared__ {evidence}")


def _threads(launch: Mapping[str, int | None]) -> int:
    return math.prod(extent or 1 for axis, extent in launch.items() if axis.startswith("threadIdx"))


def _cuda_launch(launch: Mapping[str, int | None], where: str) -> Iterator[Finding]:
    evidence = f"{where}: " + ", ".join(f"{axis} = {extent or '?'}" for axis, extent in launch.items())
    if (threads := _threads(launch)) > MOST_CUDA_THREADS:
        yield too_many_threads(threads, MOST_CUDA_THREADS, evidence)
    for axis, limit in _CUDA_AXES.items():
        extent = launch.get(axis) or 0
        if extent > limit:
            yield _axis_too_long(axis, extent, limit, evidence)


def _stated_limit(kernel: Kernel, launch: Mapping[str, int | None], where: str) -> Iterator[Finding]:
    threads, limit = _threads(launch), target_number(kernel, "max_threads_per_block")
    if limit and threads > limit:
        yield too_many_threads(threads, limit, f"{where}, against the target's max_threads_per_block")


def launch_limits(case: Case) -> Iterator[Finding]:
    for kernel, functions in case.scripts:
        arch, is_cuda = architecture(kernel), target_kind(kernel) in ("cuda", "nvptx")
        limit = _shared_limit(f"{arch.major}.{arch.minor}" if arch else None)
        for function in functions:
            for launch in function.launches:
                name = function.name
                yield from _cuda_launch(launch, name) if is_cuda else _stated_limit(kernel, launch, name)
            if is_cuda and function.dynamic_shared_bytes > limit:
                evidence = f"the shared memory pool of {function.name}" + (f", on {arch}" if arch else "")
                yield _too_much_shared(function.dynamic_shared_bytes, limit, evidence)


def reported_limits(case: Case) -> Iterator[Finding]:
    over = r" \((\d{1,15})\) is greater than (?:the allowed maximum|maximum allowed) \((\d{1,15})\)"
    if match := case.find(f"Used threads per block{over}"):
        yield too_many_threads(int(match[1]), int(match[2]), line_of(match))
    if match := case.find(rf"Extent of (threadIdx\.[xyz]){over}"):
        yield _axis_too_long(match[1], int(match[2]), int(match[3]), line_of(match))
    if match := case.find(f"Used shared memory per block{over}"):
        yield _too_much_shared(int(match[1]), int(match[2]), line_of(match))
    if match := case.find(r"too much shared data \((0x[\da-f]{1,12}) bytes, (0x[\da-f]{1,12}) max"):
        yield _too_much_shared(int(match[1], 16), int(match[2], 16), line_of(match))
    if match := case.find(r"allowed dynamic shared memory size to (\d{1,15})"):
        gpus = case.bundle.environment.gpus
        known = _SHARED_KIB.get(gpus[0].capability or "", 0) << 10 if gpus else 0
        yield _too_much_shared(int(match[1]), known if 0 < known < int(match[1]) else None, line_of(match))
    triple = r"\((\d{1,15}),(\d{1,15}),(\d{1,15})\)"
    if match := case.find(rf"grid={triple},\s{{1,9}}block={triple}"):
        axes = [f"{index}.{letter}" for index in ("blockIdx", "threadIdx") for letter in "xyz"]
        yield from _cuda_launch(dict(zip(axes, map(int, match.groups()), strict=True)), "the failed launch")
    if match := case.find(r"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES|too many resources requested for launch"):
        summary = "A block needs more registers than a multiprocessor has"
        advice = "Use fewer threads a block or smaller tiles; --tool ptxas counts the registers."
        yield _over("launch-resources", summary, line_of(match), advice)
