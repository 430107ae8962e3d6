"""Running the CUDA rules over one generated source."""

import math
from collections.abc import Iterator

from reprokit.bundle.model import Finding
from reprokit.diagnose.cuda import barriers, handoffs, races
from reprokit.diagnose.cuda.model import DeviceFunction
from reprokit.diagnose.cuda.syntax import CudaSource
from reprokit.diagnose.cuda.walk import read_kernel
from reprokit.diagnose.script import PrimFunc

_RULES = (
    barriers.divergent_barrier,
    barriers.uninitialised_mbarrier,
    handoffs.mma_from_every_lane,
)
# These conclude from something's absence, so they need to know all that the kernel does.
_RULES_OF_ABSENCE = (
    barriers.phase_never_flips,
    handoffs.tma_store_without_fence,
    handoffs.tma_store_not_awaited,
    handoffs.tensor_memory_freed_early,
    handoffs.accumulator_read_early,
    races.missing_barrier,
)


def device_functions(source: CudaSource, script: list[PrimFunc]) -> Iterator[DeviceFunction]:
    for definition in source.kernels:
        try:
            function = read_kernel(source, definition)
        except RecursionError:
            continue
        launch = next(filter(None, (each.launch_of(function.name) for each in script)), {})
        threads = [extent or 0 for axis, extent in launch.items() if axis.startswith("threadIdx")]
        if not threads or math.prod(threads) == function.threads:
            function.launch = launch
        yield function


def synchronisation_findings(function: DeviceFunction) -> Iterator[Finding]:
    for rule in _RULES + (() if function.having("unknown") else _RULES_OF_ABSENCE):
        try:
            yield from rule(function)
        except RecursionError:
            continue
