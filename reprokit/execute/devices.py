"""Lend this machine's GPUs to a container: through NVIDIA's hook, or as device files and driver libraries."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reprokit.errors import MachineError
from reprokit.execute.machine import visible_gpus
from reprokit.system import output_of

DEVICE_FOLDER = Path("/dev")
DRIVER_FOLDER = "/reprokit-driver"
"""Where a container finds the libraries of NVIDIA's driver."""

_NVIDIA_LIBRARY = re.compile(r"lib(cuda|cudadebugger|nvidia-[\w-]+|GLX_nvidia|EGL_nvidia)\.so[\d.]*")
_NVIDIA_MANIFESTS = ("vulkan/icd.d/nvidia_icd.json", "glvnd/egl_vendor.d/10_nvidia.json")
_MANIFEST_FOLDERS = ("/etc", "/usr/share", "/usr/local/nvidia/share")
_ROCM = Path("/opt/rocm")


class NoDevice(MachineError):
    pass


@dataclass
class Loan:
    """What a container must be given to use the devices."""

    hooked_gpus: list[str] = field(default_factory=list)
    """The UUIDs to ask NVIDIA's hook for."""
    files: list[Path] = field(default_factory=list)
    mounts: dict[str, Path] = field(default_factory=dict)
    """By their place in the container."""
    libraries: list[str] = field(default_factory=list)
    """Folders in the container, for its library path."""
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def device_options(self) -> list[str]:
        """The values of `docker run --device`."""
        return [f"{path}:/dev/{path.relative_to(DEVICE_FOLDER)}:rw" for path in self.files]

    @property
    def groups(self) -> list[str]:
        """Device files usually belong to a group such as `render`. Root's group is never given."""
        return sorted({str(path.stat().st_gid) for path in self.files} - {"0"})


def _device_files(*patterns: str) -> list[Path]:
    """Only those that the user may open: the engine, being root, would hand over any."""
    found = (path for pattern in patterns for path in sorted(DEVICE_FOLDER.glob(pattern)))
    return [path for path in found if os.access(path, os.R_OK | os.W_OK)]


def missing(kinds: Iterable[str]) -> str | None:
    """The first of these kinds of device for which this machine has no GPU that a container could use."""
    ways: dict[str, Callable[[], Sequence[object]]] = {
        "cuda": visible_gpus,
        "rocm": lambda: _device_files("kfd"),
        "vulkan": lambda: _device_files("dri/renderD*") or visible_gpus(),
        "opencl": lambda: _device_files("dri/renderD*") or visible_gpus(),
    }
    return next((kind for kind in kinds if kind not in ways or not ways[kind]()), None)


def lend(kinds: Sequence[str], *, has_hook: Callable[[], bool]) -> Loan:
    # An image may have a Vulkan driver that runs on the CPU.
    if kind := missing(kind for kind in kinds if kind != "vulkan"):
        raise NoDevice(f"this machine has no GPU for {kind} that a container can use")
    loan = Loan()
    if set(kinds) - {"cuda"}:
        loan.files += _device_files("dri/renderD*")
    if "rocm" in kinds:
        _lend_rocm(loan)
    if set(kinds) - {"rocm"} and (gpus := visible_gpus()):
        loan.variables["CUDA_VISIBLE_DEVICES"] = ",".join(gpus)
        if has_hook():
            loan.hooked_gpus = gpus
        else:
            _lend_nvidia(loan, gpus, graphics="vulkan" in kinds)
    return loan


def _lend_rocm(loan: Loan) -> None:
    loan.files += _device_files("kfd")
    if _ROCM.is_dir():
        loan.mounts[_ROCM.as_posix()] = _ROCM.resolve()
        loan.libraries.append(f"{_ROCM.as_posix()}/lib")
    choices = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
    loan.variables |= {name: os.environ[name] for name in choices if name in os.environ}


def _lend_nvidia(loan: Loan, gpus: Sequence[str], *, graphics: bool) -> None:
    about = output_of("nvidia-smi", "--query", f"--id={','.join(gpus)}")
    cards = _device_files(*(f"nvidia{minor}" for minor in re.findall(r"Minor Number\s*: (\d+)", about)))
    folder = _nvidia_folder()
    if len(cards) != len(gpus) or folder is None:
        raise NoDevice(
            "the engine has no GPU to pass through, and the driver's files were not found: "
            "install the NVIDIA Container Toolkit, or use --backend venv"
        )
    loan.files += [*cards, *_device_files("nvidiactl", "nvidia-uvm*", *["nvidia-modeset"] * graphics)]
    # One by one: the folder usually holds the host's C library too.
    for path in sorted(folder.iterdir()):
        if _NVIDIA_LIBRARY.fullmatch(path.name) and path.is_file():
            loan.mounts[f"{DRIVER_FOLDER}/{path.name}"] = path.resolve()
    loan.libraries.append(DRIVER_FOLDER)
    for name in _NVIDIA_MANIFESTS if graphics else ():
        if found := [path for root in _MANIFEST_FOLDERS if (path := Path(root, name)).is_file()]:
            loan.mounts[f"/etc/{name}"] = found[0].resolve()


def _nvidia_folder() -> Path | None:
    """The folder from which this machine's programs load the driver."""
    folders = [Path(entry) for entry in os.environ.get("LD_LIBRARY_PATH", "").split(":") if entry]
    # A 32-bit copy is listed as (libc6), and a 64-bit one as (libc6,x86-64).
    listed = re.findall(r"libcuda\.so\.1 \(libc6,.*=> (.+)", output_of("/sbin/ldconfig", "-p"))
    folders += [Path(path).parent for path in listed]
    return next((folder for folder in folders if (folder / "libcuda.so.1").is_file()), None)
