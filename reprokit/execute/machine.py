"""Facts about this machine that need no TVM."""

import contextlib
import os
import platform
import re
import shutil
from pathlib import Path

from reprokit.bundle.environment import CudaHome, Environment, Gpu, Vulkan, VulkanDriver
from reprokit.bundle.redaction import redact, remove_homes
from reprokit.execute import variables
from reprokit.probe import nvcc
from reprokit.system import WINDOWS, driver_cuda, output_of


def _found(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text, re.MULTILINE)
    return match[1].strip() if match else None


def parse_gpus(table: str) -> tuple[list[Gpu], str | None]:
    """From nvidia-smi's CSV of name, driver, memory and, on drivers that know it, capability."""
    rows = [[cell.strip() for cell in line.split(",")] for line in table.splitlines() if line.count(",") >= 2]
    gpus = [
        Gpu(
            name=row[0],
            memory_mib=int(row[2]) if row[2].isdecimal() else None,
            capability=_found(r"^(\d+\.\d+)$", row[3]) if len(row) > 3 else None,
        )
        for row in rows
    ]
    # From release 610 on, nvidia-smi puts a deprecation notice after some versions.
    return gpus, _found(r"^([\d.]+)", rows[0][1]) if rows else None


def nvidia_gpus() -> tuple[list[Gpu], str | None]:
    def query(fields: str) -> str:
        return output_of("nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader,nounits")

    fields = "name,driver_version,memory.total"
    return parse_gpus(query(f"{fields},compute_cap") or query(fields))


def gpu_models() -> dict[str, str]:
    """The name of each NVIDIA GPU by its UUID, in the order of their numbers."""
    listed = output_of("nvidia-smi", "--query-gpu=uuid,name", "--format=csv,noheader")
    return dict(line.split(", ", 1) for line in listed.splitlines() if ", " in line)


def gpus_keep_processes_apart() -> bool:
    """In an exclusive mode a second process is refused. Under MPS, one process's fault ends the others too."""
    modes = output_of("nvidia-smi", "--query-gpu=compute_mode", "--format=csv,noheader").split()
    has_mps = os.path.exists(os.environ.get("CUDA_MPS_PIPE_DIRECTORY", "/tmp/nvidia-mps"))
    return set(modes) == {"Default"} and not has_mps


def visible_gpus() -> list[str]:
    """The UUIDs of the GPUs that CUDA_VISIBLE_DEVICES allows. Unlike numbers, they mean the same to an engine."""
    uuids, chosen = list(gpu_models()), os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None or not uuids:
        return uuids
    visible = []
    for word in map(str.strip, chosen.split(",")):
        named = [
            uuid
            for number, uuid in enumerate(uuids)
            if word == str(number) or (word.startswith("GPU-") and uuid.startswith(word))
        ]
        # As in CUDA, the list ends at the first entry that names no one GPU, such as -1.
        if len(named) != 1 and not word.startswith("MIG-"):
            break
        visible += named or [word]
    return visible


def _cuda_homes() -> list[CudaHome]:
    return [
        CudaHome(
            variable=name,
            path=remove_homes(path),
            exists=os.path.isdir(path),
            has_nvcc=shutil.which("nvcc", path=os.path.join(path, "bin")) is not None,
        )
        for name in ("CUDA_HOME", "CUDA_PATH")
        if (path := os.environ.get(name))
    ]


def parse_vulkan_drivers(summary: str) -> list[VulkanDriver]:
    """From `vulkaninfo --summary`, which has a block of NAME = VALUE lines for each device."""
    blocks = re.split(r"^GPU\d+:", summary, flags=re.MULTILINE)[1:]
    described = (dict(re.findall(r"^\s*(\w+)\s*= (.*\S)", block, re.MULTILINE)) for block in blocks)
    return [
        VulkanDriver(
            device=about["deviceName"],
            name=about.get("driverName"),
            version=about.get("driverInfo") or about.get("driverVersion"),
            # Older tools put the packed number first: 4202651 (1.2.155).
            api=_found(r"(\d+\.\d+\.\d+)", about.get("apiVersion", "")),
            software=about.get("deviceType") == "PHYSICAL_DEVICE_TYPE_CPU",
        )
        for about in described
        if "deviceName" in about
    ]


def _vulkan() -> Vulkan | None:
    summary = output_of("vulkaninfo", "--summary")
    sdk = _found(r"(\d+\.\d+\.\d+(?:\.\d+)?)", os.environ.get("VULKAN_SDK", ""))
    sdk = sdk or _found(r"Vulkan Instance Version: (\S+)", summary)
    drivers = parse_vulkan_drivers(summary)
    devices = [driver.device for driver in drivers]
    return Vulkan(sdk=sdk, devices=devices, drivers=drivers) if sdk or devices else None


def _os() -> str:
    kernel = f"{platform.system()} {platform.release()} {platform.machine()}"
    if WINDOWS:
        return f"{kernel} (build {platform.version()})"
    with contextlib.suppress(OSError):
        return f"{platform.freedesktop_os_release()['PRETTY_NAME']} ({kernel})"
    return platform.platform()


def _cpu() -> str:
    name = None
    with contextlib.suppress(OSError):
        name = _found(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    name = name or output_of("sysctl", "-n", "machdep.cpu.brand_string").strip()
    return f"{name or platform.processor() or platform.machine()}, {os.cpu_count()} cores"


def describe_machine() -> Environment:
    gpus, driver = nvidia_gpus()
    return Environment(
        gpus=gpus,
        driver=driver,
        driver_cuda=driver_cuda() if gpus else None,
        toolkit=nvcc.toolkit_version(),
        cuda_homes=_cuda_homes(),
        vulkan=_vulkan(),
        os=_os(),
        cpu=_cpu(),
        variables={name: redact(value) for name, value in variables.recorded(os.environ).items()},
    )
