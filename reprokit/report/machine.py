"""The environment as a compact table. What is unknown gets no row."""

from collections import Counter

from reprokit.bundle.environment import Environment
from reprokit.bundle.model import Bundle
from reprokit.progress import count
from reprokit.report.environment_text import vulkan_devices
from reprokit.report.markdown import code, listing, prose, table
from reprokit.report.targets import target_kinds, target_names

_OFF = {"", "OFF", "0", "FALSE", "NO", "NONE", "NOT-FOUND", "UNKNOWN", "AUTO"}
_MOST_FLAGS = 16
_ALWAYS_NAMED = ("apache-tvm-ffi", "numpy", "torch", "onnx")


def _joined(*parts: str | None) -> str:
    return ", ".join(prose(part, 100) for part in parts if part)


def _tvm(environment: Environment) -> str:
    tvm, checkout = environment.tvm, environment.tvm.checkout
    commit = checkout.commit if checkout else tvm.commit
    changed = len(checkout.changed_files) if checkout else 0
    return _joined(
        tvm.version,
        commit and f"commit {commit[:10]}",
        "built from source" if checkout else None,
        f"{count(changed, 'changed file')} not committed" if changed else None,
    )


def _gpus(environment: Environment) -> str:
    names = Counter(
        gpu.name + (f" (sm_{gpu.capability.replace('.', '')})" if gpu.capability else "")
        for gpu in environment.gpus
    )
    return _joined(*(name if n == 1 else f"{n} x {name}" for name, n in names.most_common(4)))


def _is_set(value: str) -> bool:
    return value.upper() not in _OFF and not value.startswith("/path/to/")  # A default that stands for none.


def _flags(bundle: Bundle) -> str:
    """Those that are on, and a target's own flag even when it is off."""
    wanted = {f"USE_{kind.upper()}" for kind in target_kinds(bundle)}
    flags = [
        code(f'{name}="{flag.value}"' if " " in flag.value else f"{name}={flag.value}", 80)
        for name, flag in bundle.environment.build_flags.items()
        if name in wanted or (name.startswith("USE_") and _is_set(flag.value))
    ]
    return ", ".join(flags[:_MOST_FLAGS]) + (
        f" and {len(flags) - _MOST_FLAGS} more" if flags[_MOST_FLAGS:] else ""
    )


def environment_table(bundle: Bundle) -> str:
    environment, packages = bundle.environment, bundle.environment.packages
    vulkan = environment.vulkan
    rows = {
        "Packages": _joined(*(f"{name} {packages[name]}" for name in _ALWAYS_NAMED if name in packages)),
        "Python": _joined(environment.python),
        "System": _joined(environment.os, environment.cpu),
        "LLVM": _joined(environment.llvm),
        "GPU": _gpus(environment),
        "Driver": _joined(environment.driver),
        "CUDA toolkit": _joined(environment.toolkit),
        "Vulkan": _joined(vulkan.sdk and f"SDK {vulkan.sdk}", *vulkan_devices(vulkan)[:3]) if vulkan else "",
        "Target": listing([code(target, 80) for target in target_names(bundle)], 4),
        "Build flags": _flags(bundle),
    }
    known = [(name, value) for name, value in rows.items() if value]
    return table(["TVM", _tvm(environment) or "version not known"], known)
