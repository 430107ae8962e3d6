"""Record what each kernel is called with, before the call can take the process down."""

from __future__ import annotations

import functools
import math
import sys
import threading
import time
from typing import Any, cast

from . import builds, compiler, exceptions, records
from .events import GpuMemory, KernelBuild, KernelCall, Launching, Timed
from .records import emit, quietly, settings
from .settings import Hooks

SMALL_TENSOR = 256
MOST_INTEGER_VALUES = 16_384
LARGEST_TENSOR_READ = 1 << 24
_SECONDS_FOR_VALUES = 0.25
_SHARE_FOR_VALUES = 0.05
_DEVICE_KINDS = {1: "cpu", 2: "cuda", 4: "opencl", 7: "vulkan", 8: "metal", 10: "rocm", 15: "webgpu"}

_clock = {"started": time.perf_counter(), "values": 0.0, "kernels": 0.0}
_last_launched: list[int] = []
_gpu_is_measured: list[bool] = []
_thread = threading.local()


def _number(value: Any) -> Any:
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value + 0


def _is_tensor(value: Any) -> bool:
    return hasattr(type(value), "__dlpack__") or type(value).__name__ == "NDArray"


def _device_of(tensor: Any) -> str:
    modern = hasattr(tensor, "__dlpack_device__")
    kind = tensor.__dlpack_device__()[0] if modern else tensor.device.device_type
    return _DEVICE_KINDS.get(int(kind), "other")


def _outline(value: Any) -> dict[str, Any]:
    if _is_tensor(value):
        dtype = str(value.dtype).replace("torch.", "")
        return {"dtype": dtype, "shape": [int(size) for size in value.shape], "device": _device_of(value)}
    if isinstance(value, (int, float)):
        return {"dtype": type(value).__name__, "values": [_number(value)]}
    return {"dtype": type(value).__name__}


def _contents(tensor: Any) -> dict[str, Any]:
    numpy = sys.modules["numpy"]
    if hasattr(tensor, "detach"):
        tensor = tensor.detach().cpu()
        tensor = tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
    flat = (tensor if isinstance(tensor, numpy.ndarray) else tensor.numpy()).ravel()
    integer = flat.dtype.kind in "iub"
    if not integer and flat.dtype.itemsize < 4:
        flat = flat.astype("float32")
    finite = flat if integer or numpy.isfinite(flat).all() else flat[numpy.isfinite(flat)]
    nan = int(numpy.isnan(flat).sum()) if finite.size < flat.size else 0
    statistics: dict[str, Any] = {"nan": nan, "inf": flat.size - finite.size - nan}
    if finite.size:
        with numpy.errstate(all="ignore"):
            mean = float(finite.mean(dtype="float64"))
        statistics.update(min=finite.min().item() + 0, max=finite.max().item() + 0)
        statistics["mean"] = mean if math.isfinite(mean) else None
    if not integer and flat.size > SMALL_TENSOR:
        return {"statistics": statistics}
    return {"statistics": statistics, "values": [_number(x) for x in flat[:MOST_INTEGER_VALUES].tolist()]}


def _may_read_values() -> bool:
    elapsed = time.perf_counter() - _clock["started"]
    return _clock["values"] < _SECONDS_FOR_VALUES + _SHARE_FOR_VALUES * elapsed


@quietly
def _record(kernel: KernelBuild, name: str, values: tuple[Any, ...]) -> None:
    arguments = [_outline(value) for value in values]
    if settings.get("values") and _may_read_values():
        started = time.perf_counter()
        for argument, value in zip(arguments, values):
            if "shape" in argument and math.prod(argument["shape"]) <= LARGEST_TENSOR_READ:
                try:
                    argument.update(_contents(value))
                except Exception as error:
                    # An earlier launch poisoned the device. Its record is the one to keep.
                    if "cuda" in str(error).lower():
                        return
        _clock["values"] += time.perf_counter() - started
    # A kernel built long ago has lost its slot, and the one launched last is the one that matters.
    if _last_launched != [kernel.number]:
        _last_launched[:] = [kernel.number]
        records.store("launched", kernel)
    slot = f"arguments{kernel.number % builds.RECENT_KERNELS}"
    records.store(slot, KernelCall(number=kernel.number, launched=name, arguments=arguments))


@quietly
def _wait_for_devices(values: tuple[Any, ...]) -> None:
    for kind in {_device_of(value) for value in values if _is_tensor(value)} - {"cpu"}:
        compiler.device(kind).sync()


@quietly
def _line_of_device_launch(values: tuple[Any, ...]) -> int | None:
    """The caller's line, when the launch returns before the kernel ends."""
    if all(_device_of(value) == "cpu" for value in values if _is_tensor(value)):
        return None
    frame: Any = sys._getframe()
    while frame.f_globals.get("__name__", "").partition(".")[0] in (*compiler.names(), __package__):
        frame = frame.f_back
    return int(frame.f_lineno)


@quietly
def _measure_gpu(values: tuple[Any, ...]) -> None:
    """Only on the first GPU, since asking about one that the script does not use would start it."""
    if (2, 0) in [tuple(map(int, value.__dlpack_device__())) for value in values if _is_tensor(value)]:
        _gpu_is_measured.append(True)
        gpu = compiler.device("cuda")
        records.store("gpu", GpuMemory(share=1 - gpu.available_global_memory / gpu.total_global_memory))


def _launch(call: Any, kernel: KernelBuild, name: str, values: tuple[Any, ...]) -> Any:
    if getattr(_thread, "is_in_kernel_class", False) or not any(map(_is_tensor, values)):
        return call(*values)
    records.mark("launch")
    if settings.get("facts") and not _gpu_is_measured:
        _measure_gpu(values)
    if settings.get("kernels"):
        _record(kernel, name, values)
    started, line = time.perf_counter(), None if settings.get("timing") else _line_of_device_launch(values)
    if not settings.get("timing"):
        records.store("launching", Launching(active=True))
    try:
        return call(*values)
    except Exception as error:
        exceptions.note(error, stage="launch")
        raise
    finally:
        if not settings.get("timing"):
            records.store("launching", Launching(device_line=line))
        elif settings["timing"] == "kernel":
            _wait_for_devices(values)
            _clock["kernels"] += time.perf_counter() - started


def report_time() -> None:
    if _clock["kernels"]:
        emit(Timed(seconds=_clock["kernels"]))


@functools.cache
def _watched_class(function_class: type) -> type:
    """A subclass, so that the function keeps its type, and C++ still receives the native one."""

    def call(self: Any, *values: Any) -> Any:
        kernel, name = self.origin
        return _launch(functools.partial(function_class.__call__, self), kernel, name, values)

    return type(function_class.__name__, (function_class,), {"__slots__": ("origin",), "__call__": call})


def _kernel_of(module: Any, name: str) -> KernelBuild:
    tags = vars(module)
    if builds.TAG not in tags:
        tags[builds.TAG] = builds.new_kernel(name=name)
    kernel: KernelBuild = tags[builds.TAG]
    return kernel


@quietly
def _watched(module: Any, name: str, function: Any) -> Any:
    watched_class: Any = _watched_class(function.__class__)
    watched = watched_class.__new__(watched_class)
    watched.origin = (_kernel_of(module, name), name)
    watched.__move_handle_from__(function)
    return watched


def install() -> None:
    module_class = getattr(compiler.core().runtime, "Module", None) or sys.modules["tvm_ffi"].Module
    get_function = module_class.get_function
    time_evaluator: Any = getattr(module_class, "time_evaluator", None)

    @functools.wraps(get_function)
    def watched_get_function(self: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        function = get_function(self, name, *args, **kwargs)
        watched = _watched(self, name, function)
        return function if watched is None else watched

    def watched_time_evaluator(self: Any, func_name: str, *args: Any, **kwargs: Any) -> Any:
        evaluator = time_evaluator(self, func_name, *args, **kwargs)
        kernel = quietly(_kernel_of)(self, func_name)
        return evaluator if kernel is None else lambda *values: _launch(evaluator, kernel, func_name, values)

    module_class.get_function = watched_get_function
    if time_evaluator:
        module_class.time_evaluator = functools.wraps(time_evaluator)(watched_time_evaluator)
    compiler.when_defined("tvm.relax:VirtualMachine", _watch_virtual_machines)


def watch_kernel_class(hooks: Hooks) -> None:
    if "kernel_class" in hooks:
        compiler.when_defined(hooks["kernel_class"], _watch_calls)


@quietly
def _kernel_in(instance: Any) -> KernelBuild:
    """A kernel that came from the compiler's cache was never seen being built."""
    tags = vars(instance)
    kernel: KernelBuild | None = tags.get(builds.TAG) or getattr(tags.get("artifact"), builds.TAG, None)
    if not kernel:
        kernel = cast(KernelBuild, builds.describe("tir", instance.prim_func, instance.target))
        kernel.built = True
        kernel.sources[instance.target.kind.name] = quietly(instance.get_kernel_source)() or ""
    tags[builds.TAG] = kernel
    return kernel


def _watch_calls(_: str, kernel_class: Any) -> None:
    call = kernel_class.__call__

    @functools.wraps(call)
    def watched(self: Any, *values: Any, **named: Any) -> Any:
        def run(*given: Any) -> Any:
            # It may go on to call a module's function, which is the same launch.
            _thread.is_in_kernel_class = True
            try:
                return call(self, *given, **named)
            finally:
                _thread.is_in_kernel_class = False

        kernel = _kernel_in(self)
        return _launch(run, kernel, kernel.name, values) if kernel else call(self, *values, **named)

    kernel_class.__call__ = watched


def _watch_virtual_machines(_: str, machine_class: Any) -> None:
    create = machine_class.__init__

    @quietly
    def inherit_tag(machine: Any, built: Any) -> None:
        vars(machine.module)[builds.TAG] = vars(vars(built).get("mod", built))[builds.TAG]

    @functools.wraps(create)
    def init(self: Any, rt_mod: Any, *args: Any, **kwargs: Any) -> None:
        create(self, rt_mod, *args, **kwargs)
        inherit_tag(self, rt_mod)

    machine_class.__init__ = init
