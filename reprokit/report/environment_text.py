"""An environment as lines to paste."""

from collections import Counter, defaultdict

from reprokit.bundle.environment import Environment, Gpu, Vulkan, VulkanDriver
from reprokit.progress import count
from reprokit.report.columns import columns


def gpu_text(gpus: list[Gpu]) -> str:
    counts = Counter(gpu.name for gpu in gpus)
    capabilities = {gpu.name: gpu.capability or "unknown" for gpu in gpus}
    described = (
        f"{f'{n} x ' if n > 1 else ''}{name} (capability {capabilities[name]})" for name, n in counts.items()
    )
    return ", ".join(described) or "none found"


def tvm_text(environment: Environment) -> str:
    tvm = environment.tvm
    if tvm.import_error:
        return f"{tvm.version + ', which ' if tvm.version else ''}does not import: {tvm.import_error}"
    if not tvm.version:
        return "version unknown" if tvm.path else "not loaded"
    changed = len(tvm.checkout.changed_files) if tvm.checkout else 0
    parts = [
        tvm.commit and f"commit {tvm.commit[:10]}",
        changed and f"{count(changed, 'file')} with uncommitted changes",
    ]
    return tvm.version + (f" ({', '.join(str(part) for part in parts if part)})" if any(parts) else "")


def _torch(environment: Environment) -> str | None:
    torch = environment.torch
    if torch is None:
        return None
    sees = "" if torch.gpus is None else f"; sees {gpu_text(torch.gpus) if torch.gpus else 'no GPU'}"
    return f"{torch.version}{f', for CUDA {torch.cuda}' if torch.cuda else ''}{sees}"


def _flags(environment: Environment) -> list[list[str]]:
    by_source = defaultdict(list)
    for name, flag in environment.build_flags.items():
        by_source[flag.source].append(f"{name}={flag.value}")
    return [[" ".join(flags), f"({source})"] for source, flags in by_source.items()]


def vulkan_devices(vulkan: Vulkan) -> list[str]:
    """Each device, with its driver and API version where those were recorded."""

    def described(driver: VulkanDriver) -> str:
        version = driver.version and f"driver {driver.version}"
        return ", ".join(filter(None, [driver.device, version, driver.api and f"Vulkan {driver.api}"]))

    return [described(driver) for driver in vulkan.drivers] or vulkan.devices


def environment_text(environment: Environment) -> str:
    driver, vulkan, checkout = environment.driver, environment.vulkan, environment.tvm.checkout
    supports = f" (up to CUDA {environment.driver_cuda})" if environment.driver_cuda else ""
    facts = {
        "TVM": tvm_text(environment),
        "TVM path": environment.tvm.path,
        "Checkout": checkout and " ".join([checkout.path, checkout.commit, *checkout.changed_files[:10]]),
        "Packages": ", ".join(f"{name} {version}".strip() for name, version in environment.packages.items()),
        "LLVM": environment.llvm,
        "GPU": gpu_text(environment.gpus),
        "Driver": driver and driver + supports,
        "CUDA toolkit": environment.toolkit or "none found",
        "Vulkan": vulkan
        and f"SDK {vulkan.sdk or 'unknown'}; {'; '.join(vulkan_devices(vulkan)) or 'no device found'}",
        "torch": _torch(environment),
        "Python": " ".join(filter(None, [environment.python, environment.interpreter])),
        "OS": environment.os,
        "CPU": environment.cpu,
        "Variables": " ".join(f"{name}={value}" for name, value in environment.variables.items()),
    }
    rows = [[name, value] for name, value in facts.items() if value]
    rows += [["" if n else "Build flags", " ".join(row)] for n, row in enumerate(_flags(environment))]
    return columns(rows)
