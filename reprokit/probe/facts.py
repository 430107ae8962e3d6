"""What an imported TVM or torch really says about itself. Found by testing for features."""

from __future__ import annotations

import os
import sys
from typing import Any

from .events import BuildFacts, DeviceFacts, ImportedTvm
from .records import quietly


@quietly
def _library_info(tvm: Any) -> dict[str, str]:
    info = {str(key): str(value) for key, value in tvm.support.libinfo().items()}
    # Without the commit, it is a table of constants that does not describe the build.
    return info if "GIT_COMMIT_HASH" in info else {}


def identity(tvm: Any) -> ImportedTvm:
    version, path = str(getattr(tvm, "__version__", "")), getattr(tvm, "__file__", None) or ""
    return ImportedTvm(version=version, path=path, executable=sys.executable)


@quietly
def _registered_functions() -> list[str]:
    for name in ("tvm_ffi.registry", "tvm.ffi.registry", "tvm._ffi.registry"):
        if name in sys.modules:
            return [str(function) for function in sys.modules[name].list_global_func_names()]
    return []


@quietly
def _loaded_libraries() -> list[str]:
    base = sys.modules.get("tvm.base") or sys.modules["tvm._ffi.base"]
    handles = [*getattr(base, "_LOADED_LIBS", {}).values(), getattr(base, "_LIB", None)]
    return sorted(
        {os.path.realpath(handle._name) for handle in handles if handle and hasattr(handle, "_name")}
    )


@quietly
def _llvm_version(tvm: Any) -> str:
    return str(tvm.get_global_func("target.llvm_version_major")())


def build(tvm: Any) -> BuildFacts:
    prefixes = ("target.build.", "device_api.", "tvm.contrib.")
    return BuildFacts(
        commit=getattr(sys.modules.get("tvm._version"), "commit_id", None) or "",
        library_info=_library_info(tvm) or {},
        functions=[name for name in _registered_functions() or [] if name.startswith(prefixes)],
        libraries=_loaded_libraries() or [],
        llvm=_llvm_version(tvm) or "",
    )


def device(tvm: Any, kind: str) -> DeviceFacts:
    try:
        first = tvm.device(kind, 0)
        capability = str(first.compute_version) if first.exist and kind == "cuda" else ""
        name = str(first.device_name) if first.exist and kind == "vulkan" else ""
        return DeviceFacts(kind=kind, present=bool(first.exist), capability=capability, name=name)
    except Exception:
        return DeviceFacts(kind=kind)


def torch_view(torch: Any) -> dict[str, Any]:
    @quietly
    def gpus() -> list[dict[str, Any]] | None:
        if not torch.cuda.is_available():
            return []
        if not torch.cuda.is_initialized():
            return None
        found = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
        return [
            {"name": gpu.name, "capability": f"{gpu.major}.{gpu.minor}", "memory_mib": gpu.total_memory >> 20}
            for gpu in found
        ]

    return {"version": str(torch.__version__), "cuda": torch.version.cuda, "gpus": gpus()}
