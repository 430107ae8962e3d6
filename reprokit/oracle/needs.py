"""What a recorded failure needs from a run before that run can be called a pass."""

import re
from dataclasses import dataclass

from reprokit.bundle.model import Bundle
from reprokit.failure.kinds import COMPILER_STAGES
from reprokit.failure.signature import DEVICE_FAULT

_DEVICES = ("cuda", "vulkan", "opencl", "metal", "rocm")


@dataclass(frozen=True)
class Needs:
    devices: tuple[str, ...] = ()
    capability: str | None = None
    """The compute capability of the CUDA device on which the failure was seen."""
    cuda_compiler: bool = False
    """TVM itself ran the compiler, which it does only where there is a driver."""
    toolkit: bool = False
    """The version of the CUDA toolkit can decide the failure."""


def _devices(bundle: Bundle) -> tuple[str, ...]:
    failure = bundle.failure
    if failure.stage in ("import", *COMPILER_STAGES):
        return ()
    used = {argument.device for kernel in bundle.kernels for argument in kernel.arguments}
    if failure.type == DEVICE_FAULT:
        used.add("vulkan" if failure.message.startswith("VK_") else "cuda")
    # A report has no recorded launch, and a kernel called through torch leaves none.
    if not any(used) and (failure.partial or bundle.environment.gpus) and failure.kind != "exception":
        source = "\n".join(bundle.reproducer.files.values())
        used |= {kind for kind in _DEVICES if re.search(rf"""\.{kind}\(|device\W{{1,4}}{kind}""", source)}
    return tuple(kind for kind in _DEVICES if kind in used)


def needs_of(bundle: Bundle) -> Needs:
    failure, devices = bundle.failure, _devices(bundle)
    capabilities = {gpu.capability for gpu in bundle.environment.gpus}
    return Needs(
        devices=devices,
        capability=capabilities.pop() if "cuda" in devices and len(capabilities) == 1 else None,
        cuda_compiler=failure.stage == "cuda-compiler" and failure.type != "CalledProcessError",
        toolkit="cuda" in devices or failure.stage == "cuda-compiler",
    )
